// Internal. Where the symbols that a load lacks should have come from.
#pragma once

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

/// The library of another package that the failing file links to and that should have them; null when there is none.
const loader::File* expected_supplier(const Context& context, const loader::Failure& failure);
/// A file of the target that the failing file does not link to, when such files define them all. Otherwise null.
const loader::File* supplier_elsewhere(const Context& context, const loader::Failure& failure);

}  // namespace linkclash::facts

// Internal. The copies of the C++ runtime that export their locale facets, and the files that use locales.
#pragma once

#include <vector>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

bool is_shared_cxx_runtime(const Context& context, const loader::File& file);
/// One of the standard facets' ids that the file defines and refers to, or null.
const binary::Symbol* facet_id_in(const Context& context, const loader::File& file);
/// The target's files with a copy of their own that exports such an id.
const std::vector<const loader::File*>& leaked_cxx_runtimes(const Context& context);
/// The files that are sure to load and that need the shared runtime. Those that import most of its locales come first.
const std::vector<const loader::File*>& cxx_runtime_users(const Context& context);

/// Whether `copy` lacks a facet that `other` has. A file that was not read counts as having them all.
bool has_fewer_facets(const Context& context, const loader::File& copy, const loader::File& other);

/// Whether a file's own code, as against the runtime in it, is seen to call nothing that looks a facet up by its
/// number.
bool never_uses_facets(const Context& context, const loader::File& file);

}  // namespace linkclash::facts

// Internal. The programs that may open a plug-in.
#pragma once

#include <vector>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

/// Whether the program's constants spell out the file's name.
bool names_file(const loader::File& program, const loader::File& plug_in);
/// Whether the program looks a function up by a name that the plug-in exports.
bool asks_for_export(const loader::File& program, const loader::File& plug_in);

/// The programs whose process imports dlopen in a file of the target. When some of them name the plug-in, only those.
const std::vector<const process::Entry*>& hosts_of(const Context& context, const loader::File& plug_in);

}  // namespace linkclash::facts

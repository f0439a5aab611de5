// Lists the ways into an environment.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include <deque>
#include "linkclash/process/entry.hpp"
#include "linkclash/process/process.hpp"
#include "linkclash/python/modules.hpp"
#include "linkclash/ruleset/hint.hpp"

namespace linkclash::process {

/// Each package's modules, and extension modules that belong to no package.
std::vector<Entry> module_entries(const environment::Environment& environment, python::Modules& modules);

/// Libraries that a package's functions open when called, each once.
std::vector<Entry> later_entries(const environment::Environment& environment, const python::Modules& modules);

/// The global loads that the native code of these processes makes when it is called, each once. `operations` keeps
/// them.
std::vector<Entry> native_later_entries(const loader::Catalog& catalog, const NativeLoads& native,
                                        std::span<const Process* const> processes,
                                        std::deque<python::Operation>& operations);

/// How the programs among these processes open files whose names they compute: what all such calls have in common.
OpenFlags plug_in_flags(const NativeLoads& native, std::span<const Process* const> processes);

/// The programs of a build tree or image.
std::vector<Entry> program_entries(const loader::Catalog& catalog);

/// Libraries that no other entry reaches. `is_explained` tells the packages whose loads were all followed: what such
/// a package leaves unloaded is dead weight.
std::vector<Entry> library_entries(const loader::Catalog& catalog, const NativeLoads& native, OpenFlags host_flags,
                                   const std::function<bool(const loader::File&)>& is_reached,
                                   const std::function<bool(const environment::Package&)>& is_explained);

Entry entry_for(const loader::File& file, Certainty reach);

}  // namespace linkclash::process

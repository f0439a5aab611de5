// The loader keeps one library for each name, so PEP 600 asks a wheel to give those that it bundles unique names.
#include "../release.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/loader/platform_libraries.hpp"

namespace linkclash::check {
namespace {

using loader::File;

/// A library with no SONAME goes by the name that it was asked for.
Name name_of(const File& file) {
  const Name soname = file.object->header().soname;
  return soname.empty() ? Name(base_name(file.path)) : soname;
}

bool is_common_name(const Context& context, const File& file) {
  const Name soname = file.object->header().soname;
  const std::string stem = stable_file_name(soname);
  return !soname.empty() && std::ranges::any_of(context.rules.libraries, [&](const ruleset::Library& library) {
    return matches_any(library.files, stem);
  });
}

Hazard report(const facts::Wheel& wheel, const std::vector<const File*>& files, Conflict conflict,
              std::string_view cause) {
  Hazard hazard = wheel_hazard(wheel, "unmangled-soname", conflict, Reach::unknown, cause);
  std::vector<std::string> names;
  for (const File* file : files) {
    add_once(names, name_of(*file).str());
    hazard.blame(*file);
  }
  hazard.message = concat(wheel.package().name, " ships ", in_words(names, 3),
                          names.size() == 1 ? " under a name" : " under names", " that another package may use too");
  hazard.effect =
      "the first library of a name to load serves the whole process, so one of the two packages runs on "
      "the other's copy";
  return hazard;
}

void audit_wheel(const Context& context, const facts::Wheel& wheel, Hazards& hazards) {
  std::set<Name> requested;
  for (const File* file : wheel.files()) {
    for (const binary::Need& need : file->object->header().needs) requested.insert(need.name);
  }
  std::vector<const File*> borrowed;
  std::vector<const File*> own;
  for (const File* file : wheel.files()) {
    const Name name = name_of(*file);
    if (wheel.promise_for(*file) == nullptr || has_hash_suffix(name) || facts::is_extension_module(*file)) continue;
    // dyld reuses a library only for a request that equals its install name, which delocate makes unreachable.
    const bool is_macho = file->object->header().format == binary::Format::macho;
    if (is_macho && !name.view().starts_with("@rpath/")) continue;
    if (!requested.contains(name) && !is_common_name(context, *file)) continue;
    const bool is_own = facts::is_named_after(name, wheel.package().name) &&
                        !loader::is_platform_library(wheel.promise_for(*file)->platform, name);
    (is_own ? own : borrowed).push_back(file);
  }
  // PEP 600 is about other projects' libraries. The name alone shows whose one is, so it can only indicate.
  const Conflict conflict = wheel.is_portable() ? Conflict::indicated : Conflict::none;
  if (!borrowed.empty()) hazards.push_back(report(wheel, borrowed, conflict, "bundled"));
  if (!own.empty()) hazards.push_back(report(wheel, own, Conflict::none, "own"));
}

}  // namespace

extern const Check unmangled_soname = {.audit = each_wheel<audit_wheel>};

}  // namespace linkclash::check

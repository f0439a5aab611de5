// A wheel needs a library that it does not bundle and that its tags do not guarantee.
#include <map>

#include "../release.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/facts/platforms.hpp"
#include "linkclash/loader/platform_libraries.hpp"

namespace linkclash::check {
namespace {

using environment::Package;
using environment::Requirement;
using loader::File;

/// The wheel's files that need one outside library.
struct Outside {
  facts::WheelNeed first;
  std::vector<std::string> names;  ///< Several when files are built against different releases of it.
  std::vector<const File*> users;
};

/// The packages here that installing this one brings, and in `absent` the requirements that are not here.
std::set<const Package*> requirements_of(const Context& context, const Package& package,
                                         std::vector<const Requirement*>& absent) {
  const std::vector<Package>& all = context.environment.packages;
  std::set<const Package*> required = {&package};
  for (std::vector<const Package*> queue = {&package}; !queue.empty();) {
    const Package* next = queue.back();
    queue.pop_back();
    for (const Requirement& requirement : next->requirements) {
      if (requirement.optional && next != &package) continue;
      const auto found = std::ranges::find_if(
          all, [&](const Package& other) { return normal_package_name(other.name) == requirement.name; });
      if (found == all.end()) {
        absent.push_back(&requirement);
      } else if (required.insert(&*found).second) {
        queue.push_back(&*found);
      }
    }
  }
  return required;
}

bool is_met(const Context& context, const facts::Wheel& wheel, const facts::WheelNeed& need,
            const std::set<const Package*>& required) {
  const Name name = need.need->name;
  if (need.need->weak || facts::is_python_library(name) || loader::is_gpu_driver(name)) return true;
  if (need.found != nullptr) {
    if (need.found->presence == loader::Presence::provided || required.contains(need.found->package)) return true;
    if (need.found->presence == loader::Presence::platform && contains(name, "@")) return true;  // By /usr/lib/swift.
  }
  if (facts::is_guaranteed(context, *wheel.promise_for(*need.from), name)) return true;
  // A wheel for this machine alone may use what the machine has.
  if (!wheel.is_portable() && need.found != nullptr && need.found->presence == loader::Presence::read) return true;
  // A dependency may load its library by code that analysis cannot follow.
  return std::ranges::any_of(context.catalog.files(), [&](const File* file) {
    return file->package != &wheel.package() && required.contains(file->package) &&
           file->object->header().soname == name;
  });
}

/// A library of the kind that systems carry is seldom left to another wheel, unless the search path says so.
bool looks_like_system_library(const Context& context, const facts::WheelNeed& need) {
  const binary::Header& header = need.from->object->header();
  const auto leaves_package = [](const std::string& entry) {
    return contains(entry, "/../") && !entry.ends_with(".libs") && !entry.ends_with(".dylibs");
  };
  if (std::ranges::any_of(header.rpath, leaves_package) || std::ranges::any_of(header.runpath, leaves_package)) {
    return false;
  }
  const std::string stem = stable_file_name(need.need->name);
  return std::ranges::any_of(context.rules.libraries,
                             [&](const ruleset::Library& library) { return matches_any(library.files, stem); });
}

const File* bundled_copy(const facts::Wheel& wheel, std::string_view name) {
  const auto found = std::ranges::find_if(wheel.files(), [&](const File* file) {
    return base_name(file->path) == base_name(name) || file->object->header().soname.view() == name;
  });
  return found != wheel.files().end() ? *found : nullptr;
}

bool opens_unknown_files(const Context& context, const facts::Wheel& wheel) {
  return std::ranges::any_of(context.simulator.entries(), [&](const process::Entry* entry) {
    return entry->package == &wheel.package() && !context.simulator.alone(*entry).unresolved().empty();
  });
}

Hazard report(const Context& context, const facts::Wheel& wheel, const Outside& library,
              const std::vector<std::string>& providers, bool is_named) {
  const std::string_view name = library.first.need->name;
  const File* found = library.first.found;
  // A dependency that has loaded the library already makes the wheel's own copy needless.
  const File* bundled = is_named ? nullptr : bundled_copy(wheel, name);
  const bool is_fatal = wheel.is_broken_without(library.users);
  // No other wheel can put a file at an absolute path.
  const bool may_be_provided = !providers.empty() && !name.starts_with('/') && bundled == nullptr;

  Hazard hazard =
      wheel_hazard(wheel, "external-dependency", Conflict::proven,
                   is_fatal && wheel.is_portable() ? Reach::at_load : Reach::unknown, stable_file_name(name));
  hazard.message =
      concat(wheel.package().name, " needs ", join(library.names, " or "), ", which is not in the wheel and which ",
             wheel.promise_for(*library.first.from)->platform_name, " does not guarantee");
  hazard.effect = concat(name_files(library.users), " cannot load on a system that lacks the library",
                         is_fatal ? "" : "; the rest of the package may work without");
  if (bundled != nullptr) {
    hazard.message =
        concat(wheel.package().name, " bundles ", name, ", but ", library.first.from->label, " does not find it");
    hazard.fix = concat("give ", library.first.from->label, " a search path that leads to ", bundled->label,
                        ", or run auditwheel repair or delocate-wheel");
    // A plug-in's host has it loaded already, and Python code may open it in a way that analysis cannot follow.
    if (!is_fatal || opens_unknown_files(context, wheel)) hazard.conflict = Conflict::none;
  } else if (may_be_provided) {
    const bool is_sought_outside = found != nullptr && found->presence == loader::Presence::outside &&
                                   loader::is_in_mac_package_prefix(found->path);
    const bool is_doubtful =
        !is_named && (is_sought_outside || (is_fatal && looks_like_system_library(context, library.first)));
    hazard.conflict = is_doubtful ? Conflict::indicated : Conflict::none;
    hazard.reach = Reach::unknown;
    hazard.is_assumed = true;
    hazard.detail("unless", concat("it comes with a dependency that was not audited: ", in_words(providers)));
    hazard.fix = "audit the wheel together with its dependencies; if none brings the library, bundle it";
  }
  if (found != nullptr && found->presence == loader::Presence::read) {
    hazard.detail("here", concat(found->label, found->package != nullptr
                                                   ? concat(", of ", found->package->name, ", which is not required")
                                                   : ", which only this machine is known to have"));
  }
  for (const std::string& each : library.names) hazard.detail("library", each);
  for (const File* user : library.users) hazard.blame(*user);
  return hazard;
}

void audit_wheel(const Context& context, const facts::Wheel& wheel, Hazards& hazards) {
  std::vector<const Requirement*> absent;
  const std::set<const Package*> required = requirements_of(context, wheel.package(), absent);
  std::map<std::string, Outside> outside;
  for (const facts::WheelNeed& need : wheel.needs()) {
    if (is_met(context, wheel, need, required)) continue;
    Outside& library = outside.try_emplace(stable_file_name(need.need->name), Outside{need}).first->second;
    add_once(library.names, need.need->name.str());
    add_once(library.users, need.from);
  }
  // A file that needs one library named after a dependency takes that dependency's other libraries from it too.
  std::map<const File*, std::string> partners;
  for (const auto& [name, library] : outside) {
    for (const Requirement* requirement : absent) {
      if (!facts::is_named_after(name, requirement->name)) continue;
      for (const File* user : library.users) partners.try_emplace(user, requirement->name);
    }
  }
  std::vector<std::string> unaudited;
  for (const Requirement* requirement : absent) {
    if (!requirement->optional) add_once(unaudited, requirement->name);
  }
  for (const auto& [name, library] : outside) {
    const auto partner = partners.find(library.first.from);
    const bool is_named = partner != partners.end();
    hazards.push_back(report(context, wheel, library, is_named ? std::vector{partner->second} : unaudited, is_named));
  }
}

}  // namespace

extern const Check external_dependency = {.audit = each_wheel<audit_wheel>};

}  // namespace linkclash::check

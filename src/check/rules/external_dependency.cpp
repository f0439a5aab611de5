// A wheel needs a library that it does not bundle and that its tags do not guarantee.
#include <map>

#include "../release/wheel.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/loader/platform_libraries.hpp"

namespace linkclash::check {
namespace {

using environment::Package;
using environment::Requirement;
using loader::File;

/// The wheel's files that need one outside library.
struct Outside {
  WheelNeed first;
  std::vector<std::string> names;  ///< Several when files are built against different releases of it.
  std::vector<const File*> users;
};

class ExternalDependency final : public WheelCheck {
 public:
  using WheelCheck::WheelCheck;

 private:
  void audit_wheel(const Wheel& wheel, Drafts& drafts) override {
    std::vector<const Requirement*> absent;
    const std::set<const Package*> required = requirements_of(wheel.package(), absent);
    std::map<std::string, Outside> outside;
    for (const WheelNeed& need : wheel.needs()) {
      if (is_met(wheel, need, required)) continue;
      Outside& library = outside.try_emplace(stable_file_name(need.need->name), Outside{need}).first->second;
      add_once(library.names, need.need->name.str());
      add_once(library.users, need.from);
    }
    // A file that needs one library named after a dependency takes that dependency's other libraries from it too.
    std::map<const File*, std::string> partners;
    for (const auto& [name, library] : outside) {
      for (const Requirement* requirement : absent) {
        if (!is_named_after(name, requirement->name)) continue;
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
      drafts.push_back(report(wheel, library, is_named ? std::vector{partner->second} : unaudited, is_named));
    }
  }

  /// The packages here that installing this one brings, and in `absent` the requirements that are not here.
  std::set<const Package*> requirements_of(const Package& package, std::vector<const Requirement*>& absent) const {
    const std::vector<Package>& all = context().environment.packages;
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

  [[nodiscard]] bool is_met(const Wheel& wheel, const WheelNeed& need, const std::set<const Package*>& required) const {
    const Name name = need.need->name;
    if (need.need->weak || is_python_library(name) || loader::is_gpu_driver(name)) return true;
    if (need.found != nullptr) {
      if (need.found->presence == loader::Presence::provided || required.contains(need.found->package)) return true;
      if (need.found->presence == loader::Presence::platform && contains(name, "@")) return true;  // By /usr/lib/swift.
    }
    Platform platform = wheel.promise_for(*need.from)->platform;
    if (platform.loader == LoaderKind::unknown) platform = {context().catalog.platform().loader, platform.arch};
    if (loader::is_platform_library(platform, name)) return true;
    // A wheel for this machine alone may use what the machine has.
    if (!wheel.is_portable() && need.found != nullptr && need.found->presence == loader::Presence::read) return true;
    // A dependency may load its library by code that analysis cannot follow.
    return std::ranges::any_of(context().catalog.files(), [&](const File* file) {
      return file->package != &wheel.package() && required.contains(file->package) &&
             file->object->header().soname == name;
    });
  }

  /// A library of the kind that systems carry is seldom left to another wheel, unless the search path says so.
  [[nodiscard]] bool looks_like_system_library(const WheelNeed& need) const {
    const binary::Header& header = need.from->object->header();
    const auto leaves_package = [](const std::string& entry) {
      return contains(entry, "/../") && !entry.ends_with(".libs") && !entry.ends_with(".dylibs");
    };
    if (std::ranges::any_of(header.rpath, leaves_package) || std::ranges::any_of(header.runpath, leaves_package)) {
      return false;
    }
    const std::string stem = stable_file_name(need.need->name);
    return std::ranges::any_of(context().rules.libraries,
                               [&](const ruleset::Library& library) { return matches_any(library.files, stem); });
  }

  static const File* bundled_copy(const Wheel& wheel, std::string_view name) {
    const auto found = std::ranges::find_if(wheel.files(), [&](const File* file) {
      return base_name(file->path) == base_name(name) || file->object->header().soname.view() == name;
    });
    return found != wheel.files().end() ? *found : nullptr;
  }

  [[nodiscard]] Draft report(const Wheel& wheel, const Outside& library, const std::vector<std::string>& providers,
                             bool is_named) const {
    const std::string_view name = library.first.need->name;
    const File* found = library.first.found;
    // A dependency that has loaded the library already makes the wheel's own copy needless.
    const File* bundled = is_named ? nullptr : bundled_copy(wheel, name);
    const bool is_fatal = wheel.is_broken_without(library.users);
    // No other wheel can put a file at an absolute path.
    const bool may_be_provided = !providers.empty() && !name.starts_with('/') && bundled == nullptr;

    Draft draft =
        wheel.draft("external-dependency", is_fatal && wheel.is_portable() ? Severity::error : Severity::warning,
                    stable_file_name(name));
    draft.message =
        concat(wheel.package().name, " needs ", join(library.names, " or "), ", which is not in the wheel and which ",
               wheel.promise_for(*library.first.from)->platform_name, " does not guarantee");
    draft.effect = concat(name_files(library.users), " cannot load on a system that lacks the library",
                          is_fatal ? "" : "; the rest of the package may work without");
    if (bundled != nullptr) {
      draft.message =
          concat(wheel.package().name, " bundles ", name, ", but ", library.first.from->label, " does not find it");
      draft.fix = concat("give ", library.first.from->label, " a search path that leads to ", bundled->label,
                         ", or run auditwheel repair or delocate-wheel");
      // A plug-in's host has it loaded already, and Python code may open it in a way that analysis cannot follow.
      if (!is_fatal || opens_unknown_files(wheel)) draft.severity = Severity::note;
    } else if (may_be_provided) {
      const bool is_sought_outside = found != nullptr && found->presence == loader::Presence::outside &&
                                     loader::is_in_mac_package_prefix(found->path);
      const bool is_doubtful =
          !is_named && (is_sought_outside || (is_fatal && looks_like_system_library(library.first)));
      draft.severity = is_doubtful ? Severity::warning : Severity::note;
      draft.confidence = Confidence::medium;
      draft.detail("unless", concat("it comes with a dependency that was not audited: ", in_words(providers)));
      draft.fix = "audit the wheel together with its dependencies; if none brings the library, bundle it";
    }
    if (found != nullptr && found->presence == loader::Presence::read) {
      draft.detail("here", concat(found->label, found->package != nullptr
                                                    ? concat(", of ", found->package->name, ", which is not required")
                                                    : ", which only this machine is known to have"));
    }
    for (const std::string& each : library.names) draft.detail("library", each);
    for (const File* user : library.users) draft.blame(*user);
    return draft;
  }

  [[nodiscard]] bool opens_unknown_files(const Wheel& wheel) const {
    return std::ranges::any_of(context().simulator.entries(), [&](const process::Entry* entry) {
      return entry->package == &wheel.package() && !context().simulator.alone(*entry).unresolved().empty();
    });
  }
};

}  // namespace

std::unique_ptr<Check> external_dependency(const Context& context) {
  return std::make_unique<ExternalDependency>(context);
}

}  // namespace linkclash::check

#include "linkclash/policy/demands.hpp"

#include <map>

#include "breach.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/policy/version_range.hpp"
#include "matching.hpp"

namespace linkclash::policy {
namespace {

using check::Hazard;
using loader::File;

bool is_file_pattern(std::string_view name) { return name.find_first_of("*?.") != std::string_view::npos; }

bool is_named(const ruleset::Library& library, std::string_view name) { return lower(library.name) == lower(name); }

/// A file that is, embeds or needs a library.
struct Sighting {
  const File* file = nullptr;
  std::string version;
  std::string_view how;
};

std::vector<std::string> owners(const std::vector<Sighting>& sightings) {
  std::vector<std::string> names;
  for (const Sighting& sighting : sightings) add_once(names, facts::owner_name(*sighting.file));
  return names;
}

/// One finding for each owner, so that accepting one package's does not hide the next package's.
std::map<std::string, std::vector<Sighting>> by_owner(const std::vector<Sighting>& sightings) {
  std::map<std::string, std::vector<Sighting>> groups;
  for (const Sighting& sighting : sightings) groups[facts::owner_name(*sighting.file)].push_back(sighting);
  return groups;
}

std::string stable_owner(const File& file) {
  return file.package != nullptr ? normal_package_name(file.package->name) : facts::identity(file);
}

class Enforcer {
 public:
  Enforcer(const Demand& demand, const facts::Context& context, std::vector<Finding>& findings)
      : demand_(demand), context_(context), findings_(findings) {
    std::map<std::string_view, const File*> sorted;
    for (const File* file : context.catalog.known()) {
      if (file->object != nullptr && applies_to(*file)) sorted[file->display] = file;
    }
    for (const auto& entry : sorted) files_.push_back(entry.second);
  }

  void run() {
    if (demand_.rule == "forbidden-export") forbid_exports();
    if (demand_.rule == "incompatible-libraries") keep_apart(demand_.libraries[0].name, demand_.libraries[1].name);
    for (const Mention& library : demand_.libraries) {
      if (demand_.rule == "forbidden-library") forbid(library.name);
      if (demand_.rule == "multiple-copies") allow_one(library.name);
      if (demand_.rule == "library-version") require_version(library.name);
    }
  }

 private:
  [[nodiscard]] bool applies_to(const File& file) const {
    const bool of_package = file.package != nullptr && matches_package(demand_.packages, file.package->name);
    return (demand_.packages.empty() || of_package) &&
           (demand_.paths.empty() || matches_path(demand_.paths, file.display));
  }

  [[nodiscard]] std::vector<Sighting> copies_of(const std::string& library) const {
    std::vector<Sighting> sightings;
    for (const File* file : files_) {
      const std::string_view name = base_name(file->path);
      if (!is_file_pattern(library)) {
        for (const component::Copy& copy : context_.components.in(*file->object)) {
          if (is_named(*copy.library, library))
            sightings.push_back({file, copy.version, copy.is_static ? "embeds" : "is"});
        }
      } else if (matches_pattern(library, name) || matches_pattern(library, base_name(file->object->header().soname))) {
        sightings.push_back({file, shared_version(*file), "is"});
      }
    }
    return sightings;
  }

  /// The version of the known library that the file is, or else the end of its name, as in libfoo.so.1.2.
  [[nodiscard]] std::string shared_version(const File& file) const {
    for (const component::Copy& copy : context_.components.in(*file.object)) {
      if (!copy.is_static && !copy.version.empty()) return copy.version;
    }
    const std::string_view name = base_name(file.path);
    return contains(name, ".so.") ? std::string(name.substr(name.find(".so.") + 4)) : "";
  }

  /// The copies, and the files of the target that ask for the library by name: it may come from a system not seen.
  [[nodiscard]] std::vector<Sighting> uses_of(const std::string& library) const {
    std::vector<Sighting> sightings = copies_of(library);
    std::vector<std::string> stems;
    for (const ruleset::Library& known : context_.rules.libraries) {
      if (is_named(known, library)) stems = known.files;
    }
    const auto is_it = [&](const binary::Need& need) {
      return matches_pattern(library, base_name(need.name)) || matches_any(stems, stable_file_name(need.name));
    };
    for (const File* file : files_) {
      if (file->in_target && std::ranges::any_of(file->object->header().needs, is_it))
        sightings.push_back({file, "", "needs"});
    }
    return sightings;
  }

  Finding& add(const Hazard& breach) {
    Finding& finding = findings_.emplace_back(finding_for(context_.rules, breach));
    finding.severity = demand_.severity.value_or(finding.severity);
    finding.location = demand_.where;
    finding.environment = context_.environment.name;
    if (!demand_.reason.empty()) finding.details.push_back({"reason", demand_.reason});
    return finding;
  }

  static void blame(Hazard& breach, const std::vector<Sighting>& sightings) {
    for (const Sighting& sighting : sightings) breach.blame(*sighting.file);
  }

  void forbid(const std::string& library) {
    for (const auto& [owner, sightings] : by_owner(uses_of(library))) {
      Hazard breach = new_breach(demand_.rule, concat(lower(library), ' ', stable_owner(*sightings.front().file)));
      const std::string_view how = sightings.front().how;
      const bool ships = how == "is" && sightings.front().file->package != nullptr;
      breach.message = concat(owner, ' ', ships ? "ships" : how, ' ', library, ", which the policy forbids");
      blame(breach, sightings);
      add(breach);
    }
  }

  void allow_one(const std::string& library) {
    // A library may come in several files, as MKL does. One owner's shared files are one copy unless they repeat.
    std::vector<Sighting> copies;
    for (const Sighting& sighting : copies_of(library)) {
      const auto is_other_part = [&](const Sighting& copy) {
        return copy.how == "is" && sighting.how == "is" && copy.file->package == sighting.file->package &&
               stable_file_name(copy.file->path) != stable_file_name(sighting.file->path) &&
               dir_name(copy.file->path) == dir_name(sighting.file->path);
      };
      if (std::ranges::none_of(copies, is_other_part)) copies.push_back(sighting);
    }
    if (copies.size() < 2) return;
    Hazard breach = new_breach(demand_.rule, concat(lower(library), ' ', copies.size()));
    breach.message = concat("there are ", copies.size(), " copies of ", library, ", in ", in_words(owners(copies)),
                            ", and the policy allows one");
    blame(breach, copies);
    add(breach);
  }

  void require_version(const std::string& library) {
    const VersionRange range = VersionRange::parse(demand_.version).value();
    std::map<std::string, std::vector<Sighting>> by_version;
    for (const Sighting& copy : copies_of(library)) {
      if (copy.version.empty() || !range.contains(copy.version)) by_version[copy.version].push_back(copy);
    }
    for (const auto& [version, copies] : by_version) {
      for (const auto& [owner, sightings] : by_owner(copies)) {
        Hazard breach =
            new_breach(demand_.rule, concat(lower(library), ' ', version, ' ', stable_owner(*sightings.front().file)));
        breach.message = concat(owner, " has ", library, ' ', version.empty() ? "of an unknown version" : version,
                                ", and the policy requires ", demand_.version);
        blame(breach, sightings);
        Finding& finding = add(breach);
        if (!version.empty()) continue;
        finding.severity = std::min(finding.severity, Severity::warning);
        finding.confidence = Confidence::low;
      }
    }
  }

  void keep_apart(const std::string& one, const std::string& other) {
    const std::vector<Sighting> first = uses_of(one);
    const std::vector<Sighting> second = uses_of(other);
    if (first.empty() || second.empty()) return;
    Hazard breach =
        new_breach(demand_.rule, concat(std::min(lower(one), lower(other)), ' ', std::max(lower(one), lower(other))));
    breach.message = concat(one, " (in ", in_words(owners(first)), ") and ", other, " (in ", in_words(owners(second)),
                            ") are both present, and the policy declares them incompatible");
    breach.blame(*first.front().file).blame(*second.front().file);
    blame(breach, first);
    blame(breach, second);
    add(breach);
  }

  void forbid_exports() {
    for (const File* file : files_) {
      if (!file->in_target) continue;
      std::vector<std::string_view> exports;
      for (const binary::Symbol& symbol : file->object->symbols()) {
        if (symbol.defined) exports.push_back(symbol.name.view());
      }
      const std::vector<std::string_view> forbidden = matching_symbols(demand_.symbols, exports);
      if (forbidden.empty()) continue;
      Hazard breach = new_breach(demand_.rule, concat(join(demand_.symbols, " "), ' ', facts::identity(*file)));
      for (const std::string_view name : forbidden) breach.symbol(*file, Name(name));
      breach.message =
          concat(file->label, " exports ", counted(forbidden.size(), "symbol"), " that the policy forbids");
      add(breach.blame(*file));
    }
  }

  const Demand& demand_;
  const facts::Context& context_;
  std::vector<Finding>& findings_;
  std::vector<const File*> files_;
};

}  // namespace

void check_library_names(const std::vector<Demand>& demands, const ruleset::RuleSet& rules) {
  std::vector<std::string_view> known;
  for (const ruleset::Library& library : rules.libraries) known.emplace_back(library.name);
  for (const Demand& demand : demands) {
    for (const auto& [name, place] : demand.libraries) {
      const auto is_it = [&wanted = name](const ruleset::Library& library) { return is_named(library, wanted); };
      if (is_file_pattern(name) || std::ranges::any_of(rules.libraries, is_it)) continue;
      const std::string nearest = ruleset::did_you_mean(name, known);
      fail(place, ": unknown library '", name, "'",
           nearest.empty() ? "; use a name from `linkclash inventory`, or a file pattern such as libfoo*" : nearest);
    }
  }
}

std::vector<Finding> enforce(const std::vector<Demand>& demands, const facts::Context& context) {
  std::vector<Finding> findings;
  for (const Demand& demand : demands) Enforcer(demand, context, findings).run();
  return findings;
}

}  // namespace linkclash::policy

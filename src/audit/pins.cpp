// A trial moves one package that an error names, lets uv move what must follow, installs the whole and audits it.
// Upgrades come before downgrades. Releases are tried at doubling distances, and the first that helps is bisected back
// to the nearest that does.
#include "linkclash/audit/pins.hpp"

#include <algorithm>
#include <map>

#include "linkclash/base/path.hpp"

namespace linkclash::audit {
namespace {

using manifest::Versions;
using Errors = std::vector<Finding>;

constexpr std::size_t most_releases = 64;

struct State {
  Versions versions;
  Errors errors;
};

bool is_among(const Finding& finding, const Errors& known) {
  return std::ranges::any_of(known, [&](const Finding& other) {
    return other.fingerprint == finding.fingerprint || has(other.former_fingerprints, finding.fingerprint);
  });
}

bool is_better(const Errors& after, const Errors& before) {
  return after.size() < before.size() &&
         std::ranges::all_of(after, [&](const Finding& left) { return is_among(left, before); });
}

manifest::Machine machine_of(const Subject& subject) {
  manifest::Machine machine =
      subject.provenance.installation ? subject.provenance.installation->machine : manifest::Machine();
  const environment::Environment& environment = subject.environment();
  if (environment.python->minor != 0)
    machine.python = concat(environment.python->major, '.', environment.python->minor);
  const Platform& platform = subject.binaries->platform;
  if (machine.platform.empty() && !(environment.on_host && subject.catalog().sees_system()))
    machine.platform =
        concat(platform.arch == Arch::x86 ? "i686" : to_string(platform.arch), '-', loader::traits_of(platform).triple);
  return machine;
}

class Search {
 public:
  Search(const Subject& subject, const PinSearch& search)
      : search_(search),
        machine_(machine_of(subject)),
        manifest_(subject.provenance.installation ? subject.provenance.installation->manifest
                                                  : manifest::Manifest{.path = "."}) {
    for (const environment::Package& package : subject.environment().packages) {
      if (package.manager == environment::Manager::conda)
        fail("pin changes wheels, and conda installed ", package.name);
      if (package.manager == environment::Manager::pip && !package.version.empty())
        start_.emplace(normal_package_name(package.name), package.version);
    }
    for (const environment::Overlap& overlap : subject.environment().overlaps) {
      for (const std::size_t index : overlap.intact)
        add_once(overwriters_, normal_package_name(subject.environment().packages[index].name));
    }
    // An exact pin is what may change. Any other bound was declared, and holds.
    for (auto* list : {&manifest_.requirements, &manifest_.constraints}) {
      for (manifest::Requirement& each : *list) {
        const std::size_t equals = each.text.find("==");
        if (each.is_exact()) each.text.erase(equals, each.text.find(';') - equals);
      }
    }
    const bool lists_every_platform =
        manifest_.kind == manifest::Kind::uv_lock || manifest_.kind == manifest::Kind::pylock;
    if (manifest_.kind == manifest::Kind::none || lists_every_platform) {
      for (const auto& [name, version] : start_) requirements_.push_back(name);
    } else {
      for (const manifest::Requirement& each : manifest_.requirements) requirements_.push_back(each.text);
    }
    if (lists_every_platform || manifest_.kind == manifest::Kind::poetry_lock) {
      for (manifest::Requirement& each : manifest::declared_beside(manifest_))
        manifest_.constraints.push_back(std::move(each));
    }
    resolver_.emplace(manifest_, machine_, search.options.temp_dir);
  }

  Pins run(Errors errors) {
    State state{start_, std::move(errors)};
    while (!state.errors.empty()) {
      std::optional<State> next = improve(state);
      if (!next) return std::move(result_);
      state = std::move(*next);
    }
    result_.resolved = true;
    for (const auto& [name, version] : state.versions) {
      const std::string from = start_.contains(name) ? start_.at(name) : "";
      if (from != version) result_.changes.push_back({name, from, version});
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] static std::size_t distance(const State& from, const State& to) {
    return static_cast<std::size_t>(std::ranges::count_if(to.versions, [&](const auto& pin) {
      return from.versions.contains(pin.first) && from.versions.at(pin.first) != pin.second;
    }));
  }

  std::optional<State> improve(const State& state) {
    std::vector<std::string> suspects;
    for (const Finding& error : state.errors) {
      for (const std::string& package : error.packages) {
        if (state.versions.contains(normal_package_name(package))) add_once(suspects, normal_package_name(package));
      }
    }
    // One that only an exact pin of another package holds can move only with that one.
    for (const std::string& suspect : std::vector(suspects)) {
      for (const std::string& follower : pinners_of(state, suspect)) add_once(suspects, follower);
    }
    std::optional<State> best;
    for (const bool later : {true, false}) {
      for (const std::string& package : suspects) {
        std::optional<State> found = nearest(state, package, later);
        if (found && (!best || distance(state, *found) < distance(state, *best))) best = std::move(found);
        if (best && distance(state, *best) == 1) return best;
      }
      if (!best && later && suspects.size() > 1) best = trial(state, latest_of(state, suspects));
      if (best) return best;
    }
    return best;
  }

  /// Judged by name, as psycopg is psycopg-binary's: it only chooses what to try.
  static std::vector<std::string> pinners_of(const State& state, const std::string& package) {
    std::vector<std::string> found;
    for (const auto& [name, version] : state.versions) {
      if (package.starts_with(name + '-')) found.push_back(name);
    }
    return found;
  }

  const std::vector<std::string>& releases(const State& state, const std::string& package, bool later,
                                           std::size_t wanted) {
    std::vector<std::string>& known = releases_[{concat(package, ' ', state.versions.at(package)), later}];
    if (known.size() < wanted) {
      for (std::string& more : resolver_->releases(package, known.empty() ? state.versions.at(package) : known.back(),
                                                   later, wanted - known.size()))
        known.push_back(std::move(more));
    }
    return known;
  }

  Versions latest_of(const State& state, const std::vector<std::string>& packages) {
    Versions wanted;
    for (const std::string& package : packages) {
      if (const auto& later = releases(state, package, true, most_releases); !later.empty())
        wanted[package] = later.back();
    }
    return wanted;
  }

  std::optional<State> nearest(const State& state, const std::string& package, bool later) {
    const auto attempt = [&](std::size_t steps) {
      return trial(state, {{package, releases(state, package, later, steps)[steps - 1]}});
    };
    std::size_t failed = 0;
    for (std::size_t steps = 1; steps <= most_releases; steps *= 2) {
      std::size_t works = std::min(steps, releases(state, package, later, steps).size());
      if (works == failed) break;
      std::optional<State> found = attempt(works);
      if (!found) failed = works;
      while (found && works - failed > 1) {
        const std::size_t middle = (failed + works) / 2;
        std::optional<State> nearer = attempt(middle);
        (nearer ? works : failed) = middle;
        if (nearer) found = std::move(nearer);
      }
      if (found) return found;
    }
    return std::nullopt;
  }

  /// Of packages that overwrite each other's files, the one with the latest turn keeps its own.
  [[nodiscard]] std::ptrdiff_t turn_of(const std::string& package, const std::string& version) const {
    if (manifest_.kind == manifest::Kind::none) {  // The user will install the changes over what is there.
      if (!start_.contains(package) || start_.at(package) != version) return 2;
      return has(overwriters_, package) ? 1 : 0;
    }
    return manifest_.position_of(package);
  }

  /// Nothing unless it removes an error and adds none.
  std::optional<State> trial(const State& state, const Versions& wanted) {
    result_.is_out_of_budget = installs_ >= search_.most_installs;
    if (result_.is_out_of_budget || wanted.empty()) return std::nullopt;
    std::vector<std::string> parts;
    for (const auto& [name, version] : wanted) parts.push_back(concat(name, ' ', version));
    const auto record = [&](std::string_view outcome) {
      result_.tried.push_back(concat(in_words(parts), ": ", outcome));
      search_.show_progress(result_.tried.back());
    };
    const std::optional<Versions> versions = resolver_->resolve(requirements_, state.versions, wanted);
    if (!versions) {
      record("the requirements forbid it");
      return std::nullopt;
    }
    ++installs_;
    manifest::Manifest pinned{.path = manifest_.path,
                              .kind = manifest::Kind::requirements,
                              .options = manifest_.options,
                              .is_complete = true};
    for (const auto& [name, version] : *versions) pinned.requirements.push_back({name, concat(name, "==", version)});
    std::ranges::stable_sort(pinned.requirements, {}, [&](const manifest::Requirement& each) {
      return turn_of(each.name, versions->at(each.name));
    });
    // What comes from a file or a URL has no other release.
    for (const manifest::Requirement& each : manifest_.requirements) {
      if (contains(each.text, ".whl")) pinned.requirements.push_back(each);
    }
    const manifest::Installation installed = manifest::install(std::move(pinned), machine_, search_.options.temp_dir);
    Audit audit(search_.options, binary::Reader::mapped, &installed);
    audit.run();
    Errors errors = search_.errors_of(audit);
    if (!installed.manifest.omissions.empty() || !audit.report().complete()) {
      record("not all of it could be audited");
      return std::nullopt;
    }
    record(errors.empty() ? "nothing is left"
                          : concat(counted(errors.size(), "finding"), " left: ", errors.front().message));
    return is_better(errors, state.errors) ? std::optional(State{*versions, std::move(errors)}) : std::nullopt;
  }

  const PinSearch& search_;
  manifest::Machine machine_;
  manifest::Manifest manifest_;
  Versions start_;
  std::vector<std::string> overwriters_;
  std::vector<std::string> requirements_;
  std::optional<manifest::Resolver> resolver_;
  std::map<std::pair<std::string, bool>, std::vector<std::string>> releases_;
  std::size_t installs_ = 0;
  Pins result_;
};

}  // namespace

Pins find_pins(Audit& audit, const PinSearch& search) {
  if (audit.subjects().size() != 1 || !audit.subjects().front()->environment().python)
    fail("pin takes one Python environment or manifest, for one Python and platform");
  Errors errors = search.errors_of(audit);
  if (errors.empty()) return {.resolved = true};
  return Search(*audit.subjects().front(), search).run(std::move(errors));
}

}  // namespace linkclash::audit

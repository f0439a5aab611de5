// A trial moves one package that an error names, lets uv move what must follow, installs the whole and audits it.
// Upgrades come before downgrades. Releases are tried at doubling distances, and the first that helps is bisected back
// to the nearest that does.
#include "linkclash/audit/pins.hpp"

#include <algorithm>
#include <map>

#include "candidates.hpp"

namespace linkclash::audit {
namespace {

constexpr std::size_t most_releases = 64;
constexpr std::string_view incomplete = "not all of it could be audited";

struct State {
  Versions versions;
  Errors errors;
  std::vector<Finding> warnings;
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

/// In another folder, the same cause may have another fingerprint.
bool is_like_any(const Finding& finding, const Errors& known) {
  return std::ranges::any_of(known, [&](const Finding& other) {
    const auto is_named = [&](const std::string& package) { return has(other.packages, package); };
    return other.rule == finding.rule && (finding.packages.empty() || std::ranges::any_of(finding.packages, is_named));
  });
}

bool is_about_the_same_packages(const Finding& warning, const Errors& errors) {
  return !warning.packages.empty() && std::ranges::any_of(errors, [&](const Finding& error) {
    return std::ranges::all_of(warning.packages, [&](const std::string& package) {
      return has(error.packages, normal_package_name(package), normal_package_name);
    });
  });
}

class Search {
 public:
  Search(const Subject& subject, const PinSearch& search) : search_(search), candidates_(subject, search) {}

  Pins run(const Errors& errors) {
    const Versions& start = candidates_.present();
    State state{start, errors};
    if (!candidates_.is_of_manifest() && !reproduce(state.errors)) return std::move(result_);
    while (!state.errors.empty()) {
      std::optional<State> next = improve(state);
      if (!next) return std::move(result_);
      state = std::move(*next);
    }
    result_.resolved = true;
    for (const Finding& warning : state.warnings) {
      if (is_about_the_same_packages(warning, errors)) result_.lingering.push_back(warning.message);
    }
    for (const auto& [name, version] : state.versions) {
      const std::string from = start.contains(name) ? start.at(name) : "";
      if (from != version) result_.changes.push_back({name, from, version});
    }
    return std::move(result_);
  }

 private:
  /// A trial can judge only the errors that a fresh install of the present versions has too. Any others that this has
  /// come from the scratch folder, and are left out of every trial.
  bool reproduce(Errors& errors) {
    constexpr std::string_view candidate = "a fresh install of the present versions";
    std::optional<Verdict> fresh = candidates_.verdict_with(candidates_.present());
    if (!fresh) {
      record(candidate, incomplete);
      return false;
    }
    const auto lost =
        std::ranges::find_if(errors, [&](const Finding& error) { return !is_like_any(error, fresh->errors); });
    if (lost != errors.end()) {
      record(candidate, concat("it lacks this finding, so try installing them again: ", lost->message));
      return false;
    }
    Errors same;
    for (Finding& error : fresh->errors)
      (is_like_any(error, errors) ? same : scratch_errors_).push_back(std::move(error));
    errors = std::move(same);
    return true;
  }

  [[nodiscard]] static std::size_t distance(const State& from, const State& to) {
    return static_cast<std::size_t>(std::ranges::count_if(to.versions, [&](const auto& pin) {
      return from.versions.contains(pin.first) && from.versions.at(pin.first) != pin.second;
    }));
  }

  std::optional<State> improve(const State& state) {
    std::vector<std::string> suspects;
    for (const Finding& error : state.errors) {
      for (const std::string& package : error.packages) {
        const std::string name = normal_package_name(package);
        if (state.versions.contains(name) && candidates_.may_move(name)) add_once(suspects, name);
      }
    }
    // One that only an exact pin of another package holds can move only with that one.
    for (const std::string& suspect : std::vector(suspects)) {
      for (const std::string& follower : pinners_of(state, suspect)) {
        if (candidates_.may_move(follower)) add_once(suspects, follower);
      }
    }
    std::optional<State> best;
    for (const bool later : {true, false}) {
      for (const std::string& package : suspects) {
        std::optional<State> found = nearest(state, package, later);
        if (found && (!best || distance(state, *found) < distance(state, *best))) best = std::move(found);
        if (best && distance(state, *best) == 1) return best;
      }
      if (!best && later && suspects.size() > 1 && !result_.is_out_of_budget)
        best = trial(state, latest_of(state, suspects));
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
      for (std::string& more : candidates_.resolver().releases(
               package, known.empty() ? state.versions.at(package) : known.back(), later, wanted - known.size()))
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
    for (std::size_t steps = 1; steps <= most_releases && !result_.is_out_of_budget; steps *= 2) {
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

  void record(std::string_view candidate, std::string_view outcome) {
    result_.tried.push_back(concat(candidate, ": ", outcome));
    search_.show_progress(result_.tried.back());
  }

  /// Nothing unless it removes an error and adds none.
  std::optional<State> trial(const State& state, const Versions& wanted) {
    result_.is_out_of_budget = installs_ >= search_.most_installs;
    if (result_.is_out_of_budget || wanted.empty()) return std::nullopt;
    std::vector<std::string> parts;
    for (const auto& [name, version] : wanted) parts.push_back(concat(name, ' ', version));
    const std::string candidate = in_words(parts);
    const std::optional<Versions> versions = candidates_.resolve(state.versions, wanted);
    if (!versions) {
      record(candidate, "the requirements forbid it");
      return std::nullopt;
    }
    ++installs_;
    std::optional<Verdict> verdict = candidates_.verdict_with(*versions);
    if (!verdict) {
      record(candidate, incomplete);
      return std::nullopt;
    }
    Errors& errors = verdict->errors;
    std::erase_if(errors, [&](const Finding& error) { return is_among(error, scratch_errors_); });
    record(candidate, errors.empty() ? "nothing is left"
                                     : concat(counted(errors.size(), "finding"), " left: ", errors.front().message));
    if (!is_better(errors, state.errors)) return std::nullopt;
    return State{*versions, std::move(errors), std::move(verdict->warnings)};
  }

  const PinSearch& search_;
  Candidates candidates_;
  Errors scratch_errors_;
  std::map<std::pair<std::string, bool>, std::vector<std::string>> releases_;
  std::size_t installs_ = 0;
  Pins result_;
};

}  // namespace

Pins find_pins(Audit& audit, const PinSearch& search) {
  if (audit.subjects().size() != 1 || !audit.subjects().front()->environment().python)
    fail("pin takes one Python environment or manifest, for one Python and platform");
  const Errors errors = verdict_of(audit, search).errors;
  if (errors.empty()) return {.resolved = true};
  return Search(*audit.subjects().front(), search).run(errors);
}

}  // namespace linkclash::audit

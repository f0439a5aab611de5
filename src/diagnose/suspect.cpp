#include "linkclash/diagnose/suspect.hpp"

#include "linkclash/advice/user_source.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::diagnose {
namespace {

using process::Entry;

void add_module_of(const environment::Environment& environment, std::string_view path, Party& party) {
  if (!environment.python) return;
  for (const std::string& folder : environment.python->module_path) {
    if (!is_within(path, folder)) continue;
    const std::string_view inside = relative_to(path, folder);
    const std::string_view top = inside.substr(0, inside.find_first_of("/."));
    if (!top.empty() && !contains(top, "-") && top != "__pycache__") add_once(party.modules, top);
  }
}

std::vector<Party> parties_of(const environment::Environment& environment, const grade::Draft& draft) {
  std::vector<Party> parties;
  const auto party_named = [&parties](const std::string& name) -> Party& {
    const auto found = std::ranges::find(parties, name, &Party::name);
    return found != parties.end() ? *found : parties.emplace_back(Party{name});
  };
  for (const loader::File* file : draft.involved) {
    Party& party = party_named(file->package != nullptr ? file->package->name : file->label);
    party.binaries.push_back(file->path);
    add_module_of(environment, file->path, party);
  }
  // A finding about an installation names files, and perhaps no binary.
  for (const std::string& path : draft.involved.empty() ? draft.files : std::vector<std::string>()) {
    Party& party = party_named(join(draft.packages, " or "));
    if (std::ranges::binary_search(environment.binaries, path)) party.binaries.push_back(path);
    add_module_of(environment, path, party);
  }
  return parties;
}

Step step_of(const Entry& entry) {
  if (entry.module != nullptr) return {.name = entry.module->name};
  const bool is_program = entry.kind == Entry::Kind::program;
  return {is_program ? Step::Kind::run_program : Step::Kind::open_library, entry.file->path, entry.flags.global};
}

std::vector<Step> steps_of(process::Simulator& simulator, const std::vector<std::string>& order) {
  std::vector<Step> steps;
  try {
    for (const std::string& name : order) steps.push_back(step_of(simulator.entry_named(name)));
  } catch (const Error&) {
    return {};  // The finding is still worth matching against a log.
  }
  return steps;
}

/// For a finding that no order matters to: what its chains start with, or else the best way to each party.
std::vector<Step> steps_to_reach(const facts::Context& context, const Suspect& suspect) {
  std::vector<std::string> names;
  for (const Chain& chain : suspect.finding.chains) {
    const std::size_t space = chain.steps.empty() ? std::string::npos : chain.steps.front().find(' ');
    if (space != std::string::npos) add_once(names, chain.steps.front().substr(space + 1));
  }
  std::vector<Step> steps = steps_of(context.simulator, names);
  if (!steps.empty()) return steps;
  for (const Party& party : suspect.parties) {
    const loader::File* file = party.binaries.empty() ? nullptr : context.catalog.at(party.binaries.front());
    if (file != nullptr && !context.simulator.entries_loading(*file).empty()) {
      add_once(steps, step_of(*context.simulator.entries_loading(*file).front()));
    } else if (!party.modules.empty()) {
      add_once(steps, Step{.name = party.modules.front()});
    }
  }
  return steps;
}

Suspect make_suspect(const facts::Context& context, const grade::Draft& draft, Use use) {
  Suspect suspect{.finding = draft, .use = use, .parties = parties_of(context.environment, draft)};
  suspect.finding.environment = context.environment.name;
  for (const loader::File* file : draft.involved) {
    const auto ends_in_it = [file](const Chain& chain) {
      return !chain.steps.empty() && chain.steps.back() == file->label;
    };
    if (std::ranges::any_of(draft.chains, ends_in_it)) suspect.shown.push_back(file->path);
  }
  if (draft.severity == Severity::note) return suspect;
  suspect.bad = steps_of(context.simulator, draft.bad_order);
  suspect.safe = steps_of(context.simulator, draft.safe_order);
  if (suspect.bad.empty()) suspect.bad = steps_to_reach(context, suspect);
  return suspect;
}

}  // namespace

std::vector<Suspect> gather_suspects(grade::Trials& trials, const grade::Drafts& general,
                                     const std::vector<const Entry*>& scripts) {
  std::vector<Suspect> suspects;
  const facts::Context& context = trials.context();
  if (scripts.empty()) {
    for (const grade::Draft& draft : general) suspects.push_back(make_suspect(context, draft, Use::unknown));
  } else {
    for (const grade::Draft& draft : advice::findings_for_scripts(trials, general, scripts)) {
      const auto usual = std::ranges::find(general, draft.fingerprint, &grade::Draft::fingerprint);
      const bool was_lowered =
          draft.severity == Severity::note && usual != general.end() && usual->severity > Severity::note;
      suspects.push_back(was_lowered ? make_suspect(context, *usual, Use::avoided)
                                     : make_suspect(context, draft, Use::triggered));
    }
  }
  std::ranges::stable_sort(suspects, std::greater(), [](const Suspect& suspect) { return suspect.finding.severity; });
  return suspects;
}

}  // namespace linkclash::diagnose

#include "linkclash/advice/user_source.hpp"

#include <map>
#include <unordered_map>

#include "linkclash/base/text.hpp"
#include "linkclash/python/modules.hpp"

namespace linkclash::advice {
namespace {

using facts::Context;
using grade::Draft;
using grade::Drafts;

/// What the user's processes do.
struct Usage {
  std::map<std::string, Draft> triggered;
  std::unordered_map<const loader::File*, python::SourceLine> loaded_at;
  std::unordered_map<std::string, python::SourceLine> package_used_at;
};

void note_loads(const Context& context, const process::Process& process, Usage& usage) {
  for (loader::Index index = 0; index < process.map().size(); ++index) {
    usage.loaded_at.emplace(&process.file(index), process.opening_of(index).user_line);
  }
  for (const auto& opening : process.openings()) {
    if (const auto* package = context.environment.owner(opening->request)) {
      usage.package_used_at.emplace(package->name, opening->user_line);
    }
  }
}

/// The first line of the user's that leads to one of the draft's files.
python::SourceLine first_line_to(const process::Process& process, const Draft& draft) {
  for (loader::Index index = 0; index < process.map().size(); ++index) {
    const python::SourceLine& line = process.opening_of(index).user_line;
    if (has(draft.involved, &process.file(index)) && !line.file.empty()) return line;
  }
  return {};
}

void observe(grade::Trials& trials, const scenario::Order& scripts, Usage& usage) {
  const process::Process process = trials.context().simulator.run(scripts);
  note_loads(trials.context(), process, usage);
  for (Draft draft : trials.of(scripts)) {
    draft.culprit_line = first_line_to(process, draft);
    if (scripts.size() > 1) {
      draft.details.push_back({"tests",
                               "no one test file does this, but pytest imports them all into one process; "
                               "`pytest --linkclash` keeps them apart"});
    }
    const auto [place, is_new] = usage.triggered.emplace(draft.fingerprint, draft);
    if (!is_new && draft.severity > place->second.severity) place->second = std::move(draft);
  }
}

void locate(const Context& context, const python::SourceLine& line, Draft& draft) {
  if (!line.file.empty()) draft.location = {context.environment.tree->display(line.file), line.line};
}

/// Import sorters undo a bare reordering, and linters remove an import that looks unused.
std::string reordering_fix(const Draft& finding) {
  const auto is_late = [&](const std::string& module) { return module == finding.bad_order.front(); };
  std::vector<std::string> lines;
  for (auto module = finding.safe_order.begin(); module != finding.safe_order.end() && !is_late(*module); ++module) {
    lines.push_back(concat("`import ", *module, "  # noqa: F401`"));
  }
  return concat("Put ", in_words(lines), " above the first import that loads ", finding.bad_order.front(),
                ", followed by the line `# isort: split`, so that isort and ruff keep it there. --fix does that.");
}

/// Whether importing the edit's modules first cures the draft, and brings nothing as bad that was not there.
bool helps(grade::Trials& trials, const scenario::Order& scripts, const ImportEdit& edit, const Draft& draft) {
  scenario::Order order;
  for (const std::string& module : edit.modules) order.push_back(&trials.context().simulator.entry_named(module));
  order.insert(order.end(), scripts.begin(), scripts.end());
  const Drafts& before = trials.of(scripts);
  return std::ranges::none_of(trials.of(order), [&](const Draft& after) {
    const bool is_new =
        std::ranges::none_of(before, [&](const Draft& known) { return known.answers_to(after.fingerprint); });
    return after.severity >= draft.severity && (is_new || after.answers_to(draft.fingerprint));
  });
}

/// For a finding about files and not about a process: whether the user's code gets to any of them.
bool locate_use(const Context& context, const Usage& usage, Draft& finding) {
  for (const loader::File* file : finding.involved) {
    if (const auto found = usage.loaded_at.find(file); found != usage.loaded_at.end()) {
      locate(context, found->second, finding);
      return true;
    }
  }
  for (const std::string& package : finding.packages) {
    if (const auto found = usage.package_used_at.find(package); found != usage.package_used_at.end()) {
      locate(context, found->second, finding);
      return true;
    }
  }
  return finding.involved.empty() || finding.incomplete;
}

}  // namespace

std::vector<ImportEdit> import_edits(grade::Trials& trials, const Drafts& general,
                                     std::span<const process::Entry* const> scripts) {
  std::vector<scenario::Order> processes = {{}};
  for (const process::Entry* script : scripts) {
    processes.push_back({script});
    if (python::is_test_file(script->name)) processes.front().push_back(script);
  }
  std::ranges::rotate(processes, processes.begin() + 1);
  std::vector<ImportEdit> edits;
  for (const scenario::Order& order : processes) {
    Usage usage;
    if (!order.empty()) observe(trials, order, usage);
    for (auto& [key, seen] : usage.triggered) {
      const Draft draft = as_triggered(seen, general_finding(general, seen));
      if (draft.severity == Severity::note || draft.safe_order.empty() || draft.culprit_line.file.empty()) continue;
      const auto culprit = std::ranges::find(draft.safe_order, draft.bad_order.front());
      ImportEdit edit{draft.culprit_line.file.str(),
                      draft.culprit_line.line,
                      {draft.safe_order.begin(), culprit},
                      draft.bad_order.front(),
                      draft.rule};
      if (!edit.modules.empty() && helps(trials, order, edit, draft)) add_once(edits, edit);
    }
  }
  return edits;
}

const Draft* general_finding(const Drafts& general, const Draft& seen) {
  const auto same = std::ranges::find(general, seen.fingerprint, &Draft::fingerprint);
  if (same != general.end()) return &*same;
  const auto merged = std::ranges::find_if(general, [&](const Draft& finding) {
    return finding.severity >= seen.severity && finding.answers_to(seen.fingerprint);
  });
  return merged != general.end() ? &*merged : nullptr;
}

Draft as_triggered(Draft seen, const Draft* general) {
  if (general == nullptr) return seen;
  seen.bad_order = general->bad_order;
  seen.safe_order = general->safe_order;
  seen.every_order_fails = general->every_order_fails;
  if (!seen.safe_order.empty()) seen.fix = reordering_fix(seen);
  return seen;
}

Drafts findings_for_scripts(grade::Trials& trials, Drafts general, std::span<const process::Entry* const> scripts) {
  const Context& context = trials.context();
  Usage usage;
  scenario::Order tests;
  for (const process::Entry* script : scripts) {
    observe(trials, {script}, usage);
    if (python::is_test_file(script->name)) tests.push_back(script);
  }
  if (tests.size() > 1) observe(trials, tests, usage);

  Drafts findings;
  std::vector<const Draft*> triggered;
  for (auto& [key, seen] : usage.triggered) {
    const Draft* finding = general_finding(general, seen);
    if (finding != nullptr && finding->depends_on_process) triggered.push_back(finding);
    findings.push_back(as_triggered(std::move(seen), finding));
  }
  for (Draft& finding : general) {
    if (has(triggered, &finding)) continue;
    const ruleset::Rule* rule = context.rules.find_rule(finding.rule);
    const bool is_for_any_user = rule != nullptr && rule->family == "release";
    const bool is_reached = !finding.depends_on_process && locate_use(context, usage, finding);
    if (!is_reached && !is_for_any_user && finding.severity > Severity::note) grade::mark_avoided(finding);
    findings.push_back(std::move(finding));
  }
  return grade::one_for_each_cause(std::move(findings));
}

}  // namespace linkclash::advice

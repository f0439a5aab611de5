#include <unistd.h>

#include "../coverage.hpp"
#include "linkclash/base/host_files.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/report/diagnosis.hpp"

namespace linkclash::cli {
namespace {

constexpr std::uint64_t longest_wait = 1'000'000;

struct Flags {
  Session session;
  std::string format;
  std::string program;
  std::string timeout = "300";
  std::vector<std::string> select;
};

diagnose::Trial make_trial(Flags& flags) {
  diagnose::Trial trial{
      .seconds = static_cast<unsigned>(std::min(parse_count("--timeout", flags.timeout), longest_wait)),
      .options = flags.session.options()};
  const std::string& program = flags.program;
  if (host_file_exists(program) && (program.ends_with(".py") || ::access(program.c_str(), X_OK) != 0)) {
    trial.script = join_path(current_folder(), program);
  } else if (program.ends_with(".py") && !contains(program, " ")) {
    fail(program, ": no such file");
  } else {
    trial.command = program;
  }
  return trial;
}

bool has_fingerprint(const Finding& finding, const std::string& word) {
  return finding.fingerprint == word || has(finding.former_fingerprints, word);
}

std::vector<diagnose::Suspect> choose_suspects(audit::Subject& subject, const diagnose::Trial& trial,
                                               const diagnose::Patterns& patterns,
                                               const std::vector<std::string>& select) {
  std::vector<const process::Entry*> scripts;
  if (subject.environment().python) {
    scripts = subject.loads->scripts;
    const auto script = trial.script.empty() ? std::nullopt : source::host_tree()->real_path(trial.script);
    if (script) scripts.push_back(&subject.simulator().script(*script));
  }
  std::vector<diagnose::Suspect> suspects = diagnose::gather_suspects(*subject.trials, subject.findings, scripts);
  for (const std::string& word : select) {
    const auto is_named = [&](const diagnose::Suspect& suspect) { return has_fingerprint(suspect.finding, word); };
    if (subject.context().rules.find_rule(word) == nullptr && std::ranges::none_of(suspects, is_named)) {
      fail("--select: '", word, "' is no rule, and no finding's fingerprint");
    }
  }
  std::erase_if(suspects, [&](const diagnose::Suspect& suspect) {
    const Finding& finding = suspect.finding;
    const auto names_it = [&](const std::string& word) {
      return word == finding.rule || has_fingerprint(finding, word);
    };
    const bool is_selected = select.empty() || std::ranges::any_of(select, names_it);
    return !is_selected || finding.severity == Severity::note || !patterns.has_symptom(finding.rule);
  });
  return suspects;
}

int run_confirm(Flags& flags, const report::Style& style) {
  const diagnose::Trial trial = make_trial(flags);
  audit::Subject& subject = flags.session.subject_with({});
  if (const std::string cause = diagnose::why_not_runnable(subject.catalog()); !cause.empty()) {
    fail(subject.environment().name, " cannot run on this host: ", cause);
  }
  const diagnose::Patterns patterns = diagnose::read_patterns(subject.context().rules.crashes);
  const std::vector<diagnose::Confirmation> confirmations =
      diagnose::confirm(subject.catalog(), choose_suspects(subject, trial, patterns, flags.select), patterns, trial);
  const report::Unchecked unchecked = unchecked_by(flags.session.audit(), {&subject});
  const bool is_reproduced = has(confirmations, diagnose::Verdict::reproduced, &diagnose::Confirmation::verdict);
  const std::string output = report::render_confirmations(flags.format, confirmations, unchecked, style);
  return conclude(flags.session, {flags.format, output, is_reproduced ? found : passed}, unchecked, style);
}

}  // namespace

Command confirm_command() {
  const auto flags = std::make_shared<Flags>();
  Command command{
      .name = "confirm",
      .summary = "Test the findings for real; the one command that runs the target's code",
      .description = {"This runs the target's code, with your rights and no sandbox. Use it only on what you trust.",
                      "For each error and warning it runs the bad and the safe order in fresh processes, or else your "
                      "own program, and reads the real loader's trace. A finding is reproduced; or its binding is real "
                      "but did not crash; or it is not reproduced.",
                      "The exit status is 1 when a finding is reproduced, and 2 when the target cannot run here."},
      .options = {flags->session.targets_argument(),
                  {"--run", "PROGRAM", "A Python file, or a command line for sh with the target's python on PATH",
                   &flags->program},
                  {"--timeout", "SECONDS", "The time limit of each process", &flags->timeout},
                  list_option("--select", "RULE", "Test only these rules or fingerprints", flags->select),
                  format_option(flags->format, {"text", "json"}),
                  flags->session.environment_option()},
      .examples = {{"confirm .venv", "Import each finding's packages in both orders"},
                   {"confirm .venv --run train.py", "See whether a script's failure is one of the findings"},
                   {"confirm .venv --run 'python -m pytest tests/'", "The same for a command"}},
      .run = [flags](const report::Style& style) { return run_confirm(*flags, style); },
  };
  flags->session.add_options(command);
  return command;
}

}  // namespace linkclash::cli

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "../coverage.hpp"
#include "../terminal.hpp"
#include "linkclash/report/diagnosis.hpp"

namespace linkclash::cli {
namespace {

constexpr std::size_t most_log = 64 << 20;

struct Flags {
  Session session;
  std::string log;
  std::string format;
};

/// A log may be of any size, and the crash is at its end.
std::string read_tail(const std::string& path) {
  const int descriptor = path == "-" ? STDIN_FILENO : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail("cannot read ", path, ": ", system_message(errno));
  std::string text;
  std::array<char, 65536> buffer{};
  bool is_cut = false;
  for (ssize_t size = 0; (size = ::read(descriptor, buffer.data(), buffer.size())) != 0;) {
    if (size < 0 && errno != EINTR) fail("cannot read ", path, ": ", system_message(errno));
    if (size > 0) text.append(buffer.data(), size);
    if (text.size() <= 2 * most_log) continue;
    text.erase(0, most_log);
    is_cut = true;
  }
  if (path != "-") ::close(descriptor);
  if (is_cut) tell(Severity::note, "the log is very long, so only its end is read, and lines are counted from there");
  if (text.starts_with("\x1f\x8b") || text.starts_with("PK\x03\x04")) fail(path, " is compressed; unpack it first");
  return text;
}

/// With no target named and none at hand, the log alone still tells something.
std::vector<audit::Subject*> open_subjects(Session& session) {
  const Options options = session.options();
  try {
    return session.subjects();
  } catch (const Error& error) {
    if (!options.targets.empty() || !options.sources.empty()) throw;
    tell(Severity::warning, error.what());
    return {};
  }
}

int run_triage(Flags& flags, const report::Style& style) {
  const Options options = flags.session.options();
  const diagnose::Patterns patterns = diagnose::read_patterns(ruleset::load_rules(options.rule_folders).crashes);
  diagnose::CrashLog log = diagnose::read_log(read_tail(flags.log), patterns);
  const std::vector<audit::Subject*> subjects = open_subjects(flags.session);
  std::vector<diagnose::Suspect> suspects;
  for (audit::Subject* subject : subjects) {
    if (log.clues.empty()) break;
    const auto& scripts = subject->loads->scripts;
    for (diagnose::Suspect& suspect : diagnose::gather_suspects(*subject->trials, subject->findings, scripts)) {
      const auto print_of = [](const diagnose::Suspect& other) { return other.finding.fingerprint; };
      if (!has(suspects, suspect.finding.fingerprint, print_of)) suspects.push_back(std::move(suspect));
    }
  }
  report::Unchecked unchecked = subjects.empty() ? report::Unchecked{.unread = {"the active environment"}}
                                                 : unchecked_by(flags.session.audit(), subjects);
  for (const std::string& gap : log.gaps) unchecked.not_followed.push_back({gap, {flags.log}});
  const diagnose::Triage triage =
      diagnose::triage(std::move(log), suspects, {.target = !subjects.empty(), .sources = !options.sources.empty()});
  const std::string output = report::render_triage(flags.format, triage, unchecked, style);
  return conclude(flags.session, {flags.format, output, triage.explanations.empty() ? passed : found}, unchecked,
                  style);
}

}  // namespace

Command triage_command() {
  const auto flags = std::make_shared<Flags>();
  Command command{
      .name = "triage",
      .summary = "Explain a crash log by the findings that fit it",
      .description = {"Reads a CI log, with its timestamps and colour codes, and lists the findings that explain it, "
                      "best first. It runs nothing. Where the log shows only a test's name and a signal, add --source.",
                      "The exit status is 1 when a finding explains the log, and 0 when none does."},
      .options = {{.name = "LOG", .help = "The log, or - for standard input", .into = &flags->log, .required = true},
                  flags->session.targets_argument(),
                  format_option(flags->format, {"text", "json"}),
                  flags->session.environment_option()},
      .examples = {{"triage job.log .venv --source tests/", "Explain a failed job"},
                   {"triage - docker:ci-image < job.log", "Hold a log against the image that it ran in"}},
      .run = [flags](const report::Style& style) { return run_triage(*flags, style); },
  };
  flags->session.add_options(command);
  return command;
}

}  // namespace linkclash::cli

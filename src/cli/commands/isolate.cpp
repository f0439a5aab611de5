#include <filesystem>

#include "../coverage.hpp"
#include "linkclash/advice/user_source.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/report/isolation.hpp"

namespace linkclash::cli {
namespace {

struct Flags {
  Session session;
  std::string format;
};

/// As pytest does, it takes a file that is named outright whatever it is called.
std::vector<const process::Entry*> test_files(audit::Subject& subject, const std::vector<std::string>& sources) {
  std::vector<std::string> named;
  for (const std::string& source : sources) named.push_back(std::filesystem::weakly_canonical(source).string());
  std::vector<const process::Entry*> tests = subject.loads->scripts;
  std::erase_if(
      tests, [&](const process::Entry* test) { return !python::is_test_file(test->name) && !has(named, test->name); });
  if (tests.empty()) fail(in_words(sources), ": holds no file named test_*.py or *_test.py");
  return tests;
}

void shorten_paths(advice::Isolation& isolation) {
  const std::string here = std::filesystem::current_path().string();
  const auto shorten = [&here](std::vector<std::string>& paths) {
    for (std::string& path : paths) path = std::string(relative_to(path, here));
  };
  for (advice::TestGroup& group : isolation.groups) shorten(group.files);
  for (advice::TestConflict& conflict : isolation.conflicts) {
    shorten(conflict.files);
    shorten(conflict.others);
  }
}

int run_isolate(Flags& flags, const report::Style& style) {
  const std::vector<std::string> sources = flags.session.options().sources;
  if (sources.empty()) fail("isolate needs the tests: add --source tests/");
  audit::Subject& subject = flags.session.subject_with({});
  advice::Isolation isolation = advice::isolate(*subject.trials, subject.findings, test_files(subject, sources));
  const report::Unchecked unchecked = unchecked_by(flags.session.audit(), {&subject});
  shorten_paths(isolation);
  const bool is_incurable = has(isolation.conflicts, advice::TestConflict::Remedy::none, &advice::TestConflict::remedy);
  const std::string output = report::render_isolation(flags.format, isolation, unchecked, style);
  return conclude(flags.session, {flags.format, output, is_incurable ? found : passed}, unchecked, style);
}

}  // namespace

Command isolate_command() {
  const auto flags = std::make_shared<Flags>();
  Command command{
      .name = "isolate",
      .summary = "Split test files into the fewest groups that can each share a process",
      .description = {"pytest imports every test file into one process, so two innocent files can crash each other. "
                      "This works out what each file loads, and groups the files. Where an order is enough, it gives "
                      "the order and not another process.",
                      "The exit status is 1 when a file conflicts with itself."},
      .options = {flags->session.targets_argument(), format_option(flags->format, {"text", "json", "pytest", "matrix"}),
                  flags->session.environment_option()},
      .examples = {{"isolate .venv --source tests/", "Show the groups, and the reasons for them"},
                   {"isolate --source tests/ --format matrix", "Print a job matrix for GitHub Actions"}},
      .run = [flags](const report::Style& style) { return run_isolate(*flags, style); },
  };
  flags->session.add_options(command);
  return command;
}

}  // namespace linkclash::cli

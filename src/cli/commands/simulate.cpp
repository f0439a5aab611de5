#include "../coverage.hpp"
#include "linkclash/report/simulation.hpp"

namespace linkclash::cli {
namespace {

struct Flags {
  Session session;
  std::vector<std::string> imports;
  std::string format;
};

int run_simulate(Flags& flags, const report::Style& style) {
  audit::Subject& subject = flags.session.subject_with(flags.imports);
  std::vector<const process::Entry*> order;
  for (const std::string& name : flags.imports) order.push_back(&subject.simulator().entry_named(name));
  const process::Process process = subject.simulator().load(order);
  Answer answer{flags.format};
  if (flags.format == "text") answer.output = report::simulation_text(subject.context(), process, style);
  const report::Unchecked unchecked = unchecked_by(flags.session.audit(), {&subject});
  if (flags.format == "json") answer.output = report::simulation_json(subject.context(), process, unchecked);
  return conclude(flags.session, answer, unchecked, style);
}

}  // namespace

Command simulate_command() {
  const auto flags = std::make_shared<Flags>();
  Command command{
      .name = "simulate",
      .summary = "Show the process after some imports",
      .description = {"Lists the native files that the imports load, in order, with where each came from and whether "
                      "its symbols are global. Then come the loads that fail, those that are possible later, and those "
                      "that the source does not reveal. With --verbose, it shows which file wins where several define "
                      "a symbol; JSON has every binding."},
      .options = {flags->session.targets_argument(),
                  list_option("--import", "MODULE,...", "The modules to import, or the binaries to load, in order",
                              flags->imports),
                  format_option(flags->format, {"text", "json"}), flags->session.environment_option()},
      .examples = {{"simulate .venv --import torch,onnx", "See what these two imports load"}},
      .run = [flags](const report::Style& style) { return run_simulate(*flags, style); },
  };
  flags->session.add_options(command);
  return command;
}

}  // namespace linkclash::cli

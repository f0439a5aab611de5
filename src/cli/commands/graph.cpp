#include "../coverage.hpp"
#include "linkclash/report/dependencies.hpp"

namespace linkclash::cli {
namespace {

struct Flags {
  Session session;
  std::string format;
};

int run_graph(Flags& flags, const report::Style& style) {
  const std::vector<audit::Subject*> subjects = flags.session.subjects();
  std::vector<report::NamedGraph> graphs;
  for (audit::Subject* subject : subjects) {
    graphs.push_back({subject->environment().name, std::make_unique<graph::DependencyGraph>(subject->catalog())});
  }
  const report::Unchecked unchecked = unchecked_by(flags.session.audit(), subjects);
  Answer answer{flags.format};
  if (flags.format == "json") answer.output = report::graph_json(graphs, unchecked);
  if (flags.format == "dot") answer.output = report::graph_dot(graphs);
  if (flags.format == "mermaid") answer.output = report::graph_mermaid(graphs);
  return conclude(flags.session, answer, unchecked, style);
}

}  // namespace

Command graph_command() {
  const auto flags = std::make_shared<Flags>();
  Command command{
      .name = "graph",
      .summary = "Print which binary needs which",
      .description = {"Each need leads to the file that the loader would pick if the binary were loaded alone."},
      .options = {flags->session.targets_argument(), format_option(flags->format, {"json", "dot", "mermaid"}),
                  flags->session.environment_option()},
      .examples = {{"graph .venv --format dot | dot -Tsvg > graph.svg", "Draw the graph with Graphviz"}},
      .run = [flags](const report::Style& style) { return run_graph(*flags, style); },
  };
  flags->session.add_options(command);
  return command;
}

}  // namespace linkclash::cli

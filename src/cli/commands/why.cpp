#include "../coverage.hpp"
#include "linkclash/report/dependencies.hpp"

namespace linkclash::cli {
namespace {

struct Flags {
  Session session;
  std::string library;
  std::string limit = "200";
};

int run_why(Flags& flags, const report::Style& style) {
  const std::size_t limit = parse_count("--limit", flags.limit);
  const std::vector<audit::Subject*> subjects = flags.session.subjects_without_rules();
  report::Page page(style);
  bool any = false;
  for (audit::Subject* subject : subjects) {
    const graph::DependencyGraph graph(subject->catalog());
    const graph::Chains chains = graph.chains_to(flags.library, limit);
    if (chains.chains.empty()) continue;
    if (subjects.size() > 1) page.gap().line(concat("In ", subject->environment().name, ':'));
    report::add_chains(page, chains);
    any = true;
  }
  const report::Unchecked unchecked = unread_headers(subjects);
  if (!any) {
    page.line(concat("Nothing holds or needs ", flags.library, report::proviso(unchecked),
                     ". `linkclash inventory` lists embedded copies."));
  }
  // That nothing leads there is no result while some file is unread.
  const bool is_absent = !any && (unchecked.complete() || flags.session.config().allow_incomplete);
  return conclude(flags.session, {"text", page.text(), is_absent ? found : passed}, unchecked, style);
}

}  // namespace

Command why_command() {
  const auto flags = std::make_shared<Flags>();
  Command command{
      .name = "why",
      .summary = "Show every chain of needs that leads to a library",
      .description = {"Each chain starts at a file that nothing else needs, such as an extension module. The exit "
                      "status is 1 when there is none."},
      .options = {{.name = "LIBRARY",
                   .help = "A path, a file name, a name such as libgomp, or a pattern with * and ?",
                   .into = &flags->library,
                   .required = true},
                  flags->session.targets_argument(),
                  {"--limit", "N", "The most chains to show", &flags->limit},
                  flags->session.environment_option()},
      .examples = {{"why libgomp .venv", "See which packages bring GNU OpenMP"}},
      .run = [flags](const report::Style& style) { return run_why(*flags, style); },
  };
  flags->session.add_options(command);
  return command;
}

}  // namespace linkclash::cli

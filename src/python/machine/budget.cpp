#include "analyser.hpp"

namespace linkclash::python {

bool Budget::spend(std::size_t steps) {
  run_->steps += static_cast<std::int64_t>(steps);
  run_->fuel -= static_cast<std::int64_t>(steps);
  return run_->fuel > 0;
}

void Budget::refuel(std::int64_t steps) {
  const std::int64_t granted = std::clamp<std::int64_t>(steps - run_->fuel, 0, run_->reserve);
  run_->fuel += granted;
  run_->reserve -= granted;
  std::string& problem = run_->module->module.problem;
  if (run_->reserve == 0 && granted > 0 && !run_->surveying && problem.empty())
    problem = "it computes too much to follow to its end";
}

void Budget::start_statement(const Node& statement) {
  run_->reserve += std::max<std::int64_t>(run_->fuel, 0);
  run_->fuel = 0;
  // A star import of a lazy package imports what this lists.
  const bool lists_exports = statement.is(Syntax::assign) && statement[0].text() == "__all__";
  if (!statement.is_definition() &&
      (lists_exports || statement.has(Trait::imports) || py_.lookahead.leads_to_load(statement))) {
    refuel(steps_an_importing_loop);
  } else {
    refuel(statement.is(Syntax::for_statement) ? steps_a_loop : steps_a_statement);
  }
}

bool Budget::admit(const Function& function, bool leads_to_load) {
  const bool imports = function.node->has(Trait::imports);
  const bool is_affordable =
      run_->fuel > 0 &&
      function.wasted_steps <= (imports || leads_to_load ? most_wasted_by_importer : most_wasted_steps);
  // A survey goes far only for the function that opens the library.
  const bool is_favoured = leads_to_load && (!run_->surveying || function.node->has(Trait::loads));
  if (is_favoured ? run_->calls < deepest_loader_call : is_affordable && run_->calls < deepest_call) {
    if (leads_to_load || imports) refuel(is_favoured ? steps_a_loader : steps_an_importer);
    return true;
  }
  if (leads_to_load || imports) give_up(concat(defined_name(*function.node), "()"), leads_to_load);
  return false;
}

void Budget::give_up(std::string_view what, bool leads_to_load) {
  // What the functions of an installed module import is not recorded in any case.
  if (!leads_to_load && run_->surveying && !run_->module->is_own) return;
  py_.recorder.unfollowed(Unfollowed::Kind::budget, what,
                          leads_to_load && !run_->surveying && py_.lookahead.mentions_global());
}

}  // namespace linkclash::python

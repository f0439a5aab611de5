// Says which Python files were only partly understood.
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

void audit(const Context& context, Hazards& hazards) {
  if (context.modules == nullptr) return;
  context.simulator.entries();  // Finding them analyses the modules.
  const environment::Environment& environment = context.environment;
  for (const python::Module* module : context.modules->analysed()) {
    if (module->problem.empty()) continue;
    const std::string file = environment.short_path(module->path);
    Hazard hazard("unparsed-source", Conflict::none, Reach::unknown, file);
    hazard.message = concat(file, module->is_unread ? " was not read: " : " was only partly read: ", module->problem);
    hazard.incomplete = module->is_unread;
    hazard.effect = "what the unread part imports or opens is missing from the audit";
    hazard.files.push_back(environment.tree->display(module->path));
    if (const environment::Package* package = environment.owner(module->path)) hazard.blame(*package);
    hazards.push_back(std::move(hazard));
  }
}

}  // namespace

extern const Check unparsed_source = {.audit = audit};

}  // namespace linkclash::check

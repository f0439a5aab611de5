// Says which Python files were only partly understood.
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

class UnparsedSource : public Check {
 public:
  using Check::Check;

  void audit(Drafts& drafts) override {
    if (context().modules == nullptr) return;
    const environment::Environment& environment = context().environment;
    for (const python::Module* module : context().modules->analysed()) {
      if (module->problem.empty()) continue;
      const std::string file = environment.short_path(module->path);
      Draft draft("unparsed-source", Severity::note, file);
      draft.message = concat(file, module->is_unread ? " was not read: " : " was only partly read: ", module->problem);
      draft.incomplete = module->is_unread;
      draft.effect = "what the unread part imports or opens is missing from the audit";
      draft.files.push_back(environment.tree->display(module->path));
      if (const environment::Package* package = environment.owner(module->path)) draft.blame(*package);
      drafts.push_back(std::move(draft));
    }
  }
};

}  // namespace

std::unique_ptr<Check> unparsed_source(const Context& context) { return std::make_unique<UnparsedSource>(context); }

}  // namespace linkclash::check

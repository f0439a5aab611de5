// Says where an import opens a library that analysis could not name.
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

class UnresolvedLoad : public Check {
 public:
  using Check::Check;

  void inspect(const process::Process& process, Drafts& drafts) override {
    const environment::Environment& environment = context().environment;
    for (const python::Operation* load : process.unresolved()) {
      const std::string file = environment.short_path(load->where.file);
      Draft draft("unresolved-load", Severity::note, concat(file, ' ', load->text));
      draft.message =
          concat(describe(environment, load->where), " opens a library whose name is only known at run time");
      draft.effect = "a clash that depends on this load may be missing from the report";
      draft.detail("loads", load->text);
      draft.files.push_back(environment.tree->display(load->where.file));
      if (const environment::Package* package = environment.owner(load->where.file)) draft.blame(*package);
      drafts.push_back(std::move(draft));
    }
  }
};

}  // namespace

std::unique_ptr<Check> unresolved_load(const Context& context) { return std::make_unique<UnresolvedLoad>(context); }

}  // namespace linkclash::check

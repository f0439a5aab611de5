// Two files share an instance of a standard template, but their compilers laid its type out differently under one
// mangled name. Without such a break, sharing instances is what the language intends.
#include "../captures.hpp"
#include "../layouts.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

class CapturedLayout : public Check {
 public:
  using Check::Check;

  void inspect(const process::Process& process, Drafts& drafts) override {
    if (context().catalog.platform().loader == LoaderKind::dyld) return;
    for (const Capture& capture : captures_in(process)) {
      for (const Break& known : layout_breaks()) {
        const auto is_covered = [&known](const loader::Binding* binding) {
          return known.covers(binding->reference->name);
        };
        if (std::ranges::none_of(capture.bindings, is_covered)) continue;
        if (!layouts_.differ(known, *capture.victim, *capture.captor)) continue;
        const Layout& own = layouts_.of(known, *capture.victim);
        const Layout& other = layouts_.of(known, *capture.captor);

        const bool is_fatal = std::ranges::any_of(capture.bindings, [&](const loader::Binding* binding) {
          return is_covered(binding) && known.is_fatal(binding->reference->name, other.age);
        });
        Draft draft("symbol-capture", is_fatal ? Severity::error : Severity::warning,
                    concat(known.type, ' ', owner_identity(*capture.captor, *capture.victim)));
        draft.message = concat(owner_name(*capture.victim), " gets ", owner_name(*capture.captor), "'s code for ",
                               known.type, ", which expects another layout");
        draft.effect = concat(is_fatal ? "" : "perhaps ", "a segmentation fault or corrupt memory when ",
                              owner_name(*capture.victim), " uses that type");
        draft.show(process, capture.to, concat("built with ", other.evidence, ", wins"));
        draft.show(process, capture.from, concat("built with ", own.evidence));
        draft.show_promotion(context().environment, process, capture.to);
        for (const loader::Binding* binding : capture.bindings) {
          if (is_covered(binding)) draft.symbol(*capture.victim, binding->reference->name);
        }
        drafts.push_back(std::move(draft));
      }
    }
  }

 private:
  Layouts layouts_;
};

}  // namespace

std::unique_ptr<Check> symbol_capture_layout(const Context& context) {
  return std::make_unique<CapturedLayout>(context);
}

}  // namespace linkclash::check

// One file's OpenMP calls land in two runtimes: one starts the threads, and the other numbers them all 0.
#include "../openmp.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

class SplitBinding : public Check {
 public:
  explicit SplitBinding(const Context& given) : Check(given), openmp_(given) {}

  void inspect(const process::Process& process, Drafts& drafts) override {
    const OpenMpUse use = openmp_.use_in(process);
    for (const SplitCaller& caller : use.split) {
      const loader::File& file = process.file(caller.index);
      const auto [one, other] = std::minmax(caller.targets[0].first, caller.targets[1].first);
      Draft draft("openmp-split-binding", Severity::error,
                  concat(identity(process.file(one), process.file(other)), ' ', owner_identity(file, file)));
      draft.message = concat("the OpenMP calls of ", owner_name(file), " are split between two runtimes");
      draft.effect = "wrong results with no message: one runtime starts the threads, and the other numbers them all 0";
      for (const auto& [index, call] : caller.targets) {
        const Runtime& runtime = *std::ranges::find(use.runtimes, index, &Runtime::index);
        draft.show(process, index, concat(runtime.title(), ", gets ", call)).symbol(file, call);
      }
      draft.show(process, caller.index, "calls both");
      draft.show_promotion(context().environment, process, one);
      if (const process::Opening* promotion = process.promotion_of(one);
          promotion != nullptr && promotion->result.root > 0) {
        draft.blame(process.file(promotion->result.root));
      }
      if (const ruleset::LibraryHint* hint = process.opening_of(caller.index).hint) draft.detail("why", hint->reason);
      drafts.push_back(std::move(draft));
    }
  }

 private:
  OpenMp openmp_;
};

}  // namespace

std::unique_ptr<Check> openmp_split_binding(const Context& context) { return std::make_unique<SplitBinding>(context); }

}  // namespace linkclash::check

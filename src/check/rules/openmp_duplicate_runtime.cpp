// A kmp runtime (LLVM's or Intel's) registers itself at its first use, and a second copy that finds the registration
// aborts. GNU's takes no part, so beside it there are only two thread pools.
#include <array>

#include "../openmp.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

using loader::File;
using Registration = component::OpenMpRuntime::Registration;

constexpr std::string_view rule = "openmp-duplicate-runtime";
constexpr std::string_view two_pools = "each starts a thread for every core, so using both at once is slow";

struct Outcome {
  Severity severity = Severity::note;
  std::string effect;
};

bool allows_duplicates(const process::Variable* variable) {
  constexpr auto truths = std::to_array<std::string_view>({"true", "1", "yes", "on", "t", "y", ".true.", "enabled"});
  return variable != nullptr && has(truths, lower(variable->value));
}

std::string place_of(const File& file) {
  return file.presence == loader::Presence::outside ? file.path : owner_name(file);
}

class DuplicateRuntime : public Check {
 public:
  explicit DuplicateRuntime(const Context& given) : Check(given), openmp_(given) {}

  void nominate(std::vector<Suspects>& pairs) override {
    std::vector<const File*> kmp = openmp_.reachable_runtimes();
    std::erase_if(kmp,
                  [this](const File* file) { return openmp_.runtime_in(*file)->registration == Registration::none; });
    // Each package that calls a copy counts, since one outside copy may serve several.
    std::vector<std::pair<const File*, const File*>> ways;
    for (const File* runtime : kmp) {
      for (const File* caller : callers_of(*runtime)) ways.emplace_back(runtime, caller);
    }
    for (auto one = ways.begin(); one != ways.end(); ++one) {
      for (auto other = std::next(one); other != ways.end(); ++other) {
        if (one->first != other->first) pairs.push_back({one->second, other->second});
      }
    }
  }

  void inspect(const process::Process& process, Drafts& drafts) override {
    const OpenMpUse use = openmp_.use_in(process);
    for (auto first = use.runtimes.begin(); first != use.runtimes.end(); ++first) {
      for (auto second = std::next(first); second != use.runtimes.end(); ++second) {
        const bool both_used = !first->callers.empty() && !second->callers.empty();
        const loader::Index linker = file_linking_both(process, *first, *second);
        Outcome outcome;
        if (both_used && first->is_kmp() && second->is_kmp()) {
          outcome = judge_kmp(process, *first, *second);
        } else if (both_used && context().environment.kind != environment::Kind::python) {
          outcome.effect = two_pools;
        }
        if (outcome.severity == Severity::note && linker != loader::none &&
            !has(use.split, linker, &SplitCaller::index)) {
          outcome = {Severity::warning,
                     "the order of its link line decides which runtime gets each call, and a "
                     "mixture gives wrong results"};
        }
        if (!outcome.effect.empty()) drafts.push_back(report(process, *first, *second, linker, outcome));
      }
    }
  }

  /// Any two imports may meet, so one note covers all the runtimes that merely coexist.
  void audit(Drafts& drafts) override {
    const std::vector<const File*> runtimes = openmp_.reachable_runtimes();
    const auto is_gnu = [this](const File* file) {
      return openmp_.runtime_in(*file)->registration == Registration::none;
    };
    if (context().environment.kind != environment::Kind::python || runtimes.size() < 2) return;
    if (std::ranges::none_of(runtimes, is_gnu)) return;
    Draft draft(std::string(rule), Severity::note, "thread pools");
    for (const File* file : runtimes) draft.blame(*file);
    draft.message = concat(runtimes.size(), " OpenMP runtimes can be loaded side by side");
    draft.effect = two_pools;
    draft.fix = "Nothing, unless it is slow: then limit the threads with OMP_NUM_THREADS or threadpoolctl.";
    drafts.push_back(std::move(draft));
  }

 private:
  /// One file for each package whose import calls the runtime.
  std::vector<const File*> callers_of(const File& runtime) {
    std::vector<const File*> callers;
    for (const process::Entry* entry : context().simulator.entries_loading(runtime)) {
      const process::Process& process = context().simulator.alone(*entry);
      for (const Runtime& loaded : openmp_.use_in(process).runtimes) {
        if (loaded.file != &runtime) continue;
        for (const loader::Index index : loaded.callers) {
          const File* caller = &process.file(index);
          const auto is_like = [caller](const File* known) { return known == caller || same_owner(*known, *caller); };
          if (std::ranges::none_of(callers, is_like)) callers.push_back(caller);
        }
      }
    }
    return callers;
  }

  static loader::Index file_linking_both(const process::Process& process, const Runtime& first, const Runtime& second) {
    for (loader::Index index = 0; index < process.map().size(); ++index) {
      const auto links = [&](const Runtime& runtime) {
        return (index == runtime.index && runtime.kind.is_static) ||
               has(process.map()[index].needs, runtime.index, &loader::Resolution::index);
      };
      if (links(first) && links(second)) return index;
    }
    return loader::none;
  }

  /// Newer copies export this template, so that dyld merges the two runtimes' thread sleep code.
  static bool has_weak_suspend(const Runtime& runtime) {
    if (runtime.file->object == nullptr) return true;
    return std::ranges::any_of(runtime.file->object->symbols(), [](const binary::Symbol& symbol) {
      return symbol.defined && symbol.linkage == binary::Linkage::weak && contains(symbol.name, "__kmp_suspend_64");
    });
  }

  [[nodiscard]] Outcome judge_kmp(const process::Process& process, const Runtime& first, const Runtime& second) const {
    const bool is_macos = context().catalog.platform().loader == LoaderKind::dyld;
    if (is_macos && has_weak_suspend(first) && has_weak_suspend(second)) {
      return {Severity::error,
              "the second to start aborts with \"OMP: Error #15\", or a thread crashes in "
              "__kmp_suspend_64, which KMP_DUPLICATE_LIB_OK does not prevent"};
    }
    if (first.kind.registration != second.kind.registration) {
      if (is_macos) return {Severity::note, concat("they are too far apart in age to notice each other; ", two_pools)};
      return {Severity::warning,
              "they do not notice each other, and run two thread pools, which can deadlock or crash"};
    }
    const process::Variable* override = process.variable("KMP_DUPLICATE_LIB_OK");
    if (!allows_duplicates(override)) return {Severity::error, "the second to start aborts with \"OMP: Error #15\""};
    const std::string setter =
        override->where.file.empty() ? "the environment" : describe(context().environment, override->where);
    return {Severity::warning, concat(setter,
                                      " sets KMP_DUPLICATE_LIB_OK, which hides \"OMP: Error #15\" but leaves two "
                                      "thread pools that can deadlock or give wrong results")};
  }

  static Draft report(const process::Process& process, const Runtime& first, const Runtime& second,
                      loader::Index linker, const Outcome& outcome) {
    const auto user_of = [&process](const Runtime& runtime) -> const File& {
      return runtime.file->package != nullptr || runtime.callers.empty() ? *runtime.file
                                                                         : process.file(runtime.callers.front());
    };
    Draft draft(std::string(rule), outcome.severity,
                concat(identity(*first.file, *second.file), ' ', owner_identity(user_of(first), user_of(second))));
    if (linker != loader::none) {
      draft.message = concat(process.file(linker).label, " is linked with two OpenMP runtimes");
      draft.fix =
          "Link one runtime: build every part with one compiler's OpenMP, and drop the other from the link line.";
      draft.blame(process.file(linker));
    } else if (same_owner(user_of(first), user_of(second))) {
      draft.message = concat(place_of(user_of(first)), " loads two OpenMP runtimes");
    } else {
      const std::string one = place_of(user_of(first));
      const std::string other = place_of(user_of(second));
      draft.message =
          concat(std::min(one, other), " and ", std::max(one, other), " each load an OpenMP runtime of their own");
    }
    draft.effect = outcome.effect;
    for (const Runtime* runtime : {&first, &second}) {
      const bool is_unseen = runtime->file->object == nullptr;
      draft.show(process, runtime->index,
                 concat(runtime->title(), runtime->kind.is_static ? ", linked in" : "",
                        is_unseen ? ", outside the target" : ""));
      if (!runtime->callers.empty()) draft.blame(process.file(runtime->callers.front()));
      if (is_unseen) draft.confidence = Confidence::medium;
    }
    return draft;
  }

  OpenMp openmp_;
};

}  // namespace

std::unique_ptr<Check> openmp_duplicate_runtime(const Context& context) {
  return std::make_unique<DuplicateRuntime>(context);
}

}  // namespace linkclash::check

// GNU's runtime does not restart its threads in a forked child, so the child's first parallel region waits for ever
// once the parent has run one. LLVM's and Intel's do restart them.
#include "../openmp.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

using python::Operation;

const Operation* find_fork(const std::vector<Operation>& operations) {
  for (const Operation& operation : operations) {
    if (operation.kind == Operation::Kind::fork) return &operation;
    if (const Operation* inner = find_fork(operation.body)) return inner;
  }
  return nullptr;
}

Draft hazard(Severity severity) {
  Draft draft("openmp-fork-hazard", severity, "fork");
  draft.effect = "once the parent has run a parallel region, a forked child hangs in its first one";
  return draft;
}

class ForkHazard : public Check {
 public:
  explicit ForkHazard(const Context& given) : Check(given), openmp_(given) {}

  void audit(Drafts& drafts) override {
    static const Name fork("fork");
    static const Name fork_handlers("__register_atfork");
    const bool is_python = context().environment.kind == environment::Kind::python;
    Draft draft = hazard(Severity::note);
    std::vector<std::string> owners;
    for (const loader::File* file : context().catalog.files()) {
      const auto entries = context().simulator.entries_loading(*file);
      if (entries.empty() || openmp_.calls_of(*file).empty() || has(owners, owner_name(*file))) continue;
      // Any Python process may fork, through multiprocessing; other code shows when it expects to.
      if (!is_python && !file->object->imports(fork) && !file->object->imports(fork_handlers)) continue;
      const process::Process& process = context().simulator.alone(*entries.front());
      if (!has(gnu_callers(process), process.map().index_of(*file))) continue;
      owners.push_back(owner_name(*file));
      draft.blame(*file);
    }
    draft.message = concat("GNU's OpenMP runtime, used by ", in_words(owners), ", does not survive a fork");
    if (!owners.empty()) drafts.push_back(std::move(draft));
  }

  void inspect(const process::Process& process, Drafts& drafts) override {
    // Test files that share a process do not thereby hand each other's libraries to a child.
    if (process.entries().size() != 1 || process.entries().front()->kind != process::Entry::Kind::script) return;
    const python::Module& script = *process.entries().front()->module;
    const Operation* fork = find_fork(script.at_import);
    if (fork == nullptr) fork = find_fork(script.later);
    const std::vector<loader::Index> callers = gnu_callers(process);
    if (fork == nullptr || callers.empty()) return;

    Draft draft = hazard(Severity::warning);
    draft.confidence = Confidence::medium;
    draft.message =
        concat("this code forks, and ", owner_name(process.file(callers.front())), " uses GNU's OpenMP runtime");
    draft.show(process, callers.front(), "runs parallel regions");
    draft.trigger = fork->where;
    drafts.push_back(std::move(draft));
  }

 private:
  std::vector<loader::Index> gnu_callers(const process::Process& process) {
    std::vector<loader::Index> callers;
    for (const Runtime& runtime : openmp_.use_in(process).runtimes) {
      if (!runtime.is_kmp()) callers.insert(callers.end(), runtime.callers.begin(), runtime.callers.end());
    }
    return callers;
  }

  OpenMp openmp_;
};

}  // namespace

std::unique_ptr<Check> openmp_fork_hazard(const Context& context) { return std::make_unique<ForkHazard>(context); }

}  // namespace linkclash::check

// GNU's runtime does not restart its threads in a forked child, so the child's first parallel region waits for ever
// once the parent has run one. LLVM's and Intel's do restart them.
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/openmp.hpp"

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

Hazard fork_hazard(Conflict conflict, Reach reach) {
  Hazard hazard("openmp-fork-hazard", conflict, reach, "fork");
  hazard.effect = "once the parent has run a parallel region, a forked child hangs in its first one";
  return hazard;
}

std::vector<loader::Index> gnu_callers(const Context& context, const process::Process& process) {
  std::vector<loader::Index> callers;
  for (const facts::LoadedOpenMp& runtime : facts::openmp_use_in(context, process).runtimes) {
    if (!runtime.kind.maker->survives_fork)
      callers.insert(callers.end(), runtime.callers.begin(), runtime.callers.end());
  }
  return callers;
}

void audit(const Context& context, Hazards& hazards) {
  static const Name fork("fork");
  static const Name fork_handlers("__register_atfork");
  const bool is_python = context.environment.kind == environment::Kind::python;
  Hazard hazard = fork_hazard(Conflict::none, Reach::unknown);
  std::vector<std::string> owners;
  for (const loader::File* file : context.catalog.files()) {
    const auto entries = context.simulator.entries_loading(*file);
    if (entries.empty() || facts::openmp_calls_of(context, *file).empty() || has(owners, facts::owner_name(*file)))
      continue;
    // Any Python process may fork, through multiprocessing; other code shows when it expects to.
    if (!is_python && !file->object->imports(fork) && !file->object->imports(fork_handlers)) continue;
    const process::Process& process = context.simulator.alone(*entries.front());
    if (!has(gnu_callers(context, process), process.map().index_of(*file))) continue;
    owners.push_back(facts::owner_name(*file));
    hazard.blame(*file);
  }
  hazard.message = concat("GNU's OpenMP runtime, used by ", in_words(owners), ", does not survive a fork");
  if (!owners.empty()) hazards.push_back(std::move(hazard));
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  // Test files that share a process do not thereby hand each other's libraries to a child.
  if (process.entries().size() != 1 || process.entries().front()->kind != process::Entry::Kind::script) return;
  const python::Module& script = *process.entries().front()->module;
  const Operation* fork = find_fork(script.at_import);
  if (fork == nullptr) fork = find_fork(script.later);
  const std::vector<loader::Index> callers = gnu_callers(context, process);
  if (fork == nullptr || callers.empty()) return;

  // Nothing shows whether both the parent and the child run a region.
  Hazard hazard = fork_hazard(Conflict::indicated, Reach::unknown);
  hazard.message =
      concat("this code forks, and ", facts::owner_name(process.file(callers.front())), " uses GNU's OpenMP runtime");
  hazard.show(process, callers.front(), "runs parallel regions");
  hazard.trigger = fork->where;
  hazards.push_back(std::move(hazard));
}

}  // namespace

extern const Check openmp_fork_hazard = {.audit = audit, .inspect = inspect};

}  // namespace linkclash::check

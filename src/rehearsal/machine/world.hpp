// One imagined process: with the clash, or without it.
#pragma once

#include <map>

#include "evaluator.hpp"
#include "linkclash/process/process.hpp"

namespace linkclash::rehearsal {

struct Handler {
  Value function;
  Value argument;
};

/// A function of an extension module.
struct Method {
  std::string name;
  Value function;
  Value module;
};

/// All that outlasts a root. A copy is a checkpoint.
struct Progress {
  Memory memory;
  std::vector<const Binary*> initialised;  ///< In the order that they began.
  std::vector<Handler> exit_handlers;
  std::vector<const loader::File*> opened;  ///< By the program itself.
  /// The words of the command line that nothing has looked at. Each becomes what the program first takes it for.
  std::set<std::uint64_t> open_arguments;
  std::map<std::uint64_t, Value> thread_keys;
  std::map<std::uint64_t, Value> python_numbers;  ///< By the object's address.
  std::map<std::uint64_t, Value> python_states;   ///< By the module's address.
  std::map<const Binary*, std::vector<Method>> methods;
  bool has_python_error = false;
};

/// Thrown by the model of the function through which a program starts.
struct MainFound {
  Value main;
};

class World {
 public:
  World(const process::Process& process, Binaries& binaries, Intentions& intentions, Budget& budget,
        const std::set<const Binary*>& awake, bool is_control);
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  [[nodiscard]] const process::Process& process() const { return process_; }
  Linker& linker() { return linker_; }
  Budget& budget() { return budget_; }
  Evaluator& evaluator() { return evaluator_; }
  Progress& progress() { return progress_; }
  Memory& memory() { return progress_.memory; }
  /// The file whose root is being evaluated.
  [[nodiscard]] const Binary* actor() const { return actor_; }

  /// Starts a root afresh.
  void begin(const Binary* actor);
  Value call(const Value& function, std::initializer_list<Value> arguments) {
    return evaluator_.call(function, arguments);
  }

  /// A new heap block that holds it.
  Value new_text(std::string_view text);

  /// The program's COPY relocations.
  void copy_variables();
  /// Runs a file's initialisers, unless they have run or are left out.
  void initialise(const Binary& binary);
  /// What dlopen runs.
  void open(loader::Index library);
  /// Gives the status, unless the program calls exit.
  Value run_main(std::size_t argument_count);
  /// The exit handlers and finalisers, but for those of forgotten files.
  void finish();
  /// Makes unknown all that a file's code could have changed.
  void forget_reach(const Binary& binary);

 private:
  void run(const Binary& binary, const binary::Routine& routine);

  const process::Process& process_;
  const std::set<const Binary*>& awake_;
  Budget& budget_;
  Linker linker_;
  Progress progress_;
  Evaluator evaluator_;
  const Binary* actor_ = nullptr;
};

/// The room for a word of the command line.
constexpr std::uint64_t longest_argument = 256;

}  // namespace linkclash::rehearsal

// Runs Python abstractly, along one path, and records the operations that load native code.
//
// Strings, numbers, containers, paths, modules, functions and classes are real values, and the rest is unknown.
// A condition that depends on an unknown is guessed. What follows from a guess is marked, and never makes a library
// global at import. Calls are inlined under a budget of steps. The standard library is modelled, in ../models.
#pragma once

#include "budget.hpp"
#include "heap.hpp"
#include "language.hpp"
#include "lookahead.hpp"
#include "recorder.hpp"
#include "registry.hpp"
#include "surveyor.hpp"

namespace linkclash::python {

class Analyser {
  // These come first, since each part refers to them.
  friend class Part;
  const Installation& target_;
  Run* run_ = nullptr;

 public:
  explicit Analyser(const Installation& target) : target_(target) {}

  // Each of these returns a module that is complete, with all that it imports.
  ModuleState& analyse(std::string_view name) { return registry.analyse(name); }
  ModuleState& analyse(const Program& program) { return registry.analyse(program); }
  [[nodiscard]] const std::deque<ModuleState>& modules() const { return registry.modules(); }

  // The rest is for the parts and the models.
  [[nodiscard]] const Installation& target() const { return target_; }
  Run& run() { return *run_; }
  Namespace& scope() { return *run_->frame->scope; }
  Realm& realm() { return *run_->module->realm; }
  [[nodiscard]] bool stopped() const { return !run_->raised.empty() || run_->fuel <= 0; }

  Budget budget{*this};
  Heap heap{*this};
  Operators operators{*this};
  Attributes attributes{*this};
  Calls calls{*this};
  Exceptions exceptions{*this};
  Registry registry{*this};
  Imports imports{*this};
  Statements statements{*this};
  Expressions expressions{*this};
  Recorder recorder{*this};
  Surveyor surveyor{*this};
  Lookahead lookahead{*this};
  Definitions definitions{*this};
};

inline Part::Part(Analyser& py) : py_(py), target_(py.target_), run_(py.run_) {}

}  // namespace linkclash::python

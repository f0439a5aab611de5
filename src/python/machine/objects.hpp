// What the analyser's values point to, and its record of a running module.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "../finder.hpp"
#include "../syntax/source.hpp"
#include "linkclash/python/module.hpp"
#include "value.hpp"

namespace linkclash::python {

using Operations = std::vector<Operation>;
struct Frame;
struct ModuleState;

/// Calls `visit` with each of the operations and those nested in them.
template <typename Visit>
void for_each_operation(const Operations& operations, const Visit& visit, bool with_fallbacks = true) {
  for (const Operation& operation : operations) {
    visit(operation);
    for_each_operation(operation.body, visit, with_fallbacks);
    if (with_fallbacks) for_each_operation(operation.fallback, visit);
  }
}

/// sys.path and os.environ as one top-level package or one script sees them. Keeping these apart makes what a module
/// does independent of which others were analysed before it.
struct Realm {
  std::string name;
  Value path = Value::unbound();  ///< sys.path, once the code has asked for it.
  Table variables;                ///< What it has set in os.environ; None for what it has removed.
  bool has_import_hook = false;   ///< It has touched sys.meta_path.
  bool forgot_itself = false;     ///< It took its own name out of sys.modules, to import another file under it.
};

struct Namespace {
  Table* variables = nullptr;
  Namespace* outer = nullptr;
  ModuleState* module = nullptr;
  Source* source = nullptr;
  std::vector<const Node*> declarations;  ///< Its global and nonlocal statements.
  bool captured = false;                  ///< Something that outlives the call refers to it.
  bool is_class = false;                  ///< Functions that it defines do not see its names.
};

struct Function {
  enum class Role : std::uint8_t { plain, property, static_method, class_method, context_manager };

  const Node* node = nullptr;
  Namespace* scope = nullptr;
  Role role = Role::plain;
  bool leads_to_load = false;  ///< Known from more than its own text: it wraps a loader, or calls a method that is one.
  bool has_loaded = false;     ///< Code that was followed has called it, and what it loaded was worked out.
  std::int64_t wasted_steps = 0;  ///< Spent in calls that gave nothing of use.
  /// What its first call without arguments did. A loader that keeps its library does nothing the second time.
  std::unique_ptr<Operations> first_effects;
  Value first_receiver;
  const ModuleState* last_user = nullptr;
};

struct Keyword {
  std::string_view name;
  Value value;
};

struct Class {
  const Node* node = nullptr;
  Namespace* scope = nullptr;
  Table* attributes = nullptr;  ///< Null until its body has run, which waits for the first use.
  std::vector<Value> bases;
  std::vector<Keyword> keywords;
  Value metaclass = Value::unbound();
};

struct Instance {
  Class* type = nullptr;
  std::string_view model;  ///< Without a class: the prefix of the models that are its methods.
  Table* attributes = nullptr;
};

struct Call {
  std::vector<Value> arguments;
  std::vector<Keyword> keywords;
  bool partial = false;       ///< Something unknown was unpacked into it.
  std::string_view spelling;  ///< The call as the source has it.

  /// An argument by its position or its name; unbound when it was not given.
  [[nodiscard]] Value at(std::size_t position, std::string_view name = {}) const {
    if (position < arguments.size()) return arguments[position];
    for (const Keyword& keyword : keywords) {
      if (keyword.name == name) return keyword.value;
    }
    return partial ? Value() : Value::unbound();
  }
  [[nodiscard]] Value named(std::string_view name) const { return at(arguments.size(), name); }
};

/// A function with its first arguments given: a bound method, a functools.partial, or a waiting context manager.
struct Method {
  Value function;
  Call given;
};

/// The names by which a module's code can get to a load. It grows with the module's globals.
struct LoaderNames {
  std::vector<std::string> names;  ///< Such as `load` or `_util.Library.open`.
  std::size_t spelt = 0;           ///< How many of the first are only ctypes' and cffi's own words.
  std::size_t globals_seen = 0;
  std::vector<Table::Entry> undecided;  ///< Its own definitions that mention none of the names so far.
  bool has_begun = false;
  bool is_updating = false;
};

struct ModuleState {
  enum class Stage : std::uint8_t { found, running, done };
  struct LazyAttribute {
    Value value;
    Operations effects;
  };

  Module module;
  std::vector<std::string> folders;
  ModuleState* parent = nullptr;
  ModuleState* alias = nullptr;  ///< What sys.modules holds under the name of a module that has no file.
  Realm* realm = nullptr;
  Stage stage = Stage::found;
  bool is_standard = false;  ///< Of the standard library, whose functions are modelled and never inlined.
  bool is_own = false;       ///< The user's source.
  bool is_modelled = false;  ///< Some of its attributes have models.
  bool is_provided = false;  ///< It has no file, but importing it may well work.
  std::uint32_t stamp = 0;   ///< The stretch of operations that last imported it.
  Namespace* scope = nullptr;
  Value replacement = Value::unbound();  ///< What it left in sys.modules in its place.
  /// When importing it raises ImportError: what it does up to then.
  std::optional<Operations> before_failing;
  std::map<std::string, ModuleState*, std::less<>> children;
  std::map<std::string, LazyAttribute, std::less<>> lazy_attributes;
  std::vector<std::string_view> starred;  ///< Modelled modules that it imported * from.
  std::vector<Value> definitions;         ///< Its functions and classes, to survey for later loads.
  LoaderNames loaders;

  [[nodiscard]] bool exists() const { return module.kind != Module::Kind::missing; }
};

/// What catches exceptions: a try statement, a call of contextlib.suppress, or else the one named type.
struct Guard {
  const Node* node = nullptr;
  std::string_view type;
  const Frame* frame = nullptr;
  int doubt = 0;  ///< Added to the run's because an import in it may fail.
};

using OnYield = std::function<void(const Value&)>;

enum class Flow : std::uint8_t { next, leave_loop, continue_loop, leave_function, raise };

struct Frame {
  Namespace* scope = nullptr;
  Frame* caller = nullptr;
  std::uint32_t offset = 0;  ///< Of the statement or call that it is at.
  bool is_function = false;
  bool leads_to_load = false;
  int loops = 0;
  Value result = Value::none();
  Value receiver = Value::unbound();
  const Node* function = nullptr;
  std::string_view handling;  ///< The exception that a bare `raise` raises.
  OnYield* on_yield = nullptr;
};

/// The state of one module's import, or of one survey of its functions.
struct Run {
  ModuleState* module = nullptr;
  Operations* operations = nullptr;
  std::uint32_t stamp = 0;  ///< A module is imported once in each stretch of operations.
  Frame* frame = nullptr;
  std::vector<Guard> guards;
  std::string_view raised;
  Value flags = Value::flags(0);
  int doubt = 0;              ///< How many guesses led here.
  int calls = 0;              ///< How deep they are nested.
  std::int64_t fuel = 0;      ///< Steps left for the current top-level statement.
  std::int64_t reserve = 0;   ///< Steps left to hand out as fuel.
  std::int64_t steps = 0;     ///< Spent so far.
  std::uint64_t guesses = 0;  ///< An expression is a guess if this changes while it is evaluated.
  bool surveying = false;
  bool may_have_global_flags = false;  ///< An alternative to what was run has set them.
  std::size_t loads = 0;               ///< How many opens and changes of flags were worked out.
  // A trial runs code that may not run, and then undoes its changes.
  std::uint32_t epoch = 0;
  int trials = 0;
  std::vector<std::function<void()>> undo;
};

}  // namespace linkclash::python

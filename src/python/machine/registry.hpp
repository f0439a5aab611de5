// The modules, and the imports that lead from one to another.
#pragma once

#include <deque>

#include "../path_sieve.hpp"
#include "part.hpp"

namespace linkclash::python {

/// Source that runs as a module although no import finds it.
struct Program {
  std::string name;
  std::string path;
  std::vector<Source*> sources;       ///< Run in turn, in one namespace.
  std::vector<std::string> folders;   ///< Put before sys.path.
  std::vector<std::string> imports;   ///< Imported afterwards, if they exist.
  std::vector<ModuleState*> prelude;  ///< Imported first.
  bool is_own = false;
};

/// Finds modules, and runs each of them once.
class Registry : public Part {
 public:
  using Part::Part;

  ModuleState& resolve(std::string_view name);
  ModuleState& module_at(std::string_view name, const Location& location, ModuleState* parent, Realm* realm);
  Value search_path();
  ModuleState& follow_alias(ModuleState& module);
  ModuleState& resolve_child(ModuleState& parent, std::string_view name);
  void load(ModuleState& module);
  void in_module(ModuleState& module, Operations& operations, const std::function<void()>& work);
  ModuleState& analyse(std::string_view name);
  ModuleState& analyse(const Program& program);
  [[nodiscard]] const std::deque<ModuleState>& modules() const { return modules_; }
  ModuleState& state_of(const Module& module) { return modules_[module.id]; }

 private:
  ModuleState& new_module(std::string_view name, const Location& location, ModuleState* parent, Realm* realm);
  ModuleState& resolve_top(std::string_view name);
  void create_namespace(ModuleState& module);
  void run_source(Source& source);
  void start_extension(const Module& module);
  void apply_hints(ModuleState& module);
  void finish();

  std::deque<ModuleState> modules_;
  std::deque<Realm> realms_;
  std::map<std::string, ModuleState*, std::less<>> top_modules_;
  PathSieve sieve_;
  std::map<std::pair<std::string, std::string>, ModuleState*> modules_by_file_;
  std::deque<ModuleState*> waiting_;  // Imported too deeply to run at once.
  std::deque<ModuleState*> unsurveyed_;
};

/// The import statements, and sys.modules.
class Imports : public Part {
 public:
  using Part::Part;

  Value import_module(std::string_view name);
  Value import_module(ModuleState& module);
  Value import_from(const Value& module, std::string_view name);
  /// Makes the import that a `lazy import` put off. Any other value is returned as it is.
  Value reify(const Value& value) { return value.is(Type::lazy_import) ? import_now(value.as<Method>().given) : value; }
  /// Names the imports of installed modules in code that may run, but is not taken to.
  void name_skipped(const Node& code);
  Value value_of(ModuleState& module);
  void register_module(std::string_view name, const Value& module);
  [[nodiscard]] Value registered_module(std::string_view name) const;
  void execute_import(const Node& node);
  void execute_import_from(const Node& node);
  void mark_failure(const Operations& nested);
  [[nodiscard]] bool is_out_of_reach(const ModuleState& module) const;

 private:
  bool is_lazy(const Node& statement, std::string_view module);
  Value import_now(const Call& lazy);
  void import_all(const Value& module);
  bool fails_to_import(ModuleState& module);
  bool sees_every_module();

  std::map<std::string, Value, std::less<>> registered_;  // What code has put in sys.modules.
};

}  // namespace linkclash::python

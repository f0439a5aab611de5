// Runs Python abstractly, along one path, and records the operations that load native code.
//
// Strings, numbers, containers, paths, modules, functions and classes are real values, and the rest is unknown.
// A condition that depends on an unknown is guessed. What follows from a guess is marked, and never makes a library
// global at import. Calls are inlined under a budget of steps. The standard library is modelled, in ../models.
#pragma once

#include <deque>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "../files.hpp"
#include "linkclash/ruleset/hint.hpp"
#include "objects.hpp"

namespace linkclash::python {

struct Target {
  const environment::Environment& environment;
  Platform platform;
  const Finder& finder;
  Files& files;
  std::vector<ruleset::ModuleHint> hints;

  [[nodiscard]] const environment::Interpreter& python() const { return *environment.python; }
  [[nodiscard]] const source::Tree& tree() const { return *environment.tree; }
  [[nodiscard]] bool is_macos() const { return platform.loader == LoaderKind::dyld; }
};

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

class Interpreter {
 public:
  explicit Interpreter(const Target& target) : target_(target) {}

  // Each of these returns a module that is complete, with all that it imports. (modules.cpp)
  ModuleState& analyse(std::string_view name);
  ModuleState& analyse(const Program& program);
  [[nodiscard]] const std::deque<ModuleState>& modules() const { return modules_; }

  // The rest is for the models.
  [[nodiscard]] const Target& target() const { return target_; }
  Run& run() { return *run_; }
  Scope& scope() { return *run_->frame->scope; }
  Realm& realm() { return *run_->module->realm; }

  // Making and changing values (heap.cpp)
  Value text(std::string_view content, Type type = Type::text);
  Value path(std::string_view content);
  Value list(std::vector<Value> items, Type type = Type::list, bool partial = false);
  Value texts(const std::vector<std::string>& items, Type type = Type::text);
  Table& new_table();
  Value dict() { return {Type::dict, &new_table()}; }
  /// An object whose methods are the models named `model`.METHOD.
  Value record(std::string_view model, std::initializer_list<Keyword> attributes = {});
  Value bind(const Value& function, Call given, Type type = Type::method);
  Value external(std::string_view owner, std::string_view name);
  Source& parse(std::string_view path, std::string_view code);
  List& change(const Value& sequence);
  Table& change(Table& table);
  void store(Table& table, const Value& key, const Value& value);
  /// Accounts for work or memory; false when the budget is spent.
  bool spend(std::size_t steps);
  /// Code that looks at files or loads libraries is worth following further.
  void refuel(std::int64_t steps);

  // Operations on values (operators.cpp, attributes.cpp, calls.cpp)
  Value binary(std::string_view symbol, const Value& left, const Value& right);
  Value compare(std::string_view symbol, const Value& left, const Value& right);
  Value subscript(const Value& object, const Value& index);
  /// What iterating gives.
  List items_of(const Value& iterable);
  /// What str() gives.
  Value to_text(const Value& value);
  /// Unbound when the object certainly or probably lacks it; `guessed` tells which.
  Value find_attribute(const Value& object, std::string_view name);
  Value attribute(const Value& object, std::string_view name);
  void set_attribute(const Value& object, std::string_view name, const Value& value);
  Value super_of(const Frame& frame);

  Value call(const Value& callee, Call call);
  Value call_with(const Value& callee, std::initializer_list<Value> arguments) { return call(callee, {arguments}); }
  /// Runs source in these namespaces, as `exec` does.
  void execute_source(Source& source, Table& globals, Table& locals);

  // Exceptions (exceptions.cpp)
  /// Raises only if something would catch it and go on, and tells whether it did. An error that would end the import
  /// is more likely to be the analysis's own mistake.
  bool raise(std::string_view type);
  [[nodiscard]] bool stopped() const { return !run_->raised.empty() || run_->fuel <= 0; }

  // Imports (imports.cpp, modules.cpp)
  ModuleState& resolve(std::string_view name);
  ModuleState& module_at(std::string_view name, const Location& location, ModuleState* parent, Realm* realm);
  Value import_module(std::string_view name) { return import_module(resolve(name)); }
  Value import_module(ModuleState& module);
  Value import_from(const Value& module, std::string_view name);
  Value value_of(ModuleState& module);
  Value search_path();
  void register_module(std::string_view name, const Value& module);
  [[nodiscard]] Value registered_module(std::string_view name) const;

  // Recording (effects.cpp)
  void emit(Operation operation);
  void open_library(const Value& file, const Value& mode, std::string_view spelling);
  void set_flags(const Value& flags);
  /// RTLD_GLOBAL and the like; unbound for one that the platform lacks.
  [[nodiscard]] Value flag_named(std::string_view name) const;

 private:
  /// Bounds the interpreter's own recursion.
  class Deeper {
   public:
    explicit Deeper(Interpreter& interpreter) : depth_(++interpreter.depth_) {}
    Deeper(const Deeper&) = delete;
    Deeper& operator=(const Deeper&) = delete;
    ~Deeper() { --depth_; }
    [[nodiscard]] bool too_deep() const { return depth_ > deepest; }

   private:
    int& depth_;
  };
  static constexpr int deepest = 900;
  using OnYield = std::function<void(const Value&)>;

  // modules.cpp
  ModuleState& new_module(std::string_view name, const Location& location, ModuleState* parent, Realm* realm);
  ModuleState& resolve_top(std::string_view name);
  ModuleState& follow_alias(ModuleState& module);
  ModuleState& resolve_child(ModuleState& parent, std::string_view name);
  void load(ModuleState& module);
  void in_module(ModuleState& module, Operations& operations, const std::function<void()>& work);
  void create_namespace(ModuleState& module);
  void run_source(Source& source);
  void apply_hints(ModuleState& module);
  void finish();

  // imports.cpp
  void execute_import(const Node& node);
  void execute_import_from(const Node& node);
  void import_all(const Value& module);
  bool fails_to_import(ModuleState& module);
  bool sees_every_module();
  void mark_failure(const Operations& nested);
  [[nodiscard]] bool is_out_of_reach(const ModuleState& module) const;

  // statements.cpp
  Flow execute_block(const Node& block);
  Flow execute(const Node& node);
  Flow execute_if(const Node& node, std::size_t first);
  Flow execute_guessed_if(const Node& node, std::size_t first, bool guess);
  void pass_over(const Node& skipped, const std::function<void()>& work);
  void doubt_assignments(const Node& node);
  Flow execute_for(const Node& node);
  Flow iterate(const Node& loop, std::span<const Value> items);
  Flow execute_while(const Node& node);
  Flow execute_with(const Node& node);
  Flow execute_match(const Node& node);
  Value matches(const Node& pattern, const Value& subject);
  void execute_augment(const Node& node);
  void assign(const Node& target, const Value& value);
  void unpack(const Node& targets, const Value& value);
  void store_item(const Value& object, const Value& index, const Value& value);

  // exceptions.cpp
  Flow execute_try(const Node& node);
  Flow execute_raise(const Node& node);
  Flow execute_handler(const Node& handler, std::string_view type);
  Flow execute_guarded(Guard& guard, const Node& block);
  void doubt_success();
  Flow execute_suppressed(const Node& suppress, const Node& block);
  void record_attempt(const Guard& guard, std::size_t first, bool with_fallback = true);

  // expressions.cpp
  Value evaluate(const Node& node);
  Value compute(const Node& node);
  Value evaluate_in_doubt(const Node& node, bool guessed);
  Value evaluate_joined(const Node& node);
  Value evaluate_logical(const Node& node);
  Value evaluate_compare(const Node& node);
  Value evaluate_subscript(const Node& node);
  Value evaluate_display(const Node& node, Type type);
  Value evaluate_dict(const Node& node);
  Value evaluate_comprehension(const Node& node);
  void comprehend(const Node& node, std::size_t clause, List& results);
  Value evaluate_yield(const Node& node);
  Value lookup(std::string_view name);
  void set_variable(std::string_view name, const Value& value);

  // calls.cpp
  Value evaluate_call(const Node& node);
  Value define(const Node& node);
  void execute_definition(const Node& node);
  Value call_function(Function& function, const Call& call, OnYield* on_yield = nullptr);
  Value run_function(Function& function, const Call& call, OnYield* on_yield);
  void bind_parameters(const Node& parameters, const Call& call);
  void repeat_first_effects(Function& function, const Call& call, std::size_t first);
  Value instantiate(Class& type, Call call);
  Scope& new_scope(Scope* outer);
  void release(Scope& scope);

  // attributes.cpp
  Value module_attribute(ModuleState& module, std::string_view name);
  Value lazy_attribute(ModuleState& module, std::string_view name);
  Value modelled_attribute(const Value& object, std::string_view name);
  bool inherits(Class& type, std::string_view base, int depth = 0);
  Value instance_attribute(const Value& object, std::string_view name);
  Value class_attribute(Class& type, std::string_view name, int depth = 0);
  Value described(const Value& found, const Value& instance, Class& type);
  Value call_getattr(const Value& hook, std::string_view name);
  void build_class(Class& type);

  // effects.cpp
  SourceLine here();
  Operations trial(const std::function<void()>& work);
  void add_later(ModuleState& module, Operations operations);
  void replay(const Operations& operations);
  void start_stretch() { run_->stamp = ++stamps_; }
  void survey(ModuleState& module);
  void survey_definition(const Value& definition, const Value& receiver);
  [[nodiscard]] OpenFlags to_flags(std::int64_t bits) const;

  const Target& target_;
  Run* run_ = nullptr;
  int depth_ = 0;
  std::uint32_t stamps_ = 0;
  std::uint64_t guesses_ = 0;  // An expression is a guess if this changes while it is evaluated.
  std::int64_t steps_ = 0;

  std::deque<ModuleState> modules_;
  std::deque<Realm> realms_;
  std::map<std::string, ModuleState*, std::less<>> top_modules_;
  std::map<std::pair<std::string, std::string>, ModuleState*> modules_by_file_;
  std::map<std::string, Value, std::less<>> registered_;  // What code has put in sys.modules.
  std::deque<ModuleState*> waiting_;                      // Imported too deeply to run at once.
  std::deque<ModuleState*> unsurveyed_;
  std::unordered_set<const Node*> surveyed_;

  Arena arena_;
  std::unordered_set<std::string_view> external_names_;
  std::deque<List> lists_;
  std::deque<Table> tables_;
  std::deque<Scope> scopes_;
  std::vector<Scope*> spare_scopes_;
  std::deque<Function> functions_;
  std::deque<Class> classes_;
  std::deque<Instance> instances_;
  std::deque<Method> methods_;
  std::deque<Source> sources_;
};

/// Whether a block ends by raising or exiting.
bool ends_in_failure(const Node& block);
/// How the names of the models that are its methods start, such as "str"; empty when there are none.
std::string_view method_prefix(const Value& object);

}  // namespace linkclash::python

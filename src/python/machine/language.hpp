// Python's own semantics. These parts keep no state but the running module's.
#pragma once

#include <span>

#include "part.hpp"

namespace linkclash::python {

/// Control flow and assignment.
class Statements : public Part {
 public:
  using Part::Part;

  Flow execute_block(const Node& block);
  /// Offers what code that is not taken to run would load, as another way at `choice`; see Recorder::add_alternative.
  std::uint32_t try_out(const Node& skipped, const std::function<void()>& work, std::uint32_t choice);
  /// Says that a condition that was decided skips this code.
  void rule_out(std::span<const Node> code);
  void assign(const Node& target, const Value& value);

 private:
  Flow execute(const Node& node);
  void report_cut(const Node& statement);
  void skip_rest(std::span<const Node> rest, bool is_guess);
  Flow execute_if(const Node& node, std::size_t first, std::uint32_t choice);
  Flow execute_guessed_if(const Node& node, std::size_t first, bool guess, std::uint32_t choice);
  std::uint32_t pass_over(const Node& skipped, const std::function<void()>& work, std::uint32_t choice = 0);
  void doubt_assignments(const Node& node);
  Flow execute_for(const Node& node);
  Flow iterate(const Node& loop, std::span<const Value> items);
  Flow execute_while(const Node& node);
  Flow execute_with(const Node& node);
  Flow execute_match(const Node& node);
  Value matches(const Node& pattern, const Value& subject);
  void execute_augment(const Node& node);
  void unpack(const Node& targets, const Value& value);
  void store_item(const Value& object, const Value& index, const Value& value);
};

/// Expressions and variables.
class Expressions : public Part {
 public:
  using Part::Part;

  Value evaluate(const Node& node);
  Value lookup(std::string_view name);
  void set_variable(std::string_view name, const Value& value);

 private:
  Value compute(const Node& node);
  Value evaluate_in_doubt(const Node& node, bool guessed);
  void skip(const Node& node, bool guessed);
  Value evaluate_joined(const Node& node);
  Value evaluate_logical(const Node& node);
  Value evaluate_compare(const Node& node);
  Value evaluate_subscript(const Node& node);
  Value evaluate_display(const Node& node, Type type);
  Value evaluate_dict(const Node& node);
  Value evaluate_comprehension(const Node& node);
  void comprehend(const Node& node, std::size_t clause, List& results);
  Value evaluate_yield(const Node& node);
};

/// What defining a function or class runs: decorators, defaults, the body of a class, and the hooks of its bases.
class Definitions : public Part {
 public:
  using Part::Part;

  Value define(const Node& node);
  void execute_definition(const Node& node);
  /// Gives an instance the fields of a dataclass or named tuple; false when its class is neither.
  bool fill_fields(const Value& instance, const Call& call);

 private:
  Value decorate(const Node& node, Value defined);
  void run_class_hooks(Class& type);
};

/// Calls.
class Calls : public Part {
 public:
  using Part::Part;

  Value call(const Value& callee, Call call);
  Value call_with(const Value& callee, std::initializer_list<Value> arguments) { return call(callee, {arguments}); }
  /// Runs source in these namespaces, as `exec` does.
  void execute_source(Source& source, Table& globals, Table& locals);
  Value evaluate_call(const Node& node);
  Value call_function(Function& function, const Call& call, OnYield* on_yield = nullptr);
  Value run_function(Function& function, const Call& call, OnYield* on_yield, bool is_given_loader);

 private:
  void bind_parameters(const Node& parameters, const Call& call);
  void repeat_first_effects(Function& function, const Call& call, std::size_t first);
  void call_unknown(const Node& node, const Value& callee, const Call& call);
  Value instantiate(Class& type, Call call);
};

/// Attributes of modules, classes and instances.
class Attributes : public Part {
 public:
  using Part::Part;

  /// Unbound when the object certainly or probably lacks it; `guessed` tells which.
  Value find_attribute(const Value& object, std::string_view name);
  Value attribute(const Value& object, std::string_view name);
  void set_attribute(const Value& object, std::string_view name, const Value& value);
  Value super_of(const Frame& frame);
  bool inherits(Class& type, std::string_view base, int depth = 0);
  Value class_attribute(Class& type, std::string_view name, int depth = 0);
  /// Calls a method such as __iter__, if this is an instance whose class has it; otherwise unbound.
  Value call_special(const Value& object, std::string_view name, std::initializer_list<Value> arguments = {});
  void build_class(Class& type, bool at_once = false);

 private:
  Value module_attribute(ModuleState& module, std::string_view name);
  void import_lazy_part(ModuleState& package, std::string_view name);
  Value lazy_attribute(ModuleState& module, std::string_view name);
  Value modelled_attribute(const Value& object, std::string_view name);
  Value instance_attribute(const Value& object, std::string_view name);
  Value described(const Value& found, const Value& instance, Class& type);
  Value call_getattr(const Value& hook, std::string_view name);
};

/// Operators, iteration and str().
class Operators : public Part {
 public:
  using Part::Part;

  Value binary(std::string_view symbol, const Value& left, const Value& right);
  Value compare(std::string_view symbol, const Value& left, const Value& right);
  Value subscript(const Value& object, const Value& index);
  /// What iterating gives.
  List items_of(const Value& iterable);
  /// What str() gives.
  Value to_text(const Value& value);
};

/// try and raise.
class Exceptions : public Part {
 public:
  using Part::Part;

  /// Raises only if something would catch it and go on, and tells whether it did. An error that would end the import
  /// is more likely to be the analysis's own mistake.
  bool raise(std::string_view type);
  Flow execute_try(const Node& node);
  Flow execute_raise(const Node& node);
  void doubt_success();
  Flow execute_suppressed(const Node& suppress, const Node& block);

 private:
  Flow execute_handler(const Node& handler, std::string_view type);
  void try_other_handlers(const Node& node);
  Flow execute_guarded(Guard& guard, const Node& block);
  void record_attempt(const Guard& guard, std::size_t first, bool with_fallback = true);
};

/// Whether a block ends by raising or exiting.
bool ends_in_failure(const Node& block);
/// How the names of the models that are its methods start, such as "str"; empty when there are none.
std::string_view method_prefix(const Value& object);

}  // namespace linkclash::python

#include <array>
#include <charconv>
#include <utility>

#include "../models/models.hpp"
#include "../syntax/scanner.hpp"
#include "analyser.hpp"

namespace linkclash::python {
namespace {

Value parse_number(std::string_view digits) {
  int base = 10;
  if (const std::size_t prefix = digits.size() > 2 ? std::string_view("xXoObB").find(digits[1]) : 6; prefix < 6) {
    base = std::array{16, 8, 2}[prefix / 2];
    digits.remove_prefix(2);
  }
  std::int64_t number = 0;
  const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  return parsed.ec == std::errc() && parsed.ptr == digits.data() + digits.size() ? Value::integer(number) : Value();
}

Value parse_constant(std::string_view word) {
  if (word == "None") return Value::none();
  return word == "..." ? Value() : Value::boolean(word == "True");
}

Value unary(std::string_view symbol, const Value& operand) {
  if (symbol == "not") return Value::boolean(!truth_of(operand).value).guessed_if(truth_of(operand).guessed);
  if (!operand.is_number()) return {};
  if (symbol == "~") return Value::integer(~operand.number());
  const auto negated = static_cast<std::int64_t>(0 - static_cast<std::uint64_t>(operand.number()));
  return Value::integer(symbol == "-" ? negated : operand.number());
}

/// The positions that a slice selects.
std::vector<std::size_t> slice_positions(const Value& start, const Value& stop, const Value& stride,
                                         std::size_t length) {
  const auto size = static_cast<std::int64_t>(length);
  const std::int64_t step = stride.is_absent() ? 1 : std::clamp(stride.number(), -size - 1, size + 1);
  const std::int64_t low = step < 0 ? -1 : 0;
  const std::int64_t high = size + low;
  const auto bound = [&](const Value& given, std::int64_t usual) {
    return given.is_absent() ? usual : std::clamp(given.number() + (given.number() < 0 ? size : 0), low, high);
  };
  std::vector<std::size_t> positions;
  const std::int64_t end = bound(stop, step < 0 ? low : high);
  for (std::int64_t at = bound(start, step < 0 ? high : low); step < 0 ? at > end : step > 0 && at < end; at += step) {
    positions.push_back(static_cast<std::size_t>(at));
  }
  return positions;
}

}  // namespace

Value Expressions::evaluate(const Node& node) {
  const Budget::Deeper deeper(py_.budget);
  if (deeper.too_deep() || !py_.budget.spend(1) || !run_->raised.empty()) return {};
  const std::uint64_t before = run_->guesses;
  const Value value = compute(node);
  if (value.guessed()) ++run_->guesses;
  return value.guessed_if(run_->guesses != before);
}

Value Expressions::compute(const Node& node) {
  switch (node.kind) {
    case Syntax::name:
      return lookup(node.text());
    case Syntax::constant:
      return parse_constant(node.text());
    case Syntax::number:
      return parse_number(node.text());
    case Syntax::string:
      return contains(node.text(), "\\") ? py_.heap.text(unescape(node.text())) : Value::literal(node.text());
    case Syntax::raw_string:
      return Value::literal(node.text());
    case Syntax::joined:
      return evaluate_joined(node);
    case Syntax::field: {
      const Value value = py_.operators.to_text(evaluate(node[0]));
      return node.text().empty() || node.text() == "!s" ? value : Value();
    }
    case Syntax::attribute:
      return py_.attributes.attribute(evaluate(node[0]), node.text());
    case Syntax::subscript:
      return evaluate_subscript(node);
    case Syntax::call:
      return py_.calls.evaluate_call(node);
    case Syntax::unary:
      return unary(node.text(), evaluate(node[0]));
    case Syntax::binary: {
      const Value left = evaluate(node[0]);
      return py_.operators.binary(node.text(), left, evaluate(node[1]));
    }
    case Syntax::logical:
      return evaluate_logical(node);
    case Syntax::compare:
      return evaluate_compare(node);
    case Syntax::conditional: {
      const Truth truth = truth_of(evaluate(node[0]));
      skip(node[truth.value ? 2 : 1], truth.guessed);
      return evaluate_in_doubt(node[truth.value ? 1 : 2], truth.guessed);
    }
    case Syntax::lambda:
      return py_.definitions.define(node);
    case Syntax::list:
      return evaluate_display(node, Type::list);
    case Syntax::tuple:
      return evaluate_display(node, Type::tuple);
    case Syntax::set:
      return evaluate_display(node, Type::set);
    case Syntax::dict:
      return evaluate_dict(node);
    case Syntax::comprehension:
      return evaluate_comprehension(node);
    case Syntax::walrus: {
      const Value value = evaluate(node[1]);
      py_.statements.assign(node[0], value);
      return value;
    }
    case Syntax::yield:
    case Syntax::yield_from:
      return evaluate_yield(node);
    default:
      return {};
  }
}

Value Expressions::evaluate_in_doubt(const Node& node, bool guessed) {
  run_->doubt += guessed ? 1 : 0;
  const Value value = evaluate(node);
  run_->doubt -= guessed ? 1 : 0;
  return value.guessed_if(guessed);
}

/// An operand that a condition leaves out.
void Expressions::skip(const Node& node, bool guessed) {
  if (!node.has(Trait::calls)) return;
  if (guessed) {
    py_.statements.try_out(node, [&] { evaluate(node); }, 0);
  } else {
    py_.statements.rule_out({&node, 1});
  }
}

Value Expressions::lookup(std::string_view name) {
  for (const Namespace* each = &py_.scope(); each != nullptr; each = each->outer) {
    if (const Value value = each->variables->get(name); value.is_bound()) return py_.imports.reify(value);
  }
  ModuleState& module = *py_.scope().module;
  if (name == "__spec__") return module_spec(py_, module);
  // Importing a submodule binds its name in the package.
  if (const auto child = module.children.find(name); child != module.children.end() && child->second->exists()) {
    return py_.imports.value_of(*child->second);
  }
  for (const std::string_view starred : module.starred) {
    if (is_modelled(starred, name)) return py_.heap.external(starred, name);
  }
  return is_modelled("builtins", name) ? py_.heap.external("builtins", name) : Value();
}

void Expressions::set_variable(std::string_view name, const Value& value) {
  Namespace* owner = &py_.scope();
  for (const Node* declaration : py_.scope().declarations) {
    const auto names = declaration->children();
    if (std::none_of(names.begin(), names.end(), [&](const Node& each) { return each.text() == name; })) continue;
    while (owner->outer != nullptr) {
      owner = owner->outer;
      if (declaration->text() == "nonlocal" && owner->variables->get(name).is_bound()) break;
    }
  }
  py_.heap.store(*owner->variables, Value::literal(name), value);
}

Value Expressions::evaluate_joined(const Node& node) {
  std::string whole;
  bool is_known = true;
  for (const Node& part : node.children()) {
    const Value value = evaluate(part);
    is_known = is_known && value.is(Type::text);
    if (is_known) whole += value.text();
    is_known = is_known && py_.budget.spend(value.text().size() / 64);
  }
  return is_known ? py_.heap.text(whole) : Value();
}

Value Expressions::evaluate_logical(const Node& node) {
  const std::uint64_t before = run_->guesses;
  const Value left = evaluate(node[0]);
  const Truth truth = truth_of(left);
  const bool decisive = node.text() == "or";
  if (truth.value == decisive) skip(node[1], truth.guessed);
  if (!truth.guessed) return truth.value == decisive ? left : evaluate(node[1]);
  if (truth.value == decisive && node[1].has(Trait::calls)) return left.guessed_if(true);
  const Value right = node[1].has(Trait::calls) ? evaluate_in_doubt(node[1], true) : evaluate(node[1]);
  // `unknown and False` is false either way.
  if (const Truth other = truth_of(right); right.is(Type::boolean) && !other.guessed && other.value == decisive) {
    run_->guesses = before;
    return right;
  }
  return (truth.value == decisive ? left : right).guessed_if(true);
}

Value Expressions::evaluate_compare(const Node& node) {
  Value left = evaluate(node[0]);
  Value result;
  for (const Node& comparison : node.children().subspan(1)) {
    const Value right = evaluate(comparison[0]);
    result = py_.operators.compare(comparison.text(), std::exchange(left, right), right).guessed_if(result.guessed());
    if (result.number() == 0) break;
  }
  return result;
}

Value Expressions::evaluate_subscript(const Node& node) {
  const Value object = evaluate(node[0]);
  // Most subscripts of what is not known are type expressions.
  if (object.is(Type::unknown) && !node[1].has(Trait::calls)) return {};
  if (!node[1].is(Syntax::slice)) return py_.operators.subscript(object, evaluate(node[1]));
  std::array<Value, 3> bounds;
  for (std::size_t index = 0; index < bounds.size(); ++index) {
    bounds[index] = node[1][index].is(Syntax::empty) ? Value::none() : evaluate(node[1][index]);
    if (!bounds[index].is_absent() && !bounds[index].is_number()) return {};
  }
  if (object.is(Type::text)) {
    std::string part;
    for (const std::size_t at : slice_positions(bounds[0], bounds[1], bounds[2], object.text().size()))
      part += object.text()[at];
    return py_.heap.text(part);
  }
  const List all = py_.operators.items_of(object);
  if (all.partial && all.items.empty()) return {};
  std::vector<Value> part;
  for (const std::size_t at : slice_positions(bounds[0], bounds[1], bounds[2], all.items.size()))
    part.push_back(all.items[at]);
  return py_.heap.list(std::move(part), object.is(Type::list) ? Type::list : Type::tuple, all.partial);
}

Value Expressions::evaluate_display(const Node& node, Type type) {
  List result;
  result.items.reserve(node.size);
  for (const Node& item : node.children()) {
    if (py_.stopped()) return {};
    if (item.is(Syntax::star)) {
      const List more = py_.operators.items_of(evaluate(item[0]));
      result.items.insert(result.items.end(), more.items.begin(), more.items.end());
      result.partial = result.partial || more.partial;
    } else {
      // A long list of names, such as __all__, is no sign of runaway code.
      if (item.is(Syntax::string) && run_->calls == 0 && run_->frame->loops == 0) run_->fuel += 2;
      result.items.push_back(evaluate(item));
    }
  }
  return py_.heap.list(std::move(result.items), type, result.partial);
}

Value Expressions::evaluate_dict(const Node& node) {
  const Value result = py_.heap.dict();
  for (const Node& item : node.children()) {
    if (py_.stopped()) return {};
    if (item.is(Syntax::pair)) {
      const Value key = evaluate(item[0]);
      py_.heap.store(result.as<Table>(), key, evaluate(item[1]));
    } else if (item.is(Syntax::double_star)) {
      py_.calls.call_with({Type::external, "dict.update"}, {result, evaluate(item[0])});
    }
  }
  return result;
}

void Expressions::comprehend(const Node& node, std::size_t clause, List& results) {
  const Budget::Deeper deeper(py_.budget);
  if (deeper.too_deep() || py_.stopped()) {
    results.partial = true;
  } else if (clause == node.size) {
    for (const Node& part : node[0].is(Syntax::pair) ? node[0].children() : node.children().first(1)) {
      results.items.push_back(evaluate(part));
    }
  } else if (node[clause].is(Syntax::for_clause)) {
    List items = py_.operators.items_of(evaluate(node[clause][1]));
    results.partial = results.partial || items.partial;
    if (items.partial && items.items.empty() && py_.lookahead.leads_to_load(node[0])) items.items.emplace_back();
    for (const Value& item : items.items) {
      py_.statements.assign(node[clause][0], item);
      comprehend(node, clause + 1, results);
      if (py_.stopped()) break;
    }
  } else {
    const Truth truth = truth_of(evaluate(node[clause]));
    results.partial = results.partial || truth.guessed;
    run_->doubt += truth.guessed ? 1 : 0;
    if (truth.value) comprehend(node, clause + 1, results);
    run_->doubt -= truth.guessed ? 1 : 0;
    if (!truth.value && truth.guessed) skip(node[0], true);
  }
}

/// A generator expression is run at once, like the others.
Value Expressions::evaluate_comprehension(const Node& node) {
  Namespace& inner = py_.heap.new_scope(&py_.scope());
  Namespace* const outer = std::exchange(run_->frame->scope, &inner);
  List results;
  ++run_->frame->loops;
  comprehend(node, 1, results);
  --run_->frame->loops;
  run_->frame->scope = outer;
  py_.heap.release(inner);
  results.partial = results.partial || py_.stopped();
  if (!node[0].is(Syntax::pair))
    return py_.heap.list(std::move(results.items), node.text() == "{" ? Type::set : Type::list, results.partial);
  const Value table = py_.heap.dict();
  table.as<Table>().partial = results.partial;
  for (std::size_t index = 0; index < results.items.size(); index += 2) {
    py_.heap.store(table.as<Table>(), results.items[index], results.items[index + 1]);
  }
  return table;
}

Value Expressions::evaluate_yield(const Node& node) {
  const Value value = node[0].is(Syntax::empty) ? Value::none() : evaluate(node[0]);
  OnYield* const on_yield = run_->frame->on_yield;
  if (on_yield == nullptr || !run_->raised.empty()) return {};
  List items = node.is(Syntax::yield) ? List{{}, {value}} : py_.operators.items_of(value);
  if (items.partial) items.items.emplace_back();
  for (const Value& item : items.items) (*on_yield)(item);
  return {};
}

}  // namespace linkclash::python

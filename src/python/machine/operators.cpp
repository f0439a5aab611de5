// Operators, iteration and str().
#include <optional>

#include "../models/models.hpp"
#include "analyser.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::python {
namespace {

constexpr int deepest_comparison = 4;

Value arithmetic(std::string_view symbol, std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  if (symbol == "|") return Value::integer(left | right);
  if (symbol == "&") return Value::integer(left & right);
  if (symbol == "^") return Value::integer(left ^ right);
  if (symbol == "+") return __builtin_add_overflow(left, right, &result) ? Value() : Value::integer(result);
  if (symbol == "-") return __builtin_sub_overflow(left, right, &result) ? Value() : Value::integer(result);
  if (symbol == "*") return __builtin_mul_overflow(left, right, &result) ? Value() : Value::integer(result);
  if (left < 0 || right < 0) return {};
  if (symbol == "//" && right > 0) return Value::integer(left / right);
  if (symbol == "%" && right > 0) return Value::integer(left % right);
  if (symbol == ">>" && right < 63) return Value::integer(left >> right);
  if (symbol == "<<" && right < 63) return arithmetic("*", left, std::int64_t{1} << right);
  if (symbol == "**" && left == 2 && right < 63) return Value::integer(std::int64_t{1} << right);
  return {};
}

/// sys.version_info compares and iterates as a tuple, and is also read by attribute.
Value plain(const Value& value) {
  if (!value.is(Type::instance) || value.as<Instance>().type != nullptr) return value;
  return value.as<Instance>().attributes->get("__items__").or_else(value);
}

/// Negative, zero or positive; nothing when it cannot be told.
std::optional<int> order(const Value& left, const Value& right, int depth = 0) {
  const auto sign = [](auto first, auto second) {
    return static_cast<int>(first > second) - static_cast<int>(first < second);
  };
  if (left.is_number() && right.is_number()) return sign(left.number(), right.number());
  if (left.is_pathlike() && left.is(right.type())) return sign(left.text(), right.text());
  if (!left.is_sequence() || !left.is(right.type()) || left.is(Type::set) || depth > deepest_comparison) return {};
  const List& first = left.as<List>();
  const List& second = right.as<List>();
  if (first.partial || second.partial) return {};
  for (std::size_t index = 0; index < std::min(first.items.size(), second.items.size()); ++index) {
    // Going into one nested sequence at most keeps the cost linear.
    const int inner = first.items.size() > 4 ? deepest_comparison + 1 : depth + 1;
    if (const auto result = order(first.items[index], second.items[index], inner); result != 0) return result;
  }
  return sign(first.items.size(), second.items.size());
}

Value equal(const Value& left, const Value& right) {
  if (const auto result = order(left, right)) return Value::boolean(result == 0);
  if (left.is(Type::unknown) || right.is(Type::unknown)) return Value::guess(false);
  if (left.same_as(right)) return Value::boolean(true);
  const bool has_instance = left.is(Type::instance) || right.is(Type::instance);
  const bool is_alike = left.is(right.type()) && (left.is_sequence() || left.is(Type::dict));
  const bool has_none = left.is(Type::none) || right.is(Type::none);
  // A modelled function or class is known to be nothing else.
  const auto is_unsure = [](const Value& value) { return value.is_vague() && find_function(value.text()) == nullptr; };
  const bool is_vague = is_unsure(left) || is_unsure(right);
  return Value::boolean(false).guessed_if(is_alike || is_vague || (has_instance && !has_none));
}

Value membership(Analyser& py, const Value& item, const Value& container) {
  if (container.is(Type::external)) {
    const Value answer = py.calls.call_with(py.heap.external(container.text(), "__contains__"), {item});
    return answer.is_number() ? answer : Value::guess(false);
  }
  if (container.is(Type::text) && item.is(Type::text)) {
    py.budget.spend(container.text().size() / 256);
    return Value::boolean(contains(container.text(), item.text()));
  }
  if (container.is(Type::dict)) {
    const Table& table = container.as<Table>();
    const Value found = table.get(item);
    if (found.is_bound()) return Value::boolean(true).guessed_if(found.guessed());
    return Value::boolean(false).guessed_if(table.partial || item.is_vague() || item.is_sequence());
  }
  if (!container.is_sequence()) return Value::guess(false);
  const List& items = container.as<List>();
  py.budget.spend(items.items.size() / 8);
  bool guessed = items.partial;
  for (const Value& each : items.items) {
    const Value same = equal(item, each);
    if (same.number() != 0) return same.guessed_if(each.guessed());
    guessed = guessed || same.guessed();
  }
  return Value::boolean(false).guessed_if(guessed);
}

Value negated(const Value& value) { return Value::boolean(value.number() == 0).guessed_if(value.guessed()); }

}  // namespace

Value Operators::binary(std::string_view symbol, const Value& left, const Value& right) {
  if (left.is_number() && right.is_number()) return arithmetic(symbol, left.number(), right.number());
  // Whatever else is in a mode, it is global with RTLD_GLOBAL in it.
  if (symbol == "|" && left.is_vague() != right.is_vague() &&
      py_.recorder.to_flags(left.number() | right.number()).global)
    return (left.is_vague() ? right : left).guessed_if(true);
  if (left.is(Type::flags) || right.is(Type::flags)) {
    // The flags in force at the start are taken to be the default, RTLD_NOW alone.
    if (left.is_vague() || right.is_vague()) return {};
    const std::int64_t now = py_.recorder.flag_named("RTLD_NOW").number();
    if (symbol == "|" || symbol == "+") return Value::flags(left.number() | right.number());
    return arithmetic(symbol, left.number() | (left.is(Type::flags) ? now : 0),
                      right.number() | (right.is(Type::flags) ? now : 0));
  }
  if (symbol == "/" && left.is_pathlike() && right.is_pathlike())
    return py_.heap.path(join_path(left.text(), right.text()));
  if (symbol == "+" && left.is(Type::text) && right.is(Type::text))
    return py_.heap.text(concat(left.text(), right.text()));
  if (symbol == "%" && left.is(Type::text)) return format_percent(py_, left.text(), right);
  if ((symbol == "+" || symbol == "|") && (left.is_sequence() || (right.is(Type::list) && left.is_vague()))) {
    List first = items_of(left);
    const List second = items_of(right);
    first.items.insert(first.items.end(), second.items.begin(), second.items.end());
    return py_.heap.list(std::move(first.items), left.is_sequence() ? left.type() : Type::list,
                         first.partial || second.partial);
  }
  if (symbol == "*" && left.is(Type::boolean) && right.is(Type::list))
    return left.number() != 0 ? right : py_.heap.list({});
  if (symbol == "-" && left.is(Type::set)) {
    List kept = items_of(left);
    std::erase_if(kept.items,
                  [&](const Value& item) { return !py_.stopped() && membership(py_, item, right).number() != 0; });
    return py_.stopped() ? Value() : py_.heap.list(std::move(kept.items), Type::set, kept.partial);
  }
  return {};
}

Value Operators::compare(std::string_view symbol, const Value& left, const Value& right) {
  if (symbol == "==" || symbol == "is") return equal(plain(left), plain(right));
  if (symbol == "!=" || symbol == "is not") return negated(equal(plain(left), plain(right)));
  if (symbol == "in") return membership(py_, left, right);
  if (symbol == "not in") return negated(membership(py_, left, right));
  const auto result = order(plain(left), plain(right));
  // What is ordered and not known is mostly a version, and most likely new enough.
  if (!result) return Value::guess(symbol[0] == '>');
  return Value::boolean(*result == 0 ? symbol.size() == 2 : (*result > 0) == (symbol[0] == '>'));
}

Value Operators::subscript(const Value& object, const Value& index) {
  if (object.is(Type::external)) {
    return is_modelled(object.text(), "__getitem__")
               ? py_.calls.call_with(py_.heap.external(object.text(), "__getitem__"), {index})
               : Value();
  }
  if (object.is(Type::dict)) {
    const Value found = object.as<Table>().get(index);
    if (const Value make = object.as<Table>().make_default; !found.is_bound() && make.is_bound() && !index.is_vague()) {
      const Value made = py_.calls.call(make, {}).guessed_if(object.as<Table>().partial);
      py_.heap.store(object.as<Table>(), index, made);
      return made;
    }
    if (!found.is_bound() && !object.as<Table>().partial && !index.is_vague() && !index.is_sequence())
      py_.exceptions.raise("KeyError");
    return found.or_else({});
  }
  if (const Value item = py_.attributes.call_special(object, "__getitem__", {index}); item.is_bound()) return item;
  const Value sequence = plain(object);
  if (!index.is_number() || !(sequence.is_sequence() || sequence.is(Type::text))) return {};
  const std::int64_t size =
      sequence.is(Type::text) ? std::ssize(sequence.text()) : std::ssize(sequence.as<List>().items);
  const std::int64_t position = index.number() + (index.number() < 0 ? size : 0);
  const bool partial = sequence.is_sequence() && sequence.as<List>().partial;
  if (position < 0 || position >= size) {
    if (!partial) py_.exceptions.raise("IndexError");
    return {};
  }
  const auto at = static_cast<std::size_t>(position);
  if (sequence.is(Type::text)) return Value::literal(sequence.text().substr(at, 1));
  return sequence.as<List>().items[at].guessed_if(partial);
}

List Operators::items_of(const Value& iterable) {
  Value value = py_.attributes.call_special(iterable, "__iter__").or_else(plain(iterable));
  if (method_prefix(value) == "File") value = py_.calls.call(py_.attributes.attribute(value, "readlines"), {});
  List result;
  if (value.is_sequence()) {
    result = value.as<List>();
  } else if (value.is(Type::dict)) {
    result.partial = value.as<Table>().partial;
    for (const auto& entry : value.as<Table>().entries()) result.items.push_back(entry.key);
  } else if (value.is(Type::text) && py_.budget.spend(value.text().size())) {
    for (const char& character : value.text()) result.items.push_back(Value::literal({&character, 1}));
  } else {
    result.partial = true;
  }
  if (!py_.budget.spend(result.items.size() / 8)) return {{.partial = true}, {}};
  return result;
}

Value Operators::to_text(const Value& value) {
  if (value.is_pathlike()) return Value::literal(value.text());
  if (const Value text = py_.attributes.call_special(value, "__str__"); text.is(Type::text)) return text;
  if (value.is(Type::integer)) return py_.heap.text(concat(value.number()));
  if (value.is(Type::boolean)) return Value::literal(value.number() != 0 ? "True" : "False");
  return value.is(Type::none) ? Value::literal("None") : Value();
}

}  // namespace linkclash::python

// The methods of list, tuple, set and dict. The first three share the prefix "list".
#include "models.hpp"

namespace linkclash::python {
namespace {

template <Value (*Method)(Analyser&, List&, const Call&)>
Value changing_list(Analyser& py, const Call& call) {
  return call.at(0).is_sequence() ? Method(py, py.heap.change(call.at(0)), call) : Value();
}

template <Value (*Method)(Analyser&, Table&, const Call&)>
Value on_dict(Analyser& py, const Call& call) {
  return call.at(0).is(Type::dict) ? Method(py, call.at(0).as<Table>(), call) : Value();
}

Value append(Analyser& py, List& list, const Call& call) {
  list.items.push_back(call.at(1).or_else({}).guessed_if(py.run().doubt > 0));
  return Value::none();
}

Value extend(Analyser& py, List& list, const Call& call) {
  const List more = py.operators.items_of(call.at(1));
  py.budget.spend(more.items.size() / 2);
  list.items.insert(list.items.end(), more.items.begin(), more.items.end());
  list.partial = list.partial || more.partial;
  return Value::none();
}

Value insert(Analyser& py, List& list, const Call& call) {
  const std::int64_t size = std::ssize(list.items);
  const std::int64_t position = call.at(1).number() + (call.at(1).number() < 0 ? size : 0);
  list.items.insert(list.items.begin() + std::clamp<std::int64_t>(position, 0, size), call.at(2).or_else({}));
  py.budget.spend(list.items.size() / 64);
  return Value::none();
}

Value pop(Analyser& py, List& list, const Call& call) {
  const Value index = call.at(1).or_else(Value::integer(-1));
  const Value item = py.operators.subscript(call.at(0), index);
  const std::int64_t position = index.number() + (index.number() < 0 ? std::ssize(list.items) : 0);
  if (position >= 0 && position < std::ssize(list.items)) list.items.erase(list.items.begin() + position);
  return item;
}

Value remove(Analyser& py, List& list, const Call& call) {
  const auto found =
      std::find_if(list.items.begin(), list.items.end(), [&](const Value& item) { return item.same_as(call.at(1)); });
  if (found != list.items.end()) list.items.erase(found);
  py.budget.spend(list.items.size() / 16);
  return Value::none();
}

Value add(Analyser& py, List& list, const Call& call) {
  remove(py, list, call);
  return append(py, list, call);
}

Value reverse(Analyser& /*py*/, List& list, const Call& /*call*/) {
  std::reverse(list.items.begin(), list.items.end());
  return Value::none();
}

/// Sorts by keys that are text or numbers. Any other order is not known, so the list is marked.
Value sort(Analyser& py, List& list, const Call& call) {
  std::vector<std::pair<Value, Value>> keyed;
  const Value key = call.named("key");
  for (const Value& item : std::vector(list.items)) {
    keyed.emplace_back(!py.budget.spend(1) ? Value() : key.is_absent() ? item : py.calls.call_with(key, {item}), item);
  }
  const auto all = [&](auto test) {
    return std::ranges::all_of(keyed, std::mem_fn(test), &std::pair<Value, Value>::first);
  };
  if (!all(&Value::is_pathlike) && !all(&Value::is_number)) {
    list.partial = list.partial || list.items.size() > 1;
    return Value::none();
  }
  const bool descends = truth_of(call.named("reverse")).value;
  std::ranges::stable_sort(keyed, [&](const auto& first, const auto& second) {
    const Value& left = (descends ? second : first).first;
    const Value& right = (descends ? first : second).first;
    return left.is_number() ? left.number() < right.number() : left.text() < right.text();
  });
  list.items.clear();
  for (const auto& entry : keyed) list.items.push_back(entry.second);
  return Value::none();
}

Value get(Analyser& /*py*/, Table& table, const Call& call) {
  if (call.at(1).is_vague() || call.at(1).is_sequence()) return {};
  return table.get(call.at(1)).or_else(call.at(2).or_else(Value::none()).guessed_if(table.partial));
}

Value set_default(Analyser& py, Table& table, const Call& call) {
  const Value value = get(py, table, call);
  py.heap.store(table, call.at(1), value);
  return value;
}

Value pop_key(Analyser& py, Table& table, const Call& call) {
  const Value value = get(py, table, call);
  py.heap.store(table, call.at(1), Value::unbound());
  return value;
}

Value update(Analyser& py, Table& table, const Call& call) {
  const Value other = call.at(1);
  bool partial = call.partial;
  if (other.is(Type::dict)) {
    const auto entries = other.as<Table>().entries();
    py.budget.spend(entries.size() / 2);
    for (const auto& [key, value] : entries) py.heap.store(table, key, value);
    partial = partial || other.as<Table>().partial;
  } else if (other.is_bound()) {
    const List pairs = py.operators.items_of(other);
    for (const Value& pair : pairs.items)
      py.heap.store(table, py.operators.subscript(pair, Value::integer(0)),
                    py.operators.subscript(pair, Value::integer(1)));
    partial = partial || pairs.partial;
  }
  for (const Keyword& keyword : call.keywords) py.heap.store(table, Value::literal(keyword.name), keyword.value);
  if (partial) py.heap.change(table).partial = true;
  return Value::none();
}

template <bool Keys, bool Values>
Value view(Analyser& py, Table& table, const Call& /*call*/) {
  std::vector<Value> items;
  for (const auto& [key, value] : table.entries()) {
    if (!py.budget.spend(1)) return {};
    items.push_back(Keys && Values ? py.heap.list({key, value}, Type::tuple) : (Keys ? key : value));
  }
  return py.heap.list(std::move(items), Type::list, table.partial);
}

constexpr NamedModel models[] = {
    {"list.append", changing_list<append>},
    {"list.add", changing_list<add>},
    {"list.extend list.update", changing_list<extend>},
    {"list.insert", changing_list<insert>},
    {"list.pop", changing_list<pop>},
    {"list.remove list.discard", changing_list<remove>},
    {"list.reverse", changing_list<reverse>},
    {"list.sort", changing_list<sort>},
    {"list.union", [](Analyser& py, const Call& call) { return py.operators.binary("|", call.at(0), call.at(1)); }},
    {"dict.get", on_dict<get>},
    {"dict.setdefault", on_dict<set_default>},
    {"dict.pop", on_dict<pop_key>},
    {"dict.update", on_dict<update>},
    {"dict.keys", on_dict<view<true, false>>},
    {"dict.values", on_dict<view<false, true>>},
    {"dict.items", on_dict<view<true, true>>},
};

}  // namespace

std::span<const NamedModel> container_models() { return models; }

}  // namespace linkclash::python

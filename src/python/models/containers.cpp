// The methods of list, tuple, set and dict. The first three share the prefix "list".
#include "models.hpp"

namespace linkclash::python {
namespace {

template <Value (*Method)(Interpreter&, List&, const Call&)>
Value changing_list(Interpreter& in, const Call& call) {
  return call.at(0).is_sequence() ? Method(in, in.change(call.at(0)), call) : Value();
}

template <Value (*Method)(Interpreter&, Table&, const Call&)>
Value on_dict(Interpreter& in, const Call& call) {
  return call.at(0).is(Type::dict) ? Method(in, call.at(0).as<Table>(), call) : Value();
}

Value append(Interpreter& in, List& list, const Call& call) {
  list.items.push_back(call.at(1).or_else({}).guessed_if(in.run().doubt > 0));
  return Value::none();
}

Value extend(Interpreter& in, List& list, const Call& call) {
  const List more = in.items_of(call.at(1));
  in.spend(more.items.size() / 2);
  list.items.insert(list.items.end(), more.items.begin(), more.items.end());
  list.partial = list.partial || more.partial;
  return Value::none();
}

Value insert(Interpreter& in, List& list, const Call& call) {
  const std::int64_t size = std::ssize(list.items);
  const std::int64_t position = call.at(1).number() + (call.at(1).number() < 0 ? size : 0);
  list.items.insert(list.items.begin() + std::clamp<std::int64_t>(position, 0, size), call.at(2).or_else({}));
  in.spend(list.items.size() / 64);
  return Value::none();
}

Value pop(Interpreter& in, List& list, const Call& call) {
  const Value index = call.at(1).or_else(Value::integer(-1));
  const Value item = in.subscript(call.at(0), index);
  const std::int64_t position = index.number() + (index.number() < 0 ? std::ssize(list.items) : 0);
  if (position >= 0 && position < std::ssize(list.items)) list.items.erase(list.items.begin() + position);
  return item;
}

Value remove(Interpreter& in, List& list, const Call& call) {
  const auto found =
      std::find_if(list.items.begin(), list.items.end(), [&](const Value& item) { return item.same_as(call.at(1)); });
  if (found != list.items.end()) list.items.erase(found);
  in.spend(list.items.size() / 16);
  return Value::none();
}

Value add(Interpreter& in, List& list, const Call& call) {
  remove(in, list, call);
  return append(in, list, call);
}

Value reverse(Interpreter& /*in*/, List& list, const Call& /*call*/) {
  std::reverse(list.items.begin(), list.items.end());
  return Value::none();
}

/// Sorts text or numbers. Any other order is not known, so the list is marked.
Value sort(Interpreter& in, List& list, const Call& call) {
  const auto all = [&](auto test) { return std::all_of(list.items.begin(), list.items.end(), std::mem_fn(test)); };
  if (!in.spend(list.items.size()) || !call.named("key").is_absent() ||
      !(all(&Value::is_pathlike) || all(&Value::is_number))) {
    list.partial = list.partial || list.items.size() > 1;
    return Value::none();
  }
  std::sort(list.items.begin(), list.items.end(), [](const Value& left, const Value& right) {
    return left.is_number() ? left.number() < right.number() : left.text() < right.text();
  });
  return truth_of(call.named("reverse")).value ? reverse(in, list, call) : Value::none();
}

Value get(Interpreter& /*in*/, Table& table, const Call& call) {
  if (call.at(1).is_vague() || call.at(1).is_sequence()) return {};
  return table.get(call.at(1)).or_else(call.at(2).or_else(Value::none()).guessed_if(table.partial));
}

Value set_default(Interpreter& in, Table& table, const Call& call) {
  const Value value = get(in, table, call);
  in.store(table, call.at(1), value);
  return value;
}

Value pop_key(Interpreter& in, Table& table, const Call& call) {
  const Value value = get(in, table, call);
  in.store(table, call.at(1), Value::unbound());
  return value;
}

Value update(Interpreter& in, Table& table, const Call& call) {
  const Value other = call.at(1);
  bool partial = call.partial;
  if (other.is(Type::dict)) {
    const auto entries = other.as<Table>().entries();
    in.spend(entries.size() / 2);
    for (const auto& [key, value] : entries) in.store(table, key, value);
    partial = partial || other.as<Table>().partial;
  } else if (other.is_bound()) {
    const List pairs = in.items_of(other);
    for (const Value& pair : pairs.items)
      in.store(table, in.subscript(pair, Value::integer(0)), in.subscript(pair, Value::integer(1)));
    partial = partial || pairs.partial;
  }
  for (const Keyword& keyword : call.keywords) in.store(table, Value::literal(keyword.name), keyword.value);
  if (partial) in.change(table).partial = true;
  return Value::none();
}

template <bool Keys, bool Values>
Value view(Interpreter& in, Table& table, const Call& /*call*/) {
  std::vector<Value> items;
  for (const auto& [key, value] : table.entries()) {
    if (!in.spend(1)) return {};
    items.push_back(Keys && Values ? in.list({key, value}, Type::tuple) : (Keys ? key : value));
  }
  return in.list(std::move(items), Type::list, table.partial);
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
    {"list.union", [](Interpreter& in, const Call& call) { return in.binary("|", call.at(0), call.at(1)); }},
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

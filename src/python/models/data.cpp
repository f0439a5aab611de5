// The containers and formats that packages keep the names of their libraries in.
#include <nlohmann/json.hpp>

#include "models.hpp"

namespace linkclash::python {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t largest_json = 16'384;
constexpr int deepest_json = 8;

Value from_json(Analyser& py, const Json& json, int depth) {
  if (depth > deepest_json || !py.budget.spend(1)) return {};
  if (json.is_string()) return py.heap.text(json.get_ref<const std::string&>());
  if (json.is_boolean()) return Value::boolean(json.get<bool>());
  if (json.is_number_integer()) return Value::integer(json.get<std::int64_t>());
  if (json.is_array()) {
    std::vector<Value> items;
    for (const Json& item : json) items.push_back(from_json(py, item, depth + 1));
    return py.heap.list(std::move(items));
  }
  if (!json.is_object()) return json.is_null() ? Value::none() : Value();
  const Value table = py.heap.dict();
  for (const auto& item : json.items())
    table.as<Table>().set(py.heap.text(item.key()), from_json(py, item.value(), depth + 1));
  return table;
}

Value parse_json(Analyser& py, const Call& call) {
  const std::string_view text = call.at(0).text();
  if (call.arguments.size() != 1 || !call.keywords.empty() || text.size() > largest_json ||
      !py.budget.spend(text.size() / 8))
    return {};
  return from_json(py, Json::parse(text, nullptr, /*allow_exceptions=*/false), 0);
}

Value load_json(Analyser& py, const Call& call) {
  return parse_json(py, {{py.calls.call(py.attributes.attribute(call.at(0), "read"), {})}, call.keywords});
}

Value simple_namespace(Analyser& py, const Call& call) {
  const Value made = py.heap.record("SimpleNamespace");
  for (const Keyword& keyword : call.keywords) py.attributes.set_attribute(made, keyword.name, keyword.value);
  return made;
}

Value named_tuple_class(Analyser& py, const Call& call) {
  Value names = call.at(1, "field_names");
  if (names.is(Type::text))
    names = py.calls.call_with({Type::external, "str.split"}, {py.heap.text(replace_all(names.text(), ",", " "))});
  return names.is_sequence() ? py.heap.bind({Type::external, "NamedTuple.make"}, {{names}}) : Value();
}

/// The first argument is the names of the fields.
Value named_tuple(Analyser& py, const Call& call) {
  const Value made = py.heap.record("Tuple");
  std::vector<Value> items;
  for (const Value& name : py.operators.items_of(call.at(0)).items) {
    items.push_back(call.at(items.size() + 1, name.text()).or_else({}));
    py.attributes.set_attribute(made, name.text(), items.back());
  }
  py.attributes.set_attribute(made, "__items__", py.heap.list(std::move(items), Type::tuple));
  return made;
}

Value default_dict(Analyser& py, const Call& call) {
  Call rest = call;
  if (!rest.arguments.empty()) rest.arguments.erase(rest.arguments.begin());
  const Value table = py.calls.call({Type::external, "builtins.dict"}, std::move(rest));
  if (table.is(Type::dict) && !call.at(0).is_absent()) table.as<Table>().make_default = call.at(0);
  return table;
}

Value product(Analyser& py, const Call& call) {
  if (call.arguments.size() != 2 || !call.keywords.empty()) return {};
  const List first = py.operators.items_of(call.at(0));
  const List second = py.operators.items_of(call.at(1));
  std::vector<Value> pairs;
  for (const Value& left : first.items) {
    if (!py.budget.spend(second.items.size())) return {};
    for (const Value& right : second.items) pairs.push_back(py.heap.list({left, right}, Type::tuple));
  }
  return py.heap.list(std::move(pairs), Type::list, first.partial || second.partial);
}

constexpr NamedModel models[] = {
    {"json.loads", parse_json},
    {"json.load", load_json},
    {"types.SimpleNamespace", simple_namespace},
    {"collections.namedtuple", named_tuple_class},
    {"NamedTuple.make", named_tuple},
    {"collections.defaultdict", default_dict},
    {"itertools.product", product},
    {"dataclasses.field", [](Analyser&, const Call& call) { return call.named("default").or_else({}); }},
};

}  // namespace

std::span<const NamedModel> data_models() { return models; }

}  // namespace linkclash::python

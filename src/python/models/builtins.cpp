// The built-in functions, and the standard library's helpers for functions and values.
#include "models.hpp"

namespace linkclash::python {
namespace {

Value argument_or_empty(Analyser& py, const Call& call) { return call.at(0).or_else(py.heap.list({})); }

template <Type Kind>
Value to_sequence(Analyser& py, const Call& call) {
  List items = py.operators.items_of(argument_or_empty(py, call));
  return py.heap.list(std::move(items.items), Kind, items.partial);
}

Value to_dict(Analyser& py, const Call& call) {
  Call update = call;
  update.arguments.insert(update.arguments.begin(), py.heap.dict());
  py.calls.call({Type::external, "dict.update"}, update);
  return update.arguments[0];
}

Value to_integer(Analyser& /*py*/, const Call& call) {
  if (call.at(0).is_number()) return Value::integer(call.at(0).number());
  const auto number = call.arguments.size() == 1 ? parse_integer(trim(call.at(0).text())) : std::nullopt;
  return number ? Value::integer(*number) : Value();
}

Value to_boolean(Analyser& /*py*/, const Call& call) {
  return Value::boolean(truth_of(call.at(0)).value).guessed_if(truth_of(call.at(0)).guessed);
}

Value length(Analyser& py, const Call& call) {
  if (call.at(0).is(Type::text)) return Value::integer(std::ssize(call.at(0).text()));
  const List items = py.operators.items_of(call.at(0));
  return items.partial && items.items.empty() ? Value()
                                              : Value::integer(std::ssize(items.items)).guessed_if(items.partial);
}

Value reversed(Analyser& py, const Call& call) {
  const Value result = to_sequence<Type::list>(py, call);
  std::reverse(result.as<List>().items.begin(), result.as<List>().items.end());
  return result;
}

Value sorted(Analyser& py, const Call& call) {
  Call sort = call;
  sort.arguments = {to_sequence<Type::list>(py, call)};
  py.calls.call({Type::external, "list.sort"}, sort);
  return sort.arguments[0];
}

template <int Index>
Value extreme(Analyser& py, const Call& call) {
  Call whole = call;
  if (call.arguments.size() > 1) whole.arguments = {py.heap.list(call.arguments)};
  const Value ordered = sorted(py, whole);
  return ordered.as<List>().items.empty() ? Value() : py.operators.subscript(ordered, Value::integer(Index));
}

Value range(Analyser& py, const Call& call) {
  constexpr std::int64_t longest = 256;
  const Value start = call.arguments.size() > 1 ? call.at(0) : Value::integer(0);
  const Value size = py.operators.binary("-", call.at(call.arguments.size() > 1 ? 1 : 0), start);
  if (!size.is_number() || size.number() > longest || call.arguments.size() > 2) return {};
  std::vector<Value> numbers;
  for (std::int64_t step = 0; step < size.number(); ++step) numbers.push_back(Value::integer(start.number() + step));
  return py.heap.list(std::move(numbers));
}

Value zip(Analyser& py, const Call& call) {
  const List first = py.operators.items_of(call.at(0));
  const List second = py.operators.items_of(call.at(1));
  if (call.arguments.size() != 2) return {};
  std::vector<Value> pairs;
  for (std::size_t index = 0; index < std::min(first.items.size(), second.items.size()); ++index) {
    pairs.push_back(py.heap.list({first.items[index], second.items[index]}, Type::tuple));
  }
  return py.heap.list(std::move(pairs), Type::list, first.partial || second.partial);
}

Value enumerate(Analyser& py, const Call& call) {
  List items = py.operators.items_of(call.at(0));
  Value count = call.at(1, "start").or_else(Value::integer(0));
  for (Value& item : items.items) {
    item = py.heap.list({count, item}, Type::tuple);
    count = py.operators.binary("+", count, Value::integer(1));
  }
  return py.heap.list(std::move(items.items), Type::list, items.partial);
}

Value map(Analyser& py, const Call& call) {
  if (call.arguments.size() < 2) return {};
  Call rows = call;
  rows.arguments.erase(rows.arguments.begin());
  List items = py.operators.items_of(rows.arguments.size() == 1 ? rows.at(0) : zip(py, rows));
  if (rows.arguments.size() > 1)
    return py.calls.call(
        {Type::external, "itertools.starmap"},
        {{call.at(0), py.heap.list(items.items, Type::list, items.partial)}, {}, false, call.spelling});
  if (items.partial && py.lookahead.leads_to_load(call.at(0))) items.items.emplace_back();
  for (Value& item : items.items)
    item = py.budget.spend(1) ? py.calls.call(call.at(0), {{item}, {}, false, call.spelling}) : Value();
  return py.heap.list(std::move(items.items), Type::list, items.partial);
}

Value filter(Analyser& py, const Call& call) {
  List items = py.operators.items_of(call.at(1));
  std::erase_if(items.items, [&](const Value& item) {
    const Truth keep = truth_of(call.at(0).is(Type::none) ? item : py.calls.call_with(call.at(0), {item}));
    items.partial = items.partial || keep.guessed;
    return !keep.value;
  });
  return py.heap.list(std::move(items.items), Type::list, items.partial);
}

Value chain(Analyser& py, const Call& call) {
  Value all = py.heap.list({}, Type::list, call.partial);
  for (const Value& part : call.arguments) all = py.operators.binary("+", all, part);
  return all;
}

/// `any` looks for a true item, and `all` for a false one.
template <bool Sought>
Value search(Analyser& py, const Call& call) {
  const List items = py.operators.items_of(call.at(0));
  bool guessed = items.partial;
  for (const Value& item : items.items) {
    const Truth truth = truth_of(item);
    if (truth.value == Sought) return Value::boolean(Sought).guessed_if(truth.guessed);
    guessed = guessed || truth.guessed;
  }
  return Value::boolean(!Sought).guessed_if(guessed);
}

Value next(Analyser& py, const Call& call) {
  const List items = py.operators.items_of(call.at(0));
  if (!items.items.empty()) return items.items[0].guessed_if(items.partial);
  if (!items.partial && !call.at(1).is_bound()) py.exceptions.raise("StopIteration");
  return items.partial ? Value() : call.at(1).or_else({});
}

Value is_instance(Analyser& py, const Call& call) {
  static constexpr std::pair<Type, std::string_view> classes[] = {
      {Type::text, "builtins.str"},    {Type::path, "pathlib.Path"},    {Type::path, "pathlib.PurePath"},
      {Type::path, "os.PathLike"},     {Type::integer, "builtins.int"}, {Type::boolean, "builtins.bool"},
      {Type::boolean, "builtins.int"}, {Type::list, "builtins.list"},   {Type::tuple, "builtins.tuple"},
      {Type::set, "builtins.set"},     {Type::dict, "builtins.dict"},   {Type::module, "types.ModuleType"}};
  const Value object = call.at(0);
  bool guessed = object.is_vague() || object.is(Type::instance);
  const Value types = call.at(1).is_sequence() ? call.at(1) : py.heap.list({call.at(1)});
  for (const Value& type : types.as<List>().items) {
    if (has(std::span(classes), std::pair(object.type(), type.text()))) return Value::boolean(true);
    const bool is_class = type.is(Type::class_object);
    if (is_class && object.is(Type::instance) && object.as<Instance>().type == &type.as<Class>())
      return Value::boolean(true);
    guessed = guessed || !(is_class || type.text().starts_with("builtins.") ||
                           std::any_of(std::begin(classes), std::end(classes),
                                       [&](const auto& each) { return each.second == type.text(); }));
  }
  return Value::boolean(false).guessed_if(guessed);
}

/// As find_attribute. An attribute of sys or builtins that has no model is most likely some tool's marker, and absent.
Value probe(Analyser& py, const Call& call) {
  if (!call.at(1).is(Type::text)) return {};
  const Value found = py.attributes.find_attribute(call.at(0), call.at(1).text());
  if (!found.is(Type::external) || find_function(found.text()) != nullptr) return found;
  const std::string_view owner = parent_name(found.text());
  return (owner == "sys" || owner == "builtins" ? Value::unbound() : found).guessed_if(true);
}

Value has_attribute(Analyser& py, const Call& call) {
  const Value found = probe(py, call);
  return Value::boolean(found.is_bound()).guessed_if(found.guessed() || found.is(Type::unknown));
}

Value get_attribute(Analyser& py, const Call& call) {
  const bool is_ctypes = call.at(0).text() == "ctypes.cdll" ||
                         (call.at(0).is(Type::module) && call.at(0).as<ModuleState>().module.name == "ctypes");
  if (is_ctypes && !call.at(1).is(Type::text)) py.recorder.unfollowed(Unfollowed::Kind::code, call.spelling);
  if (!call.at(2).is_bound())
    return call.at(1).is(Type::text) ? py.attributes.attribute(call.at(0), call.at(1).text()) : Value();
  const Value found = probe(py, call);
  return found.or_else(call.at(2).guessed_if(found.guessed()));
}

Value set_attribute(Analyser& py, const Call& call) {
  if (call.at(1).is(Type::text)) {
    py.attributes.set_attribute(call.at(0), call.at(1).text(), call.at(2).or_else({}));
  } else if (const Value names = py.attributes.find_attribute(call.at(0), "__dict__"); names.is(Type::dict)) {
    py.heap.change(names.as<Table>()).partial = true;
  }
  return Value::none();
}

Table& global_variables(Analyser& py) {
  const Namespace* scope = &py.scope();
  while (scope->outer != nullptr) scope = scope->outer;
  return *scope->variables;
}

Value globals(Analyser& py, const Call& /*call*/) {
  // It may be handed to code that is not followed.
  global_variables(py).partial = true;
  return {Type::dict, &global_variables(py)};
}

Value locals(Analyser& py, const Call& call) {
  if (!call.arguments.empty()) return py.attributes.attribute(call.at(0), "__dict__");
  py.scope().captured = true;
  py.scope().variables->partial = true;
  return {Type::dict, py.scope().variables};
}

Value execute(Analyser& py, const Call& call) {
  const bool has_globals = call.at(1).is(Type::dict);
  Table& outer = has_globals ? call.at(1).as<Table>() : global_variables(py);
  Table& usual = has_globals ? outer : locals(py, {}).as<Table>();
  Table& inner = call.at(2).is(Type::dict) ? call.at(2).as<Table>() : usual;
  if (call.at(0).is(Type::text) && !call.at(1).is(Type::unknown)) {
    py.calls.execute_source(py.heap.parse("", call.at(0).text()), outer, inner);
  } else {
    py.heap.change(inner).partial = true;
    py.recorder.unfollowed(Unfollowed::Kind::code, call.spelling);
  }
  return Value::none();
}

/// Only an expression that imports or loads is worth running, and its value is not kept.
Value evaluate(Analyser& py, const Call& call) {
  if (contains(call.at(0).text(), "import") || py.lookahead.mentions_loader(*py.scope().module, call.at(0).text()))
    execute(py, call);
  return {};
}

Value run_path(Analyser& py, const Call& call) {
  const Value globals = py.heap.dict();
  globals.as<Table>().set("__file__", py.operators.to_text(call.at(0)));
  globals.as<Table>().set("__name__", call.at(2, "run_name").or_else(Value::literal("<run_path>")));
  execute(py, {{read_text_file(py, call.at(0)), globals}, {}, false, call.spelling});
  return globals;
}

Value partial(Analyser& py, const Call& call) {
  if (call.arguments.empty()) return {};
  return py.heap.bind(call.at(0), {{call.arguments.begin() + 1, call.arguments.end()}, call.keywords});
}

Value copy(Analyser& py, const Call& call) {
  if (call.at(0).is(Type::dict)) return to_dict(py, {{call.at(0)}});
  if (!call.at(0).is_sequence()) return call.at(0).is(Type::instance) ? Value() : first_argument(py, call);
  return py.heap.list(call.at(0).as<List>().items, call.at(0).type(), call.at(0).as<List>().partial);
}

/// lru_cache(function), or lru_cache(size)(function).
Value cache(Analyser& /*py*/, const Call& call) {
  return call.at(0).is(Type::function) ? call.at(0) : Value(Type::external, "functools.cache");
}

constexpr NamedModel models[] = {
    {"builtins.str",
     [](Analyser& py, const Call& call) { return py.operators.to_text(call.at(0).or_else(Value::literal(""))); }},
    {"builtins.bytes builtins.compile builtins.iter sys.intern", first_argument},
    {"builtins.object builtins.type", [](Analyser&, const Call&) { return Value(); }},
    {"builtins.int", to_integer},
    {"builtins.bool", to_boolean},
    {"builtins.list", to_sequence<Type::list>},
    {"builtins.tuple", to_sequence<Type::tuple>},
    {"builtins.set builtins.frozenset", to_sequence<Type::set>},
    {"builtins.dict collections.OrderedDict", to_dict},
    {"builtins.len", length},
    {"builtins.reversed", reversed},
    {"builtins.sorted", sorted},
    {"builtins.min", extreme<0>},
    {"builtins.max", extreme<-1>},
    {"builtins.range", range},
    {"builtins.zip", zip},
    {"builtins.enumerate", enumerate},
    {"builtins.map", map},
    {"builtins.filter", filter},
    {"builtins.any", search<true>},
    {"builtins.all", search<false>},
    {"builtins.next", next},
    {"builtins.isinstance", is_instance},
    {"builtins.hasattr", has_attribute},
    {"builtins.getattr", get_attribute},
    {"builtins.setattr", set_attribute},
    {"builtins.globals", globals},
    {"builtins.locals builtins.vars", locals},
    {"builtins.exec", execute},
    {"builtins.eval", evaluate},
    {"runpy.run_path", run_path},
    {"builtins.callable",
     [](Analyser&, const Call& call) {
       return call.at(0).is(Type::function) || call.at(0).is(Type::method) ? Value::boolean(true) : Value();
     }},
    {"builtins.super", [](Analyser& py, const Call&) { return py.attributes.super_of(*py.run().frame); }},
    {"itertools.chain", chain},
    {"functools.partial", partial},
    {"functools.cache functools.lru_cache", cache},
    {"copy.copy copy.deepcopy list.copy dict.copy", copy},
    {"contextlib.ExitStack", [](Analyser& py, const Call&) { return py.heap.record("ExitStack"); }},
    {"typing.cast", [](Analyser&, const Call& call) { return call.at(1).or_else({}); }},
    {"typing.TYPE_CHECKING", [](Analyser&, const Call&) { return Value::boolean(false); }, when_read},
};

}  // namespace

std::span<const NamedModel> builtin_models() { return models; }

}  // namespace linkclash::python

// Regular expressions, for the short strings that names and paths are. PCRE2 reads Python's syntax.
#include "linkclash/ruleset/regex.hpp"
#include "models.hpp"

namespace linkclash::python {
namespace {

constexpr std::size_t longest_subject = 512;
constexpr std::int64_t ignore_case = 2;

enum class Anchor : std::uint8_t { none, start, both };

/// The first argument is a pattern's text or what re.compile gave. Nothing when it cannot be run on `subject`.
std::optional<ruleset::Regex> compile(Analyser& py, const Call& call, const Value& subject, Value flags,
                                      Anchor anchor) {
  const bool is_compiled = method_prefix(call.at(0)) == "Pattern";
  const Value pattern = is_compiled ? field_of(call, "pattern") : call.at(0);
  if (is_compiled && flags.is_bound()) return {};  // That argument is a position.
  if (is_compiled) flags = field_of(call, "flags");
  const bool are_flags_known = !flags.is_bound() || (flags.is_number() && (flags.number() & ~ignore_case) == 0);
  if (!pattern.is(Type::text) || !subject.is(Type::text) || !are_flags_known ||
      std::max(subject.text().size(), pattern.text().size()) > longest_subject ||
      !py.budget.spend(Budget::steps_a_match)) {
    return {};
  }
  try {
    return ruleset::Regex(concat("(*NO_JIT)(*LIMIT_MATCH=20000)", flags.number() != 0 ? "(?i)" : "",
                                 anchor == Anchor::none ? "" : "\\A", "(?:", pattern.text(), ")",
                                 anchor == Anchor::both ? "\\z" : ""));
  } catch (const Error&) {
    return {};
  }
}

template <Anchor Where>
Value match(Analyser& py, const Call& call) {
  const Value subject = call.at(1, "string");
  const auto regex = compile(py, call, subject, call.at(2, "flags"), Where);
  if (!regex) return {};
  const auto found = regex->find(subject.text());
  if (!found) return Value::none();
  std::vector<Value> groups;
  for (const std::string_view group : found->groups)
    groups.push_back(group.data() != nullptr ? Value::literal(group) : Value::none());
  return py.heap.record("Match", {{"string", subject},
                                  {"__whole", Value::literal(found->whole)},
                                  {"__groups", py.heap.list(std::move(groups), Type::tuple)}});
}

Value group(Analyser& py, const Call& call) {
  const Value index = call.at(1).or_else(Value::integer(0));
  if (!index.is_number() || call.arguments.size() > 2) return {};
  return index.number() == 0 ? field_of(call, "__whole")
                             : py.operators.subscript(field_of(call, "__groups"), Value::integer(index.number() - 1));
}

Value substitute(Analyser& py, const Call& call) {
  const Value replacement = call.at(1);
  std::string_view rest = call.at(2).text();
  if (call.arguments.size() != 3 || !call.keywords.empty() || !replacement.is(Type::text) ||
      contains(replacement.text(), "\\") || replacement.text().size() > longest_subject) {
    return {};
  }
  const auto regex = compile(py, call, call.at(2), Value::unbound(), Anchor::none);
  if (!regex) return {};
  std::string result;
  const std::vector<ruleset::Match> matches = regex->find_all(rest);
  for (const ruleset::Match& found : matches) {
    const auto start = static_cast<std::size_t>(found.whole.data() - rest.data());
    result += concat(rest.substr(0, start), replacement.text());
    rest.remove_prefix(start + found.whole.size());
  }
  return py.heap.text(concat(result, rest));
}

Value escape(Analyser& py, const Call& call) {
  std::string escaped;
  const std::string_view text = call.at(0).text();
  for (const char character : text) {
    if (std::string_view("()[]{}?*+-|^$\\.&~# ").find(character) != std::string_view::npos) escaped += '\\';
    escaped += character;
  }
  return call.at(0).is(Type::text) ? py.heap.text(escaped) : Value();
}

constexpr NamedModel models[] = {
    {"re.compile",
     [](Analyser& py, const Call& call) {
       return py.heap.record(
           "Pattern", {{"pattern", call.at(0).or_else({})}, {"flags", call.at(1, "flags").or_else(Value::integer(0))}});
     }},
    {"re.I re.IGNORECASE", [](Analyser&, const Call&) { return Value::integer(ignore_case); }, when_read},
    {"re.search Pattern.search", match<Anchor::none>},
    {"re.match Pattern.match", match<Anchor::start>},
    {"re.fullmatch Pattern.fullmatch", match<Anchor::both>},
    {"re.sub Pattern.sub", substitute},
    {"re.escape", escape},
    {"Match.group", group},
    {"Match.groups", [](Analyser&, const Call& call) { return field_of(call, "__groups"); }},
};

}  // namespace

std::span<const NamedModel> pattern_models() { return models; }

}  // namespace linkclash::python

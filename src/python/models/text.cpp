// The methods of str. Positions count bytes, which is right for the ASCII that names and paths are made of.
#include "models.hpp"

namespace linkclash::python {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view white_space = " \t\n\r\f\v";

/// Builds a string that is unknown if any piece is.
class Builder {
 public:
  explicit Builder(Analyser& py) : py_(py) {}

  void add(std::string_view piece) {
    is_known_ = is_known_ && py_.budget.spend(piece.size() / 64);
    if (is_known_) text_ += piece;
  }
  void add(const Value& piece) {
    is_known_ = is_known_ && piece.is(Type::text);
    guessed_ = guessed_ || piece.guessed();
    add(piece.text());
  }
  Value finish() { return is_known_ ? py_.heap.text(text_).guessed_if(guessed_) : Value(); }

 private:
  Analyser& py_;
  std::string text_;
  bool is_known_ = true;
  bool guessed_ = false;
};

/// Runs `Method` only when the string and its first `Count` arguments are known text.
template <std::size_t Count, Model Method>
Value with_text(Analyser& py, const Call& call) {
  for (std::size_t index = 0; index <= Count; ++index) {
    if (!call.at(index).is(Type::text)) return {};
  }
  py.budget.spend(call.at(0).text().size() / 64);
  return Method(py, call);
}

template <bool AtStart>
Value has_affix(Analyser& py, const Call& call) {
  const std::string_view text = call.at(0).text();
  const Value affixes = call.at(1).is_sequence() ? call.at(1) : py.heap.list({call.at(1)});
  for (const Value& affix : affixes.as<List>().items) {
    if (!affix.is(Type::text)) return {};
    if (AtStart ? text.starts_with(affix.text()) : text.ends_with(affix.text())) return Value::boolean(true);
  }
  return Value::boolean(false);
}

template <bool AtStart>
Value remove_affix(Analyser& py, const Call& call) {
  const std::string_view text = call.at(0).text();
  const std::size_t size = has_affix<AtStart>(py, call).number() != 0 ? call.at(1).text().size() : 0;
  return Value::literal(text.substr(AtStart ? size : 0, text.size() - size));
}

template <bool Left, bool Right>
Value strip(Analyser& /*py*/, const Call& call) {
  if (call.at(1).is(Type::unknown)) return {};
  const std::string_view unwanted = call.at(1).is_absent() ? white_space : call.at(1).text();
  std::string_view text = call.at(0).text();
  if (Left) text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  if (Right) text = text.substr(0, text.find_last_not_of(unwanted) + 1);
  return Value::literal(text);
}

Value upper(Analyser& py, const Call& call) {
  std::string text(call.at(0).text());
  for (char& letter : text) letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  return py.heap.text(text);
}

template <bool FromLeft>
Value split_text(Analyser& py, const Call& call) {
  const Value separator = call.at(1, "sep");
  const std::string_view mark = separator.text();
  if (!separator.is_absent() && (!separator.is(Type::text) || mark.empty())) return {};
  std::string_view rest = mark.empty() ? trim(call.at(0).text()) : call.at(0).text();
  std::vector<Value> parts;
  for (std::int64_t left = call.at(2, "maxsplit").or_else(Value::integer(-1)).number(); left != 0 && py.budget.spend(1);
       --left) {
    const std::size_t forward = mark.empty() ? rest.find_first_of(white_space) : rest.find(mark);
    if (forward == npos) break;
    const std::size_t found = FromLeft ? forward : (mark.empty() ? rest.find_last_of(white_space) : rest.rfind(mark));
    const std::string_view before = rest.substr(0, found);
    const std::string_view after = rest.substr(found + std::max<std::size_t>(mark.size(), 1));
    parts.push_back(Value::literal(FromLeft ? before : after));
    rest = FromLeft ? after : before;
    if (mark.empty()) rest = trim(rest);
  }
  if (!mark.empty() || !rest.empty()) parts.push_back(Value::literal(rest));
  if (!FromLeft) std::reverse(parts.begin(), parts.end());
  return py.stopped() ? Value() : py.heap.list(std::move(parts));
}

template <bool FromLeft>
Value find(Analyser& /*py*/, const Call& call) {
  const std::string_view text = call.at(0).text();
  const std::size_t found = FromLeft ? text.find(call.at(1).text()) : text.rfind(call.at(1).text());
  return call.arguments.size() > 2 ? Value() : Value::integer(static_cast<std::int64_t>(found));
}

template <bool FromLeft>
Value partition(Analyser& py, const Call& call) {
  const std::string_view text = call.at(0).text();
  const std::int64_t found = find<FromLeft>(py, {{call.at(0), call.at(1)}}).number();
  const std::size_t start = found >= 0 ? static_cast<std::size_t>(found) : text.size() * (FromLeft ? 1 : 0);
  const std::size_t size = found >= 0 ? call.at(1).text().size() : 0;
  return py.heap.list({Value::literal(text.substr(0, start)), Value::literal(text.substr(start, size)),
                       Value::literal(text.substr(start + size))},
                      Type::tuple);
}

Value join_texts(Analyser& py, const Call& call) {
  const List items = py.operators.items_of(call.at(1));
  Builder result(py);
  for (const Value& item : items.items) {
    if (&item != items.items.data()) result.add(call.at(0));
    result.add(item);
  }
  return items.partial ? Value() : result.finish();
}

Value replace(Analyser& py, const Call& call) {
  return join_texts(py, {{call.at(2), split_text<true>(py, {{call.at(0), call.at(1), call.at(3)}})}});
}

Value format(Analyser& py, const Call& call) {
  std::string_view rest = call.at(0).text();
  Builder result(py);
  std::size_t next = 1;
  for (std::size_t brace = rest.find_first_of("{}"); brace != npos; brace = rest.find_first_of("{}")) {
    const bool doubled = brace + 1 < rest.size() && rest[brace + 1] == rest[brace];
    result.add(rest.substr(0, brace + (doubled ? 1 : 0)));
    const std::size_t end = doubled ? brace + 1 : rest.find('}', brace + 1);
    if (end == npos) return {};
    if (!doubled) {
      std::string_view field = rest.substr(brace + 1, end - brace - 1);
      if (field.ends_with(":s") || field.ends_with(":d") || field.ends_with("!s")) field.remove_suffix(2);
      const auto position = field.empty() ? std::optional<std::int64_t>(next++ - 1) : parse_integer(field);
      result.add(py.operators.to_text(position ? call.at(static_cast<std::size_t>(*position) + 1) : call.named(field)));
    }
    rest.remove_prefix(end + 1);
  }
  result.add(rest);
  return result.finish();
}

Value is_digit(Analyser& /*py*/, const Call& call) {
  return Value::boolean(!call.at(0).text().empty() && call.at(0).text().find_first_not_of("0123456789") == npos);
}

Value to_lower(Analyser& py, const Call& call) { return py.heap.text(lower(call.at(0).text())); }

constexpr NamedModel models[] = {
    {"str.encode str.decode", first_argument},
    {"str.startswith", with_text<0, has_affix<true>>},
    {"str.endswith", with_text<0, has_affix<false>>},
    {"str.removeprefix", with_text<1, remove_affix<true>>},
    {"str.removesuffix", with_text<1, remove_affix<false>>},
    {"str.strip", with_text<0, strip<true, true>>},
    {"str.lstrip", with_text<0, strip<true, false>>},
    {"str.rstrip", with_text<0, strip<false, true>>},
    {"str.lower str.casefold", with_text<0, to_lower>},
    {"str.upper", with_text<0, upper>},
    {"str.split", with_text<0, split_text<true>>},
    {"str.rsplit", with_text<0, split_text<false>>},
    {"str.splitlines", split_text_lines},
    {"str.find", with_text<1, find<true>>},
    {"str.rfind", with_text<1, find<false>>},
    {"str.partition", with_text<1, partition<true>>},
    {"str.rpartition", with_text<1, partition<false>>},
    {"str.join", with_text<0, join_texts>},
    {"str.replace", with_text<2, replace>},
    {"str.format", with_text<0, format>},
    {"str.isdigit", with_text<0, is_digit>},
};

}  // namespace

std::span<const NamedModel> text_models() { return models; }

Value split_text_lines(Analyser& py, const Call& call) {
  if (!call.at(0).is(Type::text) || !py.budget.spend(call.at(0).text().size() / 64)) return {};
  std::vector<Value> lines;
  for (const std::string_view line : split_lines(call.at(0).text()))
    lines.push_back(Value::literal(line).guessed_if(call.at(0).guessed()));
  return py.heap.list(std::move(lines));
}

Value format_percent(Analyser& py, std::string_view format, const Value& arguments) {
  const std::vector<Value> values = arguments.is(Type::tuple) ? arguments.as<List>().items : std::vector{arguments};
  Builder result(py);
  std::size_t next = 0;
  for (std::size_t percent = format.find('%'); percent != npos; percent = format.find('%')) {
    result.add(format.substr(0, percent));
    const std::string_view code = format.substr(percent + 1, 1);
    if (code == "%") {
      result.add(code);
    } else if ((code == "s" || code == "d" || code == "i") && next < values.size()) {
      result.add(py.operators.to_text(values[next++]));
    } else {
      return {};
    }
    format.remove_prefix(percent + 2);
  }
  result.add(format);
  return result.finish();
}

}  // namespace linkclash::python

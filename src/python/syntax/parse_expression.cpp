#include <algorithm>
#include <array>

#include "parser.hpp"

namespace linkclash::python {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_keyword(std::string_view word) {
  static constexpr std::array<std::string_view, 27> keywords = {
      "and",  "as",       "assert",  "break", "class", "continue", "def", "del",    "elif",
      "else", "except",   "finally", "for",   "from",  "global",   "if",  "import", "in",
      "is",   "nonlocal", "or",      "pass",  "raise", "return",   "try", "while",  "with"};
  if (word.size() > 8 || word[0] < 'a') return false;
  return std::any_of(keywords.begin(), keywords.end(),
                     [&](std::string_view keyword) { return keyword[0] == word[0] && keyword == word; });
}

/// How tightly a binary operator binds; -1 for any other token.
int precedence(const Token& token) {
  if (token.kind != TokenKind::symbol || token.text.back() == '=') return -1;
  switch (token.text[0]) {
    case '|':
      return 0;
    case '^':
      return 1;
    case '&':
      return 2;
    case '<':
    case '>':
      return token.text.size() == 2 ? 3 : -1;
    case '+':
    case '-':
      return token.text.size() == 1 ? 4 : -1;
    case '*':
    case '/':
    case '%':
    case '@':
      return 5;
    default:
      return -1;
  }
}

}  // namespace

bool Parser::at_expression() const {
  if (at(TokenKind::name)) return !is_keyword(token().text);
  if (at(TokenKind::symbol))
    return at("(") || at("[") || at("{") || at("-") || at("+") || at("~") || at("*") || at("...");
  return at(TokenKind::number) || at(TokenKind::string);
}

Node Parser::expressions() {
  const Node first = item();
  if (!at(",")) return first;
  const std::size_t mark = pending_.size();
  push(first);
  while (accept(",") && at_expression()) push(item());
  return finish(Syntax::tuple, first.offset, mark);
}

Node Parser::optional_expressions() { return at_expression() ? expressions() : Node{}; }

/// What a `for` assigns to. It stops before `in`.
Node Parser::targets() {
  const std::size_t offset = scanner_.offset();
  const auto target = [&] { return accept("*") ? make(Syntax::star, offset, {binary(0)}) : binary(0); };
  const Node first = target();
  if (!at(",")) return first;
  const std::size_t mark = pending_.size();
  push(first);
  while (accept(",") && at_expression()) push(target());
  return finish(Syntax::tuple, offset, mark);
}

/// An expression, or one of the forms that only some places allow: starred, named, or a yield.
Node Parser::item() {
  const Nesting nesting(*this);
  const std::size_t offset = scanner_.offset();
  if (accept("*")) return make(Syntax::star, offset, {expression()});
  if (accept("yield")) {
    Node node = accept("from") ? make(Syntax::yield_from, offset, {expression()})
                               : make(Syntax::yield, offset, {optional_expressions()});
    node.traits |= Trait::yields;
    return node;
  }
  const Node value = expression();
  return accept(":=") ? make(Syntax::walrus, offset, {value, expression()}) : value;
}

Node Parser::expression() {
  if (at("lambda")) return lambda();
  const Node value = logical("or");
  if (in_pattern_) {
    if (accept("as")) expect_name();
    return value;
  }
  if (!accept("if")) return value;
  const Nesting nesting(*this);
  const Node test = logical("or");
  expect("else");
  return make(Syntax::conditional, value.offset, {test, value, expression()});
}

Node Parser::lambda() {
  const Nesting nesting(*this);
  const std::size_t offset = scanner_.offset();
  take();
  const Node header = parameters(":");
  const Node result = make(Syntax::return_statement, offset, {expression()});
  return make(Syntax::lambda, offset, {header, make(Syntax::block, offset, {result})});
}

Node Parser::parameters(std::string_view close) {
  const std::size_t offset = scanner_.offset();
  const std::size_t mark = pending_.size();
  while (!at(close)) {
    if (!accept("/")) {
      Syntax kind = Syntax::keyword;
      if (accept("*")) kind = Syntax::star;
      if (accept("**")) kind = Syntax::double_star;
      const std::string_view name = kind == Syntax::star && at(",") ? std::string_view() : expect_name();
      if (close == ")" && accept(":")) item();
      push(make(kind, offset, {accept("=") ? expression() : Node{}}, name));
    }
    if (!accept(",")) break;
  }
  expect(close);
  return finish(Syntax::parameters, offset, mark);
}

Node Parser::logical(std::string_view word) {
  const auto operand = [&] { return word.size() == 2 ? logical("and") : inversion(); };
  Node left = operand();
  while (accept(word)) left = make(Syntax::logical, left.offset, {left, operand()}, word);
  return left;
}

Node Parser::inversion() {
  const std::size_t offset = scanner_.offset();
  if (!accept("not")) return comparison();
  const Nesting nesting(*this);
  return make(Syntax::unary, offset, {inversion()}, "not");
}

std::string_view Parser::comparison_operator() {
  if (at(TokenKind::symbol)) {
    return at("==") || at("!=") || at("<") || at(">") || at("<=") || at(">=") ? take() : std::string_view();
  }
  if (accept("in")) return "in";
  if (accept("is")) return accept("not") ? "is not" : "is";
  if (!accept("not")) return {};
  expect("in");
  return "not in";
}

Node Parser::comparison() {
  const Node left = binary(0);
  std::string_view symbol = comparison_operator();
  if (symbol.empty()) return left;
  const std::size_t mark = pending_.size();
  push(left);
  for (; !symbol.empty(); symbol = comparison_operator())
    push(make(Syntax::comparison, left.offset, {binary(0)}, symbol));
  return finish(Syntax::compare, left.offset, mark);
}

Node Parser::binary(int weakest) {
  Node left = unary();
  for (int strength = precedence(token()); strength >= weakest; strength = precedence(token())) {
    const std::string_view symbol = take();
    left = make(Syntax::binary, left.offset, {left, binary(strength + 1)}, symbol);
  }
  return left;
}

Node Parser::unary() {
  const std::size_t offset = scanner_.offset();
  if (at("-") || at("+") || at("~")) {
    const Nesting nesting(*this);
    const std::string_view symbol = take();
    return make(Syntax::unary, offset, {unary()}, symbol);
  }
  if (at("await")) {
    const Nesting nesting(*this);
    const std::string_view word = take();
    return at_expression() ? unary() : make(Syntax::name, offset, {}, word);
  }
  const Node base = primary();
  if (!accept("**")) return base;
  const Nesting nesting(*this);
  return make(Syntax::binary, offset, {base, unary()}, "**");
}

Node Parser::primary() {
  const std::size_t offset = scanner_.offset();
  Node value = atom();
  while (at(TokenKind::symbol)) {
    const std::string_view before = source_.text().substr(0, scanner_.previous_end());
    if (accept(".")) {
      value = make(Syntax::attribute, offset, {value}, expect_name());
    } else if (accept("(")) {
      const std::size_t mark = pending_.size();
      push(value);
      arguments();
      value = finish(Syntax::call, offset, mark, source_.text().substr(offset, scanner_.previous_end() - offset));
      value.traits |= Trait::calls | traits_of_calling(before);
    } else if (accept("[")) {
      value = make(Syntax::subscript, offset, {value, index()});
    } else {
      break;
    }
  }
  return value;
}

/// Pushes each, and takes the closing bracket.
void Parser::arguments() {
  const Nesting nesting(*this);
  while (!at(")")) {
    const std::size_t offset = scanner_.offset();
    const Node value = accept("**") ? make(Syntax::double_star, offset, {expression()}) : item();
    if (value.is(Syntax::name) && accept("=")) {
      push(make(Syntax::keyword, offset, {expression()}, value.text()));
    } else {
      push(at("for") || at("async") ? comprehension(value, "(") : value);
    }
    if (!accept(",")) break;
  }
  expect(")");
}

Node Parser::index() {
  const std::size_t offset = scanner_.offset();
  const std::size_t mark = pending_.size();
  const auto bound = [&] { return at_expression() ? item() : Node{}; };
  bool is_tuple = false;
  while (!at("]")) {
    const Node start = at(":") ? Node{} : item();
    push(accept(":") ? make(Syntax::slice, offset, {start, bound(), accept(":") ? bound() : Node{}}) : start);
    if (!accept(",")) break;
    is_tuple = true;
  }
  expect("]");
  if (is_tuple || pending_.size() == mark) return finish(Syntax::tuple, offset, mark);
  const Node only = pending_.back();
  pending_.pop_back();
  return only;
}

Node Parser::atom() {
  const std::size_t offset = scanner_.offset();
  if (at(TokenKind::string)) return strings();
  if (at(TokenKind::number)) return make(Syntax::number, offset, {}, take());
  if (at("None") || at("True") || at("False") || at("...")) return make(Syntax::constant, offset, {}, take());
  if (at(TokenKind::name) && !is_keyword(token().text)) return make(Syntax::name, offset, {}, take());
  if (at("(") || at("[") || at("{")) return display();
  throw Mistake{};
}

Node Parser::display_item(bool in_braces) {
  const std::size_t offset = scanner_.offset();
  if (in_braces && accept("**")) return make(Syntax::double_star, offset, {binary(0)});
  const Node value = item();
  return in_braces && accept(":") ? make(Syntax::pair, offset, {value, item()}) : value;
}

/// Whatever is in brackets: a list, tuple, set, dictionary, comprehension, or one expression.
Node Parser::display() {
  const std::size_t offset = scanner_.offset();
  const std::size_t mark = pending_.size();
  const std::string_view open = take();
  const std::size_t style = std::string_view("([{").find(open);
  const std::string_view close = std::string_view(")]}").substr(style, 1);
  while (!at(close)) {
    const Node value = display_item(open == "{");
    if (pending_.size() == mark && !at(",") && (open == "(" || !at(close))) {
      const Node whole = at(close) ? value : comprehension(value, open);
      expect(close);
      return whole;
    }
    push(value);
    if (!accept(",")) break;
  }
  expect(close);
  if (open != "{") return finish(open == "(" ? Syntax::tuple : Syntax::list, offset, mark);
  const bool is_dict =
      pending_.size() == mark || pending_[mark].is(Syntax::pair) || pending_[mark].is(Syntax::double_star);
  return finish(is_dict ? Syntax::dict : Syntax::set, offset, mark);
}

Node Parser::comprehension(const Node& element, std::string_view bracket) {
  const std::size_t mark = pending_.size();
  push(element);
  do {
    accept("async");
    expect("for");
    const Node target = targets();
    expect("in");
    push(make(Syntax::for_clause, target.offset, {target, logical("or")}));
    while (accept("if")) push(logical("or"));
  } while (at("for") || at("async"));
  return finish(Syntax::comprehension, element.offset, mark, bracket);
}

Node Parser::strings() {
  const std::size_t offset = scanner_.offset();
  const std::size_t mark = pending_.size();
  bool formatted = false;
  while (at(TokenKind::string)) {
    const std::string_view literal = take();
    std::size_t quote = 0;
    while (is_name_character(literal[quote])) ++quote;
    const std::string_view prefix = literal.substr(0, quote);
    const std::size_t width = literal.size() - quote >= 6 && literal[quote + 1] == literal[quote] ? 3 : 1;
    const std::string_view body = literal.substr(quote + width, literal.size() - quote - (2 * width));
    const Syntax kind = prefix.find_first_of("rR") != npos ? Syntax::raw_string : Syntax::string;
    if (prefix.find_first_of("fFtT") != npos) {
      formatted = true;
      formatted_parts(body, kind);
    } else {
      push(make(kind, offset, {}, body));
    }
  }
  if (formatted || pending_.size() > mark + 1) return finish(Syntax::joined, offset, mark);
  const Node only = pending_.back();
  pending_.pop_back();
  return only;
}

void Parser::formatted_parts(std::string_view body, Syntax kind) {
  const auto literal = [&](std::size_t size) {
    if (size > 0)
      push(make(kind, static_cast<std::size_t>(body.data() - source_.text().data()), {}, body.substr(0, size)));
  };
  for (std::size_t brace = body.find_first_of("{}"); brace != npos; brace = body.find_first_of("{}")) {
    const bool doubled = brace + 1 < body.size() && body[brace + 1] == body[brace];
    std::size_t end = brace + 2;
    if (doubled) {
      literal(brace + 1);
    } else {
      end = body[brace] == '{' ? field_end(body, brace) : npos;
      if (end == npos) throw Mistake{};
      const bool names_character = kind == Syntax::string && body.substr(0, brace).ends_with("\\N");
      literal(names_character ? end : brace);
      if (!names_character) push(field(body.substr(brace + 1, end - brace - 2)));
    }
    body.remove_prefix(end);
  }
  literal(body.size());
}

Node Parser::field(std::string_view text) {
  const auto start = static_cast<std::size_t>(text.data() - source_.text().data());
  Parser inner(source_, Scanner(source_.text().substr(0, start + text.size()), start, true));
  inner.depth_ = depth_ + 1;
  // Here := starts a format, so the first item cannot be a named one.
  const Node value = inner.at("*") || inner.at("yield") ? inner.expressions() : inner.expression();
  return make(Syntax::field, start, {value}, text.substr(inner.scanner_.offset() - start));
}

}  // namespace linkclash::python

#include <algorithm>

#include "linkclash/base/text.hpp"
#include "parser.hpp"

namespace linkclash::python {
namespace {

constexpr int deepest_nesting = 120;

Node with_trait(Node node, Trait trait) {
  node.traits |= trait;
  return node;
}

}  // namespace

Parser::Nesting::Nesting(Parser& parser) : parser_(parser) {
  if (parser.depth_ >= deepest_nesting) throw Mistake{};
  ++parser.depth_;
}

std::string_view Parser::take() {
  const std::string_view text = token().text;
  scanner_.advance();
  return text;
}

void Parser::expect(std::string_view text) {
  if (!accept(text)) throw Mistake{};
}

std::string_view Parser::expect_name() {
  if (!at(TokenKind::name)) throw Mistake{};
  return take();
}

void Parser::report_mistake() {
  if (source_.problem().empty()) source_.report(concat("invalid syntax at line ", source_.line_of(scanner_.offset())));
}

Node Parser::finish(Syntax kind, std::size_t offset, std::size_t mark, std::string_view text) {
  const auto children = source_.arena().copy(std::span<const Node>(pending_).subspan(mark));
  pending_.resize(mark);
  Node node{.kind = kind,
            .offset = static_cast<std::uint32_t>(offset),
            .text_size = static_cast<std::uint32_t>(text.size()),
            .size = static_cast<std::uint32_t>(children.size()),
            .text_start = text.data(),
            .first = children.data()};
  for (const Node& child : children) {
    if (!child.is_definition() && !child.is(Syntax::lambda)) node.traits |= child.traits;
  }
  return node;
}

Node Parser::make(Syntax kind, std::size_t offset, std::initializer_list<Node> children, std::string_view text) {
  const std::size_t mark = pending_.size();
  for (const Node& child : children) push(child);
  return finish(kind, offset, mark, text);
}

Node Parser::file() { return statements(-1); }

Node Parser::definition(const Node& unparsed) {
  try {
    const std::string_view name = expect_name();
    if (at("[")) skip_brackets();  // Type parameters.
    Node header;
    if (unparsed.is(Syntax::function)) {
      expect("(");
      header = parameters(")");
      if (accept("->")) expression();
    } else {
      if (accept("(")) arguments();
      header = finish(Syntax::tuple, unparsed.offset, 0);
    }
    return make(Syntax::definition, unparsed.offset, {header, suite(0)}, name);
  } catch (const Mistake&) {
    report_mistake();
    return make(Syntax::definition, unparsed.offset, {Node{}, Node{}});
  }
}

/// Takes every line that is indented deeper than the parent, so that the body of a bad header is still read.
Node Parser::statements(int parent_indent) {
  const std::size_t offset = scanner_.offset();
  const std::size_t mark = pending_.size();
  while (!at(TokenKind::end) && scanner_.indent() > parent_indent) {
    const std::size_t good = pending_.size();
    const std::size_t start = scanner_.offset();
    try {
      statement();
    } catch (const Mistake&) {
      report_mistake();
      pending_.resize(good);
      in_pattern_ = false;
      do {
        scanner_.skip_line();
      } while (!at(TokenKind::end) && scanner_.offset() <= start);
    }
  }
  return finish(Syntax::block, offset, mark);
}

void Parser::statement() {
  const Nesting nesting(*this);
  if (!compound_statement()) simple_statements();
}

bool Parser::compound_statement() {
  if (at("async")) {
    // Before Python 3.7 this may be a variable.
    Scanner ahead = scanner_;
    ahead.advance();
    if (ahead.token().text == "for" || ahead.token().text == "with") scanner_ = ahead;
    if (ahead.token().text == "def") {
      push(unparsed_definition());
      return true;
    }
  }
  if (at("def") || at("class") || at("@")) {
    push(unparsed_definition());
  } else if (at("if")) {
    push(if_statement());
  } else if (at("for")) {
    push(for_statement());
  } else if (at("while")) {
    push(while_statement());
  } else if (at("try")) {
    push(try_statement());
  } else if (at("with")) {
    push(with_statement());
  } else if (at("match") && is_match_statement()) {
    push(match_statement());
  } else {
    return false;
  }
  return true;
}

void Parser::simple_statements() {
  do {
    if (const Node node = simple_statement(); !node.is(Syntax::empty)) push(node);
  } while (accept(";") && !at(TokenKind::newline));
  if (!at(TokenKind::newline)) throw Mistake{};
  scanner_.advance();
}

Node Parser::simple_statement() {
  const std::size_t offset = scanner_.offset();
  if (at_lazy_import()) {
    take();
    Node node = simple_statement();
    node.is_lazy = true;
    return node;
  }
  if (at("import")) return with_trait(import_statement(), Trait::imports);
  if (at("from")) return with_trait(import_from(), Trait::imports);
  if (accept("pass")) return {};
  if (accept("break")) return with_trait(make(Syntax::break_statement, offset, {}), Trait::jumps);
  if (accept("continue")) return with_trait(make(Syntax::continue_statement, offset, {}), Trait::jumps);
  if (accept("return"))
    return with_trait(make(Syntax::return_statement, offset, {optional_expressions()}), Trait::jumps);
  if (accept("del")) return make(Syntax::del, offset, {expressions()});
  if (accept("raise")) {
    const Node value = optional_expressions();
    if (accept("from")) expression();
    return make(Syntax::raise, offset, {value});
  }
  if (accept("assert")) {
    const Node test = expressions();
    return test.has(Trait::loads) ? test : Node{};
  }
  if (at("global") || at("nonlocal")) {
    const std::string_view word = take();
    const std::size_t mark = pending_.size();
    do {
      push(make(Syntax::name, offset, {}, expect_name()));
    } while (accept(","));
    return finish(Syntax::global, offset, mark, word);
  }
  return expression_statement();
}

Node Parser::expression_statement() {
  const std::size_t offset = scanner_.offset();
  const Node first = expressions();
  if (first.is(Syntax::name) && first.text() == "type" && at(TokenKind::name)) {
    const Node alias_name = make(Syntax::name, offset, {}, take());
    if (at("[")) skip_brackets();
    expect("=");
    expression();
    return make(Syntax::assign, offset, {alias_name, make(Syntax::constant, offset, {}, "...")});
  }
  if (accept(":")) {
    item();
    if (!at("=")) return {};
  }
  if (at("=")) {
    const std::size_t mark = pending_.size();
    push(first);
    while (accept("=")) push(expressions());
    return finish(Syntax::assign, offset, mark);
  }
  if (at(TokenKind::symbol) && token().text.ends_with('=')) {
    const std::string_view symbol = take();
    return make(Syntax::augment, offset, {first, expressions()}, symbol.substr(0, symbol.size() - 1));
  }
  return first;
}

Node Parser::suite(int indent) {
  expect(":");
  if (at(TokenKind::newline)) {
    scanner_.advance();
    return statements(indent);
  }
  const std::size_t offset = scanner_.offset();
  const std::size_t mark = pending_.size();
  simple_statements();
  return finish(Syntax::block, offset, mark);
}

bool Parser::continues_with(std::string_view keyword, int indent) {
  return scanner_.indent() == indent && accept(keyword);
}

Node Parser::clause(std::string_view keyword, int indent) {
  return continues_with(keyword, indent) ? suite(indent) : Node{};
}

Node Parser::if_statement() {
  const std::size_t offset = scanner_.offset();
  const std::size_t mark = pending_.size();
  const int indent = scanner_.indent();
  take();
  do {
    push(item());
    push(suite(indent));
  } while (continues_with("elif", indent));
  push(clause("else", indent));
  return finish(Syntax::if_statement, offset, mark);
}

Node Parser::for_statement() {
  const std::size_t offset = scanner_.offset();
  const int indent = scanner_.indent();
  take();
  const Node target = targets();
  expect("in");
  return make(Syntax::for_statement, offset, {target, expressions(), suite(indent), clause("else", indent)});
}

Node Parser::while_statement() {
  const std::size_t offset = scanner_.offset();
  const int indent = scanner_.indent();
  take();
  return make(Syntax::while_statement, offset, {item(), suite(indent), clause("else", indent)});
}

Node Parser::try_statement() {
  const std::size_t offset = scanner_.offset();
  const std::size_t mark = pending_.size();
  const int indent = scanner_.indent();
  take();
  push(suite(indent));
  pending_.resize(mark + 3);
  while (continues_with("except", indent)) {
    accept("*");
    const Node type = optional_expressions();
    const std::string_view variable = accept("as") ? expect_name() : std::string_view();
    push(make(Syntax::handler, offset, {type, suite(indent)}, variable));
  }
  const Node otherwise = clause("else", indent);
  const Node finally = clause("finally", indent);
  pending_[mark + 1] = otherwise;
  pending_[mark + 2] = finally;
  return finish(Syntax::try_statement, offset, mark);
}

bool Parser::has_bracketed_with_items() {
  if (!at("(")) return false;
  const Scanner start = scanner_;
  skip_brackets();
  const bool is_whole = at(":");
  scanner_ = start;
  return is_whole;
}

Node Parser::with_statement() {
  const std::size_t offset = scanner_.offset();
  const std::size_t mark = pending_.size();
  const int indent = scanner_.indent();
  take();
  const bool bracketed = has_bracketed_with_items() && accept("(");
  do {
    push(item());
    push(accept("as") ? binary(0) : Node{});
  } while (accept(",") && !at(")"));
  if (bracketed) expect(")");
  Node body = suite(indent);
  while (true) {
    push(body);
    const Node inner = finish(Syntax::with_statement, offset, pending_.size() - 3);
    if (pending_.size() == mark) return inner;
    body = make(Syntax::block, offset, {inner});
  }
}

/// `match` is a keyword only when its line ends in a colon.
bool Parser::is_match_statement() {
  Scanner ahead = scanner_;
  std::string_view last;
  for (; ahead.token().kind != TokenKind::newline; ahead.advance()) last = ahead.token().text;
  return last == ":";
}

Node Parser::match_statement() {
  const std::size_t offset = scanner_.offset();
  const std::size_t mark = pending_.size();
  const int indent = scanner_.indent();
  take();
  push(expressions());
  expect(":");
  scanner_.advance();
  const int case_indent = scanner_.indent();
  while (case_indent > indent && continues_with("case", case_indent)) {
    in_pattern_ = true;
    const Node pattern = expressions();
    in_pattern_ = false;
    push(make(Syntax::match_case, offset, {pattern, accept("if") ? item() : Node{}, suite(case_indent)}));
  }
  return finish(Syntax::match_statement, offset, mark);
}

Node Parser::unparsed_definition() {
  const std::size_t mark = pending_.size();
  while (accept("@")) {
    push(item());
    if (!at(TokenKind::newline)) throw Mistake{};
    scanner_.advance();
  }
  const std::size_t offset = scanner_.offset();
  const bool is_async = accept("async");
  const bool is_class = accept("class");
  if (!is_class) expect("def");
  if (!at(TokenKind::name)) throw Mistake{};
  const std::size_t start = scanner_.offset();
  const SkippedBody body = scanner_.skip_definition();
  Node node = finish(is_class ? Syntax::class_definition : Syntax::function, offset, mark,
                     source_.text().substr(start, body.end - start));
  node.traits = body.traits;
  node.is_async = is_async;
  return node;
}

/// `lazy` is a keyword only before `import` or `from`.
bool Parser::at_lazy_import() {
  if (!at("lazy")) return false;
  Scanner ahead = scanner_;
  ahead.advance();
  return ahead.token().text == "import" || ahead.token().text == "from";
}

Node Parser::import_statement() {
  const std::size_t offset = scanner_.offset();
  const std::size_t mark = pending_.size();
  take();
  do {
    if (!at(TokenKind::name)) throw Mistake{};
    push(alias(dotted_name()));
  } while (accept(","));
  return finish(Syntax::import, offset, mark);
}

Node Parser::import_from() {
  const std::size_t offset = scanner_.offset();
  const std::size_t mark = pending_.size();
  take();
  const std::string_view module = dotted_name();
  if (module.empty()) throw Mistake{};
  expect("import");
  const bool bracketed = accept("(");
  do {
    push(alias(at("*") ? take() : expect_name()));
  } while (accept(",") && !at(")"));
  if (bracketed) expect(")");
  return finish(Syntax::import_from, offset, mark, module);
}

Node Parser::alias(std::string_view name) {
  const std::size_t offset = scanner_.offset();
  if (!accept("as")) return make(Syntax::alias, offset, {}, name);
  return make(Syntax::alias, offset, {make(Syntax::name, offset, {}, expect_name())}, name);
}

std::string_view Parser::dotted_name() {
  const std::size_t start = scanner_.offset();
  std::string name;
  while (at(".") || at("...") || (at(TokenKind::name) && !at("import") && (name.empty() || name.back() == '.'))) {
    name += take();
  }
  const std::string_view written = source_.text().substr(start, name.size());
  return written == name ? written : source_.arena().keep(name);
}

void Parser::skip_brackets() {
  int open = 0;
  do {
    if (at(TokenKind::end)) throw Mistake{};
    if (at("(") || at("[") || at("{")) ++open;
    if (at(")") || at("]") || at("}")) --open;
    scanner_.advance();
  } while (open > 0);
}

}  // namespace linkclash::python

// A recursive-descent parser for Python 3.6 to 3.15. It accepts more than Python does, and drops annotations.
#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "node.hpp"
#include "scanner.hpp"
#include "source.hpp"

namespace linkclash::python {

class Parser {
 public:
  Parser(Source& source, const Scanner& scanner) : source_(source), scanner_(scanner) {}

  Node file();
  /// The scanner must be at the name of the function or class.
  Node definition(const Node& unparsed);

 private:
  /// Unwinds to the statement that is being parsed.
  struct Mistake {};

  /// Bounds the recursion.
  class Nesting {
   public:
    explicit Nesting(Parser& parser);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --parser_.depth_; }

   private:
    Parser& parser_;
  };

  [[nodiscard]] const Token& token() const { return scanner_.token(); }
  [[nodiscard]] bool at(TokenKind kind) const { return token().kind == kind; }
  /// A string token keeps its quotes, so it never equals a keyword or a symbol.
  [[nodiscard]] bool at(std::string_view text) const {
    return token().text.size() == text.size() && token().text[0] == text[0] && token().text == text;
  }
  bool accept(std::string_view text) {
    if (!at(text)) return false;
    scanner_.advance();
    return true;
  }
  std::string_view take();
  void expect(std::string_view text);
  std::string_view expect_name();
  void report_mistake();

  /// Makes a node of the children that were pushed since `pending_` had the size `mark`.
  Node finish(Syntax kind, std::size_t offset, std::size_t mark, std::string_view text = {});
  Node make(Syntax kind, std::size_t offset, std::initializer_list<Node> children, std::string_view text = {});
  void push(const Node& node) { pending_.push_back(node); }

  // Statements
  Node statements(int parent_indent);
  void statement();
  bool compound_statement();
  void simple_statements();
  Node simple_statement();
  Node expression_statement();
  Node suite(int indent);
  Node clause(std::string_view keyword, int indent);
  bool continues_with(std::string_view keyword, int indent);
  Node if_statement();
  Node for_statement();
  Node while_statement();
  Node try_statement();
  Node with_statement();
  bool has_bracketed_with_items();
  bool is_match_statement();
  Node match_statement();
  Node unparsed_definition();
  bool at_lazy_import();
  Node import_statement();
  Node import_from();
  Node alias(std::string_view name);
  std::string_view dotted_name();
  void skip_brackets();

  // Expressions
  [[nodiscard]] bool at_expression() const;
  Node expressions();
  Node optional_expressions();
  Node targets();
  Node item();
  Node expression();
  Node lambda();
  Node parameters(std::string_view close);
  Node logical(std::string_view word);
  Node inversion();
  Node comparison();
  std::string_view comparison_operator();
  Node binary(int weakest);
  Node unary();
  Node primary();
  void arguments();
  Node index();
  Node atom();
  Node display();
  Node display_item(bool in_braces);
  Node comprehension(const Node& element, std::string_view bracket);
  Node strings();
  void formatted_parts(std::string_view body, Syntax kind);
  Node field(std::string_view text);

  Source& source_;
  Scanner scanner_;
  std::vector<Node> pending_;
  int depth_ = 0;
  bool in_pattern_ = false;
};

}  // namespace linkclash::python

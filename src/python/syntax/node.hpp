// The syntax tree. Its text is views into the source.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace linkclash::python {

/// Each comment gives the node's `text`, then its children in brackets. What is optional is an `empty` node.
enum class Syntax : std::uint8_t {
  empty,
  name,           ///< the name
  constant,       ///< None, True, False or ...
  number,         ///< as written
  string,         ///< what is between the quotes, with its escapes
  raw_string,     ///< what is between the quotes
  joined,         ///< [strings and fields]
  field,          ///< the conversion and format of an f-string's field [value]
  attribute,      ///< the name [object]
  subscript,      ///< [object, index]
  slice,          ///< [start, stop, step]
  call,           ///< the whole call [function, arguments...]
  keyword,        ///< the name [value]
  star,           ///< [value]
  double_star,    ///< [value]
  unary,          ///< the operator [operand]
  binary,         ///< the operator [left, right]
  logical,        ///< and, or [left, right]
  compare,        ///< [left, comparisons...]
  comparison,     ///< the operator [right]
  conditional,    ///< [test, if true, if false]
  lambda,         ///< [parameters, body]
  list,           ///< [items...]
  tuple,          ///< [items...]
  set,            ///< [items...]
  dict,           ///< [pairs and double stars...]
  pair,           ///< [key, value]
  comprehension,  ///< the opening bracket [item or pair, for clauses and tests...]
  for_clause,     ///< [target, iterable]
  walrus,         ///< [target, value]
  yield,          ///< [value]
  yield_from,     ///< [value]
  parameters,     ///< [keywords, whose value is the default, stars and double stars, whose text is the name]

  block,             ///< [statements...]
  assign,            ///< [targets..., value]
  augment,           ///< the operator without its = [target, value]
  import,            ///< [aliases...]
  import_from,       ///< the module, with its leading dots [aliases...]
  alias,             ///< the dotted name or * [new name]
  if_statement,      ///< [test, block, test, block..., else block]
  for_statement,     ///< [target, iterable, block, else block]
  while_statement,   ///< [test, block, else block]
  try_statement,     ///< [block, else block, finally block, handlers...]
  handler,           ///< the variable [type, block]
  with_statement,    ///< [context manager, target, block]; one for each item
  match_statement,   ///< [subject, cases...]
  match_case,        ///< [pattern, guard, block]
  function,          ///< the unparsed source from the name on [decorators...]
  class_definition,  ///< as for a function
  definition,        ///< either of those two, parsed [parameters or bases, block]
  return_statement,  ///< [value]
  raise,             ///< [value]
  del,               ///< [target]
  global,            ///< global or nonlocal [names...]
  break_statement,
  continue_statement,
};

/// What a node holds at any depth, as bits. A definition keeps those of its body to itself.
enum Trait : std::uint8_t {
  loads = 1,         ///< Calls something that is named like a way to open a library or to fork.
  imports = 2,       ///< An import statement, or a call of an importing function.
  calls = 4,         ///< Any call.
  jumps = 8,         ///< return, break or continue
  yields = 16,       ///< yield
  acts_at_once = 32  ///< Of a class: its body loads or imports outside of its methods.
};

struct Node {
  Syntax kind = Syntax::empty;
  std::uint8_t traits = 0;
  bool is_async = false;
  bool is_lazy = false;      ///< Of an import statement.
  std::uint32_t offset = 0;  ///< In the source.
  std::uint32_t text_size = 0;
  std::uint32_t size = 0;  ///< How many children it has.
  const char* text_start = nullptr;
  const Node* first = nullptr;

  [[nodiscard]] std::string_view text() const { return {text_start, text_size}; }
  [[nodiscard]] std::span<const Node> children() const { return {first, size}; }
  [[nodiscard]] const Node& operator[](std::size_t index) const { return first[index]; }
  [[nodiscard]] const Node& last() const { return first[size - 1]; }
  [[nodiscard]] bool is(Syntax other) const { return kind == other; }
  [[nodiscard]] bool has(unsigned wanted) const { return (traits & wanted) != 0; }
  [[nodiscard]] bool is_definition() const { return is(Syntax::function) || is(Syntax::class_definition); }
};

/// The name of a function or class.
std::string_view defined_name(const Node& definition);
/// "c" for `c`, `a.b.c` and `a.b.c(...)`; otherwise empty.
std::string_view final_name(const Node& expression);

}  // namespace linkclash::python

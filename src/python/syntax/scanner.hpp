// Python's tokens, and a quick way past the body of a function or class.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace linkclash::python {

enum class TokenKind : std::uint8_t { name, number, string, symbol, newline, end, invalid };

struct Token {
  TokenKind kind = TokenKind::end;
  std::string_view text;
};

struct SkippedBody {
  std::size_t end = 0;
  std::uint8_t traits = 0;
};

/// Lines must end in LF. There are no indent tokens: the parser compares `indent`. Copy a scanner to backtrack.
class Scanner {
 public:
  /// Reads `text` from `position` on. With `bracketed`, line ends are white space, as in an f-string's field.
  Scanner(std::string_view text, std::size_t position, bool bracketed = false);

  [[nodiscard]] const Token& token() const { return token_; }
  [[nodiscard]] std::size_t offset() const { return static_cast<std::size_t>(token_.text.data() - text_.data()); }
  /// Where the token before this one ended.
  [[nodiscard]] std::size_t previous_end() const { return previous_end_; }
  /// Of the logical line that the token is on; -1 at the end.
  [[nodiscard]] int indent() const { return indent_; }

  void advance();
  /// Moves from the name of a function or class to the first line that is indented no deeper than its header.
  SkippedBody skip_definition();
  /// After an error: moves to the next physical line, and forgets open brackets.
  void skip_line();

 private:
  void start_line();
  void skip_space();
  [[nodiscard]] std::size_t number_end() const;
  [[nodiscard]] std::size_t symbol_end();
  void take(TokenKind kind, std::size_t end);

  std::string_view text_;
  std::size_t position_;
  std::size_t previous_end_ = 0;
  int brackets_ = 0;
  int indent_ = 0;
  Token token_;
};

/// Any byte beyond ASCII counts as a letter.
inline bool is_name_character(char character) {
  const unsigned code = static_cast<unsigned char>(character);
  return (code | 0x20U) - 'a' < 26 || code - '0' < 10 || code == '_' || code >= 0x80;
}
bool is_identifier(std::string_view text);
/// Just past the string whose opening quote is at `quote`; npos when it is not closed.
std::size_t string_end(std::string_view text, std::size_t quote);
/// Just past the f-string field whose opening brace is at `brace`; npos when it is not closed.
std::size_t field_end(std::string_view text, std::size_t brace);
/// The `Trait` bits of calling a function with this name, or with a name that ends so.
std::uint8_t traits_of_calling(std::string_view name);
/// Where source text first calls, or renames, something that is named like a way to open a library; else npos.
std::size_t first_load(std::string_view text);
/// The names of the ways to open a library or to make one global, whether they are called or handed on.
constexpr std::string_view loading_words[] = {"CDLL",         "PyDLL",           "LoadLibrary",    "LibraryLoader",
                                              "RTLD_GLOBAL",  "dlopen",          "setdlopenflags", "cdll",
                                              "load_library", "load_op_library", "load_extension"};
/// A quick test, which any text that holds one of those passes.
bool may_name_loader(std::string_view text);
/// Whether `word` stands in `text` as a whole name, or as a whole part of a dotted one.
bool mentions_word(std::string_view text, std::string_view word);
void append_utf8(std::string& text, std::uint32_t code);
/// Replaces a string literal's escapes.
std::string unescape(std::string_view literal);

}  // namespace linkclash::python

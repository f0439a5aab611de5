#include "scanner.hpp"

#include <algorithm>
#include <array>

#include "linkclash/base/text.hpp"
#include "node.hpp"

namespace linkclash::python {
namespace {

constexpr std::size_t npos = std::string_view::npos;
using CharacterSet = std::array<bool, 256>;

constexpr CharacterSet set_of(std::string_view members) {
  CharacterSet set{};
  for (const char member : members) set[static_cast<unsigned char>(member)] = true;
  return set;
}

/// All that matters in code that is being skipped.
constexpr CharacterSet structure = set_of("\n#'\"()[]{}\\");

bool is_digit(char character) { return character >= '0' && character <= '9'; }
bool is_quote(char character) { return character == '"' || character == '\''; }

bool is_string_prefix(std::string_view name) {
  return name.size() <= 2 && name.find_first_not_of("rRbBuUfFtT") == npos;
}

std::size_t line_end(std::string_view text, std::size_t position) {
  return std::min(text.find('\n', position), text.size());
}

struct LineStart {
  std::size_t line = 0;
  std::size_t code = 0;
  int indent = -1;
};

/// The next line that holds code, from the start of a line.
LineStart next_code_line(std::string_view text, std::size_t position) {
  constexpr int tab_width = 8;
  while (position < text.size()) {
    const std::size_t line = position;
    int indent = 0;
    for (; position < text.size(); ++position) {
      const char character = text[position];
      if (character == ' ') {
        ++indent;
      } else if (character == '\t') {
        indent += tab_width - (indent % tab_width);
      } else if (character == '\f') {
        indent = 0;
      } else {
        break;
      }
    }
    if (position == text.size()) break;
    if (text[position] != '\n' && text[position] != '#') return {line, position, indent};
    position = (text[position] == '#' ? line_end(text, position) : position) + 1;
  }
  return {text.size(), text.size(), -1};
}

/// These words cannot start a line inside brackets, so a bracket was left open.
bool starts_statement(std::string_view line) {
  return line.starts_with("import ") || line.starts_with("def ") || line.starts_with("class ");
}

/// Passes over a function or class without making tokens, noting what it mentions.
class BodySkipper {
 public:
  BodySkipper(std::string_view text, std::size_t position, int indent)
      : text_(text), position_(position), indent_(indent) {}

  SkippedBody run() {
    const char* const data = text_.data();
    const std::size_t size = text_.size();
    while (true) {
      std::size_t position = position_;
      while (position < size && !structure[static_cast<unsigned char>(data[position])]) ++position;
      position_ = position;
      if (position >= size) return {size, traits_};
      if (data[position] != '\n') {
        pass(data[position]);
      } else if (const LineStart next = next_code_line(text_, position + 1); !enter(next)) {
        return {next.line, traits_};
      }
    }
  }

 private:
  void pass(char character) {
    if (is_quote(character)) {
      const std::size_t end = string_end(text_, position_);
      position_ = end != npos ? end : line_end(text_, position_);
    } else if (character == '#') {
      position_ = line_end(text_, position_);
    } else if (character == '\\') {
      position_ += 2;
    } else {
      if (character == '(') note(traits_of_calling({text_.data(), position_}));
      const bool opens = character == '(' || character == '[' || character == '{';
      brackets_ = std::max(0, brackets_ + (opens ? 1 : -1));
      ++position_;
    }
  }

  bool enter(const LineStart& next) {
    position_ = next.code;
    const std::string_view line(text_.data() + next.code, text_.size() - next.code);
    if (brackets_ > 0 && !(next.indent <= indent_ && starts_statement(line))) return true;
    if (next.indent <= indent_) return false;
    if (next.indent <= method_indent_) method_indent_ = -1;
    if (line[0] == 'd' || line[0] == 'a') {
      if (method_indent_ < 0 && (line.starts_with("def ") || line.starts_with("async def "))) {
        method_indent_ = next.indent;
      }
    } else if ((line[0] == 'i' && line.starts_with("import ")) || (line[0] == 'f' && line.starts_with("from "))) {
      note(Trait::imports);
    }
    return true;
  }

  void note(std::uint8_t traits) {
    if (traits != 0) traits_ |= method_indent_ < 0 ? traits | Trait::acts_at_once : traits;
  }

  std::string_view text_;
  std::size_t position_;
  int indent_;
  int method_indent_ = -1;
  int brackets_ = 0;
  std::uint8_t traits_ = 0;
};

}  // namespace

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::all_of(text.begin(), text.end(), is_name_character);
}

std::uint8_t traits_of_calling(std::string_view name) {
  const auto when = [](bool found, Trait trait) { return found ? static_cast<std::uint8_t>(trait) : std::uint8_t{0}; };
  // Every call in every file comes here, so the last letter decides first.
  switch (name.empty() ? '\0' : name.back()) {
    case 'L':
      return when(name.ends_with("CDLL") || name.ends_with("PyDLL") || name.ends_with("WinDLL"), Trait::loads);
    case 'W':
      return when(name.ends_with("LoadLibraryW") || name.ends_with("LoadLibraryExW"), Trait::loads);
    case 'y':
      return when(name.ends_with("LoadLibrary") || name.ends_with("load_library") || name.ends_with("_op_library") ||
                      name.ends_with("add_dll_directory"),
                  Trait::loads);
    case 'n':
      return when(name.ends_with("dlopen") || name == "load_extension" || name.ends_with(".load_extension"),
                  Trait::loads);
    case 's':
      return when(name.ends_with("setdlopenflags"), Trait::loads);
    case 'k':
      return when(name.ends_with("os.fork"), Trait::loads);
    case 'e':
      return when(name.ends_with("import_module"), Trait::imports);
    case '_':
      return when(name.ends_with("__import__"), Trait::imports);
    default:
      return 0;
  }
}

std::size_t first_load(std::string_view text) {
  if (!may_name_loader(text)) return npos;
  for (Scanner scanner(text, 0); scanner.token().kind != TokenKind::end;) {
    const Token token = scanner.token();
    const std::size_t offset = scanner.offset();
    scanner.advance();
    if (token.kind != TokenKind::name) continue;
    const bool is_used = scanner.token().text == "(" || scanner.token().text == "as";
    if (token.text == "RTLD_GLOBAL" || token.text == "cdll" ||
        (is_used && traits_of_calling(token.text) == Trait::loads))
      return offset;
  }
  return npos;
}

bool may_name_loader(std::string_view text) {
  // One search for a rare letter finds the words that have capitals.
  for (std::size_t at = text.find('L'); at != npos; at = text.find('L', at + 1)) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("LD_GLOBAL") || rest.starts_with("LoadLibrary") || rest.starts_with("LibraryLoader"))
      return true;
    if (rest.starts_with("LL") && (text.substr(0, at).ends_with("CD") || text.substr(0, at).ends_with("PyD")))
      return true;
  }
  return std::ranges::any_of(std::array{"dlopen", "cdll", "_library(", ".load_extension("},
                             [&](const char* part) { return contains(text, part); });
}

bool mentions_word(std::string_view text, std::string_view word) {
  for (std::size_t at = find_text(text, word); at != npos; at = find_text(text, word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_name_character(text[at - 1])) && (end == text.size() || !is_name_character(text[end])))
      return true;
  }
  return false;
}

Scanner::Scanner(std::string_view text, std::size_t position, bool bracketed)
    : text_(text), position_(position), brackets_(bracketed ? 1 : 0) {
  if (!bracketed) start_line();
  advance();
}

void Scanner::start_line() {
  const LineStart next = next_code_line(text_, position_);
  position_ = next.code;
  indent_ = next.indent;
}

void Scanner::skip_space() {
  while (position_ < text_.size()) {
    const char character = text_[position_];
    if (character == ' ' || character == '\t' || character == '\f' || (character == '\n' && brackets_ > 0)) {
      ++position_;
    } else if (character == '#') {
      position_ = line_end(text_, position_);
    } else if (character == '\\' && position_ + 1 < text_.size() && text_[position_ + 1] == '\n') {
      position_ += 2;
    } else {
      return;
    }
  }
}

void Scanner::take(TokenKind kind, std::size_t end) {
  token_ = {kind, {text_.data() + position_, end - position_}};
  position_ = end;
}

void Scanner::advance() {
  previous_end_ = position_;
  if (token_.kind == TokenKind::newline) start_line();
  skip_space();
  if (position_ >= text_.size()) {
    // The last line need not end in a line feed.
    const bool in_line = token_.kind != TokenKind::newline && token_.kind != TokenKind::end;
    take(in_line ? TokenKind::newline : TokenKind::end, position_);
    return;
  }
  const char first = text_[position_];
  std::size_t end = position_;
  if (is_digit(first) || (first == '.' && end + 1 < text_.size() && is_digit(text_[end + 1]))) {
    take(TokenKind::number, number_end());
    return;
  }
  while (end < text_.size() && is_name_character(text_[end])) ++end;
  if (end < text_.size() && is_quote(text_[end]) && is_string_prefix(text_.substr(position_, end - position_))) {
    const std::size_t close = string_end(text_, end);
    take(close != npos ? TokenKind::string : TokenKind::invalid, close != npos ? close : end + 1);
  } else if (end > position_) {
    take(TokenKind::name, end);
  } else if (first == '\n') {
    take(TokenKind::newline, end + 1);
  } else {
    take(TokenKind::symbol, symbol_end());
  }
}

std::size_t Scanner::number_end() const {
  const std::string_view rest = text_.substr(position_);
  std::size_t size = 0;
  const auto pass = [&](std::string_view accepted) {
    size = std::min(rest.find_first_not_of(accepted, size), rest.size());
  };
  const auto at = [&](std::size_t index, std::string_view any) {
    return index < rest.size() && any.find(rest[index]) != npos;
  };
  if (rest[0] == '0' && at(1, "xXoObB")) {
    size = 2;
    pass(at(1, "xX") ? "0123456789abcdefABCDEF_" : "0123456789_");
    return position_ + size;
  }
  pass("0123456789_");
  if (at(size, ".")) ++size;
  pass("0123456789_");
  // `1else` is a number and a keyword.
  if (at(size, "eE") && at(size + 1, "0123456789+-")) size += 2;
  pass("0123456789_");
  return position_ + size + (at(size, "jJ") ? 1 : 0);
}

std::size_t Scanner::symbol_end() {
  const auto at = [&](std::size_t ahead) { return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0'; };
  const char first = at(0);
  switch (first) {
    case '(':
    case '[':
    case '{':
      ++brackets_;
      return position_ + 1;
    case ')':
    case ']':
    case '}':
      brackets_ = std::max(0, brackets_ - 1);
      return position_ + 1;
    case ',':
    case ';':
    case '~':
      return position_ + 1;
    case '.':
      return position_ + (at(1) == '.' && at(2) == '.' ? 3 : 1);
    default:
      break;
  }
  if (first == '-' && at(1) == '>') return position_ + 2;
  const std::size_t size = at(1) == first && (first == '*' || first == '/' || first == '<' || first == '>') ? 2 : 1;
  return position_ + size + (at(size) == '=' ? 1 : 0);
}

SkippedBody Scanner::skip_definition() {
  const SkippedBody body = BodySkipper(text_, position_, indent_).run();
  position_ = body.end;
  brackets_ = 0;
  token_.kind = TokenKind::newline;
  advance();
  return body;
}

void Scanner::skip_line() {
  if (token_.kind == TokenKind::end) return;
  const std::size_t here = offset();
  const std::size_t line = here == 0 ? 0 : text_.rfind('\n', here - 1) + 1;
  // A bracket that was left open shows on a later line, which may be a good one.
  const bool is_fresh_line = brackets_ > 0 && line >= previous_end_ && token_.kind == TokenKind::name;
  position_ = is_fresh_line ? line : std::min(line_end(text_, here) + 1, text_.size());
  brackets_ = 0;
  token_.kind = TokenKind::newline;
  advance();
}

}  // namespace linkclash::python

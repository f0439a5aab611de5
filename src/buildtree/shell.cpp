#include "shell.hpp"

#include "linkclash/base/error.hpp"

namespace linkclash::buildtree {
namespace {

constexpr std::string_view blanks = " \t\r\n";

/// Takes a quoted run, from just after its opening quote.
void take_quoted(std::string_view& text, char quote, std::string& word) {
  while (!text.empty() && text.front() != quote) {
    if (quote == '"' && text.size() > 1 && text[0] == '\\' && contains("\"\\$`", text.substr(1, 1))) {
      text.remove_prefix(1);
    }
    word += text.front();
    text.remove_prefix(1);
  }
  if (text.empty()) fail("a quote is not closed");
  text.remove_prefix(1);
}

/// Takes a backslash that joins two lines.
bool take_continuation(std::string_view& text) {
  if (!text.starts_with("\\\n") && !text.starts_with("\\\r\n")) return false;
  text.remove_prefix(text.find('\n') + 1);
  return true;
}

std::string take_word(std::string_view& text, std::string_view operators) {
  std::string word;
  while (!text.empty() && !has(blanks, text.front()) && !has(operators, text.front())) {
    if (take_continuation(text)) continue;
    const char letter = text.front();
    text.remove_prefix(1);
    if (letter == '"' || letter == '\'') {
      take_quoted(text, letter, word);
    } else if (letter == '\\' && !text.empty()) {
      word += text.front();
      text.remove_prefix(1);
    } else {
      word += letter;
    }
  }
  return word;
}

std::vector<Words> split_at(std::string_view text, std::string_view operators) {
  if (has(text, '\0')) fail("it is not text");
  text = without_mark(text);
  std::vector<Words> commands(1);
  while (!text.empty()) {
    if (has(operators, text.front())) {
      if (!commands.back().empty()) commands.emplace_back();
      text.remove_prefix(1);
    } else if (has(blanks, text.front())) {
      text.remove_prefix(1);
    } else if (!take_continuation(text)) {
      commands.back().push_back(take_word(text, operators));
    }
  }
  if (commands.back().empty()) commands.pop_back();
  return commands;
}

}  // namespace

std::vector<Words> split_commands(std::string_view script) { return split_at(script, "\n&|;"); }

Words split_words(std::string_view text) {
  std::vector<Words> commands = split_at(text, "");
  return commands.empty() ? Words() : std::move(commands.front());
}

}  // namespace linkclash::buildtree

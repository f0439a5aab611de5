#include "linkclash/base/shell.hpp"

#include "linkclash/base/text.hpp"

namespace linkclash {

std::string quote_word(std::string_view word) {
  constexpr std::string_view plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=.,/:@%";
  if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos) return std::string(word);
  return concat('\'', replace_all(word, "'", "'\\''"), '\'');
}

}  // namespace linkclash

#include "linkclash/ruleset/regex.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>

#include "linkclash/base/error.hpp"
#include "linkclash/base/lazy.hpp"
#include "linkclash/ruleset/table.hpp"

namespace linkclash::ruleset {
namespace {

PCRE2_SPTR units(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()); }

}  // namespace

struct Regex::Compiled {
  std::unique_ptr<pcre2_code, void (*)(pcre2_code*)> code{nullptr, pcre2_code_free};
  Lazy<int> machine_code;  // Most expressions are never used, so none is compiled further at start-up.
};

Regex::Regex(std::string_view pattern) {
  int code = 0;
  PCRE2_SIZE offset = 0;
  auto compiled = std::make_shared<Compiled>();
  compiled->code.reset(pcre2_compile(units(pattern), pattern.size(), PCRE2_NEVER_UTF, &code, &offset, nullptr));
  if (!compiled->code) {
    std::array<PCRE2_UCHAR, 256> words{};
    pcre2_get_error_message(code, words.data(), words.size());
    fail(reinterpret_cast<const char*>(words.data()), " at offset ", offset);
  }
  compiled_ = std::move(compiled);
}

std::size_t Regex::group_count() const {
  std::uint32_t count = 0;
  if (!empty()) pcre2_pattern_info(compiled_->code.get(), PCRE2_INFO_CAPTURECOUNT, &count);
  return count;
}

std::optional<Match> Regex::find(std::string_view text, std::size_t from) const {
  if (empty() || from > text.size()) return std::nullopt;
  pcre2_code* code = compiled_->code.get();
  // Where the system forbids generated code this fails, and pcre2_match interprets the expression.
  compiled_->machine_code.get([&] { return pcre2_jit_compile(code, PCRE2_JIT_COMPLETE); });
  const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> data(
      pcre2_match_data_create_from_pattern(code, nullptr), pcre2_match_data_free);
  if (pcre2_match(code, units(text), text.size(), from, 0, data.get(), nullptr) <= 0) return std::nullopt;

  const PCRE2_SIZE* ends = pcre2_get_ovector_pointer(data.get());
  const auto part = [&](std::size_t group) {
    const PCRE2_SIZE start = ends[2 * group];
    return start == PCRE2_UNSET ? std::string_view() : text.substr(start, ends[2 * group + 1] - start);
  };
  Match match{part(0)};
  for (std::size_t group = 1; group < pcre2_get_ovector_count(data.get()); ++group) match.groups.push_back(part(group));
  return match;
}

std::vector<Match> Regex::find_all(std::string_view text, std::size_t limit) const {
  std::vector<Match> matches;
  for (std::size_t from = 0; matches.size() < limit;) {
    std::optional<Match> match = find(text, from);
    if (!match) break;
    from = static_cast<std::size_t>(match->whole.data() - text.data()) + std::max<std::size_t>(match->whole.size(), 1);
    matches.push_back(std::move(*match));
  }
  return matches;
}

Regex read_regex(const Table& table, std::string_view key) {
  const std::string pattern = table.text(key);
  try {
    return Regex(pattern);
  } catch (const Error& error) {
    table.refuse(key, concat("'", key, "' is not a regular expression: ", error.what()));
  }
}

}  // namespace linkclash::ruleset

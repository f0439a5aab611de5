#include "linkclash/base/severity.hpp"

#include <array>

#include "linkclash/base/text.hpp"

namespace linkclash {
namespace {

using Words = std::array<std::string_view, 3>;
constexpr Words severities = {"note", "warning", "error"};
constexpr Words confidences = {"low", "medium", "high"};

template <typename Level>
std::optional<Level> parse(const Words& words, std::string_view word) {
  const auto* found = std::ranges::find(words, lower(trim(word)));
  if (found == words.end()) return std::nullopt;
  return static_cast<Level>(found - words.begin());
}

}  // namespace

std::string_view to_string(Severity severity) { return severities.at(static_cast<std::size_t>(severity)); }
std::string_view to_string(Confidence confidence) { return confidences.at(static_cast<std::size_t>(confidence)); }
std::optional<Severity> parse_severity(std::string_view word) { return parse<Severity>(severities, word); }
std::optional<Confidence> parse_confidence(std::string_view word) { return parse<Confidence>(confidences, word); }

}  // namespace linkclash

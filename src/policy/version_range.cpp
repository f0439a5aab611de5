#include "linkclash/policy/version_range.hpp"

#include "linkclash/base/text.hpp"

namespace linkclash::policy {
namespace {

constexpr std::string_view digits = "0123456789";

std::string_view last_letters(std::string_view version) {
  const std::string_view letters = version.substr(version.find_last_of(digits) + 1);
  return letters.size() <= 2 ? letters : "";
}

/// The first parts of `version`, as many as `like` has.
std::string_view leading_parts(std::string_view version, std::string_view like) {
  std::size_t end = version.find('.');
  for (auto dots = std::ranges::count(like, '.'); dots > 0 && end != std::string_view::npos; --dots) {
    end = version.find('.', end + 1);
  }
  return version.substr(0, end);
}

bool is_version(std::string_view text) {
  const std::string_view numbers = text.substr(0, text.size() - last_letters(text).size());
  const auto is_number = [](std::string_view part) {
    return !part.empty() && part.find_first_not_of(digits) > part.size();
  };
  const auto is_letter = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  return std::ranges::all_of(split(numbers, '.'), is_number) && std::ranges::all_of(last_letters(text), is_letter);
}

}  // namespace

int compare_releases(std::string_view left, std::string_view right) {
  const int order = compare_versions(left, right);
  return order != 0 ? order : last_letters(left).compare(last_letters(right));
}

std::optional<VersionRange> VersionRange::parse(std::string_view text) {
  VersionRange range;
  for (std::string_view part : split(text, ',')) {
    part = trim(part);
    const std::string_view written = part.substr(0, part.find_first_not_of("<>=!~"));
    const std::string relation(written.empty() ? "==" : written);
    std::string_view version = trim(part.substr(written.size()));
    const bool is_prefix = version.ends_with(".*") && (relation == "==" || relation == "!=");
    if (is_prefix) version.remove_suffix(2);
    if (!is_version(version)) return std::nullopt;
    if (relation == "~=" && linkclash::contains(version, ".")) {
      range.clauses_.push_back({">=", std::string(version)});
      range.clauses_.push_back({"==", std::string(version.substr(0, version.rfind('.'))), true});
    } else if (has(split("== != < <= > >=", ' '), relation)) {
      range.clauses_.push_back({relation, std::string(version), is_prefix});
    } else {
      return std::nullopt;
    }
  }
  return range;
}

bool VersionRange::contains(std::string_view version) const {
  return std::ranges::all_of(clauses_, [&](const Clause& clause) {
    const int order = clause.is_prefix ? compare_versions(leading_parts(version, clause.version), clause.version)
                                       : compare_releases(version, clause.version);
    if (clause.relation == "!=") return order != 0;
    return order == 0 ? clause.relation.ends_with('=') : clause.relation.starts_with(order < 0 ? '<' : '>');
  });
}

}  // namespace linkclash::policy

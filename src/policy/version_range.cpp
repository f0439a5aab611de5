#include "linkclash/policy/version_range.hpp"

#include "linkclash/base/text.hpp"

namespace linkclash::policy {

std::optional<VersionRange> VersionRange::parse(std::string_view text) {
  VersionRange range;
  for (std::string_view part : split(text, ',')) {
    part = trim(part);
    const std::string_view written = part.substr(0, part.find_first_not_of("<>=!~"));
    const std::string relation(written.empty() ? "==" : written);
    std::string_view number = trim(part.substr(written.size()));
    const bool is_prefix = number.ends_with(".*") && (relation == "==" || relation == "!=");
    if (is_prefix) number.remove_suffix(2);
    const Version version(number);
    if (!version.is_well_formed()) return std::nullopt;
    if (relation == "~=" && version.size() > 1) {
      range.clauses_.push_back({">=", version});
      range.clauses_.push_back({"==", version.release(version.size() - 1), true});
    } else if (has(split("== != < <= > >=", ' '), relation)) {
      range.clauses_.push_back({relation, version, is_prefix});
    } else {
      return std::nullopt;
    }
  }
  return range;
}

bool VersionRange::contains(std::string_view version) const {
  const Version whole(version);
  return std::ranges::all_of(clauses_, [&](const Clause& clause) {
    const std::weak_ordering order =
        clause.is_prefix ? whole.release(clause.version.size()) <=> clause.version.release() : whole <=> clause.version;
    if (clause.relation == "!=") return std::is_neq(order);
    // To pip, "<3" keeps out the pre-releases of 3 as well.
    if (clause.relation == "<" && clause.version == whole.release()) return false;
    if (std::is_eq(order)) return clause.relation.ends_with('=');
    return clause.relation.starts_with(std::is_lt(order) ? '<' : '>');
  });
}

}  // namespace linkclash::policy

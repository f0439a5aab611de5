// Many releases of one project beside many other wheels make groups whose sizes add up to the product. Past a bound, a
// release is audited only with the wheels that its files tie it to, and a gap says so.
#include <map>
#include <set>

#include "bundles.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::environment {
namespace {

/// Whole groups may hold each bundle this many times on average, or else this many bundles in all.
constexpr std::size_t audits_of_each = 8;
constexpr std::size_t always_audited = 2000;

struct Ties {
  std::set<std::string_view> places;  ///< Its top-level folders, and the file names of its libraries.
  bool opens_globally = false;
};

bool opens_globally(const source::Archive& archive) {
  return std::ranges::any_of(archive.members, [&](const source::Member& member) {
    if (member.kind != source::FileKind::file || !member.path.ends_with(".py")) return false;
    try {
      const Blob text = archive.content(member);
      return contains(text.data, "RTLD_GLOBAL") || contains(text.data, "setdlopenflags");
    } catch (const Error&) {
      return true;  // It might.
    }
  });
}

class Thinner {
 public:
  /// The bundles of the group that `fresh` may meet, with all that those require.
  Group around(const Group& fresh, const Group& group) {
    if (std::ranges::any_of(fresh, [&](const Bundle* bundle) { return ties_of(bundle).opens_globally; })) return group;
    std::map<std::string_view, const Bundle*> left;
    Group kept;
    for (const Bundle* bundle : group) {
      const auto is_tied = [&](const Bundle* other) { return other == bundle || may_meet(bundle, other); };
      if (std::ranges::any_of(fresh, is_tied)) {
        kept.push_back(bundle);
      } else {
        left.emplace(bundle->normal_name, bundle);
      }
    }
    for (std::size_t next = 0; next < kept.size(); ++next) {
      for (const Requirement& requirement : kept[next]->package.requirements) {
        if (const auto found = left.extract(requirement.name)) kept.push_back(found.mapped());
      }
    }
    std::ranges::sort(kept, {}, &Bundle::normal_name);
    return kept;
  }

 private:
  const Ties& ties_of(const Bundle* bundle) {
    const auto [known, is_new] = ties_.try_emplace(bundle);
    Ties& ties = known->second;
    if (!is_new) return ties;
    for (const PackageFile& file : bundle->package.files) {
      const std::string_view path = file.path;
      const std::string_view name = base_name(path);
      ties.places.insert(path.substr(0, path.find('/')));
      if (matches_any({"lib*.so*", "*.dylib", "*.dll"}, name)) ties.places.insert(name);
    }
    ties.opens_globally = opens_globally(*bundle->archive);
    return ties;
  }

  bool may_meet(const Bundle* bundle, const Bundle* fresh) {
    const Ties& ties = ties_of(bundle);
    const auto is_shared = [&](std::string_view place) { return ties.places.contains(place); };
    return ties.opens_globally || has(bundle->package.requirements, fresh->normal_name, &Requirement::name) ||
           std::ranges::any_of(ties_of(fresh).places, is_shared);
  }

  std::map<const Bundle*, Ties> ties_;
};

}  // namespace

void thin_out(Grouping& grouping) {
  std::set<const Bundle*> unaudited;
  for (const Group& group : grouping.groups) unaudited.insert(group.begin(), group.end());
  const std::size_t most = std::max(always_audited, audits_of_each * unaudited.size());
  Thinner thinner;
  std::size_t audited = 0;
  Group thinned;
  for (Group& group : grouping.groups) {
    Group fresh = group;
    std::erase_if(fresh, [&](const Bundle* bundle) { return unaudited.erase(bundle) == 0; });
    audited += group.size();
    if (audited <= most || fresh.empty() || fresh.size() == group.size()) continue;
    const std::size_t whole = group.size();
    group = thinner.around(fresh, group);
    if (group.size() < whole) thinned.insert(thinned.end(), fresh.begin(), fresh.end());
  }
  if (thinned.empty()) return;
  grouping.gaps.push_back(
      {.kind = Gap::Kind::unfollowed,
       .path = std::string(base_name(thinned.front()->package.archive)),
       .reason = concat("is among ", counted(thinned.size(), "release"),
                        " that were tried only with the wheels that they share a requirement, folder or library with, "
                        "and those that open libraries globally: there are too many to try with all"),
       .fix = "Name fewer releases at a time."});
}

}  // namespace linkclash::environment

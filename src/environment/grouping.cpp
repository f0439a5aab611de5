// A folder of wheels holds several builds of one distribution as often as one build of several. Auditing every way to
// install them would take exponential time, so groups are chosen until each wheel is in one, and then, within a bound,
// until each pair that could be installed together has been.
// Many releases of one project beside many other wheels would make groups whose sizes add up to the product. Past a
// bound, a release is grouped only with the wheels that it is tied to, and a gap says so.
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "bundles.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/version.hpp"
#include "ties.hpp"

namespace linkclash::environment {
namespace {

constexpr std::size_t most_extra_groups = 16;
/// Whole groups may hold each bundle this many times on average, or else this many bundles in all.
constexpr std::size_t audits_of_each = 8;
constexpr std::size_t always_audited = 2000;

/// A wheel for one Python and one platform settles what else its group can hold, so those start the groups.
int specificity(const Bundle& bundle) {
  const Tag& tag = bundle.tags.front();
  return (tag.is_forward_compatible() ? 0 : 2) + (tag.platform.arch == Arch::unknown ? 0 : 1);
}

bool comes_first(const Bundle* left, const Bundle* right) {
  if (specificity(*left) != specificity(*right)) return specificity(*left) > specificity(*right);
  if (left->normal_name != right->normal_name) return left->normal_name < right->normal_name;
  const auto age = Version::of_distribution(left->package.version) <=> Version::of_distribution(right->package.version);
  return std::is_neq(age) ? std::is_gt(age) : compare_versions(left->package.archive, right->package.archive) < 0;
}

/// Numbers the bundles from 0, so that those with an equal key share a number.
template <typename Key>
std::vector<std::size_t> number_by(const Group& bundles, const Key& key) {
  std::map<std::string, std::size_t> known;
  std::vector<std::size_t> numbers;
  for (const Bundle* bundle : bundles) numbers.push_back(known.try_emplace(key(*bundle), known.size()).first->second);
  return numbers;
}

std::string spell_tags(const Bundle& bundle) {
  std::string text;
  for (const Tag& tag : bundle.tags)
    text += concat(tag.implementation, tag.major, '.', tag.minor, '-', tag.abi, '-', tag.platform_name, '-');
  return text;
}

class Grouper {
 public:
  explicit Grouper(Group bundles) : bundles_(std::move(bundles)), groups_of_(bundles_.size()) {
    std::ranges::stable_sort(bundles_, comes_first);
    name_of_ = number_by(bundles_, [](const Bundle& bundle) { return bundle.normal_name; });
    tags_of_ = number_by(bundles_, spell_tags);
    for (std::size_t index = 0; index < bundles_.size(); ++index) {
      releases_[bundles_[index]->normal_name].push_back(index);
      ungrouped_.insert(index);
      if (index > 0 && name_of_[index] != name_of_[index - 1]) name_starts_.push_back(index);
    }
    name_starts_.push_back(bundles_.size());
  }

  Grouping run() {
    const std::size_t most = std::max(always_audited, audits_of_each * bundles_.size());
    while (!ungrouped_.empty()) {
      Draft draft;
      add_ungrouped(draft);
      if (grouped_ < most || !add_tied(draft)) add_any(draft);
      finish(draft);
    }
    if (thinned_.empty()) {
      pair_up();
    } else {
      result_.gaps.push_back(thinning_gap());
    }
    for (std::size_t index = 0; index < bundles_.size(); ++index) {
      if (std::ranges::includes(groups_of_[index], whole_groups_)) result_.common.insert(bundles_[index]);
    }
    return std::move(result_);
  }

 private:
  struct Draft {
    std::vector<std::size_t> members;
    std::set<std::size_t> names;
    std::map<std::size_t, std::size_t> samples;  ///< One member stands for all that have its tags.
    bool is_whole = true;
  };

  void pair_up() {
    const std::size_t most = result_.groups.size() + most_extra_groups;
    // Bundles with the same tags and groups have the same partners. All before this index have met them, or cannot.
    std::map<std::pair<std::size_t, std::vector<std::size_t>>, std::size_t> first_open;
    for (std::size_t left = 0; left < bundles_.size(); ++left) {
      std::size_t& first = first_open[{tags_of_[left], groups_of_[left]}];
      while (first < left && (have_met(left, first) || !fit(left, first))) ++first;
      for (std::size_t right = first; right < left; ++right) {
        if (name_of_[left] == name_of_[right] || have_met(left, right) || !fit(left, right)) continue;
        if (result_.groups.size() == most) {
          result_.gaps.push_back(unmet(left, right));
          return;
        }
        Draft draft;
        for (const std::size_t member : {right, left}) add(member, draft);
        add_any(draft);
        finish(draft);
      }
    }
  }

  [[nodiscard]] Gap thinning_gap() const {
    return {.kind = Gap::Kind::unfollowed,
            .path = std::string(base_name(thinned_.front()->package.archive)),
            .reason = concat("is among ", counted(thinned_.size(), "release"),
                             " that were tried only with the wheels that they share a requirement, folder or library "
                             "with, and those that open libraries globally: there are too many to try with all"),
            .fix = "Name fewer releases at a time."};
  }

  [[nodiscard]] Gap unmet(std::size_t left, std::size_t right) const {
    return {.kind = Gap::Kind::unfollowed,
            .path = std::string(base_name(bundles_[left]->package.archive)),
            .reason = concat("was not tried with ", base_name(bundles_[right]->package.archive),
                             ", and other pairs may be left too: there are too many ways to install these together"),
            .fix = "Name the wheels that you install together."};
  }

  [[nodiscard]] bool fit(std::size_t left, std::size_t right) const {
    return bundles_[left]->fits(bundles_[right]->tags);
  }

  [[nodiscard]] bool have_met(std::size_t left, std::size_t right) const {
    return std::ranges::any_of(groups_of_[left],
                               [&](std::size_t group) { return std::ranges::binary_search(groups_of_[right], group); });
  }

  void add(std::size_t index, Draft& draft) const {
    const auto fits = [&](const auto& sample) { return fit(sample.second, index); };
    if (draft.names.contains(name_of_[index]) || !std::ranges::all_of(draft.samples, fits)) return;
    draft.members.push_back(index);
    draft.names.insert(name_of_[index]);
    draft.samples.try_emplace(tags_of_[index], index);
  }

  void add_ungrouped(Draft& draft) const {
    for (auto next = ungrouped_.begin(); next != ungrouped_.end();) {
      add(*next, draft);
      next = draft.names.contains(name_of_[*next])
                 ? ungrouped_.lower_bound(*std::ranges::upper_bound(name_starts_, *next))
                 : std::next(next);
    }
  }

  void add_any(Draft& draft) const {
    for (std::size_t index = 0; index < bundles_.size(); ++index) add(index, draft);
  }

  void add_release_of(std::string_view name, Draft& draft) const {
    const auto found = releases_.find(name);
    if (found == releases_.end()) return;
    for (const std::size_t index : found->second) {
      if (draft.names.contains(name_of_[index])) return;
      add(index, draft);
    }
  }

  /// Adds what the members may meet, and all that those require. False if they may meet any.
  bool add_tied(Draft& draft) {
    if (!ties_) ties_.emplace(bundles_);
    Group fresh;
    for (const std::size_t member : draft.members) fresh.push_back(bundles_[member]);
    for (const Bundle* bundle : fresh) {
      if (ties_->meets_all(*bundle)) return false;
      for (const std::string_view name : ties_->of(*bundle)) add_release_of(name, draft);
    }
    for (std::size_t next = 0; next < draft.members.size(); ++next) {
      for (const Requirement& requirement : bundles_[draft.members[next]]->package.requirements)
        add_release_of(requirement.name, draft);
    }
    draft.is_whole = draft.members.size() == releases_.size();
    if (!draft.is_whole) thinned_.insert(thinned_.end(), fresh.begin(), fresh.end());
    return true;
  }

  void finish(const Draft& draft) {
    Group group;
    for (const std::size_t member : draft.members) {
      groups_of_[member].push_back(result_.groups.size());
      ungrouped_.erase(member);
      group.push_back(bundles_[member]);
    }
    std::ranges::sort(group, {}, &Bundle::normal_name);
    if (draft.is_whole) whole_groups_.push_back(result_.groups.size());
    grouped_ += group.size();
    result_.groups.push_back(std::move(group));
  }

  Group bundles_;
  std::vector<std::size_t> name_of_;
  std::vector<std::size_t> tags_of_;
  std::vector<std::size_t> name_starts_;  ///< Where a run of bundles of one name ends, and the next begins.
  std::map<std::string_view, std::vector<std::size_t>> releases_;
  std::set<std::size_t> ungrouped_;
  std::vector<std::vector<std::size_t>> groups_of_;  ///< Each is sorted.
  std::vector<std::size_t> whole_groups_;
  std::size_t grouped_ = 0;  ///< The sum of the groups' sizes.
  std::optional<Ties> ties_;
  Group thinned_;
  Grouping result_;
};

}  // namespace

Grouping group_bundles(Group bundles) { return Grouper(std::move(bundles)).run(); }

}  // namespace linkclash::environment

// A folder of wheels holds several builds of one distribution as often as one build of several. Auditing every way to
// install them would take exponential time, so groups are chosen until each wheel is in one, and then, within a bound,
// until each pair that could be installed together has been.
#include "bundles.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/version.hpp"

namespace linkclash::environment {
namespace {

constexpr std::size_t most_extra_groups = 16;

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

class Grouper {
 public:
  explicit Grouper(Group bundles) : bundles_(std::move(bundles)), groups_of_(bundles_.size()) {
    std::ranges::stable_sort(bundles_, comes_first);
  }

  Grouping run() {
    for (std::size_t index = 0; index < bundles_.size(); ++index) {
      if (groups_of_[index].empty()) grow({index});
    }
    const std::size_t most = groups_.size() + most_extra_groups;
    for (std::size_t left = 0; left < bundles_.size(); ++left) {
      for (std::size_t right = 0; right < left; ++right) {
        if (have_met(left, right) || !can_meet(left, right)) continue;
        if (groups_.size() == most) return {std::move(groups_), {unmet(left, right)}};
        grow({right, left});
      }
    }
    return {std::move(groups_)};
  }

 private:
  [[nodiscard]] Gap unmet(std::size_t left, std::size_t right) const {
    return {.kind = Gap::Kind::unfollowed,
            .path = std::string(base_name(bundles_[left]->package.archive)),
            .reason = concat("was not tried with ", base_name(bundles_[right]->package.archive),
                             ", and other pairs may be left too: there are too many ways to install these together"),
            .fix = "Name the wheels that you install together."};
  }

  [[nodiscard]] bool can_meet(std::size_t left, std::size_t right) const {
    return bundles_[left]->normal_name != bundles_[right]->normal_name && bundles_[left]->fits(bundles_[right]->tags);
  }

  [[nodiscard]] bool have_met(std::size_t left, std::size_t right) const {
    return std::ranges::any_of(groups_of_[left], [&](std::size_t group) { return has(groups_of_[right], group); });
  }

  /// Adds all that fit, and first those that are in no group yet.
  void grow(std::vector<std::size_t> members) {
    for (const bool only_new : {true, false}) {
      for (std::size_t index = 0; index < bundles_.size(); ++index) {
        if (only_new && !groups_of_[index].empty()) continue;
        if (std::ranges::all_of(members, [&](std::size_t member) { return can_meet(member, index); })) {
          members.push_back(index);
        }
      }
    }
    Group group;
    for (const std::size_t member : members) {
      groups_of_[member].push_back(groups_.size());
      group.push_back(bundles_[member]);
    }
    std::ranges::sort(group, {}, &Bundle::normal_name);
    groups_.push_back(std::move(group));
  }

  Group bundles_;
  std::vector<std::vector<std::size_t>> groups_of_;
  std::vector<Group> groups_;
};

}  // namespace

Grouping group_bundles(Group bundles) { return Grouper(std::move(bundles)).run(); }

}  // namespace linkclash::environment

// A folder of wheels holds several builds of one distribution as often as one build of several. Auditing every way to
// install them would take exponential time, so groups are chosen until each wheel is in one, and then, within a bound,
// until each pair that could be installed together has been.
#include <map>
#include <utility>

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
  }

  Grouping run() {
    for (std::size_t index = 0; index < bundles_.size(); ++index) {
      if (groups_of_[index].empty()) grow({index});
    }
    const std::size_t most = groups_.size() + most_extra_groups;
    // Bundles with the same tags and groups have the same partners. All before this index have met them, or cannot.
    std::map<std::pair<std::size_t, std::vector<std::size_t>>, std::size_t> first_open;
    for (std::size_t left = 0; left < bundles_.size(); ++left) {
      std::size_t& first = first_open[{tags_of_[left], groups_of_[left]}];
      while (first < left && (have_met(left, first) || !fit(left, first))) ++first;
      for (std::size_t right = first; right < left; ++right) {
        if (name_of_[left] == name_of_[right] || have_met(left, right) || !fit(left, right)) continue;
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

  [[nodiscard]] bool fit(std::size_t left, std::size_t right) const {
    return bundles_[left]->fits(bundles_[right]->tags);
  }

  [[nodiscard]] bool have_met(std::size_t left, std::size_t right) const {
    return std::ranges::any_of(groups_of_[left],
                               [&](std::size_t group) { return std::ranges::binary_search(groups_of_[right], group); });
  }

  /// Adds all that fit, and first those that are in no group yet.
  void grow(std::vector<std::size_t> members) {
    std::vector<bool> has_name(bundles_.size());
    std::map<std::size_t, std::size_t> samples;  // One member stands for all that have its tags.
    const auto note = [&](std::size_t member) {
      has_name[name_of_[member]] = true;
      samples.try_emplace(tags_of_[member], member);
    };
    for (const std::size_t member : members) note(member);
    for (const bool only_new : {true, false}) {
      for (std::size_t index = 0; index < bundles_.size(); ++index) {
        if (has_name[name_of_[index]] || (only_new && !groups_of_[index].empty())) continue;
        if (!std::ranges::all_of(samples, [&](const auto& sample) { return fit(sample.second, index); })) continue;
        members.push_back(index);
        note(index);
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
  std::vector<std::size_t> name_of_;
  std::vector<std::size_t> tags_of_;
  std::vector<std::vector<std::size_t>> groups_of_;  ///< Each is sorted.
  std::vector<Group> groups_;
};

}  // namespace

Grouping group_bundles(Group bundles) { return Grouper(std::move(bundles)).run(); }

}  // namespace linkclash::environment

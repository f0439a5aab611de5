#include "colouring.hpp"

#include <algorithm>
#include <boost/graph/adjacency_matrix.hpp>
#include <map>
#include <numeric>

namespace linkclash::advice {
namespace {

using Graph = boost::adjacency_matrix<boost::undirectedS>;

// Real suites have a handful of distinct conflicts, and need far fewer.
constexpr std::size_t most_steps = 20'000;

/// Branch and bound. Its first descent is the greedy colouring, most conflicted item first.
class Search {
 public:
  Search(const Graph& graph, const std::function<bool(const Members&)>& accepts)
      : graph_(graph), accepts_(accepts), items_(boost::num_vertices(graph)) {
    std::iota(items_.begin(), items_.end(), 0);
    std::ranges::stable_sort(items_, std::greater(), [&](std::size_t item) { return boost::out_degree(item, graph); });
  }

  std::vector<Members> run() {
    place(0);
    return best_;
  }

 private:
  void place(std::size_t next) {
    if (!best_.empty() && (groups_.size() >= best_.size() || ++steps_ > most_steps)) return;
    if (next == items_.size()) {
      best_ = groups_;
      return;
    }
    const std::size_t item = items_[next];
    for (std::size_t group = 0; group < groups_.size(); ++group) {  // NOLINT(modernize-loop-convert): it grows.
      if (!fits(groups_[group], item)) continue;
      groups_[group].push_back(item);
      place(next + 1);
      groups_[group].pop_back();
      if (groups_.size() >= best_.size()) return;
    }
    groups_.push_back({item});
    place(next + 1);
    groups_.pop_back();
  }

  bool fits(Members group, std::size_t item) {
    if (std::ranges::any_of(group, [&](std::size_t member) { return boost::edge(member, item, graph_).second; }))
      return false;
    group.push_back(item);
    std::ranges::sort(group);
    const auto [place, is_new] = accepted_.try_emplace(group);
    if (is_new) place->second = accepts_(group);
    return place->second;
  }

  const Graph& graph_;
  const std::function<bool(const Members&)>& accepts_;
  Members items_;
  std::vector<Members> groups_;
  std::vector<Members> best_;
  std::map<Members, bool> accepted_;
  std::size_t steps_ = 0;
};

}  // namespace

std::vector<Members> colour(std::size_t count, const std::vector<std::pair<std::size_t, std::size_t>>& conflicts,
                            const std::function<bool(const Members&)>& accepts) {
  Graph graph(count);
  for (const auto& [one, other] : conflicts) boost::add_edge(one, other, graph);
  std::vector<Members> groups = Search(graph, accepts).run();
  for (Members& group : groups) std::ranges::sort(group);
  std::ranges::sort(groups);
  return groups;
}

}  // namespace linkclash::advice

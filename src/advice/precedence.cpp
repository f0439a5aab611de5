#include "precedence.hpp"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/depth_first_search.hpp>

namespace linkclash::advice {
namespace {

/// An edge leads from an item to one that must come before it.
using Graph = boost::adjacency_list<boost::setS, boost::vecS, boost::directedS>;

/// Lists each item after those that it waits for, and records the first cycle met.
class Sorter : public boost::default_dfs_visitor {
 public:
  Sorter(Sorted& result, std::vector<std::size_t>& path) : result_(&result), path_(&path) {}

  void discover_vertex(std::size_t vertex, const Graph& /*graph*/) const { path_->push_back(vertex); }
  void finish_vertex(std::size_t vertex, const Graph& /*graph*/) const {
    path_->pop_back();
    result_->order.push_back(vertex);
  }
  void back_edge(Graph::edge_descriptor edge, const Graph& graph) const {
    if (!result_->cycle.empty()) return;
    result_->cycle.assign(std::ranges::find(*path_, boost::target(edge, graph)), path_->end());
    std::ranges::reverse(result_->cycle);
  }

 private:
  Sorted* result_;
  std::vector<std::size_t>* path_;
};

}  // namespace

Sorted sort_by_precedence(std::size_t count, const std::vector<std::pair<std::size_t, std::size_t>>& pairs) {
  Graph graph(count);
  for (const auto& [first, second] : pairs) boost::add_edge(second, first, graph);
  Sorted result;
  std::vector<std::size_t> path;
  boost::depth_first_search(graph, boost::visitor(Sorter(result, path)));
  return result;
}

}  // namespace linkclash::advice

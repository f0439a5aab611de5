#include "linkclash/graph/dependency_graph.hpp"

#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>
#include <unordered_map>

#include "linkclash/base/path.hpp"

namespace linkclash::graph {
namespace {

using loader::File;
using loader::Resolution;
using Graph = boost::compressed_sparse_row_graph<boost::directedS>;
using Vertex = std::size_t;

/// A need, seen from the library that it leads to.
struct Use {
  Vertex user;
  const Resolution* need;
};

auto by_vertex(std::vector<std::size_t>& values) {
  return boost::make_iterator_property_map(values.begin(), boost::typed_identity_property_map<Vertex>());
}

void add_inherited(Node& node, const std::vector<Resolution>& needs) {
  for (std::size_t i = 0; i < needs.size(); ++i) {
    const auto is_same = [&](const Resolution& other) { return other.file == needs[i].file; };
    if (needs[i].file == nullptr || is_same(node.needs[i])) continue;
    if (std::none_of(node.inherited.begin(), node.inherited.end(), is_same)) node.inherited.push_back(needs[i]);
  }
}

std::vector<Node> collect_nodes(const loader::Catalog& catalog) {
  std::vector<Node> nodes;
  std::unordered_map<const File*, std::size_t> places;
  std::vector<loader::LinkMap> maps;
  for (const File* file : catalog.files()) {
    places.emplace(file, nodes.size());
    nodes.push_back({file, maps.emplace_back(loader::load_alone(catalog, *file))[0].needs, {}});
  }
  for (const loader::LinkMap& map : maps) {
    for (loader::Index index = 1; index < map.size(); ++index) {
      const auto [place, is_new] = places.emplace(map[index].file, nodes.size());
      if (is_new) {
        nodes.push_back({map[index].file, map[index].needs, {}});
      } else {
        add_inherited(nodes[place->second], map[index].needs);
      }
    }
  }
  std::sort(nodes.begin() + std::ssize(catalog.files()), nodes.end(),
            [](const Node& a, const Node& b) { return a.file->path < b.file->path; });
  return nodes;
}

bool names_library(std::string_view query, std::string_view path) {
  if (path.empty()) return false;
  const std::string_view name = base_name(path);
  if (matches_pattern(query, path) || matches_pattern(query, name) ||
      (contains(query, "/") && matches_pattern(concat("*/", query), path)))
    return true;
  const std::string stem = stable_file_name(name);
  const std::size_t dot = name.find('.');
  const std::string unhashed = concat(stem, dot == std::string_view::npos ? "" : name.substr(dot), '.');
  return stem == concat("lib", query) || unhashed.starts_with(concat(query, '.')) ||
         name.starts_with(concat(query, '.'));
}

bool names_library(std::string_view query, const File& file) {
  return names_library(query, file.display) || names_library(query, file.path) ||
         (file.object != nullptr && names_library(query, file.object->header().soname));
}

}  // namespace

struct DependencyGraph::State {
  explicit State(const loader::Catalog& catalog) : nodes(collect_nodes(catalog)), uses(nodes.size()) {
    for (Vertex vertex = 0; vertex < nodes.size(); ++vertex) vertices.emplace(nodes[vertex].file, vertex);
    std::vector<std::pair<Vertex, Vertex>> edges;
    for (Vertex user = 0; user < nodes.size(); ++user) {
      for (const auto* needs : {&nodes[user].needs, &nodes[user].inherited}) {
        for (const Resolution& need : *needs) {
          if (need.file == nullptr) continue;
          edges.emplace_back(user, vertices.at(need.file));
          uses[edges.back().second].push_back({user, &need});
        }
      }
    }
    graph = Graph(boost::edges_are_sorted, edges.begin(), edges.end(), nodes.size());
    component.resize(nodes.size());
    if (!nodes.empty()) boost::strong_components(graph, by_vertex(component));
  }

  /// The vertices that `start` leads to, itself first, and for each vertex the one that it was reached from.
  [[nodiscard]] std::pair<std::vector<Vertex>, std::vector<Vertex>> search_from(Vertex start) const {
    std::vector<Vertex> order;
    std::vector<Vertex> previous(nodes.size(), start);
    const auto record = std::pair(boost::write_property(boost::typed_identity_property_map<Vertex>(),
                                                        std::back_inserter(order), boost::on_discover_vertex()),
                                  boost::record_predecessors(by_vertex(previous), boost::on_tree_edge()));
    boost::breadth_first_search(graph, start, boost::visitor(boost::make_bfs_visitor(record)));
    return {order, previous};
  }

  [[nodiscard]] std::vector<const File*> shortest_cycle(Vertex start) const {
    const auto [order, previous] = search_from(start);
    const auto closes = [&](Vertex vertex) {
      return std::any_of(uses[start].begin(), uses[start].end(), [&](Use use) { return use.user == vertex; });
    };
    std::vector<const File*> cycle;
    for (Vertex vertex = *std::find_if(order.begin(), order.end(), closes); vertex != start;
         vertex = previous[vertex]) {
      cycle.push_back(nodes[vertex].file);
    }
    cycle.push_back(nodes[start].file);
    return {cycle.rbegin(), cycle.rend()};
  }

  std::vector<Node> nodes;
  std::vector<std::vector<Use>> uses;
  std::unordered_map<const File*, Vertex> vertices;
  Graph graph;
  std::vector<std::size_t> component;
};

DependencyGraph::DependencyGraph(const loader::Catalog& catalog) : state_(std::make_unique<State>(catalog)) {}

DependencyGraph::~DependencyGraph() = default;

std::span<const Node> DependencyGraph::nodes() const { return state_->nodes; }

std::vector<const File*> DependencyGraph::reachable_from(const File& file) const {
  std::vector<const File*> files;
  const auto start = state_->vertices.find(&file);
  if (start == state_->vertices.end()) return files;
  for (const Vertex vertex : state_->search_from(start->second).first) {
    if (vertex != start->second) files.push_back(state_->nodes[vertex].file);
  }
  return files;
}

std::vector<std::vector<const File*>> DependencyGraph::cycles() const {
  const State& state = *state_;
  std::vector<std::vector<const File*>> found;
  std::vector<bool> listed(state.nodes.size());
  for (Vertex vertex = 0; vertex < state.nodes.size(); ++vertex) {
    const std::size_t group = state.component[vertex];
    const auto is_within_group = [&](Use use) { return state.component[use.user] == group; };
    if (listed[group] || std::none_of(state.uses[vertex].begin(), state.uses[vertex].end(), is_within_group)) continue;
    listed[group] = true;
    found.push_back(state.shortest_cycle(vertex));
  }
  return found;
}

/// Climbs from each match towards the files that nothing needs, breadth first, so that the shortest chains come first.
Chains DependencyGraph::chains_to(std::string_view library, std::size_t limit) const {
  // Chains can be exponentially many, and a dense graph completes few of them early.
  constexpr std::size_t max_partial_chains = 200'000;
  constexpr std::size_t no_rest = -1;
  struct Partial {
    Vertex top;
    const Resolution* need;
    std::size_t rest;
  };
  const State& state = *state_;
  std::vector<Partial> partials;
  for (Vertex vertex = 0; vertex < state.nodes.size(); ++vertex) {
    const Node& node = state.nodes[vertex];
    const auto asks_for_it = [&](Use use) { return names_library(library, use.need->request); };
    if (names_library(library, *node.file) ||
        std::any_of(state.uses[vertex].begin(), state.uses[vertex].end(), asks_for_it)) {
      partials.push_back({vertex, nullptr, no_rest});
    }
    for (const Resolution& need : node.needs) {
      const auto finds_it = [&](const Resolution& other) { return other.request == need.request; };
      if (need.file != nullptr || std::any_of(node.inherited.begin(), node.inherited.end(), finds_it)) continue;
      if (names_library(library, need.request)) partials.push_back({vertex, &need, no_rest});
    }
  }

  Chains result;
  for (std::size_t next = 0; next < partials.size(); ++next) {
    Chain chain{state.nodes[partials[next].top].file, {}};
    std::vector<Vertex> passed;
    for (std::size_t at = next; at != no_rest; at = partials[at].rest) {
      passed.push_back(partials[at].top);
      if (partials[at].need != nullptr) chain.steps.push_back(partials[at].need);
    }
    bool is_top = true;
    for (const Use use : state.uses[passed.front()]) {
      if (has(passed, use.user)) continue;
      if (partials.size() < max_partial_chains) {
        is_top = false;
        partials.push_back({use.user, use.need, next});
      } else {
        result.truncated = true;
      }
    }
    if (!is_top) continue;
    if (result.chains.size() == limit) {
      result.truncated = true;
      break;
    }
    result.chains.push_back(std::move(chain));
  }
  return result;
}

}  // namespace linkclash::graph

#include "linkclash/graph/dependency_graph.hpp"

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>
#include <boost/range/iterator_range_core.hpp>
#include <unordered_map>

#include <numeric>
#include <unordered_set>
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

/// What the need at `position` led to when some other file was loaded alone.
struct IndirectNeed {
  std::size_t position;
  Resolution need;
};

void note_indirect(std::vector<IndirectNeed>& known, const std::vector<Resolution>& needs) {
  for (std::size_t i = 0; i < needs.size(); ++i) {
    const auto is_same = [&](const IndirectNeed& old) { return old.position == i && old.need.file == needs[i].file; };
    if (needs[i].file != nullptr && std::ranges::none_of(known, is_same)) known.push_back({i, needs[i]});
  }
}

/// The places of the nodes, starting with those that no other needs.
std::vector<std::size_t> tops_first(const std::vector<Node>& nodes) {
  std::unordered_set<const File*> needed;
  for (const Node& node : nodes) {
    for (const Resolution& need : node.needs) needed.insert(need.file);
  }
  std::vector<std::size_t> places(nodes.size());
  std::iota(places.begin(), places.end(), std::size_t{0});
  std::ranges::stable_partition(places, [&](std::size_t place) { return !needed.contains(nodes[place].file); });
  return places;
}

std::vector<Node> collect_nodes(const loader::Catalog& catalog) {
  std::vector<Node> nodes;
  std::unordered_map<const File*, std::size_t> places;
  for (const File* file : catalog.files()) {
    places.emplace(file, nodes.size());
    nodes.push_back({.file = file});
  }
  const std::size_t target_size = nodes.size();
  std::vector<std::vector<IndirectNeed>> indirect(target_size);
  for (Node& node : nodes) node.needs = loader::direct_needs(catalog, *node.file);
  // In a load where every file finds what it finds alone, none is worth loading again. So a chain is followed once.
  std::vector<bool> is_settled(target_size);
  for (const std::size_t root : tops_first(nodes)) {
    if (is_settled[root]) continue;
    const loader::LinkMap map = loader::load_alone(catalog, *nodes[root].file);
    std::vector<std::size_t> loaded;
    bool is_as_alone = true;
    for (loader::Index index = 1; index < map.size(); ++index) {
      const auto [place, is_new] = places.try_emplace(map[index].file, nodes.size());
      if (is_new) {
        nodes.push_back({map[index].file, map[index].needs, {}});
        indirect.emplace_back();
        continue;
      }
      note_indirect(indirect[place->second], map[index].needs);
      is_as_alone = is_as_alone && std::ranges::equal(map[index].needs, nodes[place->second].needs, {},
                                                      &Resolution::file, &Resolution::file);
      if (place->second < target_size) loaded.push_back(place->second);
    }
    for (const std::size_t place : loaded) is_settled[place] = is_settled[place] || is_as_alone;
  }
  for (std::size_t place = 0; place < nodes.size(); ++place) {
    Node& node = nodes[place];
    for (const auto& [position, need] : indirect[place]) {
      if (need.file != node.needs[position].file && !has(node.inherited, need.file, &Resolution::file))
        node.inherited.push_back(need);
    }
  }
  std::sort(nodes.begin() + static_cast<std::ptrdiff_t>(target_size), nodes.end(),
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
    std::unordered_map<const File*, Vertex> vertices;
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
    if (nodes.empty()) return;
    boost::strong_components(
        graph, boost::make_iterator_property_map(component.begin(), boost::typed_identity_property_map<Vertex>()));
  }

  /// Breadth first, within the component of `start`, which no cycle leaves. Empty when there is none.
  [[nodiscard]] std::vector<const File*> shortest_cycle(Vertex start) const {
    std::unordered_map<Vertex, Vertex> previous;
    std::vector<Vertex> queue = {start};
    for (std::size_t next = 0; next < queue.size() && !previous.contains(start); ++next) {
      const Vertex user = queue[next];
      for (const Vertex used : boost::make_iterator_range(boost::adjacent_vertices(user, graph))) {
        if (component[used] == component[start] && previous.try_emplace(used, user).second) queue.push_back(used);
      }
    }
    if (!previous.contains(start)) return {};
    std::vector<const File*> cycle;
    for (Vertex vertex = previous.at(start); vertex != start; vertex = previous.at(vertex)) {
      cycle.push_back(nodes[vertex].file);
    }
    cycle.push_back(nodes[start].file);
    return {cycle.rbegin(), cycle.rend()};
  }

  std::vector<Node> nodes;
  std::vector<std::vector<Use>> uses;
  Graph graph;
  std::vector<std::size_t> component;  ///< By vertex. Files that need one another have the same number.
};

DependencyGraph::DependencyGraph(const loader::Catalog& catalog) : state_(std::make_unique<State>(catalog)) {}

DependencyGraph::~DependencyGraph() = default;

std::span<const Node> DependencyGraph::nodes() const { return state_->nodes; }

std::vector<std::vector<const File*>> DependencyGraph::cycles() const {
  const State& state = *state_;
  std::vector<std::vector<const File*>> found;
  std::vector<bool> listed(state.nodes.size());
  for (Vertex vertex = 0; vertex < state.nodes.size(); ++vertex) {
    const std::size_t group = state.component[vertex];
    if (listed[group]) continue;
    listed[group] = true;
    if (std::vector<const File*> cycle = state.shortest_cycle(vertex); !cycle.empty())
      found.push_back(std::move(cycle));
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

  // A chain can only come back to a file within that file's component.
  const auto passes = [&](std::size_t at, Vertex vertex) {
    for (; at != no_rest && state.component[partials[at].top] == state.component[vertex]; at = partials[at].rest) {
      if (partials[at].top == vertex) return true;
    }
    return false;
  };
  Chains result;
  for (std::size_t next = 0; next < partials.size(); ++next) {
    const Vertex top = partials[next].top;
    bool is_top = true;
    for (const Use use : state.uses[top]) {
      if (passes(next, use.user)) continue;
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
    Chain& chain = result.chains.emplace_back(Chain{state.nodes[top].file, {}});
    for (std::size_t at = next; at != no_rest; at = partials[at].rest) {
      if (partials[at].need != nullptr) chain.steps.push_back(partials[at].need);
    }
  }
  return result;
}

}  // namespace linkclash::graph

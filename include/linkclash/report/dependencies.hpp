// Internal. Which file needs which, as `graph`, `tree` and `why` show it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "linkclash/graph/dependency_graph.hpp"
#include "linkclash/report/page.hpp"
#include "linkclash/report/unchecked.hpp"

namespace linkclash::report {

struct NamedGraph {
  std::string environment;
  std::unique_ptr<graph::DependencyGraph> graph;
};

std::string graph_json(const std::vector<NamedGraph>& graphs, const Unchecked& unchecked);
/// Both draw each package as a box around its files.
std::string graph_dot(const std::vector<NamedGraph>& graphs);
std::string graph_mermaid(const std::vector<NamedGraph>& graphs);

void add_tree(Page& page, const loader::Catalog& catalog, const loader::File& file);
void add_chains(Page& page, const graph::Chains& chains);

}  // namespace linkclash::report

#include <map>

#include "linkclash/report/dependencies.hpp"
#include "linkclash/report/escape.hpp"
#include "linkclash/report/json.hpp"

namespace linkclash::report {
namespace {

Json need_json(const loader::Resolution& need) {
  Json json = Json::object({
      {"name", need.request.view()},
      {"path", need.file != nullptr ? Json(need.file->display) : Json()},
      {"how", loader::to_string(need.how)},
  });
  if (need.file == nullptr) json.set("sought", need.sought);
  return json;
}

Json node_json(const graph::Node& node, const std::string& environment) {
  return Json::object({
      {"path", node.file->display},
      {"package", node.file->package != nullptr ? Json(node.file->package->name) : Json()},
      {"environment", environment},
      {"needs", Json::array(node.needs, need_json)},
      {"inherited", Json::array(node.inherited, need_json)},
  });
}

/// What DOT and Mermaid both draw. Nodes have made-up ids, so that a target's names appear only as labels.
struct Drawing {
  struct Node {
    std::string id;
    std::string label;
    bool missing = false;
  };
  std::map<std::string, std::vector<Node>> groups;  ///< By package; "" holds the files of none.
  std::vector<std::pair<std::string, std::string>> edges;
};

Drawing draw(const std::vector<NamedGraph>& graphs) {
  Drawing drawing;
  std::size_t count = 0;
  for (const NamedGraph& named : graphs) {
    std::map<std::string, std::string> ids;
    const auto id_of = [&](const loader::File* file, Name request) {
      const auto [known, added] = ids.try_emplace(file != nullptr ? file->path : concat('\0', request));
      if (!added) return known->second;
      known->second = concat('n', count++);
      std::string group = file != nullptr && file->package != nullptr ? file->package->name : "";
      if (graphs.size() > 1) group = group.empty() ? named.environment : concat(named.environment, ": ", group);
      const std::string label = file != nullptr ? file->label : concat(request, " (not found)");
      drawing.groups[group].push_back({known->second, label, file == nullptr});
      return known->second;
    };
    for (const graph::Node& node : named.graph->nodes()) {
      const std::string from = id_of(node.file, {});
      for (const loader::Resolution& need : node.needs)
        drawing.edges.emplace_back(from, id_of(need.file, need.request));
    }
  }
  return drawing;
}

std::string dot_string(std::string_view text) {
  return concat('"', replace_all(replace_all(printable(text), "\\", "\\\\"), "\"", "\\\""), '"');
}

/// Mermaid reads HTML and Markdown in a label, and writes a character as "#34;".
std::string mermaid_string(std::string_view text) {
  std::string result = "\"";
  for (const char byte : printable(text)) {
    result += contains("\"#&<>`%\\$", {&byte, 1}) ? concat('#', static_cast<int>(byte), ';') : concat(byte);
  }
  return result + '"';
}

}  // namespace

std::string graph_json(const std::vector<NamedGraph>& graphs, const Unchecked& unchecked) {
  Json objects = Json::array();
  Json cycles = Json::array();
  for (const NamedGraph& named : graphs) {
    for (const graph::Node& node : named.graph->nodes()) objects.append(node_json(node, named.environment));
    for (const auto& cycle : named.graph->cycles()) {
      cycles.append(Json::array(cycle, [](const loader::File* file) { return file->display; }));
    }
  }
  return document(unchecked, {{"objects", std::move(objects)}, {"cycles", std::move(cycles)}}).dump();
}

std::string graph_dot(const std::vector<NamedGraph>& graphs) {
  const Drawing drawing = draw(graphs);
  std::string text = "digraph linkclash {\n  rankdir=LR;\n  node [shape=box];\n";
  std::size_t clusters = 0;
  for (const auto& [group, nodes] : drawing.groups) {
    if (!group.empty()) text += concat("  subgraph cluster_", clusters++, " {\n    label=", dot_string(group), ";\n");
    for (const Drawing::Node& node : nodes) {
      text += concat(group.empty() ? "  " : "    ", node.id, " [label=", dot_string(node.label),
                     node.missing ? ", color=red, style=dashed" : "", "];\n");
    }
    if (!group.empty()) text += "  }\n";
  }
  for (const auto& [from, to] : drawing.edges) text += concat("  ", from, " -> ", to, ";\n");
  return without_log_commands(text + "}\n");
}

std::string graph_mermaid(const std::vector<NamedGraph>& graphs) {
  const Drawing drawing = draw(graphs);
  std::string text = "flowchart LR\n  classDef missing stroke:red,stroke-dasharray:4\n";
  std::size_t clusters = 0;
  for (const auto& [group, nodes] : drawing.groups) {
    if (!group.empty()) text += concat("  subgraph g", clusters++, '[', mermaid_string(group), "]\n");
    for (const Drawing::Node& node : nodes) {
      text += concat(group.empty() ? "  " : "    ", node.id, '[', mermaid_string(node.label), ']',
                     node.missing ? ":::missing\n" : "\n");
    }
    if (!group.empty()) text += "  end\n";
  }
  for (const auto& [from, to] : drawing.edges) text += concat("  ", from, " --> ", to, '\n');
  return text;
}

}  // namespace linkclash::report

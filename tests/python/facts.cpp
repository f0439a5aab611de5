// Prints what the python stage finds, as JSON.
//   python_facts syntax FILE...                      one syntax tree a line, with every definition parsed
//   python_facts modules TARGET [WORD ARGUMENT]...   path, env, rules; find, script, entries, startup; brief
#include <cstdio>
#include <map>
#include <nlohmann/json.hpp>

#include "../../src/python/syntax/source.hpp"
#include "linkclash/environment/targets.hpp"
#include "linkclash/python/modules.hpp"
#include "linkclash/ruleset/rule_set.hpp"

namespace {

using namespace linkclash;
using namespace linkclash::python;
using Json = nlohmann::json;

void print(const Json& value) { std::puts(value.dump(-1, ' ', false, Json::error_handler_t::replace).c_str()); }

Json describe(Source& source, const Node& node) {
  const bool has_long_text = node.is_definition() || node.is(Syntax::call);
  Json tree = {static_cast<int>(node.kind), has_long_text ? "" : node.text()};
  const bool is_import = node.is(Syntax::import) || node.is(Syntax::import_from);
  tree.push_back(is_import ? source.line_of(node.offset) : 0);
  for (const Node& child : node.children()) tree.push_back(describe(source, child));
  if (node.is_definition()) tree.push_back(describe(source, source.definition(node)));
  return tree;
}

Json describe(const std::vector<Operation>& operations) {
  static constexpr const char* kinds[] = {"import",   "open",    "call",       "folder", "flags",
                                          "variable", "attempt", "unresolved", "fork",   "sequence"};
  Json list = Json::array();
  for (const Operation& operation : operations) {
    Json& item = list.emplace_back();
    item["kind"] = kinds[static_cast<int>(operation.kind)];
    item["file"] = operation.where.file.view();
    item["line"] = operation.where.line;
    if (operation.module != nullptr) {
      item["module"] = operation.module->id;
      continue;
    }
    item["text"] = operation.text;
    item["value"] = operation.value;
    item["global"] = operation.flags.global;
    item["body"] = describe(operation.body);
    item["fallback"] = describe(operation.fallback);
  }
  return list;
}

Json describe(const Module& module) {
  static constexpr const char* kinds[] = {"source", "extension", "namespace", "missing"};
  Json unfollowed = Json::array();
  for (const Unfollowed& place : module.unfollowed)
    unfollowed.push_back({{"line", place.where.line}, {"text", place.text}, {"global", place.may_be_global}});
  return {{"name", module.name},
          {"unfollowed", unfollowed},
          {"kind", kinds[static_cast<int>(module.kind)]},
          {"path", module.path},
          {"parent", module.parent != nullptr ? Json(module.parent->id) : Json()},
          {"problem", module.problem},
          {"at_import", describe(module.at_import)},
          {"later", describe(module.later)}};
}

void print_syntax(std::span<char*> paths) {
  for (const char* path : paths) {
    Source source(path, source::host_tree()->read(path));
    const Json tree = describe(source, source.root());
    print({{"tree", tree}, {"problem", source.problem()}});
  }
}

void print_modules(const char* target, std::span<char*> words) {
  std::map<std::string, std::vector<std::string>> asked;
  for (std::size_t index = 0; index + 1 < words.size(); index += 2) asked[words[index]].emplace_back(words[index + 1]);
  const Options options{.targets = {target}, .python_path = asked["path"], .variables = asked["env"]};
  const environment::Environment environment = environment::open_targets(options).at(0);
  const binary::ObjectCache objects(environment.tree, environment.platform.arch, binary::Reader::mapped);
  Modules modules(environment, environment.platform, objects, ruleset::load_rules(asked["rules"]).module_hints);
  Json result;
  for (const std::string& name : asked["startup"]) result["roots"][name] = modules.startup().id;
  for (const std::string& name : asked["find"]) result["roots"][name] = modules.find(name).id;
  for (const std::string& path : asked["script"]) result["roots"][path] = modules.script(path).id;
  for (const environment::Package& package : environment.packages) {
    if (package.is_system() || !matches_any(asked["entries"], package.name)) continue;
    Json& names = result["entries"][package.name] = Json::array();
    for (const Module* entry : modules.entries(package)) names.push_back(entry->name);
  }
  result["analysed"] = modules.analysed().size();
  if (!asked.contains("brief")) {
    for (const Module* module : modules.analysed()) result["modules"].push_back(describe(*module));
  }
  print(result);
}

}  // namespace

int main(int count, char** values) {
  const std::span<char*> arguments(values, static_cast<std::size_t>(count));
  if (count < 3) return 2;
  if (std::string_view(arguments[1]) == "syntax") {
    print_syntax(arguments.subspan(2));
  } else {
    print_modules(arguments[2], arguments.subspan(3));
  }
}

#include "linkclash/report/inventory.hpp"

#include <map>
#include <set>

#include "linkclash/base/text.hpp"
#include "linkclash/report/escape.hpp"
#include "linkclash/report/formats.hpp"
#include "linkclash/report/wording.hpp"

namespace linkclash::report {
namespace {

std::string_view linkage_of(const Component& component) {
  if (!component.is_static) return "shared";
  return component.exported ? "static, exported" : "static, hidden";
}

Json property(std::string_view name, std::string_view value) {
  return Json::object({{"name", concat("linkclash:", name)}, {"value", value}});
}

Json bom_component(std::string_view reference, std::string_view name, std::string_view version) {
  Json json = Json::object({{"type", "library"}, {"bom-ref", reference}, {"name", name}});
  if (!version.empty()) json.set("version", version);
  return json;
}

std::string purl(std::string_view type, std::string_view name, std::string_view version) {
  const auto segment = [](std::string_view text) { return replace_all(escape_uri(text), "/", "%2F"); };
  return concat("pkg:", type, '/', segment(name), version.empty() ? "" : "@", segment(version));
}

Json library_json(const Inventory::Item& item, std::string_view reference) {
  const Component& component = item.component;
  Json json = bom_component(reference, component.name, component.version);
  // A scanner would look a guessed name up, and find some other project.
  if (item.known) json.set("purl", purl("generic", lower(component.name), component.version));
  json.set("evidence", Json::object({{"occurrences", Json::array(Json::object({{"location", component.path}}))}}));
  json.set("properties", Json::array(property("linkage", linkage_of(component))));
  return json;
}

}  // namespace

std::string inventory_text(const Inventory& inventory, const Style& style) {
  Page page({.colour = style.colour});
  if (inventory.items.empty())
    return page.line(concat("No known library found", proviso(inventory.unchecked), '.')).text();
  std::vector<Row> rows(1);
  for (const char* title : {"LIBRARY", "VERSION", "LINKAGE", "PACKAGE", "FILE"}) rows[0].push_back({title, Tone::dim});
  std::set<std::string_view> names;
  for (const auto& [component, label, known] : inventory.items) {
    names.insert(component.name);
    rows.push_back({
        {component.name, Tone::strong},
        {component.version.empty() ? "?" : component.version},
        {std::string(linkage_of(component))},
        {component.package.empty() ? "-" : component.package},
        {style.verbose ? component.path : label},
    });
  }
  page.table(rows).gap();
  page.line(concat(counted(inventory.items.size(), "copy", "copies"), " of ",
                   counted(names.size(), "library", "libraries"), '.'));
  return page.text();
}

std::string inventory_json(const Inventory& inventory) {
  const auto item_json = [](const Inventory::Item& item) { return component_json(item.component); };
  return document(inventory.unchecked, {{"components", Json::array(inventory.items, item_json)}}).dump();
}

std::string inventory_cyclonedx(const Inventory& inventory) {
  Json components = Json::array();
  std::map<std::string, std::vector<std::string>> held;  // A package, and the references of its libraries.
  for (std::size_t at = 0; at < inventory.items.size(); ++at) {
    const Component& component = inventory.items[at].component;
    const std::string reference = concat("library-", at);
    components.append(library_json(inventory.items[at], reference));
    held[component.package].push_back(reference);
  }
  Json dependencies = Json::array();
  for (const Inventory::Package& package : inventory.packages) {
    const auto libraries = held.extract(package.name);
    if (libraries.empty()) continue;
    const std::string reference = concat("package-", package.name);
    Json json = bom_component(reference, package.name, package.version);
    if (package.from_pypi) json.set("purl", purl("pypi", normal_package_name(package.name), package.version));
    components.append(std::move(json));
    dependencies.append(Json::object({{"ref", reference}, {"dependsOn", libraries.mapped()}}));
  }
  Json tool = Json::object({{"type", "application"}, {"name", "linkclash"}, {"version", program_version()}});
  Json gaps = Json::array();
  for (const std::string& path : inventory.unchecked.unread) gaps.append(property("unread", path));
  for (const std::string& place : place_messages(inventory.unchecked)) gaps.append(property("not-followed", place));
  Json metadata = Json::object({
      {"tools", Json::object({{"components", Json::array(std::move(tool))}})},
      {"properties", std::move(gaps)},
  });
  const Json bom = Json::object({
      {"bomFormat", "CycloneDX"},
      {"specVersion", "1.5"},
      {"version", 1},
      {"metadata", std::move(metadata)},
      {"components", std::move(components)},
      {"dependencies", std::move(dependencies)},
  });
  return bom.dump();
}

}  // namespace linkclash::report

#include "linkclash/component/registrations.hpp"

#include <charconv>

#include "linkclash/base/text.hpp"
#include "linkclash/component/evidence.hpp"

namespace linkclash::component {
namespace {

std::string_view first_group(const ruleset::Match& match) {
  const auto group = std::ranges::find_if(match.groups, [](std::string_view text) { return !text.empty(); });
  return group == match.groups.end() ? "" : *group;
}

std::string further_groups(const ruleset::Match& match) {
  std::vector<std::string> groups(match.groups.begin(), match.groups.end());
  std::erase(groups, "");
  if (!groups.empty()) groups.erase(groups.begin());
  return join(groups, ".");
}

std::string unescaped(std::string_view name) {
  std::string plain;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const char* digits = name.data() + at + 1;
    unsigned code = 0;
    const bool is_escape =
        name[at] == '_' && at + 2 < name.size() && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    plain += is_escape ? static_cast<char>(code) : name[at];
    if (is_escape) at += 2;
  }
  return plain;
}

Registrations by_symbol(const ruleset::Registry& registry, const binary::Object& object) {
  Registrations items;
  if (registry.symbol.empty()) return items;
  const auto add = [&](std::string_view symbol, Name exported) {
    const std::optional<ruleset::Match> match = registry.symbol.find(symbol);
    if (!match) return;
    items.emplace(registry.hex_escapes ? unescaped(first_group(*match)) : std::string(first_group(*match)),
                  Registration{exported});
  };
  for (const binary::Symbol& symbol : object.symbols()) {
    if (symbol.defined && !symbol.reexported && (symbol.uses & binary::Use::copy) == 0) add(symbol.name, symbol.name);
  }
  for (const std::string_view name : affordable_hidden_definitions(object)) add(name, Name());
  // Flag libraries also define "no" and the name, so that the linker refuses a flag with that name.
  std::erase_if(items,
                [&](const auto& item) { return item.first.starts_with("no") && items.contains(item.first.substr(2)); });
  return items;
}

}  // namespace

std::vector<const binary::Symbol*> registration_path(const ruleset::Registry& registry, const binary::Object& object) {
  std::string_view common = registry.through.front();
  common = common.substr(0, common.find_first_of("*?"));
  for (const std::string& pattern : registry.through) {
    while (!pattern.starts_with(common)) common.remove_suffix(1);
  }
  std::vector<const binary::Symbol*> path;
  for (const binary::Symbol& symbol : object.symbols()) {
    if (symbol.uses == 0 || !symbol.name.view().starts_with(common)) continue;
    for (std::size_t step = 0; step < registry.through.size(); ++step) {
      if (!matches_pattern(registry.through[step], symbol.name)) continue;
      path.resize(registry.through.size());
      path[step] = &symbol;
    }
  }
  return path;
}

Registrations registrations(const ruleset::Registry& registry, const binary::Object& object,
                            const Components& components) {
  Registrations symbols = by_symbol(registry, object);
  const auto misleads = [&](const Copy& copy) { return has(registry.strings_also_in, copy.library->name); };
  if (registry.string.empty()) return symbols;
  const bool needs_symbol = std::ranges::any_of(components.in(object), misleads);
  Registrations items;
  for (const std::string_view data : object.constant_data()) {
    for (const ruleset::Match& match : registry.string.find_all(data)) {
      const std::string name(first_group(match));
      const auto symbol = symbols.find(name);
      if (symbol == symbols.end() && needs_symbol) continue;
      const Registration item = symbol != symbols.end() ? symbol->second : Registration();
      items.emplace(name, item);
      if (const std::string content = further_groups(match); !content.empty())
        items.emplace(content, Registration{item.symbol, true});
    }
  }
  return items;
}

}  // namespace linkclash::component

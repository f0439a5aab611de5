#include "signatures.hpp"

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/python_module.hpp"
#include "linkclash/component/evidence.hpp"

namespace linkclash::component {
namespace {

using ruleset::Library;

/// Enough to get past the "_ZN" and the length that start every C++ name.
std::string_view pattern_key(std::string_view name) { return name.substr(0, name.starts_with("_Z") ? 6 : 2); }

/// Its length and last letter, which are far cheaper than a hash of a long C++ name.
std::size_t shape_of(std::string_view name) {
  return name.empty() ? 0 : ((name.size() % 256) * 256) + static_cast<unsigned char>(name.back());
}

std::vector<std::string_view> searchable_strings(const ruleset::RuleSet& rules) {
  std::vector<std::string_view> strings;
  for (const Library& library : rules.libraries) {
    strings.insert(strings.end(), library.strings.begin(), library.strings.end());
    for (const ruleset::VersionSource& source : library.versions) strings.push_back(source.near);
  }
  std::erase_if(strings, [](std::string_view text) { return text.size() < ruleset::searchable_length; });
  std::ranges::sort(strings);
  strings.erase(std::ranges::unique(strings).begin(), strings.end());
  return strings;
}

/// Short strings cost a pass each, so they are sought only to confirm what a long one suggests.
bool has_strings(const Library& library, const binary::Object& object, const Places& places) {
  std::size_t found = std::ranges::count_if(library.strings, [&](const auto& text) { return places.contains(text); });
  if (found == 0) return false;
  for (const std::string& text : library.strings) {
    if (found >= library.strings_needed || text.size() >= ruleset::searchable_length) continue;
    found += has_constant(object, text) ? 1 : 0;
  }
  return found >= library.strings_needed;
}

/// The first marker that the file itself defines and exports.
const binary::Symbol* exported_marker(const std::vector<Name>& markers, const binary::Object& object) {
  for (const Name marker : markers) {
    for (const binary::Symbol* symbol : object.definitions(marker)) {
      if (!symbol->absolute && !symbol->reexported && (symbol->uses & binary::Use::copy) == 0) return symbol;
    }
  }
  return nullptr;
}

/// A renamed library still exports little but its own names. A file that embeds it adds an interface of its own, and
/// its copy has no symbol versions.
bool is_the_library(const Library& library, const binary::Object& object, const binary::Symbol* marker) {
  const binary::Header& header = object.header();
  if (header.kind != binary::ObjectKind::shared) return false;
  if (matches_any(library.files, stable_file_name(header.soname))) return true;
  if (marker == nullptr) return false;
  const std::size_t tolerated = marker->version.empty() ? 0 : object.symbols().size() / 10;
  std::size_t foreign = 0;
  for (const binary::Symbol& symbol : object.symbols()) {
    if (!is_own_definition(symbol)) continue;
    if (binary::is_module_entry_point(symbol.name)) return false;
    if (!matches_any(library.symbols, symbol.name) && ++foreign > tolerated) return false;
  }
  return true;
}

void drop_superseded(std::vector<Copy>& copies) {
  std::vector<std::string_view> superseded;
  for (const Copy& copy : copies) {
    superseded.insert(superseded.end(), copy.library->supersedes.begin(), copy.library->supersedes.end());
  }
  std::erase_if(copies, [&](const Copy& copy) { return has(superseded, copy.library->name); });
}

}  // namespace

Signatures::Signatures(const ruleset::RuleSet& rules)
    : rules_(rules), strings_(searchable_strings(rules)), search_(strings_) {
  for (const Library& library : rules.libraries) {
    std::vector<Name>& markers = markers_.emplace_back();
    for (const std::string& marker : library.markers) {
      marker_names_.insert(markers.emplace_back(marker));
      marker_shapes_[shape_of(marker)] = true;
    }
    for (const std::string_view text : library.symbols) {
      const std::string_view prefix = text.substr(0, text.find_first_of("*?"));
      const bool keyed = pattern_key(prefix).size() == pattern_key(concat(prefix, "......")).size();
      patterns_[keyed ? pattern_key(prefix) : ""].push_back({text, prefix, &library});
    }
  }
  for (auto& [key, patterns] : patterns_) {
    std::ranges::stable_sort(patterns, std::greater(), [](const Pattern& pattern) { return pattern.prefix.size(); });
  }
}

const Library* Signatures::library_of(std::string_view symbol) const {
  for (const std::string_view key : {pattern_key(symbol), std::string_view()}) {
    const auto found = patterns_.find(key);
    if (found == patterns_.end()) continue;
    for (const Pattern& pattern : found->second) {
      if (symbol.starts_with(pattern.prefix) && matches_pattern(pattern.text, symbol)) return pattern.library;
    }
  }
  return nullptr;
}

Places Signatures::find_strings(const binary::Object& object) const {
  Places places;
  for (const std::string_view data : object.constant_data()) {
    for (const StringSearch::Hit& hit : search_.find(data))
      places.emplace(strings_[hit.string], Place{data, hit.offset});
  }
  return places;
}

std::vector<std::string_view> Signatures::hidden_markers(const binary::Object& object) const {
  std::vector<std::string_view> names = affordable_hidden_definitions(object);
  std::erase_if(
      names, [&](std::string_view name) { return !marker_shapes_[shape_of(name)] || !marker_names_.contains(name); });
  return names;
}

std::vector<Copy> Signatures::recognise(const binary::Object& object) const {
  const Places places = find_strings(object);
  const std::vector<std::string_view> hidden = hidden_markers(object);
  std::vector<Copy> copies;
  for (std::size_t index = 0; index < rules_.libraries.size(); ++index) {
    const Library& library = rules_.libraries[index];
    const binary::Symbol* marker = exported_marker(markers_[index], object);
    const bool is_hidden = std::ranges::any_of(hidden, [&](auto name) { return has(library.markers, name); });
    if (marker == nullptr && !is_hidden && !has_strings(library, object, places)) continue;
    Copy copy{.library = &library, .is_static = !is_the_library(library, object, marker)};
    copy.exported = marker != nullptr || !copy.is_static;
    copy.version = read_version(copy, object, places);
    if (!library.needs_version || !copy.version.empty()) copies.push_back(std::move(copy));
  }
  drop_superseded(copies);
  return copies;
}

}  // namespace linkclash::component

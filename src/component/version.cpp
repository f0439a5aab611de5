// Reads a copy's version, in the ways that its library's rule file lists.
#include <cstdlib>

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/code.hpp"
#include "linkclash/binary/constants.hpp"
#include "signatures.hpp"

namespace linkclash::component {
namespace {

using ruleset::VersionSource;

/// Joins the groups by dots. A part that was packed to a fixed width, as in "21206", loses its padding.
std::string spelled(const ruleset::Match& match) {
  constexpr std::size_t longest = 64;
  std::vector<std::string> parts;
  for (const std::string_view group : match.groups) {
    const std::optional<std::int64_t> number = parse_integer(group);
    if (!group.empty()) parts.push_back(number ? concat(*number) : std::string(group));
  }
  return join(parts, ".").substr(0, longest);
}

std::string captured(const ruleset::Regex& pattern, std::string_view text) {
  const std::optional<ruleset::Match> match = pattern.find(text);
  return match ? spelled(*match) : "";
}

std::string from_constants(const VersionSource& source, const binary::Object& object, const Places& places) {
  if (source.near.empty()) {
    for (const std::string_view data : object.constant_data()) {
      if (std::string version = captured(source.pattern, data); !version.empty()) return version;
    }
    return {};
  }
  const auto found = places.find(source.near);
  if (found == places.end()) return {};
  const auto& [data, offset] = found->second;
  const std::size_t before = std::min(offset, source.within);
  const auto matches =
      source.pattern.find_all(data.substr(offset - before, before + source.near.size() + source.within));
  const char* anchor = data.data() + offset;
  const auto distance = [anchor](const ruleset::Match& match) { return std::abs(match.whole.data() - anchor); };
  return matches.empty() ? "" : spelled(*std::ranges::min_element(matches, {}, distance));
}

std::string from_fields(const VersionSource& source, const Bytes& data) {
  std::vector<std::string> parts;
  for (std::size_t field = 0; field < std::max<std::size_t>(source.fields, 1); ++field) {
    if (!data.holds(field * 4, 4)) return {};
    const auto number = data.read<std::uint32_t>(field * 4);
    parts.push_back(source.places.empty() ? concat(number) : ruleset::unpack_version(number, source.places));
  }
  return join(parts, ".");
}

std::string from_symbol(const VersionSource& source, const binary::Object& object) {
  const std::vector<const binary::Symbol*> symbols = object.definitions(Name(source.symbol));
  if (symbols.empty()) return {};
  const binary::Symbol& symbol = *symbols.front();
  const bool is_function = symbol.type == binary::SymbolType::function;
  const std::optional<std::uint64_t> value = is_function ? binary::returned_constant(object, symbol) : symbol.value;
  if (!value) return {};
  if (is_function && !source.places.empty()) return ruleset::unpack_version(*value, source.places);

  const Bytes data(object.bytes_at(*value).substr(0, 256));
  if (!source.pattern.empty()) return captured(source.pattern, data.text().substr(0, data.text().find('\0')));
  return from_fields(source, data);
}

std::string from_code(const VersionSource& source, const binary::Object& object, const Places& places) {
  std::vector<std::uint64_t> functions;
  if (places.contains(source.near)) functions = binary::users_of(object, source.near);
  for (const binary::Symbol* symbol : object.definitions(Name(source.symbol))) functions.push_back(symbol->value);
  std::string highest;
  for (const std::uint64_t function : functions) {
    for (const std::uint64_t constant : binary::constants_in(object, function)) {
      const std::string version =
          captured(source.pattern, source.fields > 0 ? from_fields(source, Bytes(object.bytes_at(constant)))
                                                     : ruleset::unpack_version(constant, source.places));
      if (compare_versions(version, highest) > 0) highest = version;
    }
  }
  return highest;
}

std::string from_names(const VersionSource& source, const binary::Object& object) {
  std::string highest;
  for (const Name name : object.header().defined_versions) {
    const std::string version = captured(source.pattern, name);
    if (compare_versions(version, highest) > 0) highest = version;
  }
  for (const binary::Symbol& symbol : object.symbols()) {
    if (!highest.empty()) break;
    if (symbol.defined) highest = captured(source.pattern, symbol.name);
  }
  return highest;
}

std::string from_source(const VersionSource& source, const Copy& copy, const binary::Object& object,
                        const Places& places) {
  switch (source.kind) {
    case VersionSource::Kind::constants:
      return from_constants(source, object, places);
    case VersionSource::Kind::names:
      return from_names(source, object);
    case VersionSource::Kind::file:
      return copy.is_static ? "" : captured(source.pattern, base_name(object.header().soname));
    case VersionSource::Kind::symbol:
      return from_symbol(source, object);
    case VersionSource::Kind::code:
      return from_code(source, object, places);
  }
  return {};
}

}  // namespace

std::string read_version(const Copy& copy, const binary::Object& object, const Places& places) {
  for (const VersionSource& source : copy.library->versions) {
    if (std::string version = from_source(source, copy, object, places); !version.empty()) return version;
  }
  return {};
}

}  // namespace linkclash::component

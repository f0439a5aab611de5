#include "layouts.hpp"

#include <array>

#include "linkclash/base/text.hpp"

namespace linkclash::check {
namespace {

/// GCC 4.9 added a bucket to the table object itself. Start-up files add older entries to .comment, so the newest
/// counts.
Layout hash_table_layout(const binary::Object& object) {
  std::string newest;
  for (const std::string& compiler : object.compilers()) {
    if (contains(compiler, "clang") || contains(compiler, "Intel")) return {};  // They use any GCC's headers.
    const std::size_t close = compiler.find(") ");
    if (!compiler.starts_with("GCC: ") || close == std::string::npos) continue;
    const std::string_view version = split(std::string_view(compiler).substr(close + 2), ' ').front();
    if (compare_versions(version, newest) > 0) newest = version;
  }
  if (newest.empty()) return {};
  return {compare_versions(newest, "4.9") < 0 ? Layout::Age::old : Layout::Age::current, concat("GCC ", newest)};
}

/// The internals of std::regex hold strings, but their names carry no tag for the string's ABI.
Layout regex_layout(const binary::Object& object) {
  const auto mentions = [&object](std::string_view part) {
    return std::ranges::any_of(object.symbols(),
                               [part](const binary::Symbol& symbol) { return contains(symbol.name, part); });
  };
  const bool is_old = mentions("St12regex_traits");
  if (is_old == mentions("7__cxx1112regex_traits")) return {};
  return is_old ? Layout{Layout::Age::old, "the old std::string"}
                : Layout{Layout::Age::current, "the C++11 std::string"};
}

bool is_hash_table(std::string_view symbol) {
  return symbol.starts_with("_ZNSt10_Hashtable") || symbol.starts_with("_ZNKSt10_Hashtable") ||
         symbol.starts_with("_ZNSt8__detail9_Map_base") || symbol.starts_with("_ZNSt13unordered_");
}

/// Old code frees the bucket that a new table holds in itself. New code mostly just compares its address, unless it
/// writes a whole table, or steps over one that is nested in an element.
bool breaks_hash_table(std::string_view symbol, Layout::Age code) {
  constexpr auto signs = std::to_array<std::string_view>({"unordered_", "EC1", "EC2", "EaSE", "4swapE", "_assign"});
  return code == Layout::Age::old ||
         std::ranges::any_of(signs, [symbol](std::string_view sign) { return contains(symbol, sign); });
}

bool is_regex_scanner(std::string_view symbol) { return symbol.starts_with("_ZNSt8__detail8_Scanner"); }

constexpr auto breaks = std::to_array<Break>({
    {"std::unordered_map", is_hash_table, breaks_hash_table, hash_table_layout},
    {"std::regex", is_regex_scanner, [](std::string_view, Layout::Age) { return true; }, regex_layout},
});

}  // namespace

std::span<const Break> layout_breaks() { return breaks; }

const Layout& Layouts::of(const Break& known, const loader::File& file) {
  const auto [place, is_new] = layouts_.try_emplace({&known, &file});
  if (is_new) place->second = known.layout_of(*file.object);
  return place->second;
}

bool Layouts::differ(const Break& known, const loader::File& one, const loader::File& other) {
  const Layout::Age first = of(known, one).age;
  const Layout::Age second = of(known, other).age;
  return first != second && first != Layout::Age::unknown && second != Layout::Age::unknown;
}

}  // namespace linkclash::check

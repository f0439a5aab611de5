// Two files share an instance of a standard template, but their compilers laid its type out differently under one
// mangled name. Without such a break, sharing instances is what the language intends.
#include <array>
#include <map>

#include "../captures.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

/// Which layout a file was compiled for, and how to say so.
struct Layout {
  enum class Age : std::uint8_t { unknown, old, current };
  Age age = Age::unknown;
  std::string evidence;
};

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

bool is_regex_scanner(std::string_view symbol) { return symbol.starts_with("_ZNSt8__detail8_Scanner"); }

struct Break {
  std::string_view type;
  bool (*covers)(std::string_view symbol);
  Layout (*layout_of)(const binary::Object& object);
};

constexpr auto breaks = std::to_array<Break>({
    {"std::unordered_map", is_hash_table, hash_table_layout},
    {"std::regex", is_regex_scanner, regex_layout},
});

class CapturedLayout : public Check {
 public:
  using Check::Check;

  void inspect(const process::Process& process, Drafts& drafts) override {
    if (context().catalog.platform().loader == LoaderKind::dyld) return;
    for (const Capture& capture : captures_in(process)) {
      for (const Break& known : breaks) {
        const auto is_covered = [&known](const loader::Binding* binding) {
          return known.covers(binding->reference->name);
        };
        if (std::ranges::none_of(capture.bindings, is_covered)) continue;
        const Layout& own = layout(known, *capture.victim);
        const Layout& other = layout(known, *capture.captor);
        if (own.age == other.age || own.age == Layout::Age::unknown || other.age == Layout::Age::unknown) continue;

        Draft draft("symbol-capture", Severity::error,
                    concat(known.type, ' ', owner_identity(*capture.captor, *capture.victim)));
        draft.message = concat(owner_name(*capture.victim), " gets ", owner_name(*capture.captor), "'s code for ",
                               known.type, ", which expects another layout");
        draft.effect =
            concat("a segmentation fault or corrupt memory when ", owner_name(*capture.victim), " uses that type");
        draft.show(process, capture.to, concat("built with ", other.evidence, ", wins"));
        draft.show(process, capture.from, concat("built with ", own.evidence));
        draft.show_promotion(context().environment, process, capture.to);
        for (const loader::Binding* binding : capture.bindings) {
          if (is_covered(binding)) draft.symbol(*capture.victim, binding->reference->name);
        }
        drafts.push_back(std::move(draft));
      }
    }
  }

 private:
  const Layout& layout(const Break& known, const loader::File& file) {
    const auto [place, is_new] = layouts_.try_emplace({&known, &file});
    if (is_new) place->second = known.layout_of(*file.object);
    return place->second;
  }

  std::map<std::pair<const Break*, const loader::File*>, Layout> layouts_;
};

}  // namespace

std::unique_ptr<Check> symbol_capture_layout(const Context& context) {
  return std::make_unique<CapturedLayout>(context);
}

}  // namespace linkclash::check

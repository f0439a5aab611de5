#include "linkclash/facts/layouts.hpp"

#include "linkclash/base/text.hpp"

namespace linkclash::facts {
namespace {

/// Start-up files add older entries to .comment, so the newest counts.
Layout layout_by_compiler(const LayoutBreak& known, const binary::Object& object) {
  std::string newest;
  for (const std::string& compiler : object.compilers()) {
    if (contains(compiler, "clang") || contains(compiler, "Intel")) return {};  // They use any GCC's headers.
    const std::size_t close = compiler.find(") ");
    if (!compiler.starts_with("GCC: ") || close == std::string::npos) continue;
    const std::string_view version = split(std::string_view(compiler).substr(close + 2), ' ').front();
    if (compare_versions(version, newest) > 0) newest = version;
  }
  if (newest.empty()) return {};
  return {compare_versions(newest, known.since_gcc) < 0 ? Layout::Age::old : Layout::Age::current,
          concat("GCC ", newest)};
}

Layout layout_by_names(const LayoutBreak& known, const binary::Object& object) {
  const auto shows = [&object](const LayoutBreak::Sign& sign) {
    return std::ranges::any_of(object.symbols(),
                               [&sign](const binary::Symbol& symbol) { return contains(symbol.name, sign.mentions); });
  };
  const bool is_old = shows(known.old);
  if (is_old == shows(known.current)) return {};
  return is_old ? Layout{Layout::Age::old, known.old.built_with}
                : Layout{Layout::Age::current, known.current.built_with};
}

}  // namespace

const Layout& layout_of(const Context& context, const LayoutBreak& known, const loader::File& file) {
  return context.memo.of(std::pair(&known, &file), [&] {
    if (file.object == nullptr) return Layout();
    return known.since_gcc.empty() ? layout_by_names(known, *file.object) : layout_by_compiler(known, *file.object);
  });
}

bool layouts_differ(const Context& context, const LayoutBreak& known, const loader::File& one,
                    const loader::File& other) {
  const Layout::Age first = layout_of(context, known, one).age;
  const Layout::Age second = layout_of(context, known, other).age;
  return first != second && first != Layout::Age::unknown && second != Layout::Age::unknown;
}

bool is_fatal(const LayoutBreak& known, std::string_view symbol, Layout::Age code) {
  return code == Layout::Age::old || known.fatal_when_current.empty() ||
         std::ranges::any_of(known.fatal_when_current,
                             [symbol](const std::string& part) { return contains(symbol, part); });
}

}  // namespace linkclash::facts

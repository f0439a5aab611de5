#include "linkclash/facts/releases.hpp"

#include <unordered_map>

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/base/version.hpp"
#include "linkclash/component/evidence.hpp"
#include "linkclash/facts/meetings.hpp"

namespace linkclash::facts {
namespace {

// These only indicate. Among PyPI's wheels, two copies of one release of protobuf or Abseil agreed on 89% to 97% of
// their names, and copies of different releases on 51% to 85%; a handful of names showed nothing either way.
constexpr std::size_t percent_in_one_release = 87;
constexpr std::size_t enough_names = 10;

struct Exports {
  std::vector<Name> names;
  bool is_compiled = false;  ///< What a header-only library exports depends on its user.
};

using Symbols = std::vector<const binary::Symbol*>;

const Symbols& defined_in_scope(const Context& context, const loader::File& file, std::string_view scope) {
  static const Symbols nothing;
  const auto& all = context.memo.of(&file, [&] {
    std::unordered_map<std::string_view, Symbols> found;
    for (const binary::Symbol& symbol : file.object->symbols()) {
      // Linux wheels come from many compilers, which leave different inline code out of line.
      if (symbol.defined && (symbol.linkage == binary::Linkage::global || context.loader.coalesces))
        found[mangled(context, symbol.name).scope].push_back(&symbol);
    }
    return found;
  });
  const auto found = all.find(scope);
  return found != all.end() ? found->second : nothing;
}

Exports exports_like(const Context& context, const loader::File& file, Name sample) {
  // Several libraries may share a namespace, as in google::.
  const ruleset::Library* library = context.components.library_of(sample);
  Exports found;
  for (const binary::Symbol* symbol : defined_in_scope(context, file, mangled(context, sample).scope)) {
    if (library != nullptr && context.components.library_of(symbol->name) != library) continue;
    found.names.push_back(symbol->name);
    found.is_compiled = found.is_compiled || symbol->linkage == binary::Linkage::global;
  }
  return found;
}

/// "7.8.1" for libx.so.7.8.1. Empty when the name has no version.
std::string_view so_version(std::string_view name) {
  constexpr std::string_view mark = ".so.";
  const std::size_t at = name.find(mark);
  return at != std::string_view::npos ? name.substr(at + mark.size()) : std::string_view();
}

}  // namespace

std::string difference_in_names(const Context& context, const loader::File& one, const loader::File& other,
                                Name sample) {
  const Exports ones = exports_like(context, one, sample);
  const Exports others = exports_like(context, other, sample);
  const std::size_t fewer = std::min(ones.names.size(), others.names.size());
  if (!ones.is_compiled || !others.is_compiled || fewer < enough_names) return {};
  const auto shared = static_cast<std::size_t>(
      std::ranges::count_if(ones.names, [&](Name name) { return other.object->defines(name); }));
  if (shared * 100 >= fewer * percent_in_one_release) return {};
  return concat("the copies of ", mangled(context, sample).scope, " have only ", shared, " of ", fewer,
                " names in common");
}

bool Releases::differ() const { return known() && Version(one) != Version(other); }

bool Releases::incompatible() const { return known() && !component::same_abi(*library, one, other); }

std::string abi_number(const loader::File& file) {
  const std::string_view version = so_version(file.object->header().soname);
  return std::string(version.substr(0, version.find('.')));
}

bool name_one_release(const loader::File& one, const loader::File& other) {
  const std::string_view version = so_version(base_name(one.path));
  return std::ranges::count(version, '.') >= 2 && version == so_version(base_name(other.path));
}

Releases releases_of(const Context& context, const ruleset::Library* library, const loader::File& one,
                     const loader::File& other) {
  const auto version_in = [&](const loader::File& file) {
    if (library == nullptr || file.object == nullptr) return std::string();
    const component::Copy* copy = context.components.copy_of(*library, *file.object);
    return copy != nullptr ? copy->version : std::string();
  };
  return {library, version_in(one), version_in(other)};
}

}  // namespace linkclash::facts

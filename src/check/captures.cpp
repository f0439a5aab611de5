#include "captures.hpp"

#include "linkclash/base/mangled_name.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/check/draft.hpp"
#include "linkclash/component/evidence.hpp"

namespace linkclash::check {
namespace {

std::vector<Name> names_in(const component::Components& components, const binary::Object& object, Name sample) {
  const std::string_view scope = read_mangled_name(sample).scope;
  // Several libraries may share a namespace, as in google::.
  const ruleset::Library* library = components.library_of(sample);
  // ELF files come from many compilers, which leave different template instances out of line.
  const bool counts_templates = object.header().format == binary::Format::macho;
  std::vector<Name> names;
  for (const binary::Symbol& symbol : object.symbols()) {
    if (!symbol.defined) continue;
    const MangledName name = read_mangled_name(symbol.name);
    if (name.scope != scope || (name.is_template && !counts_templates)) continue;
    if (library == nullptr || components.library_of(symbol.name) == library) names.push_back(symbol.name);
  }
  return names;
}

}  // namespace

std::vector<Capture> captures_in(const process::Process& process) {
  std::vector<Capture> captures;
  for (loader::Index from = 0; from < process.map().size(); ++from) {
    const loader::File& victim = process.file(from);
    if (!victim.in_target) continue;
    const auto first = static_cast<std::ptrdiff_t>(captures.size());
    for (const loader::Binding& binding : process.map().contested(from)) {
      if (!binding.reference->defined || binding.definition == nullptr) continue;
      // A copy relocation moves a library's variable into the program on purpose.
      if (((binding.definition->uses | binding.reference->uses) & binary::Use::copy) != 0) continue;
      const loader::File& captor = process.file(binding.to);
      if (same_owner(victim, captor)) continue;
      auto capture = std::ranges::find(captures.begin() + first, captures.end(), binding.to, &Capture::to);
      if (capture == captures.end()) capture = captures.insert(capture, {from, binding.to, &victim, &captor});
      capture->bindings.push_back(&binding);
    }
  }
  return captures;
}

Overlap name_overlap(const component::Components& components, const binary::Object& one, const binary::Object& other,
                     Name sample) {
  const std::vector<Name> names = names_in(components, one, sample);
  const auto shared = std::ranges::count_if(names, [&](Name name) { return other.defines(name); });
  return {static_cast<std::size_t>(shared), std::min(names.size(), names_in(components, other, sample).size())};
}

bool Versions::differ() const { return known() && compare_versions(one, other) != 0; }

bool Versions::incompatible() const { return known() && !component::same_abi(*library, one, other); }

Versions versions_of(const component::Components& components, const ruleset::Library* library, const loader::File& one,
                     const loader::File& other) {
  const auto version_in = [&](const loader::File& file) {
    if (library == nullptr || file.object == nullptr) return std::string();
    const component::Copy* copy = components.copy_of(*library, *file.object);
    return copy != nullptr ? copy->version : std::string();
  };
  return {library, version_in(one), version_in(other)};
}

}  // namespace linkclash::check

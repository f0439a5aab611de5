#include "captures.hpp"

#include "linkclash/base/mangled_name.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/check/draft.hpp"
#include "linkclash/component/evidence.hpp"

namespace linkclash::check {
namespace {

std::vector<Name> names_in(const component::Components& components, const binary::Object& object, Name sample,
                           bool counts_templates) {
  const std::string_view scope = read_mangled_name(sample).scope;
  // Several libraries may share a namespace, as in google::.
  const ruleset::Library* library = components.library_of(sample);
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
  const auto measure = [&](bool counts_templates, std::size_t least_percent) {
    const std::vector<Name> names = names_in(components, one, sample, counts_templates);
    const auto shared = std::ranges::count_if(names, [&](Name name) { return other.defines(name); });
    const std::size_t smaller = std::min(names.size(), names_in(components, other, sample, counts_templates).size());
    return Overlap{static_cast<std::size_t>(shared), smaller, least_percent};
  };
  const Overlap plain = measure(/*counts_templates=*/false, 90);
  // ELF files come from many compilers, which leave different template instances out of line.
  if (plain.suggests_two_versions() || one.header().format == binary::Format::elf) return plain;
  // With templates, real copies of one release agreed on 89% to 97%, and of different releases on 51% to 85%.
  return measure(/*counts_templates=*/true, 87);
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

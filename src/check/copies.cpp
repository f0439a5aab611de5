#include "copies.hpp"

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::check {
namespace {

/// Empty when the target links no archive that defines the symbol.
std::string archive_defining(const buildtree::BuildTree& build, const buildtree::Target& target, Name symbol) {
  for (const std::string& archive : target.archives) {
    for (const buildtree::Member& member : build.members_of(archive)) {
      if (member.object != nullptr && member.object->defines(symbol)) return std::string(base_name(archive));
    }
  }
  return {};
}

}  // namespace

loader::Index provider(const loader::LinkMap& map, loader::Index from, const binary::Symbol& symbol) {
  if (symbol.uses == 0 || (symbol.uses & binary::Use::copy) != 0) return symbol.defined ? from : loader::none;
  return map.bind(from, symbol).to;
}

loader::Index provider(const loader::LinkMap& map, loader::Index from, Name name) {
  const binary::Object* object = map[from].file->object;
  if (object == nullptr) return from;
  for (const binary::Symbol* symbol : object->definitions(name)) {
    if (symbol->uses != 0) return provider(map, from, *symbol);
  }
  return from;
}

bool is_installed(const loader::File& file) {
  return file.package != nullptr && file.package->archive.empty() &&
         file.package->manager != environment::Manager::checkout;
}

std::string both_named(const loader::File& one, const loader::File& other) {
  const bool by_file = same_owner(one, other);
  const std::string first = by_file ? one.label : owner_name(one);
  const std::string second = by_file ? other.label : owner_name(other);
  return concat(std::min(first, second), " and ", std::max(first, second));
}

Origin show_targets(Draft& draft, const Context& context, const loader::File& one, const loader::File& other,
                    Name symbol) {
  Origin origin;
  for (const loader::File* file : {&one, &other}) {
    const buildtree::Target* target = context.build.target_of(file->path);
    if (target == nullptr) continue;
    const std::string archive = archive_defining(context.build, *target, symbol);
    draft.detail("target", archive.empty() ? target->name : concat(target->name, " links ", archive));
    if (archive.empty()) continue;
    origin.archive = archive;
    add_once(origin.targets, target->name);
  }
  std::ranges::sort(origin.targets);
  return origin;
}

void advise_separation(Draft& draft, const Context& context, const loader::File& one, const loader::File& other,
                       Name symbol) {
  const auto [archive, targets] = show_targets(draft, context, one, other, symbol);
  if (archive.empty()) return;
  const bool is_macho = one.object->header().format == binary::Format::macho;
  draft.fix = concat("If they should share its state, build ", archive, " as one shared library. If not, link ",
                     in_words(targets), " with ", is_macho ? "-Wl,-load_hidden," : "-Wl,--exclude-libs,", archive,
                     ", which keeps each copy private.");
}

}  // namespace linkclash::check

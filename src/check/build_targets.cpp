#include "build_targets.hpp"

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::check {
namespace {

/// Empty when the target links no archive that defines the symbol.
std::string archive_defining(const buildtree::BuildTree& build, const buildtree::Product& target, Name symbol) {
  for (const std::string& archive : target.archives) {
    for (const buildtree::Member& member : build.members_of(archive)) {
      if (member.object != nullptr && member.object->defines(symbol)) return std::string(base_name(archive));
    }
  }
  return {};
}

}  // namespace

Origin show_targets(Hazard& hazard, const Context& context, const loader::File& one, const loader::File& other,
                    Name symbol) {
  Origin origin;
  for (const loader::File* file : {&one, &other}) {
    const buildtree::Product* target = context.build.target_of(file->path);
    if (target == nullptr) continue;
    const std::string archive = archive_defining(context.build, *target, symbol);
    hazard.detail("target", archive.empty() ? target->name : concat(target->name, " links ", archive));
    if (archive.empty()) continue;
    origin.archive = archive;
    add_once(origin.targets, target->name);
  }
  std::ranges::sort(origin.targets);
  return origin;
}

void advise_separation(Hazard& hazard, const Context& context, const loader::File& one, const loader::File& other,
                       Name symbol) {
  const auto [archive, targets] = show_targets(hazard, context, one, other, symbol);
  if (archive.empty()) return;
  hazard.fix =
      concat("If they should share its state, build ", archive, " as one shared library. If not, link ",
             in_words(targets), " with ", context.loader.hiding_flag, archive, ", which keeps each copy private.");
}

}  // namespace linkclash::check

#include "ties.hpp"

#include "linkclash/base/path.hpp"

namespace linkclash::environment {
namespace {

/// Its top-level folders, and the file names of its libraries.
Names places_of(const Bundle& bundle) {
  Names places;
  for (const PackageFile& file : bundle.package.files) {
    const std::string_view path = file.path;
    const std::string_view name = base_name(path);
    places.insert(path.substr(0, path.find('/')));
    if (matches_any({"lib*.so*", "*.dylib", "*.dll"}, name)) places.insert(name);
  }
  return places;
}

bool opens_globally(const source::Archive& archive) {
  return std::ranges::any_of(archive.members, [&](const source::Member& member) {
    if (member.kind != source::FileKind::file || !member.path.ends_with(".py")) return false;
    try {
      const Blob text = archive.content(member);
      return contains(text.data, "RTLD_GLOBAL") || contains(text.data, "setdlopenflags");
    } catch (const Error&) {
      return true;  // It might.
    }
  });
}

}  // namespace

Ties::Ties(const Group& bundles) {
  for (const Bundle* bundle : bundles) {
    const std::string_view name = bundle->normal_name;
    if (opens_globally(*bundle->archive)) global_openers_.insert(name);
    for (const std::string_view place : places_of(*bundle)) by_place_[place].insert(name);
    for (const Requirement& requirement : bundle->package.requirements) by_requirement_[requirement.name].insert(name);
  }
}

Names Ties::of(const Bundle& bundle) const {
  Names tied = global_openers_;
  const auto add = [&tied](const Names& more) { tied.insert(more.begin(), more.end()); };
  for (const std::string_view place : places_of(bundle)) add(by_place_.at(place));
  if (by_requirement_.contains(bundle.normal_name)) add(by_requirement_.at(bundle.normal_name));
  return tied;
}

}  // namespace linkclash::environment

// Internal. Which archive members a static link takes, and which definition each symbol gets.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "linkclash/binary/object_cache.hpp"
#include "linkclash/buildtree/build_tree.hpp"

namespace linkclash::buildtree {

/// An object file, archive member or shared library that a link used.
struct Unit {
  const binary::Object* object = nullptr;
  const Input* input = nullptr;
  const Member* member = nullptr;  ///< Null unless it came from an archive.

  /// The object file that BuildTree::compilations may know.
  [[nodiscard]] std::string_view path() const { return member != nullptr ? member->path : input->path; }
};

struct Link {
  std::vector<Unit> units;  ///< In the order that the linker took them.
  std::unordered_map<Name, std::size_t> definers;
  /// False when an object file was gone or was bitcode, so that the real link may have gone otherwise.
  bool exact = true;

  /// Null when nothing on the link line defines the symbol.
  [[nodiscard]] const Unit* definer(Name name) const;
};

Link replay_link(const Product& target, const BuildTree& build, const binary::ObjectCache& objects);

}  // namespace linkclash::buildtree

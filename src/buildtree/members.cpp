#include "members.hpp"

#include <deque>

#include "linkclash/base/magic.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/binary/archive.hpp"

namespace linkclash::buildtree {
namespace {

/// A linker script may stand in for an archive, as glibc's libm.a does.
bool is_linker_script(std::string_view content) {
  return !has(content, '\0') && (contains(content, "GROUP") || contains(content, "INPUT"));
}

Member read_member(const source::Tree& tree, const std::string& archive, binary::ArchiveMember& stored) {
  Member member{std::string(base_name(stored.name))};
  try {
    if (stored.external) {
      const std::string path = join_path(dir_name(archive), stored.name);
      stored.content = tree.read(path);
      member.path = tree.real_path(path).value_or(path);
    }
    if (is_binary(recognise(stored.content.data))) member.object = binary::read_object(stored.content);
  } catch (const Error& error) {
    fail("member ", stored.name, ": ", error.what());
  }
  return member;
}

}  // namespace

bool has_symbols(const binary::Object* object) {
  static const Name slim_lto_marker("__gnu_lto_slim");
  return object != nullptr && !object->defines(slim_lto_marker);
}

std::vector<Member> read_members(const source::Tree& tree, const std::string& archive, const Product* maker) {
  const Blob file = tree.read(archive);
  const Magic magic = recognise(file.data);
  if (magic == Magic::fat || (magic != Magic::ar && is_linker_script(file.data))) return {};

  // An archive keeps only base names, which may repeat; they are in the order of the command that made it.
  std::map<std::string_view, std::deque<std::string_view>> origins;
  if (maker != nullptr) {
    for (const std::string& object : maker->objects) origins[base_name(object)].push_back(object);
  }
  std::vector<Member> members;
  for (binary::ArchiveMember& stored : binary::read_archive(file)) {
    Member& member = members.emplace_back(read_member(tree, archive, stored));
    const auto origin = origins.find(member.name);
    if (stored.external || origin == origins.end() || origin->second.empty()) continue;
    member.path = origin->second.front();
    origin->second.pop_front();
  }
  return members;
}

}  // namespace linkclash::buildtree

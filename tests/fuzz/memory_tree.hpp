// Several files in one fuzz input. A line "==> PATH" starts each file, and "==> PATH -> TARGET" is a symlink.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "linkclash/base/error.hpp"
#include "linkclash/source/archive_tree.hpp"
#include "source/unpack.hpp"

namespace linkclash::fuzz {

struct File {
  std::string path;
  std::string content;
};

inline std::vector<File> split_files(std::string_view input) {
  constexpr std::string_view mark = "\n==> ";
  std::vector<File> files;
  for (std::size_t start = input.find(mark); start != std::string_view::npos;) {
    start += mark.size();
    const std::size_t end = input.find(mark, start);
    const std::string_view part = input.substr(start, end - start);
    const std::string_view path = part.substr(0, part.find('\n'));
    files.push_back({std::string(path), std::string(part.substr(std::min(path.size() + 1, part.size())))});
    start = end;
  }
  return files;
}

inline std::shared_ptr<const source::Layer> tree_of(source::Archive archive) {
  auto tree = std::make_shared<source::ArchiveTree>();
  tree->add_layer(std::make_shared<const source::Archive>(std::move(archive)), {});
  return tree;
}

inline std::shared_ptr<const source::Layer> tree_of(const std::vector<File>& files) {
  constexpr std::string_view arrow = " -> ";
  source::Archive archive;
  for (const File& file : files) {
    const std::size_t end = file.path.find(arrow);
    source::Member member{.path = source::member_path(file.path.substr(0, end))};
    if (end != std::string::npos) {
      member.kind = source::FileKind::symlink;
      member.link = file.path.substr(end + arrow.size());
    } else {
      member.size = file.content.size();
      member.head = file.content;
    }
    if (!member.path.empty()) archive.members.push_back(std::move(member));
  }
  return tree_of(std::move(archive));
}

}  // namespace linkclash::fuzz

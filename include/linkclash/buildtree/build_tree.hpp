// Internal. What a build folder records of how its files were made.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "linkclash/binary/object.hpp"
#include "linkclash/buildtree/folder.hpp"
#include "linkclash/environment/environment.hpp"

namespace linkclash::buildtree {

/// One file on a link line.
struct Input {
  enum class Kind : std::uint8_t { object, archive, shared };

  Kind kind = Kind::object;
  std::string path;
  bool whole = false;  ///< Every member is linked, needed or not.
  int group = 0;       ///< Equal within one --start-group, and 0 outside any.
};

/// One link command, or the commands that make one archive. Paths are absolute, and real when the file exists.
struct Product {
  std::string name;
  std::string output;
  std::vector<std::string> objects;
  std::vector<std::string> archives;  ///< In the order of the link line, each once.
  std::vector<Input> inputs;          ///< In that order, with repeats.
  std::vector<std::string> roots;     ///< Symbols that -u asks for.
  bool is_archive = false;
  /// lld, mold and Apple's linker go back to an archive that they have passed; GNU ld and gold do so only in a group.
  bool remembers_archives = false;
};

/// How one object file was compiled.
struct Compilation {
  std::string source;  ///< Empty when unknown.
  /// Its -D, -U, -m and -f options, sorted, when a record gives them.
  std::optional<std::vector<std::string>> options;
  /// Every file that it read, as the compiler spelled it. `directory` finds them.
  std::vector<Name> headers;
  Directory directory;
};

struct Member {
  std::string name;
  std::string path;  ///< The object file that it was made from; empty when unknown.
  /// Null for what is neither ELF nor Mach-O, such as LLVM bitcode.
  std::shared_ptr<const binary::Object> object;
};

struct BuildTree {
  std::vector<Product> targets;       ///< Those that were built, sorted by output.
  std::vector<std::string> archives;  ///< Every static library in the folder or on a link line, sorted.
  std::map<std::string, std::vector<Member>, std::less<>> members;  ///< Of each of those that could be read.
  std::map<std::string, Compilation, std::less<>> compilations;     ///< By object file.
  std::vector<Problem> problems;
  std::vector<environment::Gap> gaps;

  /// The target that makes a file, or null.
  [[nodiscard]] const Product* target_of(std::string_view real_path) const;
  /// Null when the build kept no record of the object file.
  [[nodiscard]] const Compilation* compilation_of(std::string_view real_path) const;
  /// Empty for an archive that could not be read.
  [[nodiscard]] std::span<const Member> members_of(std::string_view archive) const;
};

/// Empty, at no cost, for an environment that holds no build folder.
BuildTree read_build_tree(const environment::Environment& environment);

}  // namespace linkclash::buildtree

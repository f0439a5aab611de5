// The files that a catalog knows, and what lies at each path that a search has tried.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "linkclash/loader/catalog.hpp"

namespace linkclash::loader {

struct Probe {
  const File* file = nullptr;
  std::string problem;  ///< Why the file that is there could not be read. With no `file` either, nothing is there.
};

class FileTable {
 public:
  FileTable(const environment::Environment& environment, const binary::ObjectCache& objects);

  [[nodiscard]] const environment::Environment& environment() const { return environment_; }
  [[nodiscard]] const source::Tree& tree() const { return *environment_.tree; }
  [[nodiscard]] const std::deque<File>& all() const { return files_; }

  /// The target's files that can be loaded, by path.
  [[nodiscard]] const std::vector<const File*>& target() const { return targets_.back(); }
  const Probe& probe(const std::string& path);
  /// A file that was not seen. Those with one `identity` are taken for links to one file.
  const File& assume(std::string_view path, Presence presence, std::string_view identity = {});

 private:
  void read_target();
  /// A file that the environment does not list, as in a checkout's build folder, but that is no system library.
  [[nodiscard]] bool is_users_own(const std::string& real_path) const;
  File& add(std::string path);
  Probe take_in(const std::string& real_path, source::FileId id, bool in_target);

  const environment::Environment& environment_;
  const binary::ObjectCache& objects_;
  std::deque<File> files_;
  std::deque<std::vector<const File*>> targets_;  ///< Each state of the list is kept, since a caller may be reading it.
  std::unordered_map<std::string, Probe> probes_;
  std::map<source::FileId, std::uint32_t> identities_;
  std::unordered_map<std::string, const File*> assumed_;
  std::unordered_map<std::string, std::uint32_t> assumed_identities_;
};

/// Empty when the file is missing or unreadable: a loader goes on without such a configuration file.
Blob read_if_present(const source::Tree& tree, std::string_view path);
/// Splits at any of the separators, and drops empty fields.
std::vector<std::string> words(std::string_view text, std::string_view separators);

}  // namespace linkclash::loader

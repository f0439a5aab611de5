// Finding the file for a name. A search does not depend on what is loaded, so each is made once and kept.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "file_table.hpp"
#include "linkclash/loader/link_map.hpp"

namespace linkclash::loader {

struct Site;

struct Found {
  /// For a search that found nothing.
  [[nodiscard]] Failure as_failure(Index at, Resolution need) const;

  const File* file = nullptr;
  std::string path;
  FoundBy how = FoundBy::nothing;
  const File* search_path_owner = nullptr;
  std::vector<std::string> sought;  ///< Only for a miss.
  /// dyld: the paths that were tried, in order. A loaded image with one of them as its install name is taken instead.
  std::vector<Name> candidates;
  bool is_redirected = false;  ///< Windows: by a manifest, so that no loaded module of the name answers.
  Failure::Kind failure = Failure::Kind::missing_library;
  std::string detail;
  const File* refused = nullptr;
  Site* site = nullptr;  ///< Of `file`, once it has been loaded this way.
};

struct Folder {
  std::string path;  ///< Real, when it exists.
  bool exists = false;
  std::vector<std::string> subfolders;  ///< Tried before it: those for the processor's capabilities.
};
using Folders = std::vector<const Folder*>;

/// A file with all that decides where its needs are sought: where it was found, and who led to it.
struct Site {
  const File* file = nullptr;
  std::string path;
  const Site* parent = nullptr;  ///< Whose need it is.
  const Site* caller = nullptr;  ///< Who opened the first of the parents.
  const Site* program = nullptr;
  Folders run_path;  ///< Its own, expanded.
  std::vector<std::optional<Found>> needs;
  std::unordered_map<Name, Found> opened;
};

/// One search in progress. Each `try_` returns whether the search is over.
class Search {
 public:
  /// What a loader does on meeting a file that it cannot load.
  enum class OnRefusal : std::uint8_t { stop, skip_other_architectures, skip };

  Search(FileTable& files, const Platform& platform, OnRefusal on_refusal, std::string_view name)
      : files_(files), platform_(platform), on_refusal_(on_refusal), name_(name) {}

  [[nodiscard]] std::string_view name() const { return name_; }

  bool try_file(const std::string& path, FoundBy how, const File* owner = nullptr);
  bool try_folders(const Folders& folders, FoundBy how, const File* owner = nullptr);
  /// Records a place for the report of a miss. The text must outlive the search.
  void note_place(std::string_view place) { places_.push_back(place); }
  void assume(const File& file);
  [[nodiscard]] bool succeeded() const { return found_.file != nullptr; }
  [[nodiscard]] Found finish();

 private:
  bool refuse_unread(const std::string& path, std::string_view problem);
  bool refuse(const std::string& path, const File* file, Failure::Kind kind, std::string_view cause, bool skippable);

  FileTable& files_;
  const Platform& platform_;
  OnRefusal on_refusal_;
  std::string_view name_;
  std::vector<std::string_view> places_;
  Found found_;
};

}  // namespace linkclash::loader

#include "search.hpp"

#include "linkclash/base/magic.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::loader {

Failure Found::as_failure(Index at, Resolution need) const {
  Failure result{.kind = failure, .at = at, .need = std::move(need), .detail = detail, .refused = refused};
  if (failure == Failure::Kind::unloadable) result.complaint = detail;
  return result;
}

bool Search::try_file(const std::string& path, FoundBy how, const File* owner) {
  const Probe& probe = files_.probe(path);
  if (probe.file == nullptr) return !probe.problem.empty() && refuse_unread(path, probe.problem);
  const binary::Header& header = probe.file->object->header();
  if (const std::string mismatch = platform_mismatch(header, platform_); !mismatch.empty()) {
    return refuse(path, probe.file, Failure::Kind::wrong_architecture, mismatch,
                  header.format != binary::Format::macho);
  }
  if (header.kind != binary::ObjectKind::shared && header.kind != binary::ObjectKind::executable) {
    return refuse(path, probe.file, Failure::Kind::unloadable, "it is not a shared library", false);
  }
  found_ = {.file = probe.file, .path = path, .how = how, .search_path_owner = owner};
  return true;
}

bool Search::try_folders(const Folders& folders, FoundBy how, const File* owner) {
  for (const Folder* folder : folders) {
    note_place(folder->path);
    if (!folder->exists) continue;
    for (const std::string& subfolder : folder->subfolders) {
      if (try_file(join_path(subfolder, name_), how, owner)) return true;
    }
    if (try_file(join_path(folder->path, name_), how, owner)) return true;
  }
  return false;
}

/// A check reports the target's own unreadable files, but none looks at those of the system.
bool Search::refuse_unread(const std::string& path, std::string_view problem) {
  const source::Tree& tree = files_.tree();
  const environment::Environment& environment = files_.environment();
  const std::string real = tree.real_path(path).value_or(path);
  if (!std::ranges::binary_search(environment.binaries, real) && !environment.excludes(real)) {
    const Blob content = read_if_present(tree, real);
    if (!content.data.empty() && !is_binary(recognise(content.data))) {
      return refuse(path, nullptr, Failure::Kind::unloadable, "it is not a shared library", false);
    }
    source::note_truncated(tree.display(real), problem);
  }
  return refuse(path, nullptr, Failure::Kind::unreadable, problem, false);
}

bool Search::refuse(const std::string& path, const File* file, Failure::Kind kind, std::string_view cause,
                    bool skippable) {
  const bool stops = on_refusal_ == OnRefusal::stop || (on_refusal_ != OnRefusal::skip && !skippable);
  if (stops || found_.detail.empty()) {
    found_.failure = kind;
    found_.refused = file;
    found_.detail = concat(files_.tree().display(path), ": ", cause);
  }
  return stops;
}

void Search::assume(const File& file) { found_ = {.file = &file, .path = file.path, .how = FoundBy::assumption}; }

Found Search::finish() {
  if (found_.file != nullptr) return std::move(found_);
  // Thousands of needs, each missing from thousands of folders, would fill the memory.
  constexpr std::size_t most_listed = 256;
  const std::size_t listed = std::min(places_.size(), most_listed);
  for (const std::string_view place : std::span(places_).first(listed)) {
    add_once(found_.sought, files_.tree().display(place));
  }
  if (listed < places_.size()) found_.sought.push_back(counted(places_.size() - listed, "more place"));
  return std::move(found_);
}

}  // namespace linkclash::loader

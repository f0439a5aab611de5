#include "file_table.hpp"

#include <array>

#include "linkclash/base/parallel.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::loader {

FileTable::FileTable(const environment::Environment& environment, const binary::ObjectCache& objects)
    : environment_(environment), objects_(objects) {
  read_target();
}

void FileTable::read_target() {
  const std::vector<std::string>& paths = environment_.binaries;
  std::vector<source::FileId> ids(paths.size());
  parallel_for(paths.size(), [&](std::size_t i) {
    if (objects_.get(paths[i]).object != nullptr) ids[i] = tree().status(paths[i]).id;
  });

  std::vector<const File*>& loadable = targets_.emplace_back();
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const File* file = (probes_[paths[i]] = take_in(paths[i], ids[i], true)).file;
    if (file == nullptr) continue;
    const binary::ObjectKind kind = file->object->header().kind;
    if (kind == binary::ObjectKind::executable || kind == binary::ObjectKind::shared) loadable.push_back(file);
  }
}

bool FileTable::is_users_own(const std::string& real_path) const {
  if (!environment_.python) return false;
  if (const environment::Package* package = environment_.owner(real_path)) {
    return package->manager == environment::Manager::checkout || package->manager == environment::Manager::pip;
  }
  const std::array<std::string_view, 8> systems = {
      "/usr", "/lib", "/lib64", "/bin", "/opt", "/nix", environment_.python->prefix, environment_.python->base_prefix};
  return std::ranges::none_of(systems, [&](std::string_view folder) { return is_within(real_path, folder); });
}

const Probe& FileTable::probe(const std::string& path) {
  if (const auto known = probes_.find(path); known != probes_.end()) return known->second;
  const std::optional<std::string> real = tree().real_path(path);
  Probe result;
  if (real && *real != path) {
    result = probe(*real);
  } else if (real) {
    const source::Status status = tree().status(path);
    if (status.kind == source::FileKind::file) result = take_in(path, status.id, is_users_own(path));
    if (result.file != nullptr && result.file->in_target) {
      // At the end, since the inventory goes by places in the list.
      targets_.emplace_back(targets_.back()).push_back(result.file);
    }
  }
  return probes_[path] = std::move(result);
}

const File& FileTable::assume(std::string_view path, Presence presence, std::string_view identity) {
  const File*& known = assumed_[std::string(path)];
  if (known != nullptr) return *known;
  File& file = add(std::string(path));
  file.display = file.label = file.path;
  file.presence = presence;
  if (!identity.empty()) file.identity = assumed_identities_.emplace(identity, file.id).first->second;
  known = &file;
  return file;
}

File& FileTable::add(std::string path) {
  File& file = files_.emplace_back();
  file.id = file.identity = static_cast<std::uint32_t>(files_.size() - 1);
  file.path = std::move(path);
  return file;
}

Probe FileTable::take_in(const std::string& real_path, source::FileId id, bool in_target) {
  const binary::ReadResult& read = objects_.get(real_path);
  if (read.object == nullptr) return {nullptr, read.problem};
  File& file = add(real_path);
  if (id != source::FileId{}) file.identity = identities_.emplace(id, file.id).first->second;
  file.display = tree().display(real_path);
  file.label = environment_.short_path(real_path);
  file.object = read.object.get();
  file.package = environment_.owner(real_path);
  file.in_target = in_target;
  return {&file, {}};
}

Blob read_if_present(const source::Tree& tree, std::string_view path) {
  try {
    return tree.is_file(path) ? tree.read(path) : Blob{};
  } catch (const Error&) {
    return {};
  }
}

std::vector<std::string> words(std::string_view text, std::string_view separators) {
  std::vector<std::string> result;
  for (std::size_t at = text.find_first_not_of(separators); at != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, at);
    result.emplace_back(text.substr(at, end - at));
    at = text.find_first_not_of(separators, end);
  }
  return result;
}

}  // namespace linkclash::loader

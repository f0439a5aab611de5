// A wheel's RPATH or RUNPATH names a folder that installing the wheel does not control.
#include <array>

#include "../release.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::check {
namespace {

using loader::File;

/// What follows the token for the file's own folder; nothing when the entry has no such token.
std::optional<std::string_view> after_origin(std::string_view entry) {
  for (const std::string_view token : {"$ORIGIN", "${ORIGIN}", "@loader_path"}) {
    if (entry.starts_with(token)) return entry.substr(token.size());
  }
  return std::nullopt;
}

bool escapes(const Context& context, const File& file, std::string_view entry) {
  if (file.object->header().format == binary::Format::macho) {
    // macOS seals its own folders, and the program is the environment's Python.
    if (is_within(entry, "/usr/lib") || is_within(entry, "/System") || entry.starts_with("@executable_path")) {
      return false;
    }
  }
  const std::optional<std::string_view> rest = after_origin(entry);
  const auto& python = context.environment.python;
  if (!rest || !python) return !rest;
  // Wheels also install libraries into the prefix's lib/, three folders above site-packages.
  const std::string folder = normal_path(concat(dir_name(file.path), *rest));
  const auto holds_it = [&](const std::string& site) { return is_within(folder, site); };
  if (std::ranges::any_of(python->site_folders, holds_it)) return false;
  return std::ranges::none_of(std::array{"lib", "lib64", "bin"},
                              [&](const char* name) { return is_within(folder, join_path(python->prefix, name)); });
}

void audit_wheel(const Context& context, const facts::Wheel& wheel, Hazards& hazards) {
  std::vector<const File*> files;
  std::vector<std::string> entries;
  bool uses_working_folder = false;
  for (const File* file : wheel.files()) {
    const binary::Header& header = file->object->header();
    const std::vector<std::string>& path = header.has_runpath ? header.runpath : header.rpath;
    if (wheel.promise_for(*file) == nullptr || (path.size() == 1 && path[0].empty())) continue;
    for (const std::string& entry : path) {
      if (!escapes(context, *file, entry)) continue;
      add_once(files, file);
      add_once(entries, entry.empty() ? "an empty entry" : entry);
      uses_working_folder = uses_working_folder || entry.empty() || !contains("/$@", entry.substr(0, 1));
    }
  }
  if (files.empty()) return;

  Hazard hazard = wheel_hazard(wheel, "escaping-search-path",
                               wheel.is_portable() ? Conflict::indicated : Conflict::none, Reach::unknown, "");
  hazard.message =
      concat(wheel.package().name, " searches for libraries outside its installation: ", in_words(entries, 3));
  hazard.effect = concat(name_files(files), " will load whatever a user's machine has there under a needed name",
                         uses_working_folder ? "; a relative or empty entry counts from the current folder" : "");
  for (const File* file : files) hazard.blame(*file);
  hazards.push_back(std::move(hazard));
}

}  // namespace

extern const Check escaping_search_path = {.audit = each_wheel<audit_wheel>};

}  // namespace linkclash::check

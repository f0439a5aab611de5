// Recognises manifests, and reads their text.

#include <algorithm>
#include <filesystem>
#include <toml.hpp>

#include "linkclash/base/bytes.hpp"
#include "linkclash/base/error.hpp"
#include "linkclash/base/host_files.hpp"
#include "linkclash/base/path.hpp"
#include "readers.hpp"

namespace linkclash::manifest {
namespace {

namespace fs = std::filesystem;

std::string from_utf16(std::string_view text, const std::string& path) {
  const Bytes bytes(text, text.starts_with('\xFF') ? std::endian::little : std::endian::big);
  std::u16string units;
  for (std::size_t at = 2; bytes.holds(at, 2); at += 2) units += static_cast<char16_t>(bytes.read<std::uint16_t>(at));
  try {
    return fs::path(units).string();
  } catch (const fs::filesystem_error&) {
    fail(path, ": it starts as UTF-16, and is not");
  }
}

/// A lock that was saved under another name, as for `diff`, is known by what it holds.
Kind kind_of(const std::string& path) {
  const std::string name = lower(base_name(path));
  if (name.ends_with(".txt") || name.ends_with(".in"))
    return name == "cmakelists.txt" || name == "cmakecache.txt" ? Kind::none : Kind::requirements;
  if (name.ends_with(".yml") || name.ends_with(".yaml")) return Kind::conda;
  if (!name.ends_with(".toml") && !contains(name, ".lock")) return Kind::none;
  const std::string text = concat('\n', read_text(path));
  // A project may have no requirements, but every tool gives its lock a header.
  if (contains(name, "lock") && trim(text).empty()) fail(path, ": it is empty, as when writing a lock has failed");
  if (contains(text, "\nenvironments:")) return Kind::pixi_lock;
  if (contains(text, "\ncontent-hash") || name == "poetry.lock") return Kind::poetry_lock;
  if (contains(text, "\nlock-version") || name.starts_with("pylock.")) return Kind::pylock;
  if (name.ends_with(".toml")) return Kind::project;
  return contains(text, "\n[[package]]") || name == "uv.lock" ? Kind::uv_lock : Kind::requirements;
}

/// A folder with an environment or built files in it means those.
bool holds_built_files(const std::string& folder) {
  std::error_code error;
  const fs::recursive_directory_iterator end;
  for (fs::recursive_directory_iterator at(folder, fs::directory_options::skip_permission_denied, error);
       !error && at != end; at.increment(error)) {
    const std::string name = at->path().filename().string();
    if (name == ".git" || name == "node_modules") at.disable_recursion_pending();
    if (matches_any({"pyvenv.cfg", "conda-meta", "*.dist-info", "*.whl", "*.conda", "*.so", "*.so.*", "*.dylib",
                     "*.pyd", "*.dll", "*.o", "CMakeCache.txt", "build.ninja"},
                    name))
      return true;
  }
  return false;
}

}  // namespace

std::string read_text(const std::string& path) {
  constexpr std::uintmax_t largest = 64 << 20;
  std::error_code unknown;
  if (const std::uintmax_t size = fs::file_size(path, unknown); !unknown && size > largest)
    fail(path, ": it is larger than 64 MiB, which no manifest is");
  std::string bytes = read_host_file(path);
  if (has_utf16_mark(bytes)) bytes = from_utf16(bytes, path);
  if (contains(bytes, {"\0", 1})) fail(path, ": it is not text");
  return replace_all(replace_all(without_mark(bytes), "\r\n", "\n"), "\r", "\n");
}

std::string beside(const std::string& file, std::string_view path) {
  return normal_path(join_path(dir_name(join_path(current_folder(), file)), path));
}

bool Requirement::is_exact() const {
  const std::string before_marker = text.substr(0, text.find(';'));
  return contains(before_marker, "==") && !contains(before_marker, "*");
}

const Location* Manifest::place_of(std::string_view package) const {
  const std::string name = normal_package_name(package);
  for (const auto* list : {&requirements, &conda_specs, &constraints}) {
    const auto found = std::ranges::find(*list, name, &Requirement::name);
    if (found != list->end() && !found->where.file.empty()) return &found->where;
  }
  return nullptr;
}

std::ptrdiff_t Manifest::position_of(std::string_view package) const {
  const auto found = std::ranges::find(requirements, package, &Requirement::name);
  return found == requirements.end() ? 0 : found - requirements.begin() + 1;
}

std::string manifest_in(const std::string& target) {
  std::error_code error;
  if (!fs::is_directory(target, error))
    return fs::is_regular_file(target, error) && kind_of(target) != Kind::none ? target : "";
  for (const char* name : {"uv.lock", "pylock.toml", "poetry.lock", "pixi.lock", "requirements.txt", "environment.yml",
                           "pyproject.toml"}) {
    const std::string path = normal_path(join_path(target, name));
    if (fs::is_regular_file(path, error)) return holds_built_files(target) ? "" : path;
  }
  return {};
}

std::vector<Requirement> declared_beside(const Manifest& lock) {
  const std::string path = beside(lock.path, "pyproject.toml");
  if (!host_file_exists(path) || !contains(read_text(path), "[project]")) return {};
  std::vector<Requirement> bounds = read_manifest(path).requirements;
  std::erase_if(bounds, [](const Requirement& each) { return each.is_exact() || contains(each.text, "/"); });
  for (Requirement& each : bounds) {
    if (const std::size_t open = each.text.find('['); open != std::string::npos)
      each.text.erase(open, each.text.find(']') + 1 - open);
  }
  return bounds;
}

Manifest read_manifest(const std::string& path) {
  Manifest manifest{.path = path, .kind = kind_of(path)};
  manifest.is_complete = manifest.kind == Kind::poetry_lock || manifest.kind == Kind::pixi_lock;
  try {
    if (manifest.kind == Kind::requirements) {
      read_requirements(path, false, manifest);
    } else if (manifest.kind == Kind::project) {
      read_project(path, {}, manifest);
    } else if (manifest.kind == Kind::conda) {
      read_conda_file(manifest);
    } else if (manifest.kind != Kind::pixi_lock) {
      read_lock(manifest);
    }
  } catch (const toml::exception&) {
    fail(path, ": a value has the wrong type for its key");
  } catch (const std::out_of_range&) {
    fail(path, ": a key that this format requires is missing");
  }
  return manifest;
}

}  // namespace linkclash::manifest

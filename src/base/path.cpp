#include "linkclash/base/path.hpp"

#include "linkclash/base/text.hpp"

namespace linkclash {
namespace {

/// Where "-a34b3233" starts in a name, or npos.
std::size_t find_hash_suffix(std::string_view name) {
  constexpr std::size_t hash_size = 8;
  for (std::size_t dash = name.find('-'); dash != std::string_view::npos; dash = name.find('-', dash + 1)) {
    const std::size_t end = name.find_first_not_of("0123456789abcdef", dash + 1);
    if (end != std::string_view::npos && end - dash > hash_size && (name[end] == '.' || name[end] == '-')) return dash;
  }
  return std::string_view::npos;
}

}  // namespace

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view dir_name(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return {};
  return path.substr(0, slash == 0 ? 1 : slash);
}

std::string join_path(std::string_view folder, std::string_view name) {
  if (folder.empty() || name.starts_with('/')) return std::string(name);
  return concat(folder, folder.ends_with('/') ? "" : "/", name);
}

std::string normal_path(std::string_view path) {
  const bool absolute = path.starts_with('/');
  std::vector<std::string_view> kept;
  for (const std::string_view part : split(path, '/')) {
    if (part.empty() || part == ".") continue;
    if (part == ".." && !kept.empty() && kept.back() != "..") {
      kept.pop_back();
    } else if (part != ".." || !absolute) {
      kept.push_back(part);
    }
  }
  if (kept.empty()) return absolute ? "/" : ".";
  std::string result;
  for (const std::string_view part : kept) result.append(absolute || !result.empty() ? "/" : "").append(part);
  return result;
}

bool is_within(std::string_view path, std::string_view folder) {
  if (folder.empty() || !path.starts_with(folder)) return false;
  return path.size() == folder.size() || folder.ends_with('/') || path[folder.size()] == '/';
}

std::string_view relative_to(std::string_view path, std::string_view folder) {
  if (!is_within(path, folder)) return path;
  path.remove_prefix(folder.size());
  return path.starts_with('/') ? path.substr(1) : path;
}

std::string stable_file_name(std::string_view path) {
  std::string_view name = base_name(path);
  name = name.substr(0, find_hash_suffix(name));
  return std::string(name.substr(0, name.find('.', 1)));
}

bool has_hash_suffix(std::string_view path) { return find_hash_suffix(base_name(path)) != std::string_view::npos; }

}  // namespace linkclash

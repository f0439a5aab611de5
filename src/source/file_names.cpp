#include "linkclash/source/file_names.hpp"

#include <algorithm>
#include <array>

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::source {
namespace {

constexpr auto other_suffixes = std::to_array<std::string_view>({
    "a",   "c",    "cc",  "cfg", "class", "cmake", "cpp", "css",  "csv", "cu",  "cuh",  "d",   "dbg", "debug", "dwo",
    "dwp", "f90",  "gif", "go",  "gz",    "h",     "hpp", "html", "hxx", "inc", "ini",  "inl", "ipp", "java",  "jpg",
    "js",  "json", "map", "md",  "mo",    "npy",   "npz", "o",    "pl",  "pm",  "png",  "po",  "pxd", "py",    "pyc",
    "pyi", "pyx",  "rs",  "rst", "svg",   "toml",  "ts",  "ttf",  "txt", "xml", "yaml", "yml",
});
static_assert(std::ranges::is_sorted(other_suffixes));

constexpr auto kept_endings = std::to_array<std::string_view>(
    {".py", "__init__.pyi", ".pth", ".start", ".egg", ".egg-link", ".egg-info", ".conf", "pyvenv.cfg", "pyproject.toml",
     "os-release", "intro-install_plan.json", "/rpmdb.sqlite", "/_numpyconfig.h"});
constexpr auto kept_beginnings = std::to_array<std::string_view>(
    {"etc/", "info/index.json", "info/paths.json", "var/lib/dpkg/", "var/lib/rpm/Packages"});
constexpr auto kept_parts = std::to_array<std::string_view>(
    {".dist-info/", ".egg-info/", "EGG-INFO/", "conda-meta/", "lib/apk/db/", "ld.so.", "ld-musl-"});

}  // namespace

bool may_be_binary(std::string_view path) {
  const std::string_view name = base_name(path);
  const std::size_t dot = name.rfind('.');
  return dot == std::string_view::npos || !std::ranges::binary_search(other_suffixes, name.substr(dot + 1));
}

bool is_source_or_metadata(std::string_view path) {
  const auto ends_path = [&](std::string_view text) { return path.ends_with(text); };
  const auto starts_path = [&](std::string_view text) { return path.starts_with(text); };
  const auto is_in_path = [&](std::string_view text) { return contains(path, text); };
  if (path.ends_with(".zip") && contains(path, "-packages/")) return true;  // It may be on sys.path.
  return std::ranges::any_of(kept_endings, ends_path) || std::ranges::any_of(kept_beginnings, starts_path) ||
         std::ranges::any_of(kept_parts, is_in_path);
}

}  // namespace linkclash::source

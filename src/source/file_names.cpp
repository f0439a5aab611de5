#include "linkclash/source/file_names.hpp"

#include <algorithm>
#include <array>

#include "linkclash/base/path.hpp"

namespace linkclash::source {
namespace {

constexpr auto other_suffixes = std::to_array<std::string_view>({
    "a",   "c",    "cc",  "cfg", "class", "cmake", "cpp", "css",  "csv", "cu",  "cuh",  "d",   "dbg", "debug", "dwo",
    "dwp", "f90",  "gif", "go",  "gz",    "h",     "hpp", "html", "hxx", "inc", "ini",  "inl", "ipp", "java",  "jpg",
    "js",  "json", "map", "md",  "mo",    "npy",   "npz", "o",    "pl",  "pm",  "png",  "po",  "pxd", "py",    "pyc",
    "pyi", "pyx",  "rs",  "rst", "svg",   "toml",  "ts",  "ttf",  "txt", "xml", "yaml", "yml",
});
static_assert(std::ranges::is_sorted(other_suffixes));

}  // namespace

bool may_be_binary(std::string_view path) {
  const std::string_view name = base_name(path);
  const std::size_t dot = name.rfind('.');
  return dot == std::string_view::npos || !std::ranges::binary_search(other_suffixes, name.substr(dot + 1));
}

}  // namespace linkclash::source

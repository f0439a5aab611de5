// Internal. POSIX paths as text: nothing here touches a file system.
#pragma once

#include <string>
#include <string_view>

namespace linkclash {

std::string_view base_name(std::string_view path);
/// "/" for "/a", and empty for a name with no slash.
std::string_view dir_name(std::string_view path);
/// An absolute `name` replaces the folder, as in Python.
std::string join_path(std::string_view folder, std::string_view name);
/// Removes ".", ".." and doubled slashes. Wrong across symlinks, where Tree::real_path is right.
std::string normal_path(std::string_view path);
/// Whether `path` is `folder` or lies below it.
bool is_within(std::string_view path, std::string_view folder);
/// `path` seen from `folder`, or `path` itself when it is not within.
std::string_view relative_to(std::string_view path, std::string_view folder);

/// A file's name less all that a rebuild changes: "libgomp-a34b3233.so.1.0.0" gives "libgomp", and
/// "_core.cpython-312-x86_64-linux-gnu.so" gives "_core".
std::string stable_file_name(std::string_view path);
/// Whether the name carries the hash that auditwheel adds to make it unique.
bool has_hash_suffix(std::string_view path);

}  // namespace linkclash

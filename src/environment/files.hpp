// Reading the small files that describe an installation.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "linkclash/source/tree.hpp"

namespace linkclash::environment {

/// Throws Error for a size that no real metadata has.
void check_metadata_size(std::string_view path, std::uint64_t size);
/// Empty for a file that is missing. Throws Error for one that is unreadable or far too large.
Blob read_metadata(const source::Tree& tree, std::string_view path);
/// Empty for a file that cannot be had, whatever the cause.
std::string optional_text(const source::Tree& tree, std::string_view path);
/// The names in a folder, sorted and less AppleDouble files; none if it is unreadable, which the walk reports.
std::vector<std::string> names_in(const source::Tree& tree, std::string_view folder);
/// The real path of a folder, or empty.
std::string real_folder(const source::Tree& tree, std::string_view path);
/// A path of this machine, from the working directory.
std::string absolute_path(std::string_view path);
/// A variable of this process, or empty.
std::string host_variable(const char* name);

/// The values of every line "key: value" or "key = value". Keys ignore letter case. With a colon, as in mail headers,
/// an empty line ends the fields.
std::vector<std::string> field_values(std::string_view text, std::string_view key, char separator = ':');
/// The first of them, or empty.
std::string field_value(std::string_view text, std::string_view key, char separator = ':');

}  // namespace linkclash::environment

// Internal. What the command lines of compilers, linkers and archivers say.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "linkclash/buildtree/build_tree.hpp"
#include "shell.hpp"

namespace linkclash::buildtree {

/// Ninja deletes a response file after use, but its manifest has the text.
struct ResponseFile {
  std::string name;
  std::string content;
};

/// Puts the words of each @FILE in its place. Throws Error when one is unreadable.
Words expand_response_files(const Words& words, const Directory& directory, const ResponseFile& known = {});

/// The first thing that a script links or archives; nothing when it does neither. Throws Error with the cause.
std::optional<Product> parse_link_script(std::string_view script, Directory directory, const ResponseFile& known = {});
/// The same for one command whose response files are expanded.
std::optional<Product> parse_link_command(const Words& words, const Directory& directory);

/// The word after an option, or empty.
std::string_view option_value(const Words& words, std::string_view option);
/// The -D, -U, -m and -f options, sorted.
std::vector<std::string> code_options(const Words& words);
bool is_object_name(std::string_view path);
/// The name that a build file would give the target of an output: "util" for "lib/libutil.a".
std::string target_name(std::string_view output);

}  // namespace linkclash::buildtree

// Internal. The records that build systems keep as JSON. Each function throws Error with the cause.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shell.hpp"

namespace linkclash::buildtree {

struct CompileCommand {
  std::string directory;
  std::string source;
  Words words;
};

std::vector<CompileCommand> parse_compile_commands(std::string_view text);
/// The build folder that meson-info.json was written in.
std::string meson_build_folder(std::string_view text);

}  // namespace linkclash::buildtree

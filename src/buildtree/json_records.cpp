#include "json_records.hpp"

#include <nlohmann/json.hpp>

#include "linkclash/base/error.hpp"

namespace linkclash::buildtree {
namespace {

template <typename Read>
auto read_json(std::string_view text, const Read& read) {
  try {
    return read(nlohmann::json::parse(text));
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    fail(trim(message.substr(message.find(']') + 1)));  // After "[json.exception.parse_error.101]".
  }
}

}  // namespace

std::vector<CompileCommand> parse_compile_commands(std::string_view text) {
  return read_json(text, [](const nlohmann::json& document) {
    if (!document.is_array()) fail("it is not a list of commands");
    std::vector<CompileCommand> commands;
    for (const nlohmann::json& entry : document) {
      commands.push_back({entry.at("directory").get<std::string>(), entry.at("file").get<std::string>(),
                          entry.contains("arguments") ? entry.at("arguments").get<Words>()
                                                      : split_words(entry.at("command").get<std::string>())});
    }
    return commands;
  });
}

std::string meson_build_folder(std::string_view text) {
  return read_json(
      text, [](const nlohmann::json& document) { return document.at("directories").at("build").get<std::string>(); });
}

}  // namespace linkclash::buildtree

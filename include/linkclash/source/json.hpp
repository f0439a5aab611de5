// Internal. Reads JSON of any shape: what is absent or of another type is empty. Slow to compile; include it in few
// files.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "linkclash/base/error.hpp"

namespace linkclash::source {

using Json = nlohmann::json;

/// Throws Error, which calls the document `what`.
inline Json parse_json(std::string_view text, std::string_view what) {
  Json document = Json::parse(text, nullptr, false);
  if (document.is_discarded()) fail(what, " is not valid JSON");
  return document;
}

inline const Json& member(const Json& object, const char* key) {
  static const Json absent;
  const auto found = object.find(key);
  return found != object.end() ? *found : absent;
}

inline std::string text_of(const Json& value) { return value.is_string() ? value.get<std::string>() : ""; }

inline const Json::array_t& items_of(const Json& value) {
  static const Json::array_t none;
  return value.is_array() ? value.get_ref<const Json::array_t&>() : none;
}

}  // namespace linkclash::source

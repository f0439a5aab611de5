// Internal. A JSON value to print. It keeps nlohmann_json, which is slow to compile, in one source file.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace linkclash::report {

// NOLINTBEGIN(google-explicit-constructor): values convert, so that a document reads like its JSON.
class Json {
 public:
  struct Member;

  /// null
  Json();
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(const std::vector<std::string>& texts);
  Json(bool value);
  Json(std::int64_t value);
  template <std::integral Number>
  Json(Number value) : Json(static_cast<std::int64_t>(value)) {}
  Json(Json&& other) noexcept;
  Json& operator=(Json&& other) noexcept;
  ~Json();

  /// Members keep their order.
  static Json object(std::initializer_list<Member> members);
  /// An object that opens with the "schema" of linkclash's own documents.
  static Json document(std::initializer_list<Member> members);
  static Json array();
  /// An array of one.
  static Json array(Json item);
  template <typename Items, typename Convert>
  static Json array(const Items& items, const Convert& convert) {
    Json result = array();
    for (const auto& item : items) result.append(convert(item));
    return result;
  }
  static Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

  Json& append(Json item);
  /// Appends to an object.
  Json& add(std::initializer_list<Member> members);
  Json& set(std::string_view key, Json value);

  /// Indented ASCII that ends with a newline. Invalid UTF-8 becomes U+FFFD.
  [[nodiscard]] std::string dump() const;

 private:
  struct Value;
  std::unique_ptr<Value> value_;
};
// NOLINTEND(google-explicit-constructor)

struct Json::Member {
  std::string_view key;
  mutable Json value;  ///< Mutable, to be moved out of an initializer list.
};

}  // namespace linkclash::report

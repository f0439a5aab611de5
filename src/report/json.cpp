#include "linkclash/report/json.hpp"

#include <nlohmann/json.hpp>

#include "linkclash/base/text.hpp"

namespace linkclash::report {

struct Json::Value {
  nlohmann::ordered_json json;
};

Json::Json() : value_(std::make_unique<Value>()) {}
Json::Json(std::string_view text) : Json() { value_->json = std::string(text); }
Json::Json(const std::vector<std::string>& texts) : Json(array(texts, [](const std::string& text) { return text; })) {}
Json::Json(bool value) : Json() { value_->json = value; }
Json::Json(std::int64_t value) : Json() { value_->json = value; }
Json::Json(Json&& other) noexcept = default;
Json& Json::operator=(Json&& other) noexcept = default;
Json::~Json() = default;

Json Json::object(std::initializer_list<Member> members) {
  Json result;
  result.value_->json = nlohmann::ordered_json::object();
  result.add(members);
  return result;
}

Json Json::document(std::initializer_list<Member> members) { return std::move(object({{"schema", 1}}).add(members)); }

Json& Json::add(std::initializer_list<Member> members) {
  // Growing would copy every value so far: the keys are const, so the members cannot be moved.
  auto& object = value_->json.get_ref<nlohmann::ordered_json::object_t&>();
  object.reserve(object.size() + members.size() + 1);
  for (const Member& member : members) set(member.key, std::move(member.value));
  return *this;
}

Json Json::array() {
  Json result;
  result.value_->json = nlohmann::ordered_json::array();
  return result;
}

Json Json::array(Json item) { return std::move(array().append(std::move(item))); }

Json& Json::append(Json item) {
  value_->json.push_back(std::move(item.value_->json));
  return *this;
}

Json& Json::set(std::string_view key, Json value) {
  value_->json[std::string(key)] = std::move(value.value_->json);
  return *this;
}

std::string Json::dump() const {
  const std::string text = value_->json.dump(2, ' ', true, nlohmann::ordered_json::error_handler_t::replace);
  // "##" occurs only in strings, where a CI runner would take "##[" for a command. The escape reads back the same.
  return replace_all(text, "##", "\\u0023\\u0023") + '\n';
}

}  // namespace linkclash::report

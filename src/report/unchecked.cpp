#include "linkclash/report/unchecked.hpp"

#include "linkclash/base/text.hpp"

namespace linkclash::report {

Unchecked unchecked_in(const Report& report) {
  Unchecked unchecked{.unread = report.unread};
  for (const Finding& finding : report.findings) {
    if (finding.rule != "unresolved-load" && finding.rule != "unparsed-source") continue;
    unchecked.not_followed.push_back({finding.message, finding.files});
  }
  return unchecked;
}

std::string_view proviso(const Unchecked& unchecked) {
  if (!unchecked.complete()) return " in what could be read";
  return unchecked.empty() ? "" : " in what could be followed";
}

std::string shortfall(const Unchecked& unchecked) {
  if (unchecked.empty()) return {};
  return concat("Not checked: ", counted(unchecked.unread.size(), "file"), " unread, ",
                counted(unchecked.not_followed.size(), "place"), " not followed.");
}

std::string incompleteness(const Unchecked& unchecked) {
  return concat("The audit is incomplete: ", counted(unchecked.unread.size(), "file"), " could not be read");
}

std::vector<std::string> place_messages(const Unchecked& unchecked) {
  std::vector<std::string> messages;
  for (const Unchecked::Place& place : unchecked.not_followed) messages.push_back(place.message);
  return messages;
}

void add_unread(Page& page, const Unchecked& unchecked) {
  if (unchecked.complete()) return;
  page.line(incompleteness(unchecked) + ':', Tone::warning);
  for (const std::string& path : unchecked.unread) page.add("  ").line(path);
}

void add_unchecked(Page& page, const Unchecked& unchecked) {
  add_unread(page, unchecked);
  const bool has_places = !unchecked.not_followed.empty();
  if (has_places && page.style().verbose) {
    page.line("Not followed:", Tone::warning);
    for (const Unchecked::Place& place : unchecked.not_followed) page.add("  ").wrapped(place.message, 4);
  }
  if (unchecked.empty()) return;
  const bool are_hidden = has_places && !page.style().verbose;
  page.wrapped(concat(shortfall(unchecked), are_hidden ? " --verbose names the places." : ""), 0, Tone::strong);
}

Json document(const Unchecked& unchecked, std::initializer_list<Json::Member> members) {
  const auto place_json = [](const Unchecked::Place& place) {
    return Json::object({{"message", place.message}, {"files", place.files}});
  };
  Json json = Json::document({
      {"complete", unchecked.complete()},
      {"unread", unchecked.unread},
      {"not_followed", Json::array(unchecked.not_followed, place_json)},
  });
  json.add(members);
  return json;
}

}  // namespace linkclash::report

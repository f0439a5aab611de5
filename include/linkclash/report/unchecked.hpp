// Internal. What an audit did not check. Every command and format says it in the same words and keys.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "linkclash/linkclash.hpp"
#include "linkclash/report/json.hpp"
#include "linkclash/report/page.hpp"

namespace linkclash::report {

struct Unchecked {
  /// A load, an import or a piece of source that analysis could not follow.
  struct Place {
    std::string message;
    std::vector<std::string> files;
  };

  std::vector<std::string> unread;
  std::vector<Place> not_followed;

  [[nodiscard]] bool complete() const { return unread.empty(); }
  [[nodiscard]] bool empty() const { return unread.empty() && not_followed.empty(); }
};

/// Call it before ignores and baselines are applied, or they would hide the places that were not followed.
Unchecked unchecked_in(const Report& report);

/// Limits a claim that all is well: " in what could be read". Empty when everything was checked.
std::string_view proviso(const Unchecked& unchecked);
/// "Not checked: 1 file unread, 2 places not followed." Empty when everything was checked.
std::string shortfall(const Unchecked& unchecked);
/// "The audit is incomplete: 2 files could not be read"
std::string incompleteness(const Unchecked& unchecked);
std::vector<std::string> place_messages(const Unchecked& unchecked);

void add_unread(Page& page, const Unchecked& unchecked);
/// The end of a view that shows no notes: the unread files, the places if it is verbose, and the shortfall.
void add_unchecked(Page& page, const Unchecked& unchecked);
/// One of linkclash's own documents, which opens with "complete", "unread" and "not_followed".
Json document(const Unchecked& unchecked, std::initializer_list<Json::Member> members);

}  // namespace linkclash::report

// Joins the findings of all environments into one report.
#pragma once

#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "linkclash/audit/subject.hpp"

namespace linkclash::audit {

/// Keeps nothing of a subject. Sibling wheels, or two interpreters of an image, may share a cause.
class ReportBuilder {
 public:
  void add(const Subject& subject, const Options& options);
  Report finish() &&;

 private:
  void add_finding(const Subject& subject, grade::Draft draft);

  Report report_;
  std::vector<std::pair<bool, Finding>> findings_;  ///< Each with whether it concerns a wheel that the user named.
  std::unordered_map<std::string, std::size_t> places_;
  std::set<std::string> unread_;
};

}  // namespace linkclash::audit

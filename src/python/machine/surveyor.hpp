// The safety net. Each call in a module that leads to a load was run by the import, was ruled out by a condition that
// could be decided, or is tried here. What a trial opens is possible later, and what it cannot work out is named.
#pragma once

#include <unordered_set>

#include "part.hpp"

namespace linkclash::python {

class Surveyor : public Part {
 public:
  using Part::Part;

  void survey(ModuleState& module);
  /// Says that the running frame has made this call, or surely skips this code.
  void account_for(const Node& code);
  /// Keeps a place that a surveyed function could not follow, until it is known whether its callers tell more.
  bool holds_back(const Unfollowed& place);

 private:
  void survey_function(Function& function, const Value& receiver);
  void name_flags(const Operations& operations, std::string_view what);
  void survey_class(Class& type);
  void try_leftovers(const Node& code, Source& source);

  std::unordered_set<const Node*> surveyed_;
  std::unordered_set<const Node*> accounted_;
  const Function* current_ = nullptr;
  std::vector<std::pair<const Function*, Unfollowed>> held_;
};

}  // namespace linkclash::python

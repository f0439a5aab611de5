// Looks at the code that an import does not run.
#pragma once

#include <unordered_set>

#include "part.hpp"

namespace linkclash::python {

/// Calls functions with unknown arguments.
class Surveyor : public Part {
 public:
  using Part::Part;

  void survey(ModuleState& module);

 private:
  void survey_definition(const Value& definition, const Value& receiver);

  std::unordered_set<const Node*> surveyed_;
};

}  // namespace linkclash::python

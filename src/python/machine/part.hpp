// What the parts of the analyser have in common.
#pragma once

#include "../files.hpp"
#include "linkclash/ruleset/hint.hpp"
#include "objects.hpp"

namespace linkclash::python {

class Analyser;

/// The Python that is analysed, and where it runs.
struct Installation {
  const environment::Environment& environment;
  Platform platform;
  const Finder& finder;
  Files& files;
  std::vector<ruleset::ModuleHint> hints;

  [[nodiscard]] const environment::Interpreter& python() const { return *environment.python; }
  [[nodiscard]] const source::Tree& tree() const { return *environment.tree; }
  [[nodiscard]] bool is_windows() const { return platform.loader == LoaderKind::windows; }
  [[nodiscard]] bool is_macos() const { return platform.loader == LoaderKind::dyld; }
};

/// One job of the analyser. Parts call each other through `py_`, and share only the state of the running module.
class Part {
 public:
  explicit Part(Analyser& py);

 protected:
  Analyser& py_;
  const Installation& target_;
  Run*& run_;
};

}  // namespace linkclash::python

// Tells, without running it, which code may lead to a load. That code gets more steps, and is surveyed.
#pragma once

#include "part.hpp"

namespace linkclash::python {

/// Goes by names: a function leads to a load if its text mentions ctypes' or cffi's ways to open a library, or a global
/// of its module that leads to one.
class Lookahead : public Part {
 public:
  using Part::Part;

  /// Whether calling it may.
  bool leads_to_load(const Value& callable);
  /// Whether running this code of the current frame may.
  bool leads_to_load(const Node& code);
  /// Whether `text`, which is code of `module`, mentions something that does.
  bool mentions_loader(ModuleState& module, std::string_view text);
  bool has_loaders(ModuleState& module) { return !names_in(module).names.empty(); }
  /// Whether the source of a running function or module spells RTLD_GLOBAL.
  bool mentions_global();
  /// The methods of a class that lead to a load, each marked as such.
  std::vector<std::string_view> loading_methods(Class& type);

 private:
  const LoaderNames& names_in(ModuleState& module);
  std::vector<std::string> names_for(std::string_view name, const Value& value);
  bool calls_loader(const Node& code);
};

}  // namespace linkclash::python

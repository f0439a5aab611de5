// Writes down what a module does.
#pragma once

#include "part.hpp"

namespace linkclash::python {

/// Records operations: those made at import, and those that may be made later.
class Recorder : public Part {
 public:
  using Part::Part;

  void emit(Operation operation);
  void open_library(const Value& file, const Value& mode, std::string_view spelling);
  void set_flags(const Value& flags);
  /// RTLD_GLOBAL and the like; unbound for one that the platform lacks.
  [[nodiscard]] Value flag_named(std::string_view name) const;
  SourceLine here();
  Operations trial(const std::function<void()>& work);
  void add_later(ModuleState& module, Operations operations);
  void replay(const Operations& operations);
  void start_stretch() { run_->stamp = ++stamps_; }
  [[nodiscard]] OpenFlags to_flags(std::int64_t bits) const;
  /// Once nothing more can be added to them.
  static void settle_later(ModuleState& module);
  std::uint32_t new_stamp() { return ++stamps_; }

 private:
  std::uint32_t stamps_ = 0;
};

}  // namespace linkclash::python

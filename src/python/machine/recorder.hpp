// Writes down what a module does, what it may do, and what could not be followed.
#pragma once

#include "part.hpp"

namespace linkclash::python {

/// What follows from a guess never makes a library global at import. It is offered as a later operation instead.
class Recorder : public Part {
 public:
  using Part::Part;

  /// A bit of a mode, for Windows alone; see OpenFlags.
  static constexpr std::int64_t searches_path = 1 << 28;

  void emit(Operation operation);
  /// Emits again what was recorded for another module.
  void replay(const Operations& operations);
  void open_library(const Value& file, const Value& mode, std::string_view spelling);
  /// A call from the user's source into an installed module, whose libraries may then open others.
  void use_package(const ModuleState& module);
  void set_flags(const Value& flags, std::string_view spelling);
  /// Names a line, by default the running one, as a place where analysis stopped.
  void unfollowed(Unfollowed::Kind kind, std::string_view text, bool may_be_global = false, SourceLine where = {});

  /// Runs code that may not run, and undoes its changes.
  Operations trial(const std::function<void()>& work);
  void add_later(ModuleState& module, Operations operations);
  /// Offers what a branch that was not taken does. Returns the choice that it belongs to: `choice`, a new one, or 0
  /// when it loads nothing.
  std::uint32_t add_alternative(Operations operations, std::uint32_t choice);
  /// Makes the opens from `first` on the way that is taken at `choice`.
  void mark_taken(std::size_t first, std::uint32_t choice);
  /// Once nothing more can be added to them.
  static void settle_later(ModuleState& module);

  SourceLine here();
  std::uint32_t new_stamp() { return ++stamps_; }
  void start_stretch() { run_->stamp = new_stamp(); }
  /// RTLD_GLOBAL and the like; unbound for one that the platform lacks.
  [[nodiscard]] Value flag_named(std::string_view name) const;
  [[nodiscard]] OpenFlags to_flags(std::int64_t bits) const;

 private:
  void offer_other_builds(Operation& open, std::string_view spelling);

  std::uint32_t stamps_ = 0;
  std::uint32_t choices_ = 0;
};

/// Whether any of the operations, at any depth, passes the test.
template <typename Test>
bool any_operation(std::span<const Operation> operations, const Test& test) {
  return std::ranges::any_of(operations, [&](const Operation& operation) {
    return test(operation) || any_operation(operation.body, test) || any_operation(operation.fallback, test);
  });
}

inline bool is_open(const Operation& operation) { return operation.kind == Operation::Kind::open_library; }
inline bool sets_global_flags(const Operation& operation) {
  return operation.kind == Operation::Kind::set_flags && operation.flags.global;
}

}  // namespace linkclash::python

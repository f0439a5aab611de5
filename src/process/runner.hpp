// Replays operations in a process, as the interpreter would run them.
#pragma once

#include <span>
#include <vector>

#include "linkclash/process/process.hpp"

namespace linkclash::process {

/// A failed load unwinds only to an `attempt`. With none around it the real import would end there, but the replay
/// goes on: the failure is on record, and what comes after it still gets audited.
class Runner {
 public:
  Runner(Process& process, const Entry* entry, bool on_use);

  void import(const python::Module& module) { import(module, {}); }
  /// Runs some of a module's operations.
  void run(const python::Module& module, std::span<const python::Operation> operations);
  void open(const loader::File& file, OpenFlags flags);
  /// Does what the hint for a loaded library says of its first call.
  void call_library(loader::Index index);

 private:
  struct Frame {
    const python::Module* module = nullptr;
    python::SourceLine line;
    OpenFlags first_flags;
    python::SourceLine first_flags_set_at;
  };

  // These return false to unwind.
  bool import(const python::Module& module, const python::SourceLine& where);
  bool run_frame(const python::Module& module, std::span<const python::Operation> operations);
  bool run_all(std::span<const python::Operation> operations);
  bool run_one(const python::Operation& operation);
  bool perform(const python::Operation& operation);
  bool dlopen(Opening opening, loader::Index caller);

  void set_flags(const python::Operation& operation);
  [[nodiscard]] python::SourceLine user_line() const;
  [[nodiscard]] loader::Index ctypes_module() const;
  [[nodiscard]] const ruleset::LibraryHint* hint_for(loader::Index index) const;

  Process& process_;
  const Entry* entry_;
  bool on_use_;
  int guards_ = 0;
  std::vector<Frame> frames_;
};

/// Whether a hint is about this file, whatever the state of the process.
bool is_about(const ruleset::LibraryHint& hint, const loader::File& file);

}  // namespace linkclash::process

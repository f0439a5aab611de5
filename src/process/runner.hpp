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

  /// Makes the loads of the initialisers of the objects that came with `root`.
  void initialise(loader::Index root, loader::Index first_new);
  /// Makes those of a loaded library's first call, once.
  void call_library(loader::Index index);
  /// Makes one load as the code of a loaded object.
  void open_for(loader::Index opener, Opening opening);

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

  void call_libraries(const python::Operation& call);
  void set_flags(const python::Operation& operation);
  [[nodiscard]] python::SourceLine user_line() const;
  [[nodiscard]] loader::Index ctypes_module() const;
  /// Takes KEY=VALUE. An empty setting always holds.
  [[nodiscard]] bool is_set(std::string_view setting) const;
  void follow_hint(loader::Index index, const ruleset::LibraryHint& hint);

  Process& process_;
  const Entry* entry_;
  bool on_use_;
  bool is_guess_ = false;
  int guards_ = 0;
  std::vector<Frame> frames_;
};

/// What a file's code asks the loader for. A relative path starts at the working folder, which is seldom known, so it
/// is sought from the likely ones. Empty when it is in none.
std::string request_of(const environment::Environment& environment, const loader::File& opener, std::string_view name);

}  // namespace linkclash::process

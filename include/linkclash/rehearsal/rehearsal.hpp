// Internal. What a process's machine code would do, found by evaluating it. Nothing runs on the CPU.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "linkclash/process/process.hpp"

namespace linkclash::rehearsal {

enum class Phase : std::uint8_t {
  load,  ///< Initialisers, module set-up, main and exit handlers.
  use,   ///< A module's methods, or a library's exports.
};

struct Fault {
  Phase phase = Phase::load;
  bool is_certain = true;         ///< If not, only a result differs.
  std::vector<std::string> path;  ///< Demangled function names or FILE+0xOFFSET, outermost first.
  std::string what;               ///< One clause, as "calls abort".
  std::vector<Name> symbols;      ///< The diverted names that were crossed, the latest first.
};

struct Outcome {
  std::optional<Fault> fault;
  /// Every root of the phase was evaluated to its end, with no fault and the same results as without the clash.
  bool followed_load = false;
  bool followed_uses = false;
  std::string unfollowed;  ///< The first place where a root was given up, and why; it may be empty.
};

/// Deterministic. It keeps decoded code between calls, and is for one thread at a time.
class Rehearser {
 public:
  explicit Rehearser(const loader::Catalog& catalog);
  ~Rehearser();

  /// What comes of `loser`'s references landing in `winner`: by symbol capture, by the merging of unique or weak
  /// symbols, or because `winner` answered to the SONAME of a library that `loser` needs.
  Outcome rehearse(const process::Process& process, loader::Index winner, loader::Index loser);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace linkclash::rehearsal

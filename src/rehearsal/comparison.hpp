// Takes the process with the clash and its control through the same roots, and notes where they first differ.
#pragma once

#include <functional>

#include "linkclash/rehearsal/rehearsal.hpp"
#include "machine/world.hpp"

namespace linkclash::rehearsal {

/// One call from outside into the evaluated code: initialisers, main, a method or an export.
struct Root {
  enum class Result : std::uint8_t {
    nothing,
    status,  ///< Of the process: zero is success.
    value,   ///< Of a function whose type is not known.
  };

  Phase phase = Phase::load;
  const Binary* actor = nullptr;
  std::string name;  ///< Starts the path of a fault, unless it is empty.
  std::function<Value(World&)> run;
  Result result = Result::nothing;
  /// The process may never call it. If it cannot be followed, it is taken not to have been called.
  bool is_optional = false;
};

class Comparison {
 public:
  Comparison(World& real, World& control) : real_(real), control_(control) {}

  /// Does nothing once there is a certain fault, or the budget is spent.
  void play(const Root& root);
  void note_unfollowed(Phase phase, std::string why);
  [[nodiscard]] const Outcome& outcome() const { return outcome_; }

 private:
  struct Ending {
    std::optional<Stop> stop;
    Value result;
  };

  static Ending attempt(World& world, const Root& root);
  void judge(const Root& root, const Ending& real, const Ending& control);
  void judge_results(const Root& root, const Value& real, const Value& control);
  void report(const Root& root, bool is_certain, std::string what, bool has_trail);
  /// `where` is the world that could not go on.
  void abandon(const Root& root, World& where, const Stop& stop);

  World& real_;
  World& control_;
  Outcome outcome_{.followed_load = true, .followed_uses = true};
  bool is_over_ = false;
};

}  // namespace linkclash::rehearsal

// Every limit on running Python source. Code that loads or imports is never cut short in silence.
#pragma once

#include "part.hpp"

namespace linkclash::python {

/// Counts steps and depth.
class Budget : public Part {
 public:
  using Part::Part;

  /// Accounts for work or memory; false when the budget is spent.
  bool spend(std::size_t steps);
  /// Code that looks at files or loads libraries is worth following further.
  void refuel(std::int64_t steps);

  /// Steps for a statement outside of any function or loop.
  void start_statement(const Node& statement);
  /// Whether a call may go ahead. One that leads to a load gets more steps, and one that is refused is named.
  bool admit(const Function& function, bool leads_to_load);
  /// Names the running line as a place where code was cut short.
  void give_up(std::string_view what, bool leads_to_load);

  /// Bounds the analyser's own recursion.
  class Deeper {
   public:
    explicit Deeper(Budget& budget) : depth_(++budget.depth_) {}
    Deeper(const Deeper&) = delete;
    Deeper& operator=(const Deeper&) = delete;
    ~Deeper() { --depth_; }
    [[nodiscard]] bool too_deep() const { return depth_ > deepest; }
    /// The module then waits until the stack has unwound.
    [[nodiscard]] bool too_deep_for_module() const { return depth_ > deepest * 2 / 3; }

   private:
    int& depth_;
  };

  static constexpr std::int64_t steps_a_module = 3'000'000;
  // What a piece of code is given of its module's steps.
  static constexpr std::int64_t steps_a_statement = 2'500;
  static constexpr std::int64_t steps_a_loop = 10'000;
  static constexpr std::int64_t steps_an_importing_loop = 100'000;
  static constexpr std::int64_t steps_a_loader = 200'000;
  static constexpr std::int64_t steps_an_importer = 2'000;
  static constexpr std::int64_t steps_a_hook = 2'000;
  static constexpr std::int64_t steps_a_class = 5'000;
  static constexpr std::int64_t steps_a_survey = 20'000;
  static constexpr std::int64_t steps_a_search = 20'000;
  // Prices.
  static constexpr std::size_t steps_a_look = 10;
  static constexpr std::size_t steps_a_match = 50;
  static constexpr std::size_t bytes_a_step = 32;
  /// A function that has cost this much and given nothing is not called again.
  static constexpr std::int64_t most_wasted_steps = 1'500;
  static constexpr std::int64_t most_wasted_by_importer = 30'000;

  static constexpr int deepest = 900;
  static constexpr int deepest_call = 16;
  static constexpr int deepest_loader_call = 64;
  static constexpr int deepest_trial = 4;
  static constexpr int deepest_inheritance = 12;
  static constexpr int deepest_walk = 128;  // As deep as a target may be; each folder costs steps.
  static constexpr int most_rounds = 200;
  static constexpr std::size_t most_operations = 20'000;
  static constexpr std::size_t most_unfollowed = 200;
  static constexpr std::size_t most_loader_names = 200;
  static constexpr std::size_t most_alternatives = 16;
  static constexpr std::size_t most_surveyed = 5'000;
  static constexpr std::uint64_t largest_read = std::uint64_t{2} << 20U;

 private:
  int depth_ = 0;
};

}  // namespace linkclash::python

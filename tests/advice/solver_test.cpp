#include "linkclash/advice/solver.hpp"

#include <gtest/gtest.h>

#include <array>
#include <deque>

namespace linkclash::advice {
namespace {

/// Entries are letters, and an order goes wrong once for each pattern whose letters it holds in that order.
class Letters {
 public:
  explicit Letters(std::vector<std::string> patterns) : patterns_(std::move(patterns)) {
    for (std::size_t place = 0; place < entries_.size(); ++place)
      entries_.at(place).name = static_cast<char>('a' + place);
  }

  [[nodiscard]] Order order(std::string_view letters) const {
    Order found;
    for (const char letter : letters) found.push_back(&entries_.at(static_cast<std::size_t>(letter - 'a')));
    return found;
  }

  static std::string spelt(const Order& order) {
    std::string letters;
    for (const process::Entry* entry : order) letters += entry->name;
    return letters;
  }

  static grade::Draft harm(const std::string& pattern) {
    return {{.severity = Severity::error, .fingerprint = pattern}};
  }

  Solver solver() {
    return Solver([this](const Order& tried) -> const grade::Drafts& {
      grade::Drafts& drafts = results_.emplace_back();
      for (const std::string& pattern : patterns_) {
        std::size_t matched = 0;
        for (const char letter : spelt(tried))
          matched += matched < pattern.size() && pattern[matched] == letter ? 1 : 0;
        if (matched == pattern.size()) drafts.push_back(harm(pattern));
      }
      return drafts;
    });
  }

 private:
  std::vector<std::string> patterns_;
  std::array<process::Entry, 6> entries_;
  std::deque<grade::Drafts> results_;
};

TEST(Solver, ShrinksAnOrderToTheEntriesThatItTakes) {
  Letters letters({"bde"});
  EXPECT_EQ(Letters::spelt(letters.solver().shortest(letters.order("abcdef"), Letters::harm("bde"))), "bde");
}

TEST(Solver, FindsTheOneSafeOrderOfThree) {
  Letters letters({"abc", "cab", "cba", "bac", "bca"});
  EXPECT_EQ(Letters::spelt(letters.solver().safe_order(letters.order("abc"), Letters::harm("abc")).value()), "acb");
}

TEST(Solver, AdvisesNoOrderThatTradesOneHarmForAnother) {
  Letters letters({"ab", "ba"});
  EXPECT_FALSE(letters.solver().safe_order(letters.order("ab"), Letters::harm("ab")).has_value());
}

TEST(Solver, LeavesASafeOrderAsItIs) {
  Letters letters({"ca"});
  const Arrangement arrangement = letters.solver().arrange(letters.order("abc"), {});
  EXPECT_EQ(Letters::spelt(arrangement.order), "abc");
  EXPECT_EQ(arrangement.precedences.size(), 1U);
}

TEST(Solver, LearnsAHarmThatNoPairShows) {
  Letters letters({"abd", "cf"});
  const Solver solver = letters.solver();
  const Arrangement arrangement = solver.arrange(letters.order("abcdef"), {});
  EXPECT_EQ(arrangement.order.size(), 6U);
  EXPECT_EQ(solver.shown_by(arrangement.order, Letters::harm("abd"), Severity::error), nullptr);
  EXPECT_EQ(solver.shown_by(arrangement.order, Letters::harm("cf"), Severity::error), nullptr);
}

TEST(Solver, NamesACycleAndWhatNoOrderAvoids) {
  Letters cyclic({"ab", "bc", "ca"});
  EXPECT_EQ(cyclic.solver().arrange(cyclic.order("abc"), {}).cycle.size(), 3U);
  Letters alone({"b"});
  EXPECT_EQ(alone.solver().arrange(alone.order("abc"), {}).unavoidable.size(), 1U);
}

}  // namespace
}  // namespace linkclash::advice

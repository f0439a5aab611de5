#include "linkclash/base/child_process.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>

#include "linkclash/base/error.hpp"

namespace linkclash {
namespace {

std::string failure_of(const std::function<std::string()>& work) {
  try {
    return "no failure: " + run_in_child("the parser", 1, work);
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(ChildProcess, ReturnsAnAnswerLargerThanAPipe) {
  const std::string answer(1U << 20, 'E');
  EXPECT_EQ(run_in_child("the parser", 60, [&] { return std::string(answer); }), answer);
}

TEST(ChildProcess, PassesOnAnError) {
  EXPECT_EQ(failure_of([]() -> std::string { fail("bad input"); }), "bad input");
}

TEST(ChildProcess, SurvivesACrash) {
  EXPECT_EQ(failure_of([]() -> std::string { std::abort(); }), "the parser crashed with signal 6");
}

TEST(ChildProcess, SurvivesAnExit) {
  EXPECT_EQ(failure_of([]() -> std::string { _exit(0); }), "the parser ended without an answer");
}

TEST(ChildProcess, EndsAHang) {
  const auto hang = []() -> std::string {
    for (;;) pause();
  };
  EXPECT_EQ(failure_of(hang), "the parser did not finish in 1 second");
}

}  // namespace
}  // namespace linkclash

#include <gtest/gtest.h>

#include <random>

#include "linkclash/base/text.hpp"

namespace linkclash {
namespace {

// Two letters make near matches common. The lengths lie on both sides of a block, and of the longest part.
TEST(FindText, AgreesWithTheStandardLibrary) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  const auto word = [&](std::size_t size) {
    std::string text(size, '\0');
    for (char& letter : text) letter = random() % 2 == 0 ? 'a' : '\xff';
    return text;
  };
  for (int round = 0; round < 5000; ++round) {
    const std::string text = word(random() % 400);
    const std::string part =
        round % 2 == 0 ? word(random() % 12) : text.substr(random() % (text.size() + 1), random() % 80);
    const std::size_t from = random() % (text.size() + 3);
    ASSERT_EQ(find_text(text, part, from), text.find(part, from)) << "round " << round;
  }
}

}  // namespace
}  // namespace linkclash

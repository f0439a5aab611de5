#include "../../src/component/string_search.hpp"

#include <gtest/gtest.h>

#include <random>

namespace linkclash::component {
namespace {

// Two letters make words repeat, within a string and between strings.
TEST(StringSearch, FindsWhatAPlainSearchFinds) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  const auto letters = [&](std::size_t size) {
    std::string text;
    while (text.size() < size) text += random() % 2 == 0 ? 'a' : '\0';
    return text;
  };
  for (int round = 0; round < 200; ++round) {
    const std::string text = letters(40 + random() % 200);
    std::vector<std::string> strings = {text.substr(0, 15), text.substr(text.size() - 15)};
    for (int more = 0; more < 10; ++more) {
      strings.push_back(letters(15));
      strings.push_back(text.substr(random() % (text.size() - 20), 15 + random() % 6));
    }
    std::vector<std::size_t> offsets(strings.size(), std::string::npos);
    for (const StringSearch::Hit& hit : StringSearch({strings.begin(), strings.end()}).find(text)) {
      offsets[hit.string] = hit.offset;
    }
    for (std::size_t index = 0; index < strings.size(); ++index) {
      ASSERT_EQ(offsets[index] == std::string::npos, text.find(strings[index]) == std::string::npos) << round;
      if (offsets[index] != std::string::npos) {
        ASSERT_TRUE(text.substr(offsets[index]).starts_with(strings[index]));
      }
    }
  }
}

}  // namespace
}  // namespace linkclash::component

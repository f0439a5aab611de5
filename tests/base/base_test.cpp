#include <gtest/gtest.h>

#include <atomic>

#include "linkclash/base/bytes.hpp"
#include "linkclash/base/error.hpp"
#include "linkclash/base/name.hpp"
#include "linkclash/base/parallel.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash {
namespace {

TEST(Bytes, RefusesEveryReadPastTheEnd) {
  const Bytes bytes("\x01\x02\x03\x04");
  EXPECT_EQ(bytes.read<std::uint16_t>(2), 0x0403);
  EXPECT_EQ(bytes.in_order(std::endian::big).read<std::uint16_t>(2), 0x0304);
  EXPECT_THROW(std::ignore = bytes.read<std::uint16_t>(3), Error);
  EXPECT_THROW(std::ignore = bytes.slice(2, UINT64_MAX), Error);
  EXPECT_THROW(std::ignore = bytes.from(5), Error);
  EXPECT_THROW(std::ignore = bytes.string_at(0), Error);
}

TEST(Text, SplitsLinesHoweverTheyWereSaved) {
  EXPECT_EQ(split_lines("\xEF\xBB\xBFone\r\ntwo\r\rthree\n"),
            (std::vector<std::string_view>{"one", "two", "", "three"}));
}

TEST(Text, MatchesPatterns) {
  EXPECT_TRUE(matches_pattern("lib*.so.?", "libcuda.so.so.1"));
  EXPECT_TRUE(matches_pattern("*", ""));
  EXPECT_FALSE(matches_pattern("lib*.so", "libcuda.so.1"));
}

TEST(Text, ListsInWords) {
  EXPECT_EQ(in_words({"a", "b", "c"}), "a, b and c");
  EXPECT_EQ(in_words({"a", "b", "c", "d"}, 2), "a, b and 2 more");
  EXPECT_EQ(normal_package_name("Zope._Event"), "zope-event");
}

TEST(Path, IsNormalisedAsText) {
  EXPECT_EQ(normal_path("/a//b/../../../c/."), "/c");
  EXPECT_EQ(normal_path("a/../../b"), "../b");
  EXPECT_TRUE(is_within("/a/b", "/a"));
  EXPECT_FALSE(is_within("/ab", "/a"));
}

TEST(Path, AStableNameSurvivesARebuild) {
  EXPECT_EQ(stable_file_name("a.libs/libgomp-a34b3233.so.1.0.0"), "libgomp");
  EXPECT_EQ(stable_file_name("libgfortran-040039e1-0352e75f.so.5"), "libgfortran");
  EXPECT_EQ(stable_file_name("_core.cpython-312-x86_64-linux-gnu.so"), "_core");
  EXPECT_EQ(stable_file_name("libpcre2-8.so.0"), "libpcre2-8");
}

TEST(Name, IsOneForEqualTextFromAnyThread) {
  std::vector<Name> names(20000);
  parallel_for(names.size(), [&](std::size_t index) { names[index] = Name(concat("symbol", index % 10000)); });
  for (std::size_t index = 0; index < 10000; ++index) {
    ASSERT_EQ(names[index].id(), names[index + 10000].id());
    ASSERT_EQ(names[index].view(), concat("symbol", index));
  }
}

TEST(Parallel, NestsAndThrowsTheFirstFailure) {
  set_jobs(4);
  std::atomic<int> calls = 0;
  try {
    parallel_for(8, [&](std::size_t outer) {
      parallel_for(8, [&](std::size_t /*inner*/) { ++calls; });
      if (outer >= 3) fail("index ", outer);
    });
    FAIL();
  } catch (const Error& error) {
    EXPECT_STREQ(error.what(), "index 3");
  }
  EXPECT_EQ(calls, 64);
}

}  // namespace
}  // namespace linkclash

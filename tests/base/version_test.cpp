#include "linkclash/base/version.hpp"

#include <gtest/gtest.h>

#include "linkclash/base/text.hpp"

namespace linkclash {
namespace {

/// Versions rise from left to right, and those joined by "=" are equal.
template <typename Read>
void expect_order(std::string_view ladder, Read read) {
  std::vector<std::pair<int, std::string_view>> ranked;
  int rank = 0;
  for (const std::string_view step : split(ladder, ' ')) {
    for (const std::string_view text : split(step, '=')) ranked.emplace_back(rank, text);
    ++rank;
  }
  for (const auto& [left_rank, left] : ranked) {
    for (const auto& [right_rank, right] : ranked) {
      EXPECT_TRUE((read(left) <=> read(right)) == (left_rank <=> right_rank)) << left << " and " << right;
    }
  }
}

// Python's packaging.version gives the same order, and refuses the same texts.
constexpr std::string_view pep440_ladder =
    "0.9 1.0.dev=1.0-dev0 1.0.dev9 1.0.dev10 1.0a=1.0alpha0 1.0a1.dev1 1.0a1=1.0-A.1 1.0a1.post1.dev1 1.0a1.post1 "
    "1.0b2=1.0beta2 1.0rc1=1.0c1=1.0pre1=1.0_preview_1 1=1.0.0=v1.0=0!1.00 1.0+abc 1.0+abc.a 1.0+abc.5=1.0+ABC-05 "
    "1.0+cu118 1.0+5 1.0+10 1.0.post0=1.0r 1.0.post1.dev2 1.0.post1=1.0-1=1.0rev1 1.0.1 1.9 1.10 "
    "99999999999999999999998 99999999999999999999999 1!0.1";
constexpr std::string_view not_pep440 = "latest 1..2 1. .1 1.0+ 1.0+a..b 1.0- 1! 1.0rc1rc2 1.0.dev1.post1 1.* 1_0";

TEST(Version, OrdersDistributionsByPep440) { expect_order(pep440_ladder, Version::of_distribution); }

TEST(Version, KnowsWhatIsWellFormed) {
  for (const std::string_view step : split(pep440_ladder, ' ')) {
    for (const std::string_view text : split(step, '=')) EXPECT_TRUE(Version(text).is_well_formed()) << text;
  }
  for (const std::string_view text : split(not_pep440, ' ')) EXPECT_FALSE(Version(text).is_well_formed()) << text;
  EXPECT_FALSE(Version("").is_well_formed());
  EXPECT_TRUE(Version("1.1.1w").is_well_formed());
}

TEST(Version, OrdersLibrariesAndSymbolVersions) {
  expect_order(
      "unknown=0 1.1.1-pre9 1.1.1=OPENSSL_1_1_1 1.1.1a 1.1.1b=OPENSSL_1_1_1b 1.1.1w 1.1.1za libz.so.1.3=1.3 2.2 "
      "GLIBC_2.2.5 GLIBC_2.9 GLIBC_2.10 3.0.0-beta1 3.0.0 9 9e 9f",
      [](std::string_view text) { return Version(text); });
}

TEST(Version, CutsToARelease) {
  EXPECT_EQ(Version("1.2.3rc1").size(), 3U);
  EXPECT_TRUE(Version("1.2.3rc1").release() == Version("1.2.3"));
  EXPECT_TRUE(Version("1.1.1w").release(2) == Version("1.1"));
  EXPECT_TRUE(Version("3").release(2) == Version("3.0.7").release(2));
  EXPECT_EQ(compare_versions("1.1.1k", "1.01.1w"), 0);
  EXPECT_LT(compare_versions("2.9", "2.10"), 0);
  EXPECT_GT(compare_versions("GLIBC_2.2.5", "2.2"), 0);
}

}  // namespace
}  // namespace linkclash

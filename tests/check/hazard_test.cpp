#include "linkclash/check/hazard.hpp"

#include <gtest/gtest.h>

namespace linkclash::check {
namespace {

TEST(Hazard, ADoubtNeverRaisesTheReach) {
  EXPECT_EQ(Hazard("rule", Conflict::proven, Reach::at_load, "").doubt("why").reach, Reach::unknown);
  EXPECT_EQ(Hazard("rule", Conflict::proven, Reach::never, "").doubt("why").reach, Reach::never);
}

TEST(Hazard, APackageIsNamedOnceInTheOrderOfBlame) {
  const environment::Package alpha{.name = "alpha"};
  const environment::Package beta{.name = "beta"};
  Hazard hazard("rule", Conflict::proven, Reach::at_load, "");

  EXPECT_EQ(hazard.blame(beta).blame(alpha).blame(beta).packages, (std::vector<std::string>{"beta", "alpha"}));
}

TEST(Hazard, AFingerprintTellsTheRuleFromTheCause) {
  EXPECT_EQ(fingerprint("a", "b").size(), 16U);
  EXPECT_NE(fingerprint("ab", "c"), fingerprint("a", "bc"));
}

}  // namespace
}  // namespace linkclash::check

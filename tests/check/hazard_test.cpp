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

TEST(Hazard, BlamingAFileNamesItsPackageToo) {
  const environment::Package alpha{.name = "alpha"};
  const loader::File owned{.display = "alpha/a.so", .package = &alpha};
  const loader::File loose{.display = "b.so"};
  Hazard hazard("rule", Conflict::proven, Reach::at_load, "");
  hazard.blame(loose).blame(owned).blame(loose);
  EXPECT_EQ(hazard.files, (std::vector<std::string>{"b.so", "alpha/a.so"}));
  EXPECT_EQ(hazard.involved, (std::vector<const loader::File*>{&loose, &owned}));
  EXPECT_EQ(hazard.packages, std::vector<std::string>{"alpha"});
}

TEST(Hazard, KeepsTheFirstEightSymbolsOnceEach) {
  const loader::File unread;
  Hazard hazard("rule", Conflict::proven, Reach::at_load, "");
  for (const char* name : {"a", "a", "b", "c", "d", "e", "f", "g", "h", "i"}) hazard.symbol(unread, Name(name));
  EXPECT_EQ(hazard.symbols, (std::vector<std::string>{"a", "b", "c", "d", "e", "f", "g", "h"}));
}

TEST(Hazard, ADoubtSaysWhy) {
  Hazard hazard("rule", Conflict::proven, Reach::at_load, "");
  hazard.doubt("why");
  ASSERT_EQ(hazard.details.size(), 1U);
  EXPECT_EQ(hazard.details.front().label, "unsure");
  EXPECT_EQ(hazard.details.front().text, "why");
}

TEST(Hazard, AFormerCauseIsKeptOnceAsItsFingerprint) {
  Hazard hazard("rule", Conflict::proven, Reach::at_load, "new");
  hazard.formerly("rule", "old").formerly("rule", "old");
  EXPECT_EQ(hazard.former_fingerprints, std::vector<std::string>{fingerprint("rule", "old")});
}

TEST(Hazard, AFingerprintIsPaddedToSixteenDigits) {
  for (int cause = 0; cause < 200; ++cause) EXPECT_EQ(fingerprint("rule", std::to_string(cause)).size(), 16U);
}

}  // namespace
}  // namespace linkclash::check

#include "linkclash/grade/table.hpp"

#include <gtest/gtest.h>

namespace linkclash::grade {
namespace {

using check::Conflict;
using check::Excuse;
using check::Reach;

TEST(Table, ProvenAtLoad) { EXPECT_EQ(severity_of(Conflict::proven, Reach::at_load), Severity::error); }
TEST(Table, ProvenOnUse) { EXPECT_EQ(severity_of(Conflict::proven, Reach::on_use), Severity::error); }
TEST(Table, ProvenUnknown) { EXPECT_EQ(severity_of(Conflict::proven, Reach::unknown), Severity::warning); }
TEST(Table, ProvenNever) { EXPECT_EQ(severity_of(Conflict::proven, Reach::never), Severity::note); }
TEST(Table, IndicatedAtLoad) { EXPECT_EQ(severity_of(Conflict::indicated, Reach::at_load), Severity::error); }
TEST(Table, IndicatedOnUse) { EXPECT_EQ(severity_of(Conflict::indicated, Reach::on_use), Severity::warning); }
TEST(Table, IndicatedUnknown) { EXPECT_EQ(severity_of(Conflict::indicated, Reach::unknown), Severity::warning); }
TEST(Table, IndicatedNever) { EXPECT_EQ(severity_of(Conflict::indicated, Reach::never), Severity::note); }
TEST(Table, NoneAtLoad) { EXPECT_EQ(severity_of(Conflict::none, Reach::at_load), Severity::note); }
TEST(Table, NoneOnUse) { EXPECT_EQ(severity_of(Conflict::none, Reach::on_use), Severity::note); }
TEST(Table, NoneUnknown) { EXPECT_EQ(severity_of(Conflict::none, Reach::unknown), Severity::note); }
TEST(Table, NoneNever) { EXPECT_EQ(severity_of(Conflict::none, Reach::never), std::nullopt); }

TEST(Caps, AnExcusedLoadIsANote) {
  EXPECT_EQ(severity_of(Conflict::proven, Reach::at_load, Excuse::caught), Severity::note);
  EXPECT_EQ(severity_of(Conflict::proven, Reach::at_load, Excuse::optional), Severity::note);
  EXPECT_EQ(severity_of(Conflict::none, Reach::never, Excuse::caught), std::nullopt);
}

TEST(Caps, ARuleLowersAndNeverRaises) {
  EXPECT_EQ(severity_of(Conflict::proven, Reach::at_load, Excuse::none, Severity::warning), Severity::warning);
  EXPECT_EQ(severity_of(Conflict::none, Reach::at_load, Excuse::none, Severity::warning), Severity::note);
}

TEST(Confidence, IsThatOfTheWeakestLink) {
  EXPECT_EQ(confidence_of(Conflict::proven, Reach::on_use), Confidence::high);
  EXPECT_EQ(confidence_of(Conflict::indicated, Reach::at_load), Confidence::medium);
  EXPECT_EQ(confidence_of(Conflict::proven, Reach::unknown), Confidence::medium);
  EXPECT_EQ(confidence_of(Conflict::proven, Reach::at_load, /*is_assumed=*/true), Confidence::medium);
  EXPECT_EQ(confidence_of(Conflict::proven, Reach::unknown, /*is_assumed=*/true), Confidence::low);
}

}  // namespace
}  // namespace linkclash::grade

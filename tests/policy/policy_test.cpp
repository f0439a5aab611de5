#include <gtest/gtest.h>

#include "linkclash/policy/diff.hpp"
#include "linkclash/policy/filter.hpp"
#include "linkclash/policy/version_range.hpp"

namespace linkclash::policy {
namespace {

bool allows(std::string_view range, std::string_view version) {
  return VersionRange::parse(range).value().contains(version);
}

TEST(VersionRange, FollowsPip) {
  EXPECT_TRUE(allows(">=3.0, <4", "3.10.1"));
  EXPECT_FALSE(allows(">=3.0, <4", "4.0.0"));
  EXPECT_TRUE(allows("<=1.2", "1.2.0"));
  EXPECT_FALSE(allows(">1.2", "1.2.0"));
  EXPECT_TRUE(allows("==1.2.*", "1.2.13"));
  EXPECT_FALSE(allows("==1.2.*", "1.20"));
  EXPECT_FALSE(allows("!=1.2.*", "1.2.13"));
  EXPECT_TRUE(allows("~=1.2", "1.9"));
  EXPECT_FALSE(allows("~=1.2.3", "1.3"));
  EXPECT_TRUE(allows("1.2", "1.2"));
}

TEST(VersionRange, PutsAPreReleaseBeforeItsRelease) {
  EXPECT_FALSE(allows(">=3.0", "3.0.0-beta1"));
  EXPECT_FALSE(allows("<3", "3.0.0-beta1"));
  EXPECT_TRUE(allows(">=3.0a1, <3.0rc1", "3.0.0-beta1"));
}

TEST(VersionRange, CountsOpenSslLetters) {
  EXPECT_TRUE(allows(">=1.1.1k", "1.1.1w"));
  EXPECT_FALSE(allows(">=1.1.1k", "1.1.1"));
}

TEST(VersionRange, RefusesWhatIsNoRange) {
  for (const char* text : {"", "latest", "=>1", "=1", ">=1 <2", ">=1.*", "~=1", "1..2", ">=1,", "^1.2"}) {
    EXPECT_FALSE(VersionRange::parse(text)) << text;
  }
}

const ruleset::RuleSet& rules() {
  static const ruleset::RuleSet loaded = ruleset::load_rules({});
  return loaded;
}

Component zlib(std::string version, std::string path, std::string package = "mine") {
  return {.name = "zlib", .version = std::move(version), .path = std::move(path), .package = std::move(package)};
}

Difference between(std::vector<Component> before, std::vector<Component> after) {
  return compare({.components = std::move(before)}, {.components = std::move(after)}, rules());
}

TEST(Compare, AMoveOrARebuildIsNoChange) {
  const Difference difference = between({zlib("1.3", "/a/libz-0123abcd.so.1", "My_Package"), zlib("1.2", "/a/old.so")},
                                        {zlib("1.3", "/b/libz-fedc3210.so.1", "my-package"), zlib("1.2", "/b/new.so")});
  EXPECT_TRUE(difference.changed.empty() && difference.added.empty() && difference.removed.empty());
}

TEST(Compare, ASecondCopyIsAddedAndNoDrift) {
  const Difference difference = between({zlib("1.2", "/a.so")}, {zlib("1.3", "/b.so"), zlib("1.2", "/a.so")});
  ASSERT_EQ(difference.added.size(), 1U);
  EXPECT_EQ(difference.added[0].path, "/b.so");
  EXPECT_TRUE(difference.report.findings.empty());
}

TEST(Compare, OneDriftCoversEveryFile) {
  const Difference difference =
      between({zlib("1.3", "/a.so"), zlib("1.3", "/b.so")}, {zlib("1.2", "/a.so"), zlib("1.2", "/b.so")});
  ASSERT_EQ(difference.report.findings.size(), 1U);
  EXPECT_EQ(difference.report.findings[0].message, "zlib in mine went back from 1.3 to 1.2");
  EXPECT_EQ(difference.report.findings[0].files.size(), 2U);
}

TEST(Compare, AnUnknownVersionIsAChangeButNoDrift) {
  const Difference difference = between({zlib("1.2", "/a.so")}, {zlib("", "/a.so")});
  EXPECT_EQ(difference.changed.size(), 1U);
  EXPECT_TRUE(difference.report.findings.empty());
}

TEST(Filter, AnIgnoreHoldsThroughItsLastDay) {
  const Config config{.ignores = {{.packages = {"a"}, .expires = "2030-01-31"}}};
  for (const auto& [day, suppressed] : {std::pair{"2030-01-31", 1U}, {"2030-02-01", 0U}}) {
    Report report{.findings = {{.rule = "missing-library", .packages = {"a"}}}};
    Filter(config, rules(), day).apply(report);
    EXPECT_EQ(report.suppressed, suppressed);
  }
}

TEST(Filter, RaisingARuleLeavesItsNotesAndTheOrderOfTheRest) {
  Report report{.findings = {{.rule = "missing-library", .severity = Severity::note},
                             {.rule = "soname-collision", .severity = Severity::error},
                             {.rule = "missing-library", .severity = Severity::warning}}};
  Filter({.severities = {{{"loading"}, Severity::error}}}, rules(), "").apply(report);
  std::vector<Severity> severities;
  for (const Finding& finding : report.findings) severities.push_back(finding.severity);
  EXPECT_EQ(severities, (std::vector{Severity::error, Severity::note, Severity::error}));
}

}  // namespace
}  // namespace linkclash::policy

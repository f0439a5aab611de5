#include <gtest/gtest.h>

#include "linkclash/policy/diff.hpp"
#include "linkclash/policy/filter.hpp"

namespace linkclash::policy {
namespace {

Finding finding(Severity severity, std::string fingerprint, std::vector<std::string> former = {}) {
  return {.rule = "soname-collision",
          .severity = severity,
          .fingerprint = std::move(fingerprint),
          .former_fingerprints = std::move(former)};
}

TEST(FormerFingerprints, AnEntryOfAnEarlierReleaseAcceptsItsSuccessorAtAnySeverity) {
  const Finding merged = finding(Severity::error, "new", {"one", "two"});
  EXPECT_TRUE(new_findings({merged}, {finding(Severity::note, "two")}).empty());
  EXPECT_EQ(new_findings({merged}, {finding(Severity::error, "three")}).size(), 1U);
}

TEST(FormerFingerprints, AFindingThatGotWorseWithinOneReleaseIsNew) {
  EXPECT_EQ(new_findings({finding(Severity::error, "a", {"a"})}, {finding(Severity::note, "a", {"a"})}).size(), 1U);
}

TEST(FormerFingerprints, AMergeIsNeitherNewNorFixed) {
  const Report before{.findings = {finding(Severity::error, "one"), finding(Severity::error, "two")}};
  const Report after{.findings = {finding(Severity::warning, "new", {"one", "two"})}};
  const Difference difference = compare(before, after, {});
  EXPECT_TRUE(difference.report.findings.empty());
  EXPECT_TRUE(difference.fixed.empty());
}

TEST(FormerFingerprints, AnIgnoreMatchesAnyOfThem) {
  const ruleset::RuleSet rules;
  Report report{.findings = {finding(Severity::error, "new", {"old"}), finding(Severity::error, "other")}};
  Filter({.ignores = {{.fingerprints = {"old"}}}}, rules, "2026-01-01").apply(report);
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_EQ(report.findings[0].fingerprint, "other");
}

}  // namespace
}  // namespace linkclash::policy

// The facts that follow from names alone.
#include <gtest/gtest.h>

#include "linkclash/facts/owners.hpp"
#include "linkclash/facts/releases.hpp"
#include "linkclash/facts/static_objects.hpp"
#include "linkclash/facts/symbol_versions.hpp"
#include "linkclash/facts/wheel.hpp"

namespace linkclash::facts {
namespace {

using loader::File;

TEST(Owners, ACauseIsTheSameInEitherOrder) {
  const environment::Package alpha{.name = "Alpha_One"};
  const environment::Package beta{.name = "beta"};
  const File one{.path = "/a/liba.so", .package = &alpha};
  const File other{.path = "/b/libb.so", .package = &beta};
  EXPECT_EQ(owner_identity(other, one), "alpha-one & beta");
  EXPECT_EQ(identity(one, other), identity(other, one));
}

TEST(Owners, FilesOfNoPackageHaveNoOwnerInCommon) { EXPECT_FALSE(same_owner(File(), File())); }

TEST(Releases, OnlyAFullVersionNamesARelease) {
  const auto agree = [](const char* one, const char* other) {
    return name_one_release({.path = one}, {.path = other});
  };
  EXPECT_TRUE(agree("/a/libx.so.7.8.1", "/b/libx-12345678.so.7.8.1"));
  EXPECT_FALSE(agree("/a/libx.so.7.8.1", "/b/libx.so.7.8.2"));
  EXPECT_FALSE(agree("/a/libx.so.7.8", "/b/libx.so.7.8"));
  EXPECT_FALSE(agree("/a.so.7.8.1/libx.so", "/a.so.7.8.1/libx.so"));
}

TEST(StaticObjects, AGuardIsMangledEvenWhenItsVariableIsNot) {
  EXPECT_EQ(guard_of(Name("_ZN1a1bE")).view(), "_ZGVN1a1bE");
  EXPECT_EQ(guard_of(Name("table")).view(), "_ZGV5table");
}

TEST(SymbolVersions, ACeilingComesFromTheFirstPolicyThatCoversTheGlibc) {
  const Platform platform{.loader = LoaderKind::glibc, .arch = Arch::x86_64, .version = "2.27"};
  EXPECT_EQ(version_ceiling(platform, "GLIBC"), "2.27");
  EXPECT_EQ(version_ceiling(platform, "GLIBCXX"), "3.4.24");
  EXPECT_EQ(version_ceiling(platform, "OPENSSL"), "");
}

TEST(Wheel, ALibraryIsNamedAfterADistributionThatSharesAWord) {
  EXPECT_TRUE(is_named_after("libtorch_cpu.so", "torch"));
  EXPECT_TRUE(is_named_after("libhighs.so.1", "highspy"));
  EXPECT_FALSE(is_named_after("libz.so.1", "zarr"));
}

}  // namespace
}  // namespace linkclash::facts

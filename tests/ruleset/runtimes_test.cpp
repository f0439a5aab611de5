#include <gtest/gtest.h>

#include "linkclash/base/error.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/ruleset/rule_set.hpp"

namespace linkclash::ruleset {
namespace {

Runtimes built_in_with(std::string_view text) {
  std::vector<Table> files = load_rules({}).runtime_files;
  files.push_back(Table::parse(text, "x.toml"));
  return read_runtimes(files);
}

TEST(Runtimes, NameOnlyKnownLibraries) {
  const RuleSet rules = load_rules({});
  ASSERT_FALSE(rules.runtimes.openmp.makers.empty());
  for (const std::string& name : rules.runtimes.libraries) EXPECT_NE(rules.find_library(name), nullptr) << name;
  for (const OpenMp::Maker& maker : rules.runtimes.openmp.makers)
    EXPECT_TRUE(has(rules.runtimes.libraries, maker.library)) << maker.library;
  EXPECT_TRUE(has(rules.runtimes.libraries, rules.runtimes.locale.library));
}

TEST(Runtimes, KnowTheirSymbols) {
  const Runtimes runtimes = load_rules({}).runtimes;
  EXPECT_TRUE(runtimes.is_allocation(Name("realloc")));
  EXPECT_TRUE(runtimes.is_allocation(Name("_ZdaPv")));
  EXPECT_FALSE(runtimes.is_allocation(Name("freeaddrinfo")));
  EXPECT_TRUE(runtimes.openmp.is_call("GOMP_barrier"));
  EXPECT_FALSE(runtimes.openmp.is_call("compress"));
  ASSERT_NE(runtimes.openmp.find_fork("__kmpc_fork_call"), nullptr);
  EXPECT_EQ(runtimes.openmp.find_fork("__kmpc_fork_call")->region, 2U);
  EXPECT_EQ(runtimes.openmp.find_fork("GOMP_parallel_end"), nullptr);
  ASSERT_EQ(runtimes.layout_breaks.size(), 2U);
  EXPECT_TRUE(runtimes.layout_breaks[1].covers("_ZNSt8__detail8_ScannerIcE10_M_advanceEv"));
  EXPECT_FALSE(runtimes.layout_breaks[0].covers("_ZNSt8__detail8_ScannerIcE10_M_advanceEv"));
}

TEST(Runtimes, AFileReplacesTheOneOfItsNameAndKeepsItsPlace) {
  const Runtimes runtimes = built_in_with("runtime = 'c'\n[[allocator]]\ntitle = 'own'\nallocates = ['take']");
  ASSERT_EQ(runtimes.allocators.size(), 2U);
  EXPECT_EQ(runtimes.allocators[0].title, "own");
  EXPECT_FALSE(runtimes.is_allocation(Name("malloc")));
  EXPECT_TRUE(built_in_with("runtime = 'fortran'").is_allocation(Name("malloc")));
}

TEST(Runtimes, RefuseWhatCannotWork) {
  EXPECT_THROW(built_in_with("runtime = 'x'\n[[allocator]]\ntitle = 'own'"), Error);
  EXPECT_THROW(built_in_with("runtime = 'x'\n[[layout_break]]\ntype = 'T'"), Error);
  EXPECT_THROW(built_in_with("runtime = 'x'\n[openmp]\nforks = [{call = 'f', region = 6}]"), Error);
}

}  // namespace
}  // namespace linkclash::ruleset

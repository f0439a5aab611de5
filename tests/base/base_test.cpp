#include <gtest/gtest.h>

#include <atomic>

#include "linkclash/base/bytes.hpp"
#include "linkclash/base/demangle.hpp"
#include "linkclash/base/error.hpp"
#include "linkclash/base/mangled_name.hpp"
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

TEST(Text, ComparesVersionsByNumber) {
  EXPECT_LT(compare_versions("2.9", "2.10"), 0);
  EXPECT_EQ(compare_versions("2.1", "2.01.0"), 0);
  EXPECT_GT(compare_versions("GLIBC_2.2.5", "2.2"), 0);
}

TEST(Text, DemanglesAllButWhatWouldExplode) {
  EXPECT_EQ(demangle("__Z1f1aIiiES_IS0_S0_E"), "f(a<int, int>, a<a<int, int>, a<int, int> >)");
  EXPECT_EQ(demangle("_Z1fIJicEEvDpT_DpPS0_"), "void f<int, char>(int, char, int*, char*)");
  // Each parameter holds the one before it twice.
  std::string doubling = "_Z1f1aIiiE";
  for (const char id : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
    doubling += concat("S_IS", id, "_S", id, "_E");
  }
  EXPECT_EQ(demangle(doubling), doubling);
}

TEST(Text, DemanglesANameThatOnlyLooksExplosive) {
  std::string many_references = "_Z1fIiEv";
  std::string parameters;
  for (int count = 0; count < 40; ++count) {
    many_references += "T_";
    parameters += count == 0 ? "int" : ", int";
  }
  EXPECT_EQ(demangle(many_references), concat("void f<int>(", parameters, ')'));
}

TEST(Text, DemanglesManyInOrder) {
  const auto repeating = [](std::string name) {
    for (int count = 0; count < 40; ++count) name += "T_";
    return name;
  };
  const std::string first = repeating("_Z1fIiEv");
  const std::string malformed = repeating("_Z99");
  const std::string last = repeating("__Z1gIcEv");
  const std::vector<std::string_view> symbols = {first, "inflate", malformed, "_Z1hv", last};
  std::vector<std::string> starts;
  demangle_each(symbols, [&](std::string_view symbol, std::string_view plain) {
    EXPECT_EQ(symbol, symbols.at(starts.size()));
    starts.emplace_back(plain.substr(0, 12));
  });
  EXPECT_EQ(starts, (std::vector<std::string>{"void f<int>(", "inflate", "_Z99T_T_T_T_", "h()", "void g<char>"}));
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

TEST(MangledName, GivesTheOutermostScope) {
  EXPECT_EQ(read_mangled_name("_ZNK4llvm5Value7getNameEv").scope, "llvm");
  EXPECT_EQ(read_mangled_name("_ZTVN4llvm2cl6OptionE").scope, "llvm");
  EXPECT_EQ(read_mangled_name("_ZGVZN6google8protobuf3getEvE4data").scope, "google");
  EXPECT_EQ(read_mangled_name("_ZThn16_N5arrow4FileD1Ev").scope, "arrow");
  EXPECT_FALSE(read_mangled_name("inflate").is_cxx);
}

TEST(MangledName, TellsTemplatesAndTheToolchainFromALibrary) {
  EXPECT_TRUE(read_mangled_name("_ZN4llvm11SmallVectorIiLj4EE4growEv").is_template);
  EXPECT_FALSE(read_mangled_name("_ZN4llvm5ValueC2EPNS_4TypeEj").is_template);
  for (const char* name : {"_ZNSs4swapERSs", "_ZSt9terminatev", "_Znwm", "_ZTIi", "_ZN9__gnu_cxx3fooEv", "_init"}) {
    EXPECT_TRUE(read_mangled_name(name).is_toolchain) << name;
  }
  EXPECT_FALSE(read_mangled_name("_Z6helperv").is_toolchain);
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

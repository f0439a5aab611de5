#include "linkclash/base/mangled_name.hpp"

#include <gtest/gtest.h>

#include "linkclash/base/demangle.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash {
namespace {

using Kind = MangledName::Kind;
using Member = MangledName::Member;

std::string repeated(std::string_view part, std::size_t count) {
  return replace_all(std::string(count, '*'), "*", part);
}

TEST(Demangle, SpellsAsNmDoes) {
  EXPECT_EQ(demangle("__Z1f1aIiiES_IS0_S0_E"), "f(a<int, int>, a<a<int, int>, a<int, int> >)");
  EXPECT_EQ(demangle("_Z1fIJicEEvDpT_DpPS0_"), "void f<int, char>(int, char, int*, char*)");
  EXPECT_EQ(demangle("_Z1fIiEv" + repeated("T_", 40)), "void f<int>(int" + repeated(", int", 39) + ")");
  for (const char* name : {"", "i", "inflate", "_Z", "_Z99T_"}) EXPECT_EQ(demangle(name), name);
}

TEST(Demangle, LeavesWhatIsPastTheLimits) {
  // Each parameter holds the one before it twice.
  std::string doubling = "_Z1f1aIiiE";
  for (const char id : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
    doubling += concat("S_IS", id, "_S", id, "_E");
  }
  const std::vector<std::string> names = {doubling,
                                          "_Z1f" + repeated("P", 4000) + "i",
                                          "_Z1f" + repeated("i", 5000),
                                          "_ZN" + repeated("1a", 2000) + "E",
                                          "_Z1fI" + repeated("J", 4000),
                                          "_Z" + repeated("Z", 4000),
                                          "_Z1fI" + repeated("Tt", 2000),
                                          "_Z1fIJiiiiiiiiEEv" + repeated("DpFvT_", 20) + repeated("E", 20) + "X"};
  for (const std::string& name : names) EXPECT_EQ(demangle(name), name);
}

TEST(Demangle, OneExplosiveNameSparesTheOthers) {
  const std::string deep = "_Z1f" + repeated("P", 4000) + "i";
  const std::vector<std::string_view> symbols = {"_Z1gv", deep, "_Z1hv"};
  std::vector<std::string> spellings;
  demangle_each(symbols, [&](std::string_view, std::string_view plain) { spellings.emplace_back(plain); });
  EXPECT_EQ(spellings, (std::vector<std::string>{"g()", deep, "h()"}));
}

TEST(MangledName, GivesKindMembershipAndScopes) {
  struct Case {
    std::string_view symbol;
    Kind kind;
    Member member;
    std::string_view outermost;
    std::string_view enclosing;
  };
  const std::vector<Case> cases = {
      {"inflate", Kind::other, Member::no, "", ""},
      {"_Z99", Kind::other, Member::no, "", ""},
      {"_Z6helperv", Kind::function, Member::no, "helper", ""},
      {"_Z6helperv.cold", Kind::function, Member::no, "helper", ""},
      {"_ZSt9terminatev", Kind::function, Member::no, "std", "std"},
      {"_ZN1a1B3getB5cxx11Ev", Kind::function, Member::maybe, "a", "a::B"},
      {"_ZN1a3getIiEEvv", Kind::function, Member::maybe, "a", "a"},
      {"_ZN1a1BIiE3getEv", Kind::function, Member::yes, "a", "a::B<int>"},
      {"_ZN1BaSERKS_", Kind::function, Member::yes, "B", "B"},
      {"_ZNK4llvm5Value7getNameEv", Kind::function, Member::yes, "llvm", "llvm::Value"},
      {"_ZN4llvm5ValueC2EPNS_4TypeEj", Kind::constructor, Member::yes, "llvm", "llvm::Value"},
      {"_ZN1BC1IiEET_", Kind::constructor, Member::yes, "B", "B"},
      {"_ZThn16_N5arrow4FileD1Ev", Kind::destructor, Member::yes, "arrow", "arrow::File"},
      {"_ZN1a5countE", Kind::variable, Member::no, "a", "a"},
      {"_ZZN1a3getEvE4data", Kind::variable, Member::no, "a", "a::get()"},
      {"_ZZN1BC1EvE4data", Kind::variable, Member::no, "B", "B::B()"},
      {"_ZGVZN1a3getEvE4data", Kind::guard_variable, Member::no, "a", "a::get()"},
      {"_ZTVN4llvm2cl6OptionE", Kind::vtable, Member::no, "llvm", "llvm::cl::Option"},
      {"_ZTC1D0_1B", Kind::vtable, Member::no, "D", "D"},
      {"_ZTIN1a1BE", Kind::typeinfo, Member::no, "a", "a::B"},
      {"_ZTSPKN1a1BE", Kind::typeinfo, Member::no, "a", "a::B const*"},
      {"_ZTWN1a5countE", Kind::other, Member::no, "a", "a"},
  };
  for (const Case& expected : cases) {
    const MangledName name = read_mangled_name(expected.symbol);
    EXPECT_EQ(name.kind, expected.kind) << expected.symbol;
    EXPECT_EQ(name.member, expected.member) << expected.symbol;
    EXPECT_EQ(name.scope, expected.outermost) << expected.symbol;
    EXPECT_EQ(name.is_local, contains(expected.symbol, "ZZ") || contains(expected.symbol, "GVZ")) << expected.symbol;
    EXPECT_EQ(enclosing_scope(expected.symbol), expected.enclosing) << expected.symbol;
  }
}

TEST(MangledName, IsReadThoughItsParametersAreNot) {
  for (const std::string& symbol : {std::string("_ZN1a1B1fIiEENSt9enable_ifIXsrSt8is_constIT_E5valueEvE4typeEv"),
                                    std::string("_ZGTtN1a1B1fEv"), "_ZN1a1B1fE" + repeated("i", 5000)}) {
    EXPECT_EQ(read_mangled_name(symbol).scope, "a") << symbol;
    EXPECT_EQ(read_mangled_name(symbol).kind, Kind::function) << symbol;
    EXPECT_EQ(enclosing_scope(symbol), "a::B") << symbol;
  }
}

TEST(MangledName, TellsTemplatesAndTheToolchainFromALibrary) {
  for (const char* name : {"_ZN4llvm11SmallVectorIiLj4EE4growEv", "_ZZ3getIiEvvE4data", "_ZNSs4swapERSs"}) {
    EXPECT_TRUE(read_mangled_name(name).is_template) << name;
  }
  EXPECT_FALSE(read_mangled_name("_ZN1a3putENS_1BIiEE").is_template);
  for (const char* name : {"_ZNSs4swapERSs", "_ZSt9terminatev", "_Znwm", "_ZTIi", "_ZN9__gnu_cxx3fooEv", "_init"}) {
    EXPECT_TRUE(read_mangled_name(name).is_toolchain) << name;
  }
  EXPECT_FALSE(read_mangled_name("_Z6helperv").is_toolchain);
  EXPECT_FALSE(read_mangled_name("inflate").is_cxx);
}

}  // namespace
}  // namespace linkclash

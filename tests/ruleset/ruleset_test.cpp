#include <gtest/gtest.h>

#include "linkclash/base/error.hpp"
#include "linkclash/ruleset/rule_set.hpp"

namespace linkclash::ruleset {
namespace {

template <typename Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

std::string library_refusal(std::string_view text) {
  return refusal([&] { read_library(Table::parse(text, "x.toml")); });
}

TEST(Table, ReadsAnyLineEndingAndAByteOrderMark) {
  for (const std::string_view ending : {"\n", "\r\n", "\r"}) {
    const Table table = Table::parse(replace_all("\xEF\xBB\xBF# note\nb = \"\"\"x\ny\"\"\"\na = 1", "\n", ending), "f");
    EXPECT_EQ(table.text("b"), "x\ny");
    EXPECT_EQ(table.line("a"), 4);
    EXPECT_EQ(table.keys(), (std::vector<std::string>{"b", "a"}));
  }
}

TEST(Table, NamesTheLineAndTheCause) {
  const Table table = Table::parse("flag = 'yes'\n\nsevrity = 1\nwhen = '2030-02-30'\nday = 2030-01-05", "f.toml");
  EXPECT_EQ(refusal([&] { table.allow({"flag", "severity", "when", "day"}); }),
            "f.toml:3: unknown key 'sevrity'; did you mean 'severity'?");
  EXPECT_EQ(refusal([&] { return table.flag("flag"); }), "f.toml:1: 'flag' must be true or false");
  EXPECT_EQ(refusal([&] { return table.date("when"); }), "f.toml:4: 'when' must be a date, as in 2030-01-31");
  EXPECT_EQ(table.date("day"), "2030-01-05");
  EXPECT_TRUE(refusal([] { Table::parse("a = 1\nb = ", "f.toml"); }).starts_with("f.toml:2: not valid TOML"));
  EXPECT_TRUE(contains(refusal([] {
                         Table::parse(
                             "\xFF\xFE"
                             "a",
                             "f.toml");
                       }),
                       "UTF-16"));
}

TEST(Table, RefusesSlipsAndDepthWithTheirLine) {
  const auto repeated = [](std::string_view part) { return replace_all(std::string(100'000, '*'), "*", part); };
  for (const std::string& text : {std::string("é = 1"), std::string("["), std::string("a = 2"), "b = " + repeated("["),
                                  "b = " + repeated("{c="), "b = " + repeated("[']',"), repeated("b.") + "c = 1"}) {
    const std::string message = refusal([&] { Table::parse("a = 1\n" + text, "f.toml"); });
    EXPECT_TRUE(message.starts_with("f.toml:2: ")) << text.substr(0, 20) << ": " << message;
  }
}

TEST(Table, TakesManyListsAndTablesSideBySide) {
  const std::string text = replace_all(std::string(500, '*'), "*", "[[a]]\nb = [{c.d = []}]\n[a.e.f]\n");
  const std::vector<Table> tables = Table::parse(text, "f").tables("a");
  ASSERT_EQ(tables.size(), 500U);
  EXPECT_EQ(tables[1].line(), 4);
  EXPECT_EQ(tables[1].line("b"), 5);
  EXPECT_EQ(tables[1].line("e"), 6);
}

TEST(Regex, SearchesBytes) {
  const std::string text("\xFF\0v1.2\0v3\0", 10);
  const std::vector<Match> matches = Regex(R"(v(\d)(?:\.(\d))?\x00)").find_all(text);
  ASSERT_EQ(matches.size(), 2U);
  EXPECT_EQ(matches[0].groups, (std::vector<std::string_view>{"1", "2"}));
  EXPECT_EQ(matches[1].groups, (std::vector<std::string_view>{"3", ""}));
  EXPECT_FALSE(Regex().find("anything"));
  EXPECT_EQ(Regex("x*").find_all("ab").size(), 3U);
}

TEST(Library, RefusesASignatureThatCannotWork) {
  EXPECT_EQ(library_refusal("name = 'x'"), "x.toml:1: a library needs 'markers' or 'strings'");
  EXPECT_EQ(library_refusal("name = 'x'\nstrings = ['short']"), "x.toml:2: one of 'strings' needs at least 15 bytes");
  const std::string start = "name = 'x'\nmarkers = ['x_init']\n[[version]]\n";
  EXPECT_EQ(library_refusal(start + "pattern = 'x'"), "x.toml:4: 'pattern' needs a group in parentheses");
  EXPECT_TRUE(library_refusal(start + "pattern = '('").starts_with("x.toml:4: 'pattern' is not a regular expression"));
  EXPECT_TRUE(contains(library_refusal(start + "symbol = 'v'\nplaces = [100, 0]"), "positive and falling"));
}

TEST(Library, UnpacksVersions) { EXPECT_EQ(unpack_version(3021012, {1000000, 1000, 1}), "3.21.12"); }

TEST(RuleSet, BuiltInLibrariesReferToEachOtherByName) {
  const RuleSet rules = load_rules({});
  EXPECT_GE(rules.libraries.size(), 40U);
  for (const Library& library : rules.libraries) {
    for (const std::string& name : library.supersedes) EXPECT_NE(rules.find_library(name), nullptr) << name;
    for (const Registry& registry : library.registries) {
      for (const std::string& name : registry.strings_also_in) EXPECT_NE(rules.find_library(name), nullptr) << name;
    }
  }
}

}  // namespace
}  // namespace linkclash::ruleset

#include <gtest/gtest.h>

#include <random>

#include "linkclash/base/text.hpp"
#include "linkclash/report/escape.hpp"
#include "linkclash/report/page.hpp"
#include "linkclash/report/wording.hpp"

namespace linkclash::report {
namespace {

TEST(Printable, KeepsOrdinaryTextOfAnyScript) { EXPECT_EQ(printable("a/é 日本 🙂"), "a/é 日本 🙂"); }

TEST(Printable, ShowsControlsAndInvalidBytes) {
  EXPECT_EQ(printable("a\n\033[2J"), R"(a\x0a\x1b[2J)");
  EXPECT_EQ(printable("\xC2\x9B"), R"(\xc2\x9b)");          // CSI
  EXPECT_EQ(printable("\xC0\xAF"), R"(\xc0\xaf)");          // Overlong
  EXPECT_EQ(printable("\xED\xA0\x80"), R"(\xed\xa0\x80)");  // A surrogate
  EXPECT_EQ(printable("\xE6\x97"), R"(\xe6\x97)");          // Cut short
}

TEST(Page, NoTextMakesALineOrACommandOfItsOwn) {
  const std::vector<std::string> pieces = {"::", ":", " ", "\n", "\r", "\033", "##", "[", "word", "\xC2", "\xA0"};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (int piece = 0; piece < 30; ++piece) text += pieces[random() % pieces.size()];
    EXPECT_EQ(split_lines(Page({}).line(text).text()).size(), 1U);
    const std::string wrapped = Page({.width = 30}).wrapped(text).text();
    for (const std::string_view line : split(wrapped, '\n')) {
      EXPECT_FALSE(trim(line).starts_with("::") || contains(line, "##[")) << line;
      EXPECT_EQ(printable(line), line);
    }
  }
}

TEST(Page, AlignsColumnsAndWrapsTheLast) {
  const std::vector<Row> rows = {{{"é"}, {"one two three four five six seven"}}, {{"fix:"}, {"x"}}};
  EXPECT_EQ(Page({.width = 32}).table(rows, 2).text(),
            "  é     one two three four five\n        six seven\n  fix:  x\n");
}

TEST(Markdown, WhatWouldBecomeALinkIsCode) {
  EXPECT_EQ(escape_markdown("see (WWW.a.com) or http://b_c"), "see `(WWW.a.com)` or `http://b_c`");
  EXPECT_EQ(escape_markdown("a@b.org @rpath/x #12 a_b"), R"(`a@b.org` `@rpath/x` `#12` a\_b)");
  EXPECT_EQ(escape_markdown("www.a`<b>``"), "```` www.a`<b>`` ````");
}

TEST(Evidence, ShowsTheWitness) {
  const Finding finding{.witness = Witness{"proven", "at load", {"PyInit_a", "_Z1fv"}, "8 bytes against 16"}};
  EXPECT_EQ(join(evidence_lines(finding, true), "|"),
            "calls: PyInit_a -> f()|differs: 8 bytes against 16|grade: conflict proven, reach at load");
}

TEST(ShortSymbol, DropsOnlyWhatMakesItLong) {
  EXPECT_EQ(short_symbol("inflate"), "inflate");
  EXPECT_EQ(short_symbol("_ZN1a1fERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"), "a::f(std::string const&)");
  EXPECT_EQ(short_symbol("_ZN5Highs3runERKSt3mapIiSt6vectorIdSaIdEESt4lessIiESaISt4pairIKiS3_EEE"), "Highs::run(...)");
}

TEST(Evidence, CutsLongListsUnlessVerbose) {
  const Finding finding{.symbols = {"a", "b", "c", "d", "e"}};
  EXPECT_EQ(evidence(finding, false).back().text, "and 2 more");
  EXPECT_EQ(evidence(finding, true).back().text, "e");
}

}  // namespace
}  // namespace linkclash::report

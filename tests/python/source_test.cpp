#include "../../src/python/syntax/source.hpp"

#include <gtest/gtest.h>

#include "../../src/python/notebook.hpp"
#include "linkclash/base/error.hpp"

namespace linkclash::python {
namespace {

TEST(Source, ADefinitionKeepsItsImportsToItself) {
  Source source("a.py", Blob::of("def later():\n    import b\n"));
  ASSERT_EQ(source.root().size, 1U);

  EXPECT_FALSE(source.root().has(Trait::imports));
  EXPECT_EQ(defined_name(source.root()[0]), "later");
  EXPECT_TRUE(source.definition(source.root()[0]).last().has(Trait::imports));
}

TEST(Source, WhatFollowsASyntaxErrorIsKept) {
  const Source source("a.py", Blob::of("x = = 1\nimport b\n"));

  EXPECT_FALSE(source.problem().empty());
  EXPECT_FALSE(source.is_unread());
  EXPECT_TRUE(source.root().has(Trait::imports));
}

TEST(Source, CountsLinesInBothDirectionsWhateverEndsThem) {
  Source source("a.py", Blob::of("a\r\nb\rc\n"), 10);

  EXPECT_EQ(source.line_of(source.text().find('c')), 12);
  EXPECT_EQ(source.line_of(source.text().find('b')), 11);
}

TEST(Notebook, MagicsBecomePythonLineForLine) {
  const auto cells = notebook_cells(R"({"cells": [
    {"cell_type": "markdown", "source": "import a"},
    {"cell_type": "code", "source": ["!ls\n", "%time import b\n", "%load_ext c"]},
    {"cell_type": "code", "source": ["%%bash\n", "import d"]}]})");
  ASSERT_EQ(cells.size(), 2U);

  EXPECT_EQ(cells[0].code, "pass\nimport b\n__import__(\"c\")\n");
  EXPECT_EQ(cells[0].first_line, 3);
  EXPECT_EQ(cells[1].code, "");
  EXPECT_THROW(notebook_cells("[]"), Error);
}

}  // namespace
}  // namespace linkclash::python

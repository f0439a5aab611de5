#include <gtest/gtest.h>

#include "../../src/python/finder.hpp"
#include "../../src/python/machine/value.hpp"
#include "linkclash/python/cython_table.hpp"

namespace linkclash::python {
namespace {

TEST(Table, KeepsTheOrderOfInsertionAsItGrows) {
  Table table;
  for (int key = 99; key >= 0; --key) table.set(Value::integer(key), Value::integer(key * 2));
  table.set(Value::integer(99), Value::unbound());

  EXPECT_EQ(table.get(Value::integer(21)).number(), 42);
  EXPECT_FALSE(table.get(Value::integer(99)).is_bound());
  EXPECT_EQ(table.entries().front().key.number(), 98);
}

TEST(Table, TrueIsTheKeyOne) {
  Table table;
  table.set(Value::integer(1), Value::literal("one"));
  EXPECT_EQ(table.get(Value::boolean(true)).text(), "one");
}

TEST(Truth, OfAnEmptyListIsAGuessWhenItMayHoldMore) {
  List list;
  EXPECT_FALSE(truth_of({Type::list, &list}).guessed);
  list.partial = true;
  EXPECT_TRUE(truth_of({Type::list, &list}).guessed);
}

TEST(Names, ARelativeImportMayNotClimbOutOfItsPackage) {
  EXPECT_EQ(absolute_name(".c", "a.b"), "a.b.c");
  EXPECT_EQ(absolute_name("..", "a.b"), "a");
  EXPECT_EQ(absolute_name("...c", "a.b"), "");
}

std::string words(std::initializer_list<char> lengths) {
  std::string bytes;
  for (const char length : lengths) bytes += std::string{length, 0, 0, 0};
  return bytes;
}

TEST(Cython, LengthsThatDoNotFitAreNoTable) {
  const std::string_view joined = "os__main____name__secrets__test__zlib";
  const std::string decoy = words({8, 5, 9, 0});

  EXPECT_TRUE(split_identifiers(joined, decoy).empty());
  EXPECT_EQ(split_identifiers(joined, decoy + words({60, 2, 8, 8, 7, 8, 4})),
            (std::vector<std::string_view>{"os", "__main__", "__name__", "secrets", "__test__", "zlib"}));
}

TEST(Cython, ANestedFunctionDoesNotEndTheIdentifiers) {
  const std::string joined = "__main____name____test__f.<locals>.gzlib";
  EXPECT_EQ(cython_identifiers("some text: " + joined), joined);
}

}  // namespace
}  // namespace linkclash::python

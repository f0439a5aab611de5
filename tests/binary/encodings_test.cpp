#include "../../src/binary/code/encodings.hpp"

#include <gtest/gtest.h>

#include "../../src/binary/pe/image.hpp"
#include "../../src/binary/symbol_table.hpp"
#include "linkclash/binary/python_module.hpp"

namespace linkclash::binary {
namespace {

using namespace std::string_view_literals;

TEST(Encodings, SignExtension) {
  EXPECT_EQ(code::sign_extended(0x7f, 8), 0x7fU);
  EXPECT_EQ(code::sign_extended(0x80, 8), ~std::uint64_t{0x7f});
}

TEST(Encodings, ACallCountsFromItsEnd) {
  const Bytes bytes("\x90\xe8\x10\x00\x00\x00"sv);
  EXPECT_EQ(code::x86_64_target(bytes, 1), 0x16U);
  EXPECT_EQ(code::x86_64_target(bytes, 0), std::nullopt);
}

TEST(Encodings, ABranchCountsWordsFromItsStart) {
  const Bytes bytes("\x1f\x20\x03\xd5\xff\xff\xff\x97"sv);  // nop; bl .-4
  EXPECT_EQ(code::aarch64_target(bytes, 4), 0U);
  EXPECT_EQ(code::aarch64_target(bytes, 0), std::nullopt);
}

TEST(Encodings, AdrpDropsTheOffsetInThePage) {
  EXPECT_EQ(code::adrp_page(0xb0000000, 0x5678), 0x6000U);  // adrp x0, .+0x1000
}

TEST(SymbolTable, KeepsEachVersionAndTellsImportsApart) {
  const SymbolTable table({{.name = Name("f"), .value = 1, .defined = true},
                           {.name = Name("g")},
                           {.name = Name("f"), .value = 2, .defined = true}});
  const std::vector<const Symbol*> found = table.definitions(Name("f"));

  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0]->value, 1U);
  EXPECT_EQ(found[1]->value, 2U);
  EXPECT_TRUE(table.definitions(Name("g")).empty());
  EXPECT_TRUE(table.imports(Name("g")));
  EXPECT_FALSE(table.imports(Name("f")));
}

TEST(PythonModule, EntryPoints) {
  for (const char* name : {"PyInit_a", "PyInitU_a", "PyModExport_a"}) EXPECT_TRUE(is_module_entry_point(name)) << name;
  for (const char* name : {"PyInit", "PyInitialize_a", "_PyInit_a"}) EXPECT_FALSE(is_module_entry_point(name)) << name;
}

TEST(PeImage, AFunctionEndsWhereTheNextOneStarts) {
  const std::string_view table = "\x10\0\0\0........\x40\0\0\0........"sv;
  // The table claims more entries than the file has.
  const pe::Tables tables{
      .machine = 0x8664, .unwind_table = 0x1000, .unwind_size = 1200, .sections = {{0x1000, 0, 24}}};
  const pe::PeImage image(table, tables);
  const auto around = [&](std::uint64_t address) {
    const FunctionRange range = image.function_around(address).value_or(FunctionRange{1, 1});
    return std::pair(range.start, range.end);
  };

  EXPECT_EQ(around(0x0f), std::pair(std::uint64_t{0}, std::uint64_t{0x10}));
  EXPECT_EQ(around(0x10), std::pair(std::uint64_t{0x10}, std::uint64_t{0x40}));
  EXPECT_EQ(around(0x99), std::pair(std::uint64_t{0x40}, UINT64_MAX));
}

}  // namespace
}  // namespace linkclash::binary

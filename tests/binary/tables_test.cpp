// The layouts are those of DWARF 5 (7.6), <mach-o/loader.h>, <ar.h> and the ELF ABI supplements.
#include <gtest/gtest.h>

#include "../../src/binary/elf/tables.hpp"
#include "../../src/binary/leb128.hpp"
#include "../../src/binary/macho/link_edit.hpp"
#include "../../src/binary/symbol_table.hpp"
#include "linkclash/binary/archive.hpp"

namespace linkclash::binary {
namespace {

using namespace std::string_view_literals;

TEST(Leb128, ReadsTheExamplesOfDwarf) {
  const Bytes bytes("\x7f\x80\x01\xb9\x64\x80");
  std::uint64_t offset = 0;
  for (const std::uint64_t value : {127, 128, 12857}) EXPECT_EQ(read_leb128(bytes, offset, "tables"), value);
  EXPECT_THROW(read_leb128(bytes, offset, "tables"), Error);
}

TEST(ExportTrie, JoinsTheEdgesToANode) {
  NameBudget budget(0);
  // The root has an edge "_f" to offset 6, where flags of 0 and the address 0x10 end the name.
  const auto exports = macho::read_export_trie(Bytes("\0\x01_f\0\x06\x02\0\x10\0"sv), budget);
  ASSERT_EQ(exports.size(), 1U);
  EXPECT_EQ(exports[0].name, "_f");
  EXPECT_EQ(exports[0].value, 0x10U);
}

TEST(ExportTrie, RefusesALoop) {
  NameBudget budget(0);
  EXPECT_THROW(macho::read_export_trie(Bytes("\0\x01_\0\0"sv), budget), Error);
}

TEST(BindOpcodes, EachBindMovesOnAWord) {
  const macho::Headers headers{.segments = {{.address = 0x4000}}};
  // Library 2, the symbol _f, segment 0 plus 8, and two binds.
  const Bytes program("\x12\x40_f\0\x70\x08\x90\x90\0"sv);
  std::vector<macho::Bind> binds;
  macho::read_bind_opcodes(program, macho::BindTable::regular, headers, 2, binds);
  ASSERT_EQ(binds.size(), 2U);
  EXPECT_EQ(binds[1].name, "_f");
  EXPECT_EQ(binds[1].ordinal, 2);
  EXPECT_EQ(binds[1].address, 0x4010U);
  binds.clear();
  EXPECT_THROW(macho::read_bind_opcodes(program, macho::BindTable::regular, headers, 1, binds), Error);
}

TEST(FunctionStarts, AreDistancesUpToAZero) {
  EXPECT_EQ(macho::read_function_starts(Bytes("\x80\x01\x10\0\x10"sv), 0x1000),
            (std::vector<std::uint64_t>{0x1080, 0x1090}));
}

TEST(Relocations, TheirUseDependsOnTheMachine) {
  EXPECT_EQ(elf::use_of(elf::em_x86_64, 8), 0);                          // R_X86_64_RELATIVE
  EXPECT_EQ(elf::use_of(elf::em_x86_64, 6), Use::address);               // R_X86_64_GLOB_DAT
  EXPECT_EQ(elf::use_of(elf::em_x86_64, 7), Use::call);                  // R_X86_64_JUMP_SLOT
  EXPECT_EQ(elf::use_of(elf::em_riscv, 7), Use::dynamic_tls);            // R_RISCV_TLS_DTPMOD64
  EXPECT_EQ(elf::use_of(elf::em_aarch64, 1030), Use::initial_exec_tls);  // R_AARCH64_TLS_TPREL
}

std::string member(std::string name, std::string_view content) {
  name.resize(48, ' ');
  name += std::to_string(content.size());
  name.resize(58, ' ');
  return concat(name, "`\n", content, content.size() % 2 != 0 ? "\n" : "");
}

TEST(Archive, ReadsTheLongNamesOfGnuAndBsd) {
  const std::vector<ArchiveMember> members = read_archive(Blob::of(concat(
      "!<arch>\n", member("/", "index"), member("//", "gnu.o/\n"), member("/0", "a"), member("#1/5", "bsd.ob"))));
  ASSERT_EQ(members.size(), 2U);
  EXPECT_EQ(members[0].name, "gnu.o");
  EXPECT_EQ(members[0].content.data, "a");
  EXPECT_EQ(members[1].name, "bsd.o");
  EXPECT_EQ(members[1].content.data, "b");
}

TEST(SymbolTable, RefusesANameThatIsListedWithoutEnd) {
  const std::vector<Symbol> symbols(257, Symbol{.name = Name("f")});
  EXPECT_THROW(SymbolTable{symbols}, Error);
}

}  // namespace
}  // namespace linkclash::binary

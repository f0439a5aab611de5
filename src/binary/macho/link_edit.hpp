// The compressed tables in which a Mach-O file tells dyld what it exports and imports. All throw Error on damage.
#pragma once

#include "../damage.hpp"
#include "tables.hpp"

namespace linkclash::binary::macho {

enum class BindTable : std::uint8_t { regular, lazy, weak };

std::vector<Export> read_export_trie(const Bytes& trie, NameBudget& budget);
/// `limit` bounds the binds, since one opcode can ask for any number of them.
void read_bind_opcodes(const Bytes& opcodes, BindTable table, const Headers& headers, std::uint64_t limit,
                       std::vector<Bind>& binds);
std::vector<Bind> read_chained_imports(const Bytes& fixups, NameBudget& budget);
std::vector<std::uint64_t> read_function_starts(const Bytes& deltas, std::uint64_t base_address);

}  // namespace linkclash::binary::macho

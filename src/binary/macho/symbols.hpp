// Joins a Mach-O file's exports and binds into one list of symbols.
#pragma once

#include <unordered_map>

#include "../symbol_table.hpp"
#include "tables.hpp"

namespace linkclash::binary::macho {

struct Symbols {
  SymbolTable table;
  std::unordered_map<Name, Name> renamed;  ///< Re-exports, with their names in the libraries that define them.
  std::string problem;
};

/// Definitions by address, then imports by name: the tables' own order says nothing. Throws Error on damage.
Symbols read_symbols(const Tables& tables);

}  // namespace linkclash::binary::macho

#include "symbols.hpp"

#include <algorithm>
#include <tuple>

#include "linkclash/base/name_batch.hpp"

namespace linkclash::binary::macho {
namespace {

const Section* section_holding(const Headers& headers, std::uint64_t address) {
  for (const Section& section : headers.sections) {
    if (address - section.address < section.size) return &section;
  }
  return nullptr;
}

/// Mach-O records no types or sizes, so they come from where a symbol lies. `starts` is sorted.
void describe_storage(Symbol& symbol, const Section& section, const std::vector<std::uint64_t>& starts) {
  if ((section.flags & s_attr_instructions) != 0) {
    symbol.type = SymbolType::function;
  } else if ((section.flags & section_type) == s_thread_local_variables) {
    symbol.type = SymbolType::tls;
  } else {
    symbol.type = SymbolType::data;
    symbol.writable = section.segment == "__DATA" && !section.name.starts_with("__const");
  }
  const auto next = std::upper_bound(starts.begin(), starts.end(), symbol.value);
  const std::uint64_t end = std::min(section.address + section.size, next != starts.end() ? *next : UINT64_MAX);
  symbol.size = static_cast<std::uint32_t>(std::min<std::uint64_t>(end - symbol.value, UINT32_MAX));
}

void describe_definitions(std::vector<Symbol>& symbols, const Tables& tables) {
  const auto has_storage = [](const Symbol& each) {
    return each.defined && !each.absolute && !each.reexported && each.type == SymbolType::unknown;
  };
  std::vector<std::uint64_t> starts;
  for (const SymbolEntry& entry : empty_if_damaged([&] { return tables.symbol_entries(false); })) {
    if (entry.is_in_section()) starts.push_back(entry.value);
  }
  for (const Symbol& symbol : symbols) {
    if (has_storage(symbol)) starts.push_back(symbol.value);
  }
  std::sort(starts.begin(), starts.end());
  for (Symbol& symbol : symbols) {
    const Section* section = has_storage(symbol) ? section_holding(tables.headers(), symbol.value) : nullptr;
    if (section != nullptr) describe_storage(symbol, *section, starts);
  }
}

std::int16_t checked_ordinal(std::int64_t ordinal) {
  if (ordinal < Ordinal::weak_lookup || ordinal > INT16_MAX) fail("corrupt: a symbol comes from library ", ordinal);
  return static_cast<std::int16_t>(ordinal);
}

class DyldSymbols {
 public:
  explicit DyldSymbols(const Tables& tables) {
    add_exports(tables.exports(), tables.headers().base_address());
    // Weak lookups go last, since they amend a symbol that another bind may have brought.
    const std::vector<Bind> binds = tables.binds();
    for (const bool weak : {false, true}) {
      for (const Bind& bind : binds) {
        if ((bind.ordinal == Ordinal::weak_lookup) == weak && !bind.name.empty()) add_bind(bind);
      }
    }
  }

  std::vector<Symbol> symbols;
  std::unordered_map<Name, Name> renamed;

 private:
  void add_exports(const std::vector<Export>& exports, std::uint64_t base_address) {
    std::vector<std::string_view> texts;
    texts.reserve(exports.size());
    for (const Export& each : exports) texts.push_back(without_underscore(each.name));
    const std::vector<Name> names = intern_all(texts);
    definitions_.reserve(exports.size());
    for (std::size_t at = 0; at < exports.size(); ++at) add_export(exports[at], names[at], base_address);
  }

  void add_export(const Export& entry, Name name, std::uint64_t base_address) {
    Symbol symbol{.name = name, .defined = true};
    if ((entry.flags & export_weak) != 0) symbol.linkage = Linkage::weak;
    if ((entry.flags & export_reexport) != 0) {
      symbol.reexported = true;
      symbol.ordinal = checked_ordinal(static_cast<std::int64_t>(entry.value));
      if (!entry.source_name.empty()) renamed[symbol.name] = Name(without_underscore(entry.source_name));
    } else {
      symbol.absolute = (entry.flags & export_kind) == export_absolute;
      symbol.value = entry.value + (symbol.absolute ? 0 : base_address);
      definitions_.emplace(symbol.name, symbols.size());
    }
    symbols.push_back(symbol);
  }

  void add_bind(const Bind& bind) {
    Symbol& symbol = symbols[position_for(bind)];
    symbol.uses |= bind.lazy ? Use::call : Use::address;
    if (bind.ordinal == Ordinal::weak_lookup) {
      symbol.coalesced = true;
    } else if (!symbol.defined && !bind.may_be_missing) {
      symbol.linkage = Linkage::global;
    }
  }

  /// A file's own definition is the symbol for any lookup that could find it.
  std::size_t position_for(const Bind& bind) {
    // A name's binds come in a run.
    if (last_bound_.view() != without_underscore(bind.name)) last_bound_ = Name(without_underscore(bind.name));
    const Name name = last_bound_;
    const std::int16_t ordinal = checked_ordinal(bind.ordinal);
    const bool may_find_own = ordinal <= 0 && ordinal != Ordinal::main_executable;
    if (const auto own = definitions_.find(name); own != definitions_.end() && may_find_own) {
      if (symbols[own->second].uses == 0) symbols[own->second].ordinal = ordinal;
      return own->second;
    }
    const auto [first, last] = imports_.equal_range(name);
    for (auto known = first; known != last; ++known) {
      if (ordinal == Ordinal::weak_lookup || symbols[known->second].ordinal == ordinal) return known->second;
    }
    imports_.emplace(name, symbols.size());
    symbols.push_back(
        {.name = name, .ordinal = ordinal, .linkage = bind.may_be_missing ? Linkage::weak : Linkage::global});
    return symbols.size() - 1;
  }

  Name last_bound_;
  std::unordered_map<Name, std::size_t> definitions_;
  std::unordered_multimap<Name, std::size_t> imports_;
};

std::int16_t library_of(const SymbolEntry& entry, const Identity& identity) {
  constexpr int dynamic_lookup = 0xfe, executable = 0xff;
  const int ordinal = entry.description >> 8;
  if ((identity.flags & mh_twolevel) == 0 || ordinal == dynamic_lookup) return Ordinal::flat_lookup;
  return static_cast<std::int16_t>(ordinal == executable ? Ordinal::main_executable : ordinal);
}

std::vector<Symbol> external_symbols(const Tables& tables) {
  const Identity& identity = tables.headers().identity;
  std::vector<Symbol> symbols;
  for (const SymbolEntry& entry : tables.symbol_entries(true)) {
    if ((entry.type & n_ext) == 0 || entry.name.empty()) continue;
    Symbol symbol{.name = Name(without_underscore(entry.name)), .value = entry.value};
    symbol.defined = (entry.type & n_type) != n_undf;
    symbol.absolute = (entry.type & n_type) == n_abs;
    symbol.is_hidden = (entry.type & n_pext) != 0;
    if ((entry.description & (symbol.defined ? n_weak_def : n_weak_ref)) != 0) symbol.linkage = Linkage::weak;
    if (!symbol.defined && entry.value != 0) {
      // A common symbol, whose value is its size.
      symbol = {.name = symbol.name,
                .size = static_cast<std::uint32_t>(entry.value),
                .linkage = Linkage::weak,
                .type = SymbolType::data,
                .defined = true,
                .writable = true};
    } else if (!symbol.defined && identity.file_type != mh_object) {
      symbol.ordinal = library_of(entry, identity);
      symbol.uses = Use::address;
    }
    symbols.push_back(symbol);
  }
  return symbols;
}

}  // namespace

Symbols read_symbols(const Tables& tables) {
  Symbols found;
  std::vector<Symbol> symbols;
  if (tables.headers().has_dyld_tables) {
    DyldSymbols linked(tables);
    symbols = std::move(linked.symbols);
    found.renamed = std::move(linked.renamed);
  } else {
    symbols = external_symbols(tables);
  }
  const auto key = [](const Symbol& each) {
    return std::tuple(!each.defined, each.value, each.name.view(), each.ordinal);
  };
  std::sort(symbols.begin(), symbols.end(), [&](const Symbol& a, const Symbol& b) {
    // Addresses settle nearly every comparison, with no need to fetch a name.
    return a.defined == b.defined && a.value != b.value ? a.value < b.value : key(a) < key(b);
  });
  describe_definitions(symbols, tables);
  found.table = SymbolTable(std::move(symbols));
  return found;
}

}  // namespace linkclash::binary::macho

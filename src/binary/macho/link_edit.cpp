#include "link_edit.hpp"

#include "../leb128.hpp"

namespace linkclash::binary::macho {
namespace {

class Cursor {
 public:
  Cursor(const Bytes& bytes, std::uint64_t offset) : bytes_(bytes), offset_(offset) {}

  [[nodiscard]] bool at_end() const { return offset_ >= bytes_.size(); }
  std::uint8_t byte() { return bytes_.read<std::uint8_t>(offset_++); }

  std::uint64_t number() { return read_leb128(bytes_, offset_, "export or bind tables"); }

  std::string_view string() {
    const std::string_view text = bytes_.string_at(offset_);
    offset_ += text.size() + 1;
    return text;
  }

  Cursor take(std::uint64_t size) {
    const Cursor part(bytes_.slice(offset_, size), 0);
    offset_ += size;
    return part;
  }

 private:
  Bytes bytes_;
  std::uint64_t offset_;
};

Export read_terminal(Cursor terminal, std::string_view name) {
  Export found{.name = std::string(name), .flags = terminal.number(), .value = terminal.number()};
  if ((found.flags & export_reexport) != 0) found.source_name = terminal.string();
  return found;
}

enum class Opcode : std::uint8_t {
  done,
  set_ordinal,
  set_large_ordinal,
  set_special_ordinal,
  set_symbol,
  set_type,
  set_addend,
  set_address,
  advance,
  bind,
  bind_and_advance,
  bind_and_advance_words,
  bind_many,
  threaded,
};

/// Bind opcodes are a program for a small machine, whose registers are the fields of one Bind.
class BindMachine {
 public:
  BindMachine(BindTable table, const Headers& headers, std::uint64_t limit, std::vector<Bind>& binds)
      : table_(table), headers_(headers), limit_(limit), binds_(binds) {
    next_.lazy = table == BindTable::lazy;
    if (table == BindTable::weak) next_.ordinal = Ordinal::weak_lookup;
  }

  void run(Cursor program) {
    while (!program.at_end()) {
      const std::uint8_t instruction = program.byte();
      const auto opcode = static_cast<Opcode>(instruction >> 4);
      // Each lazy bind is a program of its own.
      if (opcode == Opcode::done && table_ != BindTable::lazy) return;
      step(opcode, instruction & 0xf, program);
    }
  }

 private:
  void step(Opcode opcode, std::uint8_t operand, Cursor& program) {
    switch (opcode) {
      case Opcode::done:
      case Opcode::set_type:
        return;
      case Opcode::set_ordinal:
        next_.ordinal = operand;
        return;
      case Opcode::set_large_ordinal:
        next_.ordinal = static_cast<std::int32_t>(program.number());
        return;
      case Opcode::set_special_ordinal:
        next_.ordinal = operand == 0 ? 0 : operand - 16;
        return;
      case Opcode::set_symbol:
        next_.name = program.string();
        next_.may_be_missing = (operand & 1) != 0;
        return;
      case Opcode::set_addend:
        program.number();
        return;
      case Opcode::set_address:
        if (operand >= headers_.segments.size()) fail("corrupt: it binds a symbol in a segment that it does not have");
        next_.address = headers_.segments[operand].address + program.number();
        return;
      case Opcode::advance:
        next_.address += program.number();
        return;
      case Opcode::bind:
        return bind(0);
      case Opcode::bind_and_advance:
        return bind(program.number());
      case Opcode::bind_and_advance_words:
        return bind(operand * word_size());
      case Opcode::bind_many: {
        const std::uint64_t count = program.number();
        const std::uint64_t gap = program.number();
        for (std::uint64_t index = 0; index < count; ++index) bind(gap);
        return;
      }
      case Opcode::threaded:
        if (operand == 0) program.number();
        return;
    }
    fail("corrupt: it has an unknown bind opcode");
  }

  void bind(std::uint64_t gap) {
    if (binds_.size() >= limit_) fail("corrupt: it binds more words than it has");
    binds_.push_back(next_);
    next_.address += word_size() + gap;
  }

  [[nodiscard]] std::uint64_t word_size() const { return headers_.identity.is_64_bit ? 8 : 4; }

  BindTable table_;
  const Headers& headers_;
  std::uint64_t limit_;
  std::vector<Bind>& binds_;
  Bind next_;
};

/// An import is a library ordinal of `bits` bits, a weak bit, and then the offset of its name.
Bind chained_import(std::uint64_t entry, unsigned bits, std::string_view name) {
  const std::int32_t range = 1 << bits;
  const auto ordinal = static_cast<std::int32_t>(entry & static_cast<std::uint32_t>(range - 1));
  return {.name = name,
          .ordinal = ordinal > range - 16 ? ordinal - range : ordinal,
          .may_be_missing = ((entry >> bits) & 1) != 0};
}

}  // namespace

// Each node has the export whose name ends there, if any, and edges that each add some letters to the name.
std::vector<Export> read_export_trie(const Bytes& trie, NameBudget& budget) {
  struct Edge {
    std::uint64_t node = 0;
    std::size_t prefix_size = 0;
    std::string_view letters;
  };
  std::vector<Export> exports;
  if (trie.empty()) return exports;
  std::vector<Edge> pending(1);
  std::string name;
  std::uint64_t edges_left = trie.size();
  while (!pending.empty()) {
    const Edge edge = pending.back();
    pending.pop_back();
    name.resize(edge.prefix_size);
    name += edge.letters;
    Cursor node(trie, edge.node);
    if (const std::uint64_t size = node.number(); size != 0) {
      exports.push_back(read_terminal(node.take(size), budget.spend(name)));
      budget.spend(exports.back().source_name);
    }
    for (unsigned children = node.byte(); children > 0; --children) {
      if (edges_left-- == 0) fail("corrupt: its export trie has a loop");
      const std::string_view letters = budget.spend(node.string());
      pending.push_back({node.number(), name.size(), letters});
    }
  }
  return exports;
}

void read_bind_opcodes(const Bytes& opcodes, BindTable table, const Headers& headers, std::uint64_t limit,
                       std::vector<Bind>& binds) {
  BindMachine(table, headers, limit, binds).run(Cursor(opcodes, 0));
}

std::vector<Bind> read_chained_imports(const Bytes& fixups, NameBudget& budget) {
  const auto format = fixups.read<std::uint32_t>(20);
  if (format < 1 || format > 3 || fixups.read<std::uint32_t>(24) != 0)
    fail("its chained fixups have an unknown format");
  const std::uint64_t entry_size = 2U << format;
  const Bytes entries = fixups.slice(fixups.read<std::uint32_t>(8), fixups.read<std::uint32_t>(16) * entry_size);
  const Bytes names = fixups.from(fixups.read<std::uint32_t>(12));
  std::vector<Bind> imports;
  for (std::uint64_t offset = 0; offset < entries.size(); offset += entry_size) {
    const bool wide = format == 3;
    const std::uint64_t entry = wide ? entries.read<std::uint64_t>(offset) : entries.read<std::uint32_t>(offset);
    imports.push_back(chained_import(entry, wide ? 16 : 8, budget.spend(names.string_at(entry >> (wide ? 32 : 9)))));
  }
  return imports;
}

std::vector<std::uint64_t> read_function_starts(const Bytes& deltas, std::uint64_t base_address) {
  std::vector<std::uint64_t> starts;
  for (Cursor cursor(deltas, 0); !cursor.at_end();) {
    const std::uint64_t delta = cursor.number();
    const std::uint64_t previous = starts.empty() ? base_address : starts.back();
    if (previous + delta <= previous) break;
    starts.push_back(previous + delta);
  }
  return starts;
}

}  // namespace linkclash::binary::macho

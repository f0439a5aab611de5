// Carries tables from the child process to its parent. One list of fields for each record serves both directions.
#pragma once

#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "linkclash/base/child_process.hpp"
#include "readers.hpp"

namespace linkclash::binary::lief {

struct ElfTables {
  elf::Headers headers;
  std::vector<elf::Section> sections;
  elf::DynamicSymbols dynamic;
};

struct MachTables {
  macho::Headers headers;
  std::vector<macho::Export> exports;
  std::vector<macho::Bind> binds;
  std::vector<macho::SymbolEntry> symbols;
};

inline auto fields(ElfTables& it) {
  return std::tie(it.headers, it.sections, it.dynamic.symbols, it.dynamic.relocations);
}
inline auto fields(elf::Headers& it) {
  return std::tie(it.identity, it.debug_only, it.segments, it.interpreter, it.dynamic, it.versions);
}
inline auto fields(elf::Identity& it) { return std::tie(it.is_64_bit, it.big_endian, it.type, it.machine, it.os_abi); }
inline auto fields(elf::Segment& it) {
  return std::tie(it.type, it.flags, it.offset, it.address, it.file_size, it.memory_size, it.alignment);
}
inline auto fields(elf::DynamicEntry& it) { return std::tie(it.tag, it.value, it.text); }
inline auto fields(elf::Version& it) { return std::tie(it.index, it.flags, it.name, it.needed_from); }
inline auto fields(elf::Section& it) {
  return std::tie(it.name, it.type, it.link, it.info, it.flags, it.address, it.offset, it.size);
}
inline auto fields(elf::SymbolEntry& it) {
  return std::tie(it.name, it.value, it.size, it.section, it.version, it.binding, it.type, it.visibility);
}
inline auto fields(elf::Relocation& it) { return std::tie(it.address, it.type, it.symbol); }

inline auto fields(MachTables& it) { return std::tie(it.headers, it.exports, it.binds, it.symbols); }
inline auto fields(macho::Headers& it) {
  return std::tie(it.identity, it.segments, it.sections, it.paths, it.minimum_os, it.sdk, it.has_dyld_tables);
}
inline auto fields(macho::Identity& it) {
  return std::tie(it.is_64_bit, it.big_endian, it.cpu, it.file_type, it.flags);
}
inline auto fields(macho::Segment& it) { return std::tie(it.name, it.address, it.offset, it.file_size, it.protection); }
inline auto fields(macho::Section& it) {
  return std::tie(it.name, it.segment, it.address, it.size, it.offset, it.flags);
}
inline auto fields(macho::PathCommand& it) { return std::tie(it.command, it.path, it.use_flags); }
inline auto fields(macho::Export& it) { return std::tie(it.name, it.flags, it.value, it.source_name); }
inline auto fields(macho::Bind& it) { return std::tie(it.name, it.address, it.ordinal, it.may_be_missing, it.lazy); }
inline auto fields(macho::SymbolEntry& it) { return std::tie(it.name, it.value, it.description, it.type, it.section); }

inline auto fields(pe::Tables& it) {
  return std::tie(it.machine, it.is_64_bit, it.is_library, it.linker_major, it.linker_minor, it.file_version, it.base,
                  it.unwind_table, it.unwind_size, it.initialisers, it.assemblies, it.sections, it.libraries,
                  it.exports);
}
inline auto fields(pe::Section& it) { return std::tie(it.address, it.offset, it.size, it.flags); }
inline auto fields(pe::Library& it) { return std::tie(it.name, it.is_delayed, it.imports); }
inline auto fields(pe::Import& it) { return std::tie(it.name, it.number, it.slot); }
inline auto fields(pe::Export& it) {
  return std::tie(it.name, it.number, it.address, it.source_library, it.source_name);
}

template <typename Item>
void encode(Item& item, std::string& message) {
  if constexpr (std::is_integral_v<Item>) {
    message.append(reinterpret_cast<const char*>(&item), sizeof item);
  } else if constexpr (requires { item.size(); }) {
    std::size_t size = item.size();
    encode(size, message);
    if constexpr (std::is_convertible_v<Item, std::string_view>) {
      message += item;
    } else {
      for (auto& element : item) encode(element, message);
    }
  } else {
    std::apply([&](auto&... field) { (encode(field, message), ...); }, fields(item));
  }
}

template <typename Item>
std::string encoded(Item item) {
  std::string message;
  encode(item, message);
  return message;
}

/// Takes `item` off the front of `message`, into which its strings then point.
template <typename Item>
void decode(Item& item, Bytes& message) {
  if constexpr (std::is_integral_v<Item>) {
    item = message.read<Item>(0);
    message = message.from(sizeof item);
  } else if constexpr (requires { item.size(); }) {
    std::size_t size = 0;
    decode(size, message);
    if constexpr (std::is_convertible_v<Item, std::string_view>) {
      item = message.slice(0, size).text();
      message = message.from(size);
    } else {
      while (item.size() < size) decode(item.emplace_back(), message);
    }
  } else {
    std::apply([&](auto&... field) { (decode(field, message), ...); }, fields(item));
  }
}

/// What a child process read, with the message that holds its strings.
template <typename Content>
struct Answer {
  Blob message;
  Content content;

  static Answer ask(std::size_t file_size, const std::function<std::string()>& work) {
    // LIEF reads tens of megabytes a second.
    const auto seconds = static_cast<unsigned>(30 + (file_size >> 22));
    Answer answer{.message = Blob::of(run_in_child("LIEF", seconds, work))};
    Bytes rest(answer.message.data, std::endian::native);
    decode(answer.content, rest);
    return answer;
  }
};

}  // namespace linkclash::binary::lief

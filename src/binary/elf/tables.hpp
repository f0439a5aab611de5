// The tables of an ELF file, parsed but not yet understood. Two readers supply them; object.cpp gives them meaning.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "format.hpp"
#include "linkclash/binary/object.hpp"

namespace linkclash::binary::elf {

struct Identity {
  bool is_64_bit = true;
  bool big_endian = false;
  std::uint16_t type = 0;
  std::uint16_t machine = 0;
  std::uint8_t os_abi = 0;
};

struct Segment {
  std::uint32_t type = 0;
  std::uint32_t flags = 0;
  std::uint64_t offset = 0;
  std::uint64_t address = 0;
  std::uint64_t file_size = 0;
  std::uint64_t memory_size = 0;
  std::uint64_t alignment = 0;

  [[nodiscard]] bool holds(std::uint64_t place) const { return place - address < memory_size; }
};

struct DynamicEntry {
  std::uint64_t tag = 0;
  std::uint64_t value = 0;
  std::string_view text;  ///< For the tags whose value names a string.
};

struct Version {
  std::uint16_t index = 0;
  std::uint16_t flags = 0;
  std::string_view name;
  std::string_view needed_from;  ///< Empty for a version that the file defines.
};

struct Headers {
  Identity identity;
  bool debug_only = false;  ///< Split debug information, which keeps the program headers but not what they describe.
  std::vector<Segment> segments;
  std::string_view interpreter;
  std::vector<DynamicEntry> dynamic;
  std::vector<Version> versions;

  /// Of a repeated tag or type, the loader takes the last.
  [[nodiscard]] const DynamicEntry* entry(std::uint64_t tag) const;
  [[nodiscard]] const Segment* segment(std::uint32_t type) const;
  /// 0 when the tag is absent.
  [[nodiscard]] std::uint64_t value(std::uint64_t tag) const;
};

struct Section {
  std::string_view name;
  std::uint32_t type = 0;
  std::uint32_t link = 0;
  std::uint32_t info = 0;  ///< For a table of relocations: the section that they apply to.
  std::uint64_t flags = 0;
  std::uint64_t address = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

struct SymbolEntry {
  std::string_view name;
  std::uint64_t value = 0;
  std::uint64_t size = 0;
  std::uint16_t section = 0;
  std::uint16_t version = 0;
  std::uint8_t binding = 0;
  std::uint8_t type = 0;
  std::uint8_t visibility = 0;

  [[nodiscard]] bool is_hidden() const { return visibility == stv_hidden || visibility == stv_internal; }
  [[nodiscard]] bool stays_within_file() const { return binding == stb_local || is_hidden(); }
};

struct Relocation {
  std::uint64_t address = 0;
  std::uint32_t type = 0;
  std::uint32_t symbol = 0;
};

struct DynamicSymbols {
  std::vector<SymbolEntry> symbols;
  std::vector<Relocation> relocations;  ///< Without those that only add the load address.
};

/// Thread-safe. All but `headers` and `may_define` throw Error on damage.
class Tables {
 public:
  virtual ~Tables() = default;

  [[nodiscard]] virtual const Headers& headers() const = 0;
  [[nodiscard]] virtual std::vector<Section> sections() const = 0;
  [[nodiscard]] virtual DynamicSymbols dynamic_symbols() const = 0;
  [[nodiscard]] virtual std::vector<SymbolEntry> static_symbols() const = 0;
  /// False when the file's own hash table does not lead to the name.
  [[nodiscard]] virtual bool may_define(std::string_view /*name*/) const { return true; }
};

Arch architecture(const Identity& identity);
/// Whether this is a program or library for a CPU, so that its segments are meant to be mapped.
bool is_linked_for_cpu(const Identity& identity);
bool is_debug_only(const std::vector<Section>& sections);
/// Throws Error if the loader could not map a segment.
void check_segments(const Headers& headers, std::uint64_t file_size);
/// The `Use` bit of a relocation, or 0 for one that looks nothing up.
std::uint8_t use_of(std::uint16_t machine, std::uint32_t relocation_type);

Header make_header(const Headers& headers);
std::unique_ptr<const Object> make_object(Blob file, std::unique_ptr<const Tables> tables);
std::unique_ptr<const Image> make_image(std::string_view file);

}  // namespace linkclash::binary::elf

// The tables of a Mach-O slice, parsed but not yet understood. Two readers supply them; object.cpp gives them meaning.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "format.hpp"
#include "linkclash/binary/object.hpp"

namespace linkclash::binary::macho {

struct Identity {
  bool is_64_bit = true;
  bool big_endian = false;
  std::uint32_t cpu = 0;
  std::uint32_t file_type = 0;
  std::uint32_t flags = 0;
};

struct Segment {
  std::string_view name;
  std::uint64_t address = 0;
  std::uint64_t offset = 0;
  std::uint64_t file_size = 0;
  std::uint32_t protection = 0;
};

struct Section {
  std::string_view name;
  std::string_view segment;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::uint32_t offset = 0;
  std::uint32_t flags = 0;
};

/// A load command that names a file or folder.
struct PathCommand {
  std::uint32_t command = 0;
  std::string_view path;
  std::uint32_t use_flags = 0;
};

struct Headers {
  Identity identity;
  std::vector<Segment> segments;
  std::vector<Section> sections;
  std::vector<PathCommand> paths;
  std::uint32_t minimum_os = 0;
  std::uint32_t sdk = 0;
  bool has_dyld_tables = false;  ///< Without them, as before macOS 10.6, the symbol table is all there is.

  /// The address of the header, from which exports and many pointers are counted.
  [[nodiscard]] std::uint64_t base_address() const;
};

struct Export {
  std::string name;
  std::uint64_t flags = 0;
  std::uint64_t value = 0;       ///< An offset from the base address, or the library ordinal of a re-export.
  std::string_view source_name;  ///< Of a re-export that renames.
};

struct Bind {
  std::string_view name;
  std::uint64_t address = 0;  ///< Only opcodes give it.
  std::int32_t ordinal = 0;   ///< `weak_lookup` for the table of weak binds.
  bool may_be_missing = false;
  bool lazy = false;
};

/// An entry of the symbol table: an nlist.
struct SymbolEntry {
  std::string_view name;
  std::uint64_t value = 0;
  std::uint16_t description = 0;
  std::uint8_t type = 0;
  std::uint8_t section = 0;

  [[nodiscard]] bool is_in_section() const { return (type & (n_stab | n_type)) == n_sect; }
};

/// Thread-safe. All but `headers` throw Error on damage.
class Tables {
 public:
  virtual ~Tables() = default;

  [[nodiscard]] virtual const Headers& headers() const = 0;
  [[nodiscard]] virtual std::vector<Export> exports() const = 0;
  [[nodiscard]] virtual std::vector<Bind> binds() const = 0;
  /// Names are most of the cost, so a reader may leave them out when they are not wanted.
  [[nodiscard]] virtual std::vector<SymbolEntry> symbol_entries(bool with_names) const = 0;
};

struct Slice {
  std::uint32_t cpu = 0;
  bool specialised = false;  ///< arm64e or x86_64h, which an ordinary Python does not prefer.
  std::string_view content;
};

/// The slices of a fat file. Throws Error with the cause.
std::vector<Slice> read_slices(std::string_view fat_file);
/// The slice for `arch`, or else the first.
Slice choose_slice(std::string_view fat_file, Arch arch);

Arch architecture(std::uint32_t cpu);
ObjectKind kind_of(const Identity& identity);
/// Throws Error unless all segments are within the file.
void check_segments(const Headers& headers, std::uint64_t file_size);
/// Since macOS 15, a dylib command may carry flags in place of a special command number.
std::uint32_t dylib_use_flags(const Bytes& command);
inline std::string_view without_underscore(std::string_view name) { return name.substr(name.starts_with('_') ? 1 : 0); }

Header make_header(const Headers& headers);
std::unique_ptr<const Object> make_object(Blob slice, std::unique_ptr<const Tables> tables);
std::unique_ptr<const Image> make_image(std::string_view slice);

}  // namespace linkclash::binary::macho

// Internal. One ELF file, Mach-O slice or PE file as its loader sees it, whichever reader produced it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "linkclash/base/bytes.hpp"
#include "linkclash/base/name.hpp"
#include "linkclash/base/platform.hpp"

namespace linkclash::binary {

enum class Format : std::uint8_t { elf, macho, pe };
/// A position-independent executable is an executable, and a Mach-O bundle is shared. `other` cannot be loaded:
/// a core dump, a file of debug information, or code for a GPU.
enum class ObjectKind : std::uint8_t { executable, shared, relocatable, other };

struct VersionNeed {
  Name name;
  bool weak = false;
  friend bool operator==(const VersionNeed&, const VersionNeed&) = default;
};

struct Need {
  Name name;
  bool weak = false;      ///< LC_LOAD_WEAK_DYLIB, or a delay import
  bool reexport = false;  ///< LC_REEXPORT_DYLIB, or where PE forwarders lead
  std::vector<VersionNeed> versions;
  friend bool operator==(const Need&, const Need&) = default;
};

/// What the headers and the dynamic section say: cheap to read.
struct Header {
  Format format = Format::elf;
  ObjectKind kind = ObjectKind::other;
  Arch arch = Arch::unknown;
  bool is_64_bit = true;
  Name soname;  ///< Or the install name.
  std::string interpreter;
  std::vector<Need> needs;
  std::vector<std::string> rpath;  ///< DT_RPATH split at colons, or each LC_RPATH.
  std::vector<std::string> runpath;
  bool has_runpath = false;
  std::vector<Name> defined_versions;  ///< Without the base version.
  bool has_version_table = false;      ///< DT_VERSYM
  bool symbolic = false;
  bool no_default_libraries = false;     ///< DF_1_NODEFLIB
  bool binds_now = false;                ///< DF_BIND_NOW or DF_1_NOW
  bool no_dlopen = false;                ///< DF_1_NOOPEN
  bool fixed_address = false;            ///< ET_EXEC
  bool marked_as_program = false;        ///< DF_1_PIE
  bool packs_relocations = false;        ///< DT_RELR
  std::uint8_t os_abi = 0;               ///< EI_OSABI
  std::optional<bool> executable_stack;  ///< Nothing when PT_GNU_STACK is absent.
  std::uint64_t tls_size = 0;
  std::uint64_t tls_alignment = 0;
  bool two_level = false;               ///< MH_TWOLEVEL
  bool weak_defines = false;            ///< MH_WEAK_DEFINES
  std::string minimum_os;               ///< Of macOS, as "11.0".
  std::string sdk;                      ///< "0.0" when the file records a build, but no SDK.
  std::string linker_version;           ///< PE: "14.40".
  std::string file_version;             ///< PE: from the version resource.
  std::vector<std::string> assemblies;  ///< PE: those that its manifest depends on.
  friend bool operator==(const Header&, const Header&) = default;
};

enum class Linkage : std::uint8_t { global, weak, unique };
/// Mach-O records no types: a symbol in a section of code is a function.
enum class SymbolType : std::uint8_t { unknown, function, data, tls };

/// The kinds of dynamic relocation that name a symbol, as bits.
enum Use : std::uint8_t {
  call = 1,               ///< JUMP_SLOT, or a lazy bind
  address = 2,            ///< GLOB_DAT, an absolute word, or a bind
  copy = 4,               ///< COPY
  dynamic_tls = 8,        ///< DTPMOD or DTPOFF
  initial_exec_tls = 16,  ///< TPOFF64 or TLS_TPREL64
  tls_descriptor = 32,    ///< TLSDESC
};

/// Mach-O library ordinals other than 1 and up, which count `Header::needs`.
enum Ordinal : std::int8_t { self = 0, main_executable = -1, flat_lookup = -2, weak_lookup = -3 };

struct Symbol {
  Name name;     ///< Without Mach-O's leading underscore, so that one spelling serves both formats.
  Name version;  ///< Empty when unversioned or of the base version.
  std::uint64_t value = 0;
  std::uint32_t size = 0;  ///< Mach-O: the distance to the next symbol, so too large in a stripped file.
  std::uint16_t version_index = 0;
  /// Mach-O: where an import is sought, or a re-export comes from. ELF: the need that its version names, from 1.
  /// PE: the need that an import comes from. One by number is named as "#12".
  std::int16_t ordinal = 0;
  Linkage linkage = Linkage::global;
  SymbolType type = SymbolType::unknown;
  std::uint8_t uses = 0;  ///< `Use` bits. With none, the loader never looks the symbol up for this file.
  bool defined : 1 = false;
  bool absolute : 1 = false;  ///< SHN_ABS
  bool is_protected : 1 = false;
  bool is_hidden : 1 = false;       ///< Of a relocatable object: the static linker sees it, but will not export it.
  bool hidden_version : 1 = false;  ///< name@VERSION, not name@@VERSION
  bool writable : 1 = false;        ///< Stored in .data or .bss, outside RELRO.
  bool reexported : 1 = false;      ///< Defined by library `ordinal`, under Object::reexport_name.
  bool coalesced : 1 = false;       ///< Mach-O: this file's uses go through weak lookup.
  friend bool operator==(const Symbol&, const Symbol&) = default;
};

class Image;

/// Every method is thread-safe. Only read_object throws: it checks all that the loader needs, and a damaged table
/// that the loader would not read is empty.
class Object {
 public:
  virtual ~Object() = default;

  [[nodiscard]] virtual const Header& header() const = 0;
  /// The file, or this slice of a fat file.
  [[nodiscard]] virtual std::string_view content() const = 0;
  /// Exports and imports; for a relocatable object, its global symbols, with common ones as weak. Read on first use.
  [[nodiscard]] virtual std::span<const Symbol> symbols() const = 0;
  /// Why `symbols` is empty although the file has some; empty when they were read.
  [[nodiscard]] virtual std::string_view symbol_problem() const = 0;
  /// The definitions of a name, one for each version. An ELF file denies a name without reading its symbols.
  [[nodiscard]] virtual std::vector<const Symbol*> definitions(Name name) const = 0;
  /// The name that a re-exported symbol has in the library that defines it.
  [[nodiscard]] virtual Name reexport_name(const Symbol& symbol) const = 0;
  /// `Use` bits of TLS relocations that name no symbol, and so mean this file's own block.
  [[nodiscard]] virtual std::uint8_t own_tls_uses() const = 0;
  /// Names that the file defines but does not export, when it is not stripped. They are views into the file.
  [[nodiscard]] virtual std::vector<std::string_view> hidden_definitions() const = 0;
  /// Where string constants can be. Leaves out code and GPU images when the section headers tell them apart.
  [[nodiscard]] virtual std::vector<std::string_view> constant_data() const = 0;
  /// The entries of .comment, as "GCC: (GNU) 4.8.2 20140120".
  [[nodiscard]] virtual std::vector<std::string> compilers() const = 0;
  /// The classes of __objc_classlist.
  [[nodiscard]] virtual std::vector<std::string> objc_classes() const = 0;
  /// Whether the name is among the undefined symbols.
  [[nodiscard]] virtual bool imports(Name name) const = 0;
  /// The file as it lies in memory. Only this stage can look inside.
  [[nodiscard]] virtual const Image& image() const = 0;

  [[nodiscard]] bool defines(Name name) const { return !definitions(name).empty(); }
  /// The file's bytes from an address to the end of its segment. Empty when it has none there.
  [[nodiscard]] std::string_view bytes_at(std::uint64_t address) const;
  /// The name as the file spells it.
  [[nodiscard]] std::string raw_name(Name name) const;
};

enum class Reader : std::uint8_t { mapped, lief };

/// Takes the slice for `arch` from a fat file, or else its first. Throws Error with the cause.
std::unique_ptr<const Object> read_object(const Blob& file, Arch arch = Arch::unknown, Reader reader = Reader::mapped);
/// The architectures in a file: several for a fat one.
std::vector<Arch> architectures(std::string_view file);

}  // namespace linkclash::binary

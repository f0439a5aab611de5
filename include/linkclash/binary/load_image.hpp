// Internal. All that a loader puts in memory for one 64-bit ELF file, at the file's own addresses.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "linkclash/binary/object.hpp"

namespace linkclash::binary {

struct Extent {
  std::uint64_t address = 0;
  std::uint64_t size = 0;

  [[nodiscard]] bool holds(std::uint64_t place) const { return place - address < size; }
};

struct Region {
  Extent extent;
  std::string_view content;  ///< Zeros follow it.
  bool writable = false;
  bool executable = false;
};

/// A word that the loader fills.
struct Fixup {
  enum class Kind : std::uint8_t {
    relative,        ///< The load address plus `addend`.
    pointer,         ///< The symbol's address plus `addend`.
    slot,            ///< The same, in a table that only the loader writes.
    copy,            ///< No word: the symbol's content, from the library that defines it.
    tls_module,      ///< With no symbol, these four mean the file's own thread-local variables.
    tls_offset,      ///< From the start of the module's block.
    thread_offset,   ///< From the thread pointer.
    tls_descriptor,  ///< A function that gives `thread_offset`, and then a word for it.
    unknown,
  };

  std::uint64_t address = 0;
  Kind kind = Kind::unknown;
  std::string_view symbol;  ///< Spelt as Symbol::name is.
  std::uint64_t addend = 0;
};

/// A function, or a word that points to one.
struct Routine {
  std::uint64_t address = 0;
  bool is_pointer = false;
};

struct Layout {
  std::vector<Region> regions;
  Extent constant;  ///< Writable only while the file is relocated.
  Extent tls;       ///< Where the first values of thread-local variables are; the block is `tls_size` long.
  std::uint64_t tls_size = 0;
  std::uint64_t tls_alignment = 1;
  std::vector<Routine> initialisers;  ///< Both lists are in the order that they run.
  std::vector<Routine> finalisers;
  std::uint64_t entry = 0;  ///< Where a program starts.
};

/// For one thread at a time. Methods throw Error on a damaged table.
class LoadImage {
 public:
  /// Copies no content, and reads no relocation yet. Throws Error for another format.
  static std::unique_ptr<LoadImage> of(const Object& object);
  virtual ~LoadImage() = default;

  [[nodiscard]] const Layout& layout() const { return layout_; }
  /// Those that start in the extent. Of two for one word, the later counts.
  virtual std::vector<Fixup> fixups(Extent extent) = 0;
  /// The function that holds an address, when a symbol table names it.
  [[nodiscard]] virtual std::string_view function_name(std::uint64_t address) const = 0;
  /// False if an exception surely passes through the call at this address.
  [[nodiscard]] virtual bool may_catch(std::uint64_t address) const = 0;
  /// Constants can lie among the code. In a file that does not list its functions, any address may start one.
  [[nodiscard]] bool starts_function(std::uint64_t address) const;

 protected:
  explicit LoadImage(const Object& object) : object_(object) {}

  const Object& object_;
  Layout layout_;
};

}  // namespace linkclash::binary

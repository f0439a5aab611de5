// What is kept of each file from one rehearsal to the next: its place in memory, and its decoded code.
#pragma once

#include <map>
#include <unordered_map>

#include "linkclash/binary/instruction.hpp"
#include "linkclash/binary/load_image.hpp"
#include "linkclash/loader/catalog.hpp"

namespace linkclash::rehearsal {

struct Binary {
  const loader::File* file = nullptr;
  std::uint64_t base = 0;
  std::unique_ptr<binary::LoadImage> image;
  std::uint64_t tls_block = 0;
  /// Filled on first use. The keys are the texts of Names.
  std::unordered_map<std::string_view, const binary::Symbol*> references;

  [[nodiscard]] const binary::Layout& layout() const { return image->layout(); }
  [[nodiscard]] const binary::Region* region_at(std::uint64_t address) const;
  [[nodiscard]] const binary::Symbol* reference(std::string_view name);
  [[nodiscard]] bool starts_function(std::uint64_t address) const { return image->starts_function(address - base); }
  /// FILE+0xOFFSET
  [[nodiscard]] std::string offset_of(std::uint64_t address) const;
  /// The function's demangled name, or else `offset_of`.
  [[nodiscard]] std::string describe(std::uint64_t address) const;
};

/// A symbol of a library that is modelled or unknown, rather than evaluated.
struct External {
  Name name;
  bool is_missing = false;  ///< Nothing in the process defines it.
  friend auto operator<=>(const External& a, const External& b) {
    return std::pair(a.name.view(), a.is_missing) <=> std::pair(b.name.view(), b.is_missing);
  }
};

class Binaries {
 public:
  explicit Binaries(Arch arch) : arch_(arch), decoder_(arch, binary::code::Detail::exact) {}

  [[nodiscard]] Arch arch() const { return arch_; }
  [[nodiscard]] const binary::code::Convention& convention() const { return decoder_.convention(); }

  /// Null for a file that is not evaluated: one that was not read, the C library and Python itself.
  Binary* of(const loader::File& file);
  /// Never one with a fixed address, since only a process can tell which of those it has.
  [[nodiscard]] Binary* at(std::uint64_t address) const;
  /// Null where the file has no code.
  const binary::code::Instruction* instruction(const Binary& binary, std::uint64_t address);

  std::uint64_t address_of(const External& external);
  [[nodiscard]] const External* external_at(std::uint64_t address) const;

  /// Bounds the memory that decoded code takes. No instruction may be in use.
  void trim();

 private:
  Arch arch_;
  binary::code::Decoder decoder_;
  std::unordered_map<std::uint32_t, std::unique_ptr<Binary>> by_id_;
  /// By the address that each would have if none had a fixed one.
  std::unordered_map<std::uint64_t, binary::code::Instruction> code_;
  std::vector<External> externals_;
  std::map<External, std::uint64_t> external_numbers_;
};

}  // namespace linkclash::rehearsal

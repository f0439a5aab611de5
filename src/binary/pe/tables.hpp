// What the loader reads of a PE file.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "linkclash/binary/object.hpp"

namespace linkclash::binary::pe {

constexpr std::uint32_t executable = 0x20000000, writable = 0x80000000, discardable = 0x02000000;

struct Section {
  std::uint32_t address = 0;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;  ///< In the file.
  std::uint32_t flags = 0;
};

struct Import {
  std::string_view name;  ///< Empty for one by number.
  std::uint16_t number = 0;
  std::uint32_t slot = 0;  ///< The address of the word that the loader fills. 0 for a delay import.
};

struct Library {
  std::string_view name;
  bool is_delayed = false;
  std::vector<Import> imports;
};

struct Export {
  std::string_view name;
  std::uint16_t number = 0;
  std::uint32_t address = 0;
  std::string_view source_library;  ///< Of a forwarder, with no extension.
  std::string_view source_name;     ///< Its name there, or its number as "#12".
};

struct Tables {
  std::uint16_t machine = 0;
  bool is_64_bit = false;
  bool is_library = false;
  std::uint8_t linker_major = 0;
  std::uint8_t linker_minor = 0;
  std::uint64_t file_version = 0;  ///< Four numbers of 16 bits.
  std::uint64_t base = 0;          ///< The address that its pointers are written for.
  std::uint32_t unwind_table = 0;  ///< The address of .pdata.
  std::uint32_t unwind_size = 0;
  std::vector<std::uint64_t> initialisers;   ///< The TLS callbacks, and then the entry point.
  std::vector<std::string_view> assemblies;  ///< Those that its manifest depends on.
  std::vector<Section> sections;
  std::vector<Library> libraries;
  std::vector<Export> exports;
};

/// From the first bytes alone. Throws Error for a file that is no PE image.
Arch architecture(std::string_view file);

/// The loader knows a file by its `name`, so that stands for its SONAME. Throws Error with the cause.
std::unique_ptr<const Object> read(const Blob& file, std::string_view name);

}  // namespace linkclash::binary::pe

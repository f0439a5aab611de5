// What the loader reads of a PE file.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "linkclash/binary/object.hpp"

namespace linkclash::binary::pe {

struct Section {
  std::uint32_t address = 0;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;  ///< In the file.
  std::uint32_t flags = 0;
};

struct Import {
  std::string_view name;  ///< Empty for one by number.
  std::uint16_t number = 0;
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
  bool is_forwarded = false;
};

struct Tables {
  std::uint16_t machine = 0;
  bool is_64_bit = false;
  bool is_library = false;
  std::uint8_t linker_major = 0;
  std::uint8_t linker_minor = 0;
  std::uint64_t file_version = 0;  ///< Four numbers of 16 bits.
  std::vector<Section> sections;
  std::vector<Library> libraries;
  std::vector<Export> exports;
};

/// From the first bytes alone. Throws Error for a file that is no PE image.
Arch architecture(std::string_view file);

/// The loader knows a file by its `name`, so that stands for its SONAME. Throws Error with the cause.
std::unique_ptr<const Object> read(const Blob& file, std::string_view name);

}  // namespace linkclash::binary::pe

// The reference reader. LIEF runs in a child process, so that its crash or hang on a bad file is only that file's
// error.
#pragma once

#include "../elf/tables.hpp"
#include "../macho/tables.hpp"
#include "../pe/tables.hpp"

namespace linkclash::binary::lief {

/// Both throw Error with the cause. The bytes must outlive the tables.
std::unique_ptr<const elf::Tables> read_elf(std::string_view file);
std::unique_ptr<const macho::Tables> read_macho(std::string_view slice);

struct PeTables {
  Blob message;  ///< It holds their strings.
  pe::Tables tables;
};

/// PE has no other reader.
PeTables read_pe(std::string_view file);

}  // namespace linkclash::binary::lief

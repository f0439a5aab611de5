// Picks the reader for a file.
#include "linkclash/binary/object.hpp"

#include "elf/mapped.hpp"

namespace linkclash::binary {
namespace {

bool is_elf(std::string_view file) { return file.starts_with("\177ELF"); }

}  // namespace

std::string Object::raw_name(Name name) const {
  return header().format == Format::macho ? concat('_', name) : name.str();
}

std::unique_ptr<const Object> read_object(const Blob& file, Arch /*arch*/, Reader /*reader*/) {
  if (file.data.empty()) fail("the file is empty");
  if (!is_elf(file.data)) fail("not an ELF file");
  return elf::make_object(file, std::make_unique<elf::MappedTables>(file.data));
}

std::vector<Arch> architectures(std::string_view file) {
  return empty_if_damaged([&]() -> std::vector<Arch> {
    if (is_elf(file)) return {elf::architecture(elf::read_identity(file))};
    return {};
  });
}

}  // namespace linkclash::binary

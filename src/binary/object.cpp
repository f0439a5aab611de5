// Picks the reader for a file.
#include "linkclash/binary/object.hpp"

#include "elf/mapped.hpp"
#include "lief/readers.hpp"
#include "linkclash/base/magic.hpp"
#include "macho/mapped.hpp"
#include "pe/tables.hpp"

namespace linkclash::binary {
namespace {

// LIEF accepts a truncated file that a loader refuses. So the mapped reader always checks the headers.
std::unique_ptr<const Object> read_elf(const Blob& file, Reader reader) {
  auto mapped = std::make_unique<elf::MappedTables>(file.data);
  return elf::make_object(file, reader == Reader::lief ? lief::read_elf(file.data) : std::move(mapped));
}

std::unique_ptr<const Object> read_macho(const Blob& slice, Reader reader) {
  auto mapped = std::make_unique<macho::MappedTables>(slice.data);
  return macho::make_object(slice, reader == Reader::lief ? lief::read_macho(slice.data) : std::move(mapped));
}

std::unique_ptr<const Object> read_fat(const Blob& file, Arch arch, Reader reader) {
  const macho::Slice chosen = macho::choose_slice(file.data, arch);
  const Blob slice{chosen.content, file.owner};
  if (recognise(slice.data) != Magic::ar) return read_macho(slice, reader);
  // A fat static library is sound, but nothing that can be loaded.
  return macho::make_object(slice, std::make_unique<macho::MappedTables>(macho::Identity{.cpu = chosen.cpu}));
}

}  // namespace

std::string_view Object::bytes_at(std::uint64_t address) const {
  return empty_if_damaged([&] { return image().memory().at(address).text(); });
}

std::string Object::raw_name(Name name) const {
  // The linker's own symbols are not C's, and have no underscore.
  const bool bare =
      header().format != Format::macho || name.view() == "dyld_stub_binder" || name.view().starts_with("$ld$");
  return bare ? name.str() : concat('_', name);
}

std::unique_ptr<const Object> read_object(const Blob& file, Arch arch, Reader reader) {
  switch (recognise(file.data)) {
    case Magic::elf:
      return read_elf(file, reader);
    case Magic::macho:
      return read_macho(file, reader);
    case Magic::fat:
      return read_fat(file, arch, reader);
    case Magic::pe:
      return pe::read(file, {});
    case Magic::ar:
      fail("it is a static library, which cannot be loaded");
    case Magic::unknown:
      break;
  }
  fail(file.data.empty() ? "the file is empty" : "not an ELF, Mach-O or PE file");
}

std::vector<Arch> architectures(std::string_view file) {
  return empty_if_damaged([&] {
    std::vector<Arch> found;
    const Magic magic = recognise(file);
    if (magic == Magic::elf) found.push_back(elf::architecture(elf::read_identity(file)));
    if (magic == Magic::macho) found.push_back(macho::architecture(macho::read_identity(file).cpu));
    if (magic == Magic::pe) found.push_back(pe::architecture(file));
    if (magic == Magic::fat) {
      for (const macho::Slice& slice : macho::read_slices(file)) add_once(found, macho::architecture(slice.cpu));
    }
    return found;
  });
}

}  // namespace linkclash::binary

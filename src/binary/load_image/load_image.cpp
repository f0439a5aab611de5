#include "../image.hpp"
#include "formats.hpp"
#include "linkclash/base/error.hpp"

namespace linkclash::binary {

std::unique_ptr<LoadImage> LoadImage::of(const Object& object) {
  if (object.header().format != Format::elf) fail("its format is not evaluated");
  return elf_load_image(object);
}

bool LoadImage::starts_function(std::uint64_t address) const {
  const std::optional<FunctionRange> range = object_.image().function_around(address);
  return !range || range->start == address;
}

}  // namespace linkclash::binary

#include "linkclash/base/bytes.hpp"

#include "linkclash/base/error.hpp"

namespace linkclash {

std::string_view Bytes::string_at(std::uint64_t offset) const {
  const std::string_view rest = from(offset).text();
  const std::size_t end = rest.find('\0');
  if (end == std::string_view::npos) fail("truncated or corrupt: the string at offset ", offset, " has no end");
  return rest.substr(0, end);
}

void Bytes::out_of_range(std::uint64_t offset, std::uint64_t length) const {
  fail("truncated or corrupt: needs ", length, " bytes at offset ", offset, ", but there are only ", size());
}

Blob Blob::of(std::string content) {
  auto owner = std::make_shared<const std::string>(std::move(content));
  return {*owner, owner};
}

}  // namespace linkclash

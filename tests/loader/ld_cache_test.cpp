#include "linkclash/loader/ld_cache.hpp"

#include <gtest/gtest.h>

#include "linkclash/base/error.hpp"

namespace linkclash::loader {
namespace {

/// The new format, with one entry. ldconfig writes only this machine's byte order, which the other tests read.
std::string cache_in(std::endian order) {
  std::string cache = "glibc-ld.so.cache1.1";
  const auto add_word = [&](char low_byte) {
    cache += order == std::endian::little ? std::string{low_byte, 0, 0, 0} : std::string{0, 0, 0, low_byte};
  };
  for (const char word : std::initializer_list<char>{1, 0, 0, 0, 0, 0, 0, 3, 77, 72, 0, 0, 1}) add_word(word);
  return cache + "/lib/libz.so.1" + '\0';
}

TEST(LdCache, ReadsEitherByteOrder) {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    const std::string cache = cache_in(order);
    const std::vector<CacheEntry> entries = parse_ld_cache(cache);
    ASSERT_EQ(entries.size(), 1U);
    EXPECT_EQ(entries[0].name, "libz.so.1");
    EXPECT_EQ(entries[0].path, "/lib/libz.so.1");
    EXPECT_TRUE(entries[0].needs_capability);
  }
}

TEST(LdCache, RefusesEveryTruncation) {
  const std::string cache = cache_in(std::endian::little);
  for (std::size_t size = 0; size < cache.size(); ++size) {
    EXPECT_THROW(parse_ld_cache(std::string_view(cache).substr(0, size)), Error) << size;
  }
}

}  // namespace
}  // namespace linkclash::loader

// Internal. Bounds on what an archive may unpack to.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace linkclash {

struct Limits {
  static constexpr std::uint64_t gibibyte = std::uint64_t{1} << 30;

  std::uint64_t file_size = 16 * gibibyte;       ///< --max-file-size: one binary or source file in an archive.
  std::uint64_t unpacked_size = 256 * gibibyte;  ///< --max-unpacked-size: all that one wheel, package or image holds.
  std::uint64_t expansion = 200;      ///< --max-expansion: unpacked over packed size, past the first 256 MiB.
  std::uint64_t entries = 4'000'000;  ///< --max-entries: files and folders of one wheel, package or image.
  std::uint64_t depth = 128;          ///< --max-depth: folders within folders.
};

/// Those of the current Run. Change them before its work starts.
Limits& limits();

/// Reads "4096", "500M", "16G" or "16GiB"; units are powers of 1024. Throws Error.
std::uint64_t parse_size(std::string_view text);
/// "16 GiB", "300 bytes"; rounded down.
std::string size_in_words(std::uint64_t bytes);

}  // namespace linkclash

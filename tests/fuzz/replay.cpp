// Stands in for libFuzzer in an ordinary build: gives each file on the command line to the fuzz target, once.
#include <cstdint>
#include <cstdio>
#include <span>

#include "linkclash/base/host_files.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int count, char** arguments) {
  for (const char* path : std::span(arguments, count).subspan(1)) {
    const std::string input = linkclash::read_host_file(path);
    std::fprintf(stderr, "Running: %s\n", path);
    LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(input.data()), input.size());
  }
}

#include "linkclash/source/digest.hpp"

#include <mbedtls/sha256.h>
#include <mbedtls/sha512.h>

#include <vector>

namespace linkclash::source {

std::optional<std::string> digest(std::string_view algorithm, std::string_view bytes) {
  const bool wide = algorithm == "sha512";
  if (!wide && algorithm != "sha256") return std::nullopt;
  std::vector<unsigned char> sum(wide ? 64 : 32);
  const auto hash = wide ? mbedtls_sha512 : mbedtls_sha256;
  hash(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), sum.data(), 0);
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : sum) text.append({digits[byte / 16], digits[byte % 16]});
  return text;
}

}  // namespace linkclash::source

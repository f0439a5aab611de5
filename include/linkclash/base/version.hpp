// Internal. The version of a Python distribution, a library, a platform or a symbol.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace linkclash {

/// Ordered as PEP 440 says: 1.0.dev1 < 1.0rc1 < 1.0 == 1.0.0 < 1.0+cpu < 1.0.post1 < 1!0.1.
///
/// Any other text counts as its runs of digits, as in GLIBC_2.2.5, OPENSSL_1_1_0 and libz.so.1.3, and then one or two
/// last letters, which number the patches of OpenSSL and libjpeg: 1.1.1 < 1.1.1a < 1.1.1w < 1.1.1za.
class Version {
 public:
  explicit Version(std::string_view text);
  /// To PEP 440 alone, 1.0a is short for the pre-release 1.0a0.
  static Version of_distribution(std::string_view text);

  /// Whether the text is a version by PEP 440, or dotted numbers with patch letters.
  [[nodiscard]] bool is_well_formed() const { return is_well_formed_; }
  /// How many numbers the release has: 3 for 1.2.0rc1.
  [[nodiscard]] std::size_t size() const { return numbers_.size(); }
  /// The epoch and the first `count` numbers, with no suffix: 1.2 for 1.2.3rc1 and 2.
  [[nodiscard]] Version release(std::size_t count = SIZE_MAX) const;

  std::weak_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const { return std::is_eq(*this <=> other); }

 private:
  /// Digits of any length, without leading zeros.
  struct Number {
    std::size_t length = 0;
    std::string digits;
    static Number from(std::string_view text);
    auto operator<=>(const Number&) const = default;
  };
  enum class Stage : std::uint8_t { development, alpha, beta, candidate, final };
  struct LocalPart {
    bool is_number = false;
    Number number;
    std::string word;
    auto operator<=>(const LocalPart&) const = default;
  };
  /// All that follows the release, in the order in which it counts.
  struct Suffix {
    std::string patch_letters;
    Stage stage = Stage::final;
    Number pre;
    bool is_post = false;
    Number post;
    bool is_finished = true;  ///< It has no .devN.
    Number dev;
    std::vector<LocalPart> local;
    auto operator<=>(const Suffix&) const = default;
  };

  Version() = default;
  bool read_pep440(std::string_view text);
  bool read_local(std::string_view text);
  void read_loosely(std::string_view text);

  Number epoch_;
  std::vector<Number> numbers_;
  Suffix suffix_;
  bool is_well_formed_ = false;
};

}  // namespace linkclash

// Internal. One file of rules/libraries/: how to recognise a library, and what two copies of it do.
// docs/writing-rules.md describes the keys.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "linkclash/ruleset/regex.hpp"

namespace linkclash::ruleset {

/// A string this long covers a whole aligned word wherever it lies, which is what the one-pass search looks for.
inline constexpr std::size_t searchable_length = 15;

/// Functions that share an object or a hidden state, so that a caller must get them all from one copy.
struct Family {
  std::string name;
  std::vector<std::string> symbols;  ///< Patterns.
  std::string stable_since;          ///< Releases from this one on can work on each other's objects.
  bool shared_with_needs = false;    ///< A caller's libraries work on the same object as it does.
};

/// One way to read a copy's version. The groups of `pattern`, joined by dots, are the version.
struct VersionSource {
  enum class Kind : std::uint8_t {
    constants,  ///< All constant data, or with `near` the bytes around that string.
    symbol,     ///< What the exported `symbol` holds or returns: a string, a packed number, or `fields`.
    names,      ///< The names of exported symbols, after the highest of its symbol versions.
    file,       ///< The file's own name, unless the copy is static.
    code,  ///< The highest that the function `symbol`, or those that use `near`, have as a packed number or `fields`.
  };

  Kind kind = Kind::constants;
  Regex pattern;
  std::string near;
  std::size_t within = 0;
  std::string symbol;
  std::vector<std::int64_t> places;  ///< What each part of a packed number is worth: 10000, 100, 1.
  std::size_t fields = 0;            ///< How many 32-bit integers start the struct.
};

/// Where a library's headers state their version.
struct VersionHeader {
  std::string file;                  ///< How its path ends: "zlib.h", "openssl/opensslv.h".
  std::vector<std::string> macros;   ///< One for each part of the version, or one for all of it.
  std::vector<std::int64_t> places;  ///< When the one macro is a packed number.
};

/// A table that constructors add named items to, and that refuses a name twice.
struct Registry {
  std::string item;  ///< "flag"
  /// Patterns for the functions that lead to the table, outermost first. It is in the file where they end.
  std::vector<std::string> through;
  Regex symbol;  ///< A defined symbol that stands for an item; the first group that matches is its name.
  Regex string;  ///< The same in constant data. When there are both, this one decides.
  ///< Any further groups, joined by dots, are something that the item defines, and that no other may.
  std::vector<std::string> strings_also_in;  ///< Libraries that hold such strings without registering them.
  bool once_when_shared = false;             ///< An item whose symbol binds to another file's is not added again.
  bool hex_escapes = false;                  ///< In a symbol, "_2f" stands for the character with that code.
  std::string effect;
};

struct Library {
  std::string name;
  std::vector<std::string> files;    ///< Patterns for its own shared objects, less hash and suffix: "libz".
  std::vector<std::string> symbols;  ///< Patterns for the names that belong to it, its namespaces included.
  std::vector<std::string> markers;  ///< A file that defines any of these holds a copy.
  std::vector<std::string> strings;  ///< So does one with `strings_needed` of these, one of them searchable.
  std::size_t strings_needed = 2;
  bool needs_version = false;           ///< Only a file that `versions` can read holds a copy.
  std::vector<std::string> supersedes;  ///< Libraries whose signature a copy of this one also matches.
  std::vector<VersionSource> versions;  ///< The first that gives an answer counts.
  std::vector<VersionHeader> headers;
  /// How many leading parts of the version two releases must share to have one ABI.
  int stable_parts = 1;
  std::vector<Family> families;
  std::vector<Registry> registries;
  std::vector<std::string> handles;  ///< Types that extension modules pass to each other in Cython's C APIs.
  std::string age_check;  ///< Part of the complaint of a caller that refuses a release older than its headers.
  std::vector<std::string> capsules;  ///< Names of Python capsules that carry its objects.
  std::string handle_check;           ///< A module with this string refuses to start when the other's release differs.
  bool handles_are_private = false;   ///< Even another copy of the same release cannot use them.
};

/// Throws Error with the file and line of a fault.
Library read_library(const Table& table);

/// 10506 with places 10000, 100 and 1 gives "1.5.6".
std::string unpack_version(std::uint64_t number, const std::vector<std::int64_t>& places);

}  // namespace linkclash::ruleset

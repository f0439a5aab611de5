// Standard types that compilers have laid out in two ways under one mangled name.
#pragma once

#include <map>
#include <span>
#include <string>

#include "linkclash/loader/catalog.hpp"

namespace linkclash::check {

/// Which layout a file was compiled for, and how to say so.
struct Layout {
  enum class Age : std::uint8_t { unknown, old, current };
  Age age = Age::unknown;
  std::string evidence;
};

struct Break {
  std::string_view type;
  bool (*covers)(std::string_view symbol);
  /// Whether an instance is sure to go wrong on objects of the other layout.
  bool (*is_fatal)(std::string_view symbol, Layout::Age code);
  Layout (*layout_of)(const binary::Object& object);
};

std::span<const Break> layout_breaks();

/// Works out each file's layouts once.
class Layouts {
 public:
  const Layout& of(const Break& known, const loader::File& file);
  /// Whether the files are known to be on different sides of the break.
  bool differ(const Break& known, const loader::File& one, const loader::File& other);

 private:
  std::map<std::pair<const Break*, const loader::File*>, Layout> layouts_;
};

}  // namespace linkclash::check

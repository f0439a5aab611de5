// Internal. Which layout of a standard type a file was compiled for.
#pragma once

#include <span>
#include <string>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

using ruleset::LayoutBreak;

struct Layout {
  enum class Age : std::uint8_t { unknown, old, current };
  Age age = Age::unknown;
  std::string evidence;  ///< What it was built with: "GCC 4.8.2".
};

const Layout& layout_of(const Context& context, const LayoutBreak& known, const loader::File& file);
/// Whether the files are known to be on different sides of the break.
bool layouts_differ(const Context& context, const LayoutBreak& known, const loader::File& one,
                    const loader::File& other);
/// Whether an instance that was compiled for `code` is sure to go wrong on objects of the other layout.
bool is_fatal(const LayoutBreak& known, std::string_view symbol, Layout::Age code);

}  // namespace linkclash::facts

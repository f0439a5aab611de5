#include "linkclash/facts/namespace_markers.hpp"

#include <array>

#include "linkclash/base/error.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::facts {
namespace {

/// Whether an __init__.py only declares a namespace, as every package that shares the namespace ships one.
bool only_declares_namespace(std::string_view code) {
  constexpr auto boilerplate = std::to_array<std::string_view>(
      {"#", "try:", "except", "pass", "__path__", "import pkg", "from pkgutil", "pkg_resources.", "__import__("});
  bool in_docstring = false;
  for (const std::string_view untrimmed : split_lines(code)) {
    const std::string_view line = trim(untrimmed);
    const std::size_t quotes = line.find(R"(""")");
    const bool is_prose = in_docstring || quotes == 0;
    if (quotes != std::string_view::npos && quotes == line.rfind(R"(""")")) in_docstring = !in_docstring;
    const auto starts_line = [&](std::string_view start) { return line.starts_with(start); };
    if (!is_prose && !line.empty() && std::ranges::none_of(boilerplate, starts_line)) return false;
  }
  return true;
}

}  // namespace

bool is_namespace_marker(const environment::Environment& environment, const environment::Overlap& entry) {
  // A licence and a few lines. Only its size is known of the copy that is gone.
  constexpr std::int64_t largest = 2048;
  if (base_name(entry.path) != "__init__.py") return false;
  for (const std::size_t index : entry.packages) {
    const auto is_larger = [&](const environment::PackageFile& file) {
      return file.size > largest && file.path == entry.path;
    };
    if (std::ranges::any_of(environment.packages[index].files, is_larger)) return false;
  }
  try {
    return only_declares_namespace(environment.tree->read(entry.path).data);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace linkclash::facts

// How the names and patterns of a configuration match a finding.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "linkclash/linkclash.hpp"

namespace linkclash::policy {

/// As PEP 503 compares names.
bool matches_package(const std::vector<std::string>& patterns, std::string_view package);
/// A pattern can match any run of whole components, so it survives a moved environment and a folder covers its files.
bool matches_path(const std::vector<std::string>& patterns, std::string_view path);
/// Mangled or demangled, with or without parameters.
bool matches_symbol(const std::vector<std::string>& patterns, std::string_view symbol);
/// The symbols for which `matches_symbol` holds, in order. Faster than asking for each.
std::vector<std::string_view> matching_symbols(const std::vector<std::string>& patterns,
                                               std::span<const std::string_view> symbols);

/// The former ones, then the current one. Any of them identifies the finding.
std::vector<std::string> fingerprints_of(const Finding& finding);

}  // namespace linkclash::policy

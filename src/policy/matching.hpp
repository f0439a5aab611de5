// How the names and patterns of a configuration match, and what policy's own findings share.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "linkclash/check/draft.hpp"
#include "linkclash/ruleset/rule_set.hpp"

namespace linkclash::policy {

/// As PEP 503 compares names.
bool matches_package(const std::vector<std::string>& patterns, std::string_view package);
/// A pattern can match any run of whole components, so it survives a moved environment and a folder covers its files.
bool matches_path(const std::vector<std::string>& patterns, std::string_view path);
/// Mangled or demangled, with or without parameters.
bool matches_symbol(const std::vector<std::string>& patterns, std::string_view symbol);
/// Those of many that match, in order.
std::vector<std::string_view> matching_symbols(const std::vector<std::string>& patterns,
                                               std::span<const std::string_view> symbols);

/// A draft with its rule's severity and fix, and its fingerprint.
check::Draft new_draft(const ruleset::RuleSet& rules, const std::string& rule, const std::string& cause);

}  // namespace linkclash::policy

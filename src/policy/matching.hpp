// How the names and patterns of a configuration match, and what policy's own findings share.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "linkclash/check/hazard.hpp"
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

/// A policy is broken as soon as the files say so.
check::Hazard new_breach(std::string rule, std::string cause);
/// With its rule's severity and fix.
Finding finding_for(const ruleset::RuleSet& rules, check::Hazard breach);

}  // namespace linkclash::policy

// Internal. The data under rules/: embedded in the program, and extended by --rules DIR.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "linkclash/linkclash.hpp"
#include "linkclash/ruleset/abi.hpp"
#include "linkclash/ruleset/hint.hpp"
#include "linkclash/ruleset/library.hpp"
#include "linkclash/ruleset/runtimes.hpp"
#include "linkclash/ruleset/table.hpp"

namespace linkclash::ruleset {

/// One file of rules/checks/, whose keys are these fields.
struct Rule {
  std::string id;
  std::string family;  ///< loading, openmp, import-order, static-copies, builds, installs, release or policy
  Severity severity = Severity::warning;  ///< The most that a finding gets; a check may grade one lower.
  std::string summary;                    ///< One line.
  std::string explanation;                ///< Paragraphs: what is detected, the harm, how it is graded.
  std::string fix;
  std::string upstream;  ///< What those who build the files can do. It may be empty.
};

/// Packages that are often installed together, for `--against @NAME`.
struct Stack {
  std::string name;
  std::vector<std::string> requirements;
};

struct RuleSet {
  std::vector<Rule> rules;         ///< Sorted by id.
  std::vector<Library> libraries;  ///< Sorted by name.
  std::vector<LibraryHint> library_hints;
  std::vector<ModuleHint> module_hints;
  std::vector<Table> crashes;  ///< The files of rules/crashes/, which only triage interprets.
  std::vector<Table> runtime_files;
  Runtimes runtimes;  ///< What those say.
  std::vector<Table> abi_files;
  Abi abi;  ///< What those say.
  std::vector<Stack> stacks;

  [[nodiscard]] const Rule* find_rule(std::string_view id) const;
  [[nodiscard]] const Library* find_library(std::string_view name) const;
};

/// The built-in rules, then each folder's; an entry replaces an earlier one of its name.
/// Throws Error with the file and line of a bad one.
RuleSet load_rules(const std::vector<std::string>& folders);

}  // namespace linkclash::ruleset

// Internal. The files of rules/crashes/: how logs are laid out, and what their messages mean.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "linkclash/ruleset/regex.hpp"
#include "linkclash/ruleset/table.hpp"

namespace linkclash::diagnose {

enum class Capture : std::uint8_t { file, symbol, word, module };

/// What must hold, beside a message, before a finding of the right rule is blamed for it.
enum class Needs : std::uint8_t {
  nothing,
  name,   ///< The message names the finding's file or symbol.
  use,    ///< The process is known to do what the finding describes, or it failed in one of the finding's packages.
  place,  ///< It failed in one of the finding's packages.
};

struct Signature {
  std::string id;
  std::string meaning;
  ruleset::Regex pattern;
  std::vector<Capture> captures;  ///< What each group holds.
  Needs needs = Needs::use;
  bool fatal = false;                      ///< It only says that the process died.
  std::vector<std::string> rules;          ///< The rules that can cause it, the likeliest first.
  std::vector<std::string> rules_at_exit;  ///< More rules, for a log with no Python stack.

  [[nodiscard]] bool is_specific() const { return needs == Needs::nothing || needs == Needs::name; }
};

/// A traceback lists its innermost frame last, and the others list it first.
enum class StackStyle : std::uint8_t { python, traceback, native };

struct FramePattern {
  ruleset::Regex pattern;
  std::vector<Capture> captures;
  StackStyle style = StackStyle::python;
};

struct StackStart {
  ruleset::Regex pattern;
  bool bystander = false;  ///< A thread other than the one that crashed.
};

/// A message which shows that the program crashed through its own fault, and not through a clash.
struct Alibi {
  ruleset::Regex pattern;
  std::string meaning;
};

/// How `confirm` tests the findings of some rules.
struct Proof {
  enum class Trace : std::uint8_t { packages, files, binding, optional };

  std::vector<std::string> rules;
  Trace trace = Trace::packages;
  std::vector<std::string> cured_by;  ///< KEY=VALUE settings under which the clash does no harm.
};

struct Patterns {
  std::vector<ruleset::Regex> prefixes;
  std::vector<ruleset::Regex> tests;
  std::vector<ruleset::Regex> modules;
  std::vector<StackStart> stacks;
  std::vector<FramePattern> frames;
  std::vector<Signature> signatures;
  std::vector<Alibi> alibis;
  std::vector<Proof> proofs;

  [[nodiscard]] Proof proof_of(const std::string& rule) const;
  /// Whether a run can show the rule's harm at all.
  [[nodiscard]] bool has_symptom(const std::string& rule) const;
};

/// Takes RuleSet::crashes. A later signature replaces an earlier one of its id. Throws Error with the file and line.
Patterns read_patterns(const std::vector<ruleset::Table>& files);

}  // namespace linkclash::diagnose

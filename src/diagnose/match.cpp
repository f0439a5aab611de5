// A log often comes from another machine, so files are compared by name and packages by their top-level modules.
#include "match.hpp"

#include "linkclash/base/demangle.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::diagnose {
namespace {

constexpr std::size_t farthest_stack = 60;  // Lines from a clue.
constexpr std::size_t deepest_frame = 12;   // Of a native stack; those further out only started the call.

// What each kind of evidence adds to a score. A rule's place in its signature's list takes away one each.
constexpr int for_name = 100;
constexpr int for_place = 60;
constexpr int for_message = 40;
constexpr int for_use = 30;
constexpr int for_error = 20;
constexpr int for_test = 15;

std::string_view top_module(std::string_view name) { return name.substr(0, name.find_first_of("/.")); }

std::string_view module_of(const Frame& frame) {
  constexpr std::string_view site = "-packages/";
  const std::size_t at = frame.file.rfind(site);
  if (at != std::string::npos) return top_module(std::string_view(frame.file).substr(at + site.size()));
  // Cython gives the path in its source tree, and the function's full name.
  return frame.file.ends_with(".pyx") || frame.file.ends_with(".pxi") ? top_module(frame.symbol) : "";
}

/// The interpreter and the C library are on every stack.
bool is_plumbing(const Frame& frame, StackStyle style) {
  if (style == StackStyle::native) return module_of(frame).empty();
  return frame.file.starts_with("<frozen") || (contains(frame.file, "/lib/python3") && module_of(frame).empty());
}

const Stack* stack_near(const CrashLog& log, const Clue& clue) {
  const Stack* nearest = nullptr;
  std::size_t least = farthest_stack;
  for (const Stack& stack : log.stacks) {
    // An exception's traceback says nothing of a later crash.
    if (clue.signature->fatal && stack.style == StackStyle::traceback) continue;
    const std::size_t distance =
        clue.line < stack.first_line ? stack.first_line - clue.line : clue.line - std::min(clue.line, stack.last_line);
    if (distance < least) {
      least = distance;
      nearest = &stack;
    }
  }
  return nearest;
}

const Party* party_with(const Suspect& suspect, std::string_view module) {
  const auto found = std::ranges::find_if(suspect.parties, [&](const Party& one) { return has(one.modules, module); });
  return found == suspect.parties.end() ? nullptr : &*found;
}

bool names_file(const Finding& finding, std::string_view path) {
  const std::string module(module_of({std::string(path)}));
  return !path.empty() && std::ranges::any_of(finding.files, [&](const std::string& file) {
    // Many packages have a _core.so.
    const bool is_elsewhere = !module.empty() && !contains(file, module);
    return !is_elsewhere && stable_file_name(file) == stable_file_name(path);
  });
}

bool names_symbol(const Finding& finding, std::string_view name) {
  return !name.empty() && std::ranges::any_of(finding.symbols, [&](const std::string& symbol) {
    const std::string readable = demangle(symbol);
    return symbol == name || readable == name || readable.starts_with(concat(name, '('));
  });
}

bool names_word(const Finding& finding, std::string_view word) {
  return contains(lower(concat(finding.message, ' ', finding.effect, ' ', join(finding.symbols, " "))), lower(word));
}

bool is_named(const Finding& finding, const Mention& mention) {
  if (mention.kind == Capture::file) return names_file(finding, mention.text);
  if (mention.kind == Capture::symbol) return names_symbol(finding, mention.text);
  return mention.kind == Capture::word && names_word(finding, mention.text);
}

std::vector<std::string> names_in(const Clue& clue, const Stack* stack, const Finding& finding) {
  std::vector<std::string> names;
  for (const Mention& mention : clue.mentions) {
    if (!is_named(finding, mention)) continue;
    add_once(names, mention.kind == Capture::file ? std::string(base_name(mention.text)) : demangle(mention.text));
  }
  if (stack == nullptr || stack->style != StackStyle::native) return names;
  for (std::size_t at = 0; at < std::min(stack->frames.size(), deepest_frame); ++at) {
    const Frame& frame = stack->frames[at];
    if (names_file(finding, frame.file)) add_once(names, base_name(frame.file));
    if (names_symbol(finding, frame.symbol)) add_once(names, demangle(frame.symbol));
  }
  return names;
}

/// The top-level module of the installed package that the failure happened in; empty when it was in none.
std::string_view failing_module(const Clue& clue, const Stack* stack) {
  if (stack != nullptr) {
    const auto innermost =
        std::ranges::find_if(stack->frames, [&](const Frame& frame) { return !is_plumbing(frame, stack->style); });
    if (innermost != stack->frames.end() && !module_of(*innermost).empty()) return module_of(*innermost);
  }
  const auto mention = std::ranges::find(clue.mentions, Capture::module, &Mention::kind);
  return mention == clue.mentions.end() ? std::string_view() : mention->text;
}

bool shows_all_loaded(const CrashLog& log, const Suspect& suspect) {
  return suspect.parties.size() > 1 && std::ranges::all_of(suspect.parties, [&](const Party& party) {
           return std::ranges::any_of(log.modules,
                                      [&](const std::string& name) { return has(party.modules, top_module(name)); });
         });
}

struct Evidence {
  std::vector<std::string> names;
  const Party* place = nullptr;
  Use use = Use::unknown;
};

std::optional<Confidence> fit_of(const Signature& signature, Severity severity, const Evidence& evidence) {
  const bool named = !evidence.names.empty();
  if (signature.is_specific() && named) return Confidence::high;
  if (severity == Severity::note || signature.needs == Needs::name) return std::nullopt;
  if (signature.needs == Needs::nothing) return evidence.use == Use::avoided ? Confidence::low : Confidence::high;
  if (named) return Confidence::medium;
  // Healthy environments have warnings, and processes die for many reasons.
  if (evidence.use == Use::avoided || (signature.fatal && severity != Severity::error)) return std::nullopt;
  if (evidence.place != nullptr) return Confidence::medium;
  if (signature.needs == Needs::place) return std::nullopt;
  if (evidence.use == Use::triggered) return Confidence::medium;
  return signature.fatal || severity != Severity::error ? std::nullopt : std::optional(Confidence::low);
}

std::optional<Match> match_clue(const CrashLog& log, const Clue& clue, const Suspect& suspect, Use use) {
  const Finding& finding = suspect.finding;
  const Signature& signature = *clue.signature;
  const std::vector<std::string> rules = rules_behind(log, clue);
  const auto rule = std::ranges::find(rules, finding.rule);
  if (rule == rules.end()) return std::nullopt;
  const Stack* stack = stack_near(log, clue);
  const bool all_loaded = use == Use::unknown && shows_all_loaded(log, suspect);
  const std::string_view module = failing_module(clue, stack);
  const Evidence evidence{names_in(clue, stack, finding), party_with(suspect, module), use};
  std::optional<Confidence> fit = fit_of(signature, finding.severity, evidence);
  // That both are loaded says nothing of their order.
  if (!fit && all_loaded && signature.fatal && finding.severity == Severity::error) fit = Confidence::low;
  const bool failed_elsewhere = !module.empty() && evidence.place == nullptr;
  if (!fit || (fit == Confidence::low && failed_elsewhere)) return std::nullopt;

  Match result{.fit = *fit, .score = static_cast<int>(rules.begin() - rule)};
  const auto credit = [&result](int points, std::string reason) {
    result.score += points;
    result.reasons.push_back(std::move(reason));
  };
  credit(signature.fatal || signature.needs == Needs::place ? 0 : for_message, signature.meaning);
  if (finding.severity == Severity::error) result.score += for_error;
  if (!evidence.names.empty()) {
    credit(for_name * static_cast<int>(evidence.names.size()), concat("the output names ", in_words(evidence.names)));
  }
  if (evidence.place != nullptr) credit(for_place, concat("it failed inside ", evidence.place->name));
  if (all_loaded) credit(for_use, concat(in_words(finding.packages), " were loaded"));
  if (use == Use::triggered) result.score += for_use;
  const std::string_view test = base_name(std::string_view(log.last_test).substr(0, log.last_test.find("::")));
  if (finding.location && base_name(finding.location->file) == test) {
    credit(for_test, concat(test, ", the last test file to run, sets it off"));
  }
  return result;
}

}  // namespace

std::vector<std::string> rules_behind(const CrashLog& log, const Clue& clue) {
  const Signature& signature = *clue.signature;
  if (signature.fatal && !log.alibi.empty()) return {};
  const bool python_was_running = has(log.stacks, StackStyle::python, &Stack::style);
  std::vector<std::string> rules = signature.rules;
  if (!python_was_running) rules.insert(rules.end(), signature.rules_at_exit.begin(), signature.rules_at_exit.end());
  return rules;
}

std::optional<Match> match(const CrashLog& log, const Suspect& suspect, Use use) {
  std::optional<Match> best;
  for (const Clue& clue : log.clues) {
    std::optional<Match> found = match_clue(log, clue, suspect, use);
    if (found && (!best || found->beats(*best))) best = std::move(found);
  }
  return best;
}

}  // namespace linkclash::diagnose

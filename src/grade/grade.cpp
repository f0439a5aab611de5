#include "linkclash/base/text.hpp"
#include "linkclash/facts/owners.hpp"
#include "linkclash/facts/plug_in_hosts.hpp"
#include "linkclash/grade/draft.hpp"
#include "linkclash/grade/table.hpp"

namespace linkclash::grade {
namespace {

using check::Hazard;
using check::Reach;
using process::Entry;

/// Whether the files leave it open that the entry is ever taken, or taken beside the others.
bool is_doubtful(const Entry& entry, const std::vector<const Entry*>& all) {
  if (entry.kind == Entry::Kind::later) return entry.operation->choice != 0;
  if (entry.reach != process::Certainty::certain) return true;
  return std::ranges::any_of(all, [&](const Entry* other) {
    if (other->kind == Entry::Kind::program && entry.kind == Entry::Kind::library)
      return !facts::names_file(*other->file, *entry.file) && !facts::asks_for_export(*other->file, *entry.file);
    return other != &entry && entry.is_private() && entry.package != nullptr && other->package == entry.package;
  });
}

/// Code is reached no sooner, and no more surely, than its file is loaded.
void limit_to_loads(Hazard& hazard) {
  if (hazard.takes_later_call) hazard.reach = std::min(hazard.reach, Reach::on_use);
  const bool matters =
      hazard.conflict != check::Conflict::none && hazard.excuse == check::Excuse::none && hazard.reach > Reach::unknown;
  if (!matters && !hazard.takes_guess) return;
  const bool has_doubtful_entry =
      std::ranges::any_of(hazard.entries, [&](const Entry* entry) { return is_doubtful(*entry, hazard.entries); });
  if (matters && (hazard.takes_guess || has_doubtful_entry))
    hazard.doubt("the files do not show that any code loads all of these into one process");
  // Both the entry and the load are guesses, so nothing is known to ask for it.
  if (hazard.takes_guess && has_doubtful_entry) hazard.excuse = check::Excuse::optional;
}

/// Linker flags help only those who build the files, so they lead only when the target is the user's own.
void choose_fix(const facts::Context& context, const ruleset::Rule& rule, Hazard& hazard) {
  if (!hazard.fix.empty()) {
    if (!hazard.upstream.empty()) hazard.detail("maintainers", hazard.upstream);
    return;
  }
  const std::string upstream = hazard.upstream.empty() ? rule.upstream : hazard.upstream;
  const bool is_own = context.modules == nullptr || std::ranges::any_of(hazard.involved, [](const loader::File* file) {
                        return file->in_target && file->package != nullptr && !facts::is_installed(*file);
                      });
  hazard.fix = is_own && !upstream.empty() ? upstream : rule.fix;
  if (!is_own && !upstream.empty()) hazard.detail("maintainers", upstream);
}

std::optional<Draft> graded(const facts::Context& context, Hazard hazard) {
  limit_to_loads(hazard);
  const ruleset::Rule* rule = context.rules.find_rule(hazard.rule);
  const auto severity =
      severity_of(hazard.conflict, hazard.reach, hazard.excuse, rule != nullptr ? rule->severity : Severity::error);
  if (!severity) return std::nullopt;
  if (rule != nullptr) choose_fix(context, *rule, hazard);
  Draft draft{{}, hazard.involved, hazard.entries, hazard.yields_to, hazard.follows_from, hazard.incomplete};
  Witness witness{std::string(to_string(hazard.conflict)), std::string(to_string(hazard.reach)), hazard.calls,
                  hazard.difference};
  const Confidence confidence = confidence_of(hazard.conflict, hazard.reach, hazard.is_assumed);
  const python::SourceLine trigger = hazard.trigger;
  static_cast<Finding&>(draft) = finding_of(std::move(hazard), *severity);
  draft.witness = std::move(witness);
  draft.confidence = confidence;
  // Release 0.1.0 graded by other means, so its baselines hold a cause whatever the severity.
  add_once(draft.former_fingerprints, draft.fingerprint);
  if (!trigger.file.empty()) draft.location = {context.environment.tree->display(trigger.file), trigger.line};
  return draft;
}

}  // namespace

Finding finding_of(Hazard hazard, Severity severity) {
  return {.rule = hazard.rule,
          .severity = severity,
          .message = std::move(hazard.message),
          .effect = std::move(hazard.effect),
          .fix = std::move(hazard.fix),
          .fingerprint = check::fingerprint(hazard.rule, hazard.cause),
          .packages = std::move(hazard.packages),
          .files = std::move(hazard.files),
          .symbols = std::move(hazard.symbols),
          .chains = std::move(hazard.chains),
          .details = std::move(hazard.details),
          .former_fingerprints = std::move(hazard.former_fingerprints)};
}

void mark_avoided(Draft& draft) {
  draft.severity = *severity_of(check::Conflict::proven, Reach::never);
  draft.witness->reach = to_string(Reach::never);
  draft.details.push_back({"source", "your code avoids this, or never reaches it"});
}

Drafts grade(const facts::Context& context, check::Hazards hazards) {
  // Of two that the table grades alike, the better evidence leads.
  std::ranges::stable_sort(hazards, std::greater(), &Hazard::conflict);
  Drafts drafts;
  for (Hazard& hazard : hazards) {
    if (std::optional<Draft> draft = graded(context, std::move(hazard))) drafts.push_back(std::move(*draft));
  }
  return one_for_each_cause(std::move(drafts));
}

}  // namespace linkclash::grade

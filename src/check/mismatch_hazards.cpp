#include "mismatch_hazards.hpp"
#include "linkclash/facts/owners.hpp"

namespace linkclash::check {
namespace {

using Kind = facts::Mismatch::Kind;

Conflict conflict_of(Kind kind) {
  const bool is_proof = kind == Kind::overrun || kind == Kind::crossing || kind == Kind::tied ||
                        kind == Kind::abi_split || kind == Kind::miscast || kind == Kind::too_old ||
                        kind == Kind::stranded;
  return is_proof ? Conflict::proven : Conflict::indicated;
}

/// Rehearsing each pair of a large package's files takes seconds, and its authors have tested them together.
bool is_large_release(const facts::Meeting& meeting) {
  constexpr std::size_t most_bytes = 256 << 10;
  return facts::is_installed(*meeting.victim) &&
         meeting.victim->object->content().size() + meeting.captor->object->content().size() > most_bytes;
}

Hazard from_fault(const rehearsal::Fault& fault, const Wording& word) {
  // A result that only differs does no harm until some code uses it.
  const bool is_at_load = fault.is_certain && fault.phase == rehearsal::Phase::load;
  Hazard hazard =
      word(fault.is_certain ? Conflict::proven : Conflict::indicated, is_at_load ? Reach::at_load : Reach::on_use);
  hazard.calls = fault.path;
  hazard.difference = "bound like this, and only so, the code " + fault.what;
  if (!fault.is_certain) hazard.yields_to.emplace_back("duplicate-static-library");
  return hazard;
}

Hazard from_mismatch(const facts::Meeting& meeting, const facts::Mismatch& mismatch, Reach reach, const Wording& word) {
  Hazard hazard = word(conflict_of(mismatch.kind), reach);
  if (hazard.conflict != Conflict::proven && !meeting.victim->in_target && !meeting.captor->in_target)
    hazard.doubt("both are the system's libraries, which may be made to stand in for each other");
  hazard.calls = mismatch.route.calls;
  hazard.difference = mismatch.difference;
  for (const Name name : mismatch.symbols) hazard.symbol(*meeting.victim, name);
  return hazard;
}

/// For one package's modules that another package has made global. They were built together, so only proofs count.
Hazards within_one_release(const Context& context, const process::Process& process, const facts::Meeting& meeting,
                           const Wording& word) {
  Hazards hazards;
  for (const facts::Mismatch& mismatch : facts::mismatches_at(context, process, meeting)) {
    if (conflict_of(mismatch.kind) == Conflict::proven)
      hazards.push_back(from_mismatch(meeting, mismatch, mismatch.route.reach, word));
  }
  return hazards;
}

}  // namespace

Hazards hazards_at(const Context& context, const process::Process& process, const facts::Meeting& meeting,
                   const Wording& word) {
  if (meeting.is_forced_global) return within_one_release(context, process, meeting, word);
  if (meeting.is_habitual && is_large_release(meeting)) return {};
  const rehearsal::Outcome& outcome = facts::rehearsed(context, process, meeting.to, meeting.from);
  const bool is_proven = outcome.fault && outcome.fault->is_certain;
  const auto mismatches =
      meeting.is_habitual ? std::span<const facts::Mismatch>() : facts::mismatches_at(context, process, meeting);
  Hazards hazards;
  // Another release of a library that is replaced whole may well give other results, such as its version.
  const bool is_replaced_whole =
      !meeting.diversions.empty() && process.map().index_of(*meeting.diversions.front().intended.file) == loader::none;
  if (is_proven || (outcome.fault && !meeting.is_habitual && !is_replaced_whole)) {
    Hazard& hazard = hazards.emplace_back(from_fault(*outcome.fault, word));
    if (!mismatches.empty()) {
      hazard.detail("differs", mismatches.front().difference)
          .symbol(*meeting.victim, mismatches.front().symbols.front());
    }
    for (const Name name : outcome.fault->symbols) hazard.symbol(*meeting.victim, name);
    if (is_proven) return hazards;
  }
  for (const facts::Mismatch& mismatch : mismatches) {
    // Code that was evaluated to its end may still have set up the wrong module.
    if (outcome.followed_load && outcome.followed_uses && mismatch.kind != Kind::miscast) continue;
    const Reach reach = std::min(mismatch.route.reach, outcome.followed_load ? Reach::on_use : Reach::at_load);
    hazards.push_back(from_mismatch(meeting, mismatch, reach, word));
  }
  return hazards;
}

}  // namespace linkclash::check

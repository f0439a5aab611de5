#include "mismatch_hazards.hpp"

namespace linkclash::check {
namespace {

using Kind = facts::Mismatch::Kind;

Conflict conflict_of(Kind kind) {
  const bool is_proof =
      kind == Kind::overrun || kind == Kind::crossing || kind == Kind::tied || kind == Kind::abi_split;
  return is_proof ? Conflict::proven : Conflict::indicated;
}

Hazard from_fault(const rehearsal::Fault& fault, const Wording& word) {
  // A result that merely differs harms whoever relies on it.
  const bool is_at_load = fault.is_certain && fault.phase == rehearsal::Phase::load;
  Hazard hazard =
      word(fault.is_certain ? Conflict::proven : Conflict::indicated, is_at_load ? Reach::at_load : Reach::on_use);
  hazard.calls = fault.path;
  hazard.difference = "bound like this, and only so, the code " + fault.what;
  if (!fault.is_certain) hazard.yields_to.emplace_back("duplicate-static-library");
  return hazard;
}

}  // namespace

Hazards hazards_at(const Context& context, const process::Process& process, const facts::Meeting& meeting,
                   const Wording& word) {
  const rehearsal::Outcome& outcome = facts::rehearsed(context, process, meeting.to, meeting.from);
  const bool is_proven = outcome.fault && outcome.fault->is_certain;
  const auto mismatches = meeting.is_habitual || (outcome.followed_load && outcome.followed_uses)
                              ? std::span<const facts::Mismatch>()
                              : facts::mismatches_at(context, process, meeting);
  Hazards hazards;
  if (is_proven || (outcome.fault && !meeting.is_habitual)) {
    Hazard& hazard = hazards.emplace_back(from_fault(*outcome.fault, word));
    if (!mismatches.empty()) {
      hazard.detail("differs", mismatches.front().difference)
          .symbol(*meeting.victim, mismatches.front().symbols.front());
    }
    for (const Name name : outcome.fault->symbols) hazard.symbol(*meeting.victim, name);
    if (is_proven) return hazards;
  }
  for (const facts::Mismatch& mismatch : mismatches) {
    const Reach reach = std::min(mismatch.route.reach, outcome.followed_load ? Reach::on_use : Reach::at_load);
    Hazard& hazard = hazards.emplace_back(word(conflict_of(mismatch.kind), reach));
    hazard.calls = mismatch.route.calls;
    hazard.difference = mismatch.difference;
    for (const Name name : mismatch.symbols) hazard.symbol(*meeting.victim, name);
  }
  return hazards;
}

}  // namespace linkclash::check

// Internal. What a check reports: something that can go wrong, the evidence for it, and no severity.
#pragma once

#include <string>
#include <vector>

#include "linkclash/facts/owners.hpp"
#include "linkclash/facts/reach.hpp"
#include "linkclash/linkclash.hpp"

namespace linkclash::check {

using facts::Context;
using facts::Reach;

/// Weakest first. A count, a percentage or the spelling of a name may indicate; it never proves.
enum class Conflict : std::uint8_t {
  none,       ///< The parties meet, and nothing differs that matters.
  indicated,  ///< They differ where they meet.
  proven,     ///< The files show that it goes wrong.
};

/// Why nobody needs the load that goes wrong.
enum class Excuse : std::uint8_t { none, caught, optional };

/// Where `fix` or `upstream` is left empty, the text of the rule's manual is used.
struct Hazard {
  /// `cause_key` tells this from the rule's other hazards: those with one cause become one finding, and it gives the
  /// fingerprint. Build it from facts::identity and from names that survive a rebuild, the same in every import order.
  Hazard(std::string rule_id, Conflict how_sure, Reach how_near, std::string cause_key);

  std::string rule;
  Conflict conflict;
  Reach reach;
  std::string cause;
  Excuse excuse = Excuse::none;
  bool is_assumed = false;  ///< It rests on a file or a system that was not seen.
  bool incomplete = false;  ///< `files` could not be read, though something can load them.

  std::vector<std::string> calls;  ///< The witness: how code gets there, outermost first,
  std::string difference;          ///< and the two things that differ.

  std::string message;
  std::string effect;
  std::string fix;
  std::string upstream;  ///< The fix for those who build the files.
  std::vector<std::string> packages;
  std::vector<std::string> files;
  std::vector<std::string> symbols;
  std::vector<Chain> chains;
  std::vector<Detail> details;

  std::vector<const loader::File*> involved;
  std::vector<const process::Entry*> entries;  ///< Those that load the files shown.
  bool takes_later_call = false;               ///< One of those files is loaded by a call, and not by an import.
  bool takes_guess = false;                    ///< One is loaded by a call that nothing is known to make.
  python::SourceLine trigger;                  ///< The user's line that loaded the last file shown.
  loader::Index trigger_index = loader::none;
  /// Rules that explain the same clash better. It joins a finding of theirs on its parties, unless that is milder.
  std::vector<std::string_view> yields_to;
  /// Rules whose finding on one of its files is its cause. It joins such a finding, which is then at least as severe.
  std::vector<std::string_view> follows_from;
  std::vector<std::string> former_fingerprints;

  /// Names a file, and its package. Those that cause the clash come first.
  Hazard& blame(const loader::File& file);
  Hazard& blame(const environment::Package& package);
  /// Names a loaded file, and adds the chain that leads to it.
  Hazard& show(const process::Process& process, loader::Index index, std::string remark = {});
  /// The same for an object of a failed call's `attempt`.
  Hazard& show(const process::Opening& opening, const loader::LinkMap& map, loader::Index index,
               std::string remark = {});
  /// Adds the line that made an object global, if one did.
  Hazard& show_promotion(const environment::Environment& where, const process::Process& process, loader::Index index);
  /// Names a symbol as the file spells it. Only the first few are kept.
  Hazard& symbol(const loader::File& file, Name name);
  Hazard& detail(std::string label, std::string text);
  /// Lowers the reach to `unknown`, and says what the files do not show.
  Hazard& doubt(std::string why);
  /// A rule and cause under which a stored baseline may hold this clash.
  Hazard& formerly(std::string_view rule_id, std::string_view cause_key);

 private:
  void note_opening(const process::Opening& opening);
};

using Hazards = std::vector<Hazard>;

std::string fingerprint(std::string_view rule, std::string_view cause);

}  // namespace linkclash::check

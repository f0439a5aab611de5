// Two archives on one link line define a symbol differently, and the linker takes the first without a word.
#include "linkclash/base/demangle.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/archive_rivals.hpp"

namespace linkclash::check {
namespace {

using buildtree::Member;
using buildtree::Product;

/// The usual words for an archive that is linked first on purpose. They can only lower a finding.
bool is_test_double(std::string_view archive) {
  const std::string name = lower(base_name(archive));
  return contains(name, "mock") || contains(name, "stub") || contains(name, "fake");
}

std::string describe_member(const Context& context, const std::string& archive, const Member& member) {
  const environment::Environment& environment = context.environment;
  std::string text = concat(environment.short_path(archive), '(', member.name, ')');
  if (const Product* maker = context.build.target_of(archive)) text += concat(", of target ", maker->name);
  const buildtree::Compilation* compilation = context.build.compilation_of(member.path);
  if (compilation != nullptr && !compilation->source.empty()) text += concat(", from ", compilation->source);
  return text;
}

Hazard report(const Context& context, const facts::ArchiveRivalry& rivalry) {
  const Product& target = *rivalry.target;
  const std::string& winner = rivalry.winner;
  const std::string& loser = rivalry.loser;
  const environment::Environment& environment = context.environment;
  const std::string first = environment.short_path(winner);
  const std::string second = environment.short_path(loser);
  const std::string example = demangle(rivalry.example);
  Conflict how_sure = rivalry.misled != nullptr && rivalry.is_exact ? Conflict::proven : Conflict::indicated;
  if (is_test_double(winner) && !is_test_double(loser)) how_sure = Conflict::none;

  const auto [low, high] = std::minmax({stable_file_name(winner), stable_file_name(loser)});
  Hazard hazard("archive-conflict", how_sure, Reach::on_use, concat(low, " & ", high));
  hazard.is_assumed = !rivalry.is_exact;
  hazard.difference =
      concat(example, " in ", first, '(', rivalry.used->name, ") and in ", second, '(', rivalry.ignored->name, ')');
  hazard.message =
      concat("target ", target.name, " links ", first, " and ", second, ", which define ",
             rivalry.symbols.size() == 1 ? example : counted(rivalry.symbols.size(), "symbol"), " differently");
  hazard.effect = rivalry.misled != nullptr
                      ? concat(rivalry.misled->name, " of ", second, " was written for its own ", example,
                               " but gets the one in ", first, ", so the two libraries' code is mixed")
                      : concat("the linker takes ", example, " from ", first, " with no warning; in another order, ",
                               target.name, " would run the one in ", second);
  hazard.fix = concat("link only one of ", first, " and ", second, " into ", target.name,
                      "; if it needs both, make the clashing symbols static or rename them in one");
  hazard.detail("used", describe_member(context, winner, *rivalry.used));
  hazard.detail("ignored", describe_member(context, loser, *rivalry.ignored));
  hazard.files = {environment.tree->display(winner), environment.tree->display(loser)};
  const loader::File members{.object = rivalry.used->object.get()};
  hazard.symbol(members, rivalry.example);
  for (const Name name : rivalry.symbols) hazard.symbol(members, name);
  if (const loader::File* output = context.catalog.at(target.output)) hazard.blame(*output);
  return hazard;
}

void audit(const Context& context, Hazards& hazards) {
  for (const facts::ArchiveRivalry& rivalry : facts::archive_rivalries(context))
    hazards.push_back(report(context, rivalry));
}

}  // namespace

extern const Check archive_conflict = {.audit = audit};

}  // namespace linkclash::check

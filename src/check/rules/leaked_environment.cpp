// The environment is one for the whole process. A variable that is set for one copy of a library steers every other.
#include <algorithm>

#include "linkclash/base/version.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/copies.hpp"
#include "linkclash/facts/owners.hpp"
#include "linkclash/facts/releases.hpp"
#include "linkclash/facts/steering.hpp"

namespace linkclash::check {
namespace {

using loader::File;
using ruleset::SteeringVariable;

void contest(const Context& context, Contests& contests) {
  for (const SteeringVariable& variable : context.rules.abi.variables) {
    const std::vector<const File*>& copies = facts::copies_steered_by(context, variable);
    if (copies.size() < 2) continue;
    for (const File* one : copies) {
      const auto entries = context.simulator.entries_loading(*one);
      if (entries.empty() ||
          facts::setting_of(context, context.simulator.alone(*entries.front()), variable).origin.empty())
        continue;
      for (const File* other : copies) {
        if (!facts::same_owner(*one, *other)) contests.between(*one, *other);
      }
    }
  }
}

/// A plug-in brings the copy that it was linked to, unless the reader answers to that name.
Conflict conflict_of(const SteeringVariable& variable, const File& served, const File& reader,
                     const facts::Releases& releases) {
  if (variable.names_plug_ins) {
    const bool is_one_name = served.object->header().soname == reader.object->header().soname;
    return is_one_name && !releases.differ() ? Conflict::none : Conflict::indicated;
  }
  // Where a release cannot be read, the numbers of the SONAMEs still put the copies in order.
  const std::string one = releases.known() ? releases.one : facts::abi_number(served);
  const std::string other = releases.known() ? releases.other : facts::abi_number(reader);
  if (releases.known() ? !releases.incompatible() : one.empty() || other.empty() || one == other) return Conflict::none;
  return variable.reads_older && Version(one) < Version(other) ? Conflict::none : Conflict::indicated;
}

/// A wheel brings the data of its own release. What the environment names instead is for some other installation.
void judge_foreign_data(const Context& context, const process::Process& process, const SteeringVariable& variable,
                        Hazards& hazards) {
  const auto set = context.environment.variables.find(variable.name);
  if (variable.names_plug_ins || variable.reads_older || set == context.environment.variables.end() ||
      !context.environment.tree->is_directory(set->second) ||
      facts::setting_of(context, process, variable).served != nullptr)
    return;
  for (const File* reader : facts::copies_steered_by(context, variable)) {
    const loader::Index index = process.map().index_of(*reader);
    if (index == loader::none || reader->package == nullptr || reader->package->manager != environment::Manager::pip)
      continue;
    Hazard hazard("leaked-environment", Conflict::indicated, Reach::on_use,
                  concat(variable.name, ' ', facts::owner_identity(*reader, *reader)));
    hazard.message = concat(variable.name, " sends the ", variable.library, " in ", facts::owner_name(*reader),
                            " to the data of another installation");
    hazard.effect = variable.effect;
    hazard.fix = concat("Remove ", variable.name, " from the environment, so that ", facts::owner_name(*reader),
                        " uses its own.");
    hazard.detail("set by", concat("the environment, to ", set->second))
        .doubt("the folder does not show which release it is for");
    hazards.push_back(hazard.show(process, index, "reads it"));
  }
}

void judge(const Context& context, const process::Process& process, const SteeringVariable& variable,
           Hazards& hazards) {
  const std::vector<const File*>& copies = facts::copies_steered_by(context, variable);
  if (copies.size() < 2) return;
  const facts::Setting setting = facts::setting_of(context, process, variable);
  const File* served = setting.served;
  if (served == nullptr) return;
  for (const File* reader : copies) {
    const loader::Index index = process.map().index_of(*reader);
    if (index == loader::none || reader == served || facts::same_owner(*reader, *served) ||
        facts::have_same_content(context, *reader, *served))
      continue;
    const facts::Releases releases =
        facts::releases_of(context, context.rules.find_library(variable.library), *served, *reader);
    const Conflict conflict = conflict_of(variable, *served, *reader, releases);
    Hazard hazard("leaked-environment", conflict, Reach::on_use,
                  concat(conflict == Conflict::none ? "harmless " : "", variable.library, ' ',
                         facts::owner_identity(*served, *reader)));
    hazard.message = concat(variable.name, " is set for ", facts::owner_name(*served), "'s ", variable.library,
                            ", and steers the one in ", facts::owner_name(*reader), " too");
    hazard.effect = conflict == Conflict::none ? "none that the files show" : variable.effect;
    hazard.fix = concat("Remove ", variable.name, " from the environment before ", facts::owner_name(*reader),
                        " uses it, or install builds that share one ", variable.library, '.');
    hazard.upstream = "Tell the library of its folder through its own interface, and set no variable.";
    if (releases.known())
      hazard.difference = concat(releases.one, " in ", served->label, ", ", releases.other, " in ", reader->label);
    hazard.detail("set by", setting.value.empty()
                                ? setting.origin
                                : concat(setting.origin, ", to ", context.environment.short_path(setting.value)));
    if (const loader::Index own = process.map().index_of(*served); own != loader::none)
      hazard.show(process, own, "it is meant for this copy");
    hazard.blame(*served).show(process, index, "reads it too");
    const process::Entry* entry = process.opening_of(index).entry;
    if (entry != nullptr && entry->package != nullptr) hazard.blame(*entry->package);
    hazards.push_back(std::move(hazard));
  }
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  for (const SteeringVariable& variable : context.rules.abi.variables) {
    judge(context, process, variable, hazards);
    judge_foreign_data(context, process, variable, hazards);
  }
}

}  // namespace

extern const Check leaked_environment = {.contest = contest, .inspect = inspect};

}  // namespace linkclash::check

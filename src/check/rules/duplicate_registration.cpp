// Generated code and flag definitions add named items to a table in their library as the file loads. Two private copies
// of the library have a table each. When two files' calls lead to one copy, an item that both hold is refused.
#include <map>

#include "../build_targets.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/providers.hpp"
#include "linkclash/facts/registries.hpp"

namespace linkclash::check {
namespace {

using loader::File;
using loader::Index;

/// A registry of the rules, with the library that it belongs to.
struct Known {
  const ruleset::Library& library;
  const ruleset::Registry& registry;
};

std::string shared_name(const File& file) {
  const bool has_soname = file.object != nullptr && !file.object->header().soname.empty();
  return has_soname ? file.object->header().soname.str() : file.path;
}

/// Two objects that add to the table of `host`, in load order.
struct Sharers {
  Index first;
  Index second;
  Index host;
};

std::vector<Known> known_registries(const Context& context) {
  std::vector<Known> all;
  for (const ruleset::Library& library : context.rules.libraries) {
    for (const ruleset::Registry& registry : library.registries) all.push_back({library, registry});
  }
  return all;
}

/// The objects that add to each table, in load order, by the object that holds it.
std::map<Index, std::vector<Index>> tables_in(const Context& context, const process::Process& process,
                                              const ruleset::Registry& registry) {
  std::map<Index, std::vector<Index>> tables;
  for (Index index = 0; index < process.map().size(); ++index) {
    if (!facts::uses_registry(context, registry, process.file(index))) continue;
    const Index host = facts::registry_host(context, registry, process.map(), index);
    if (host == loader::none) continue;
    // A library that calls its own functions directly has no reference to show that it registers too.
    const File& owner = process.file(host);
    if (!tables.contains(host) && owner.object != nullptr && !facts::uses_registry(context, registry, owner))
      tables[host].push_back(host);
    tables[host].push_back(index);
  }
  return tables;
}

/// The files that use another's table, by that file's SONAME: they share it whenever they meet.
std::map<std::string, std::vector<const File*>> clients_of(const Context& context, const ruleset::Registry& registry) {
  std::map<std::string, std::vector<const File*>> clients;
  for (const process::Entry* entry : context.simulator.entries()) {
    const process::Process& process = context.simulator.alone(*entry);
    for (const auto& [host, users] : tables_in(context, process, registry)) {
      for (const Index user : users) {
        if (user != host) add_once(clients[shared_name(process.file(host))], &process.file(user));
      }
    }
  }
  return clients;
}

void contest(const Context& context, Contests& contests) {
  for (const Known& known : known_registries(context)) {
    for (const auto& [host, files] : clients_of(context, known.registry)) {
      for (std::size_t one = 0; one < files.size(); ++one) {
        for (std::size_t other = 0; other < one; ++other) {
          if (!facts::common_items(context, known.registry, *files[one], *files[other]).empty())
            contests.between(*files[other], *files[one]);
        }
      }
    }
  }
}

void compare(const Context& context, const process::Process& process, const Known& known, Sharers sharers,
             Hazards& hazards) {
  const File& first = process.file(sharers.first);
  const File& second = process.file(sharers.second);
  std::vector<std::string> twice;
  for (const std::string& name : facts::common_items(context, known.registry, first, second)) {
    const Index one = facts::provider(process.map(), sharers.first,
                                      facts::registered_items(context, known.registry, first).at(name).symbol);
    const Index other = facts::provider(process.map(), sharers.second,
                                        facts::registered_items(context, known.registry, second).at(name).symbol);
    if (one != other || !known.registry.once_when_shared) twice.push_back(name);
  }
  if (twice.empty()) return;

  const component::Registrations& items = facts::registered_items(context, known.registry, second);
  const auto is_content = [&](const std::string& key) { return items.at(key).is_content; };
  const bool only_in_content = std::ranges::all_of(twice, is_content);
  if (!only_in_content) std::erase_if(twice, is_content);
  const Name symbol = items.at(twice.front()).symbol;
  // Strings alone are weak evidence that a released package cannot load its own files.
  const bool is_doubtful = symbol.empty() && facts::same_owner(first, second) && facts::is_installed(first);
  Hazard hazard("duplicate-registration", is_doubtful ? Conflict::indicated : Conflict::proven, Reach::at_load,
                concat(known.library.name, ' ', facts::owner_identity(first, second)));
  hazard.message =
      concat(facts::both_named(first, second), only_in_content ? " each register a " : " both register the ",
             known.registry.item, only_in_content ? " that defines '" : " '", twice.front(), '\'',
             twice.size() > 1 ? concat(" and ", twice.size() - 1, " more") : "");
  hazard.effect = known.registry.effect;
  hazard.difference = concat(first.label, " and ", second.label, " each add '", twice.front(), "' to the table in ",
                             process.file(sharers.host).label);
  if (is_doubtful) hazard.doubt("only their strings show what the files register");
  hazard.show(process, sharers.first, "registers it").show(process, sharers.second, "registers it again");
  hazard.detail("registry", concat("both use the ", known.library.name, " in ", process.file(sharers.host).label));
  hazard.show_promotion(context.environment, process, sharers.host);
  for (const std::string& name : twice) {
    if (const Name item = items.at(name).symbol; !item.empty()) hazard.symbol(second, item);
  }
  if (const std::string archive = show_targets(hazard, context, first, second, symbol).archive; !archive.empty()) {
    hazard.fix = concat("Build ", archive,
                        " as one shared library, so that it registers once. Hiding its symbols is not enough.");
  }
  hazard.yields_to = {"symbol-capture"};
  hazards.push_back(std::move(hazard));
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  for (const Known& known : known_registries(context)) {
    for (const auto& [host, users] : tables_in(context, process, known.registry)) {
      for (std::size_t later = 0; later < users.size(); ++later) {
        for (std::size_t earlier = 0; earlier < later; ++earlier)
          compare(context, process, known, {users[earlier], users[later], host}, hazards);
      }
    }
  }
}

}  // namespace

extern const Check duplicate_registration = {.contest = contest, .inspect = inspect};

}  // namespace linkclash::check

// Prints, as a line of JSON each, the rehearsal of every two files that meet in a process.
//   rehearsal_facts TARGET ENTRY...      an entry is a module or a file; FILE! is opened with RTLD_GLOBAL
#include <chrono>
#include <cstdio>
#include <deque>
#include <nlohmann/json.hpp>
#include <set>

#include "linkclash/environment/targets.hpp"
#include "linkclash/process/simulator.hpp"
#include "linkclash/rehearsal/rehearsal.hpp"

namespace {

using namespace linkclash;
using Json = nlohmann::json;

/// Winners and losers.
std::set<std::pair<loader::Index, loader::Index>> meetings(const loader::LinkMap& map) {
  std::set<std::pair<loader::Index, loader::Index>> pairs;
  for (loader::Index index = 0; index < map.size(); ++index) {
    for (const loader::Binding& binding : map.contested(index)) pairs.emplace(binding.to, index);
    for (const loader::Resolution& need : map[index].needs) {
      if (need.passed_over != nullptr) pairs.emplace(need.index, index);
    }
  }
  std::erase_if(pairs, [&](auto pair) { return !map[pair.second].file->in_target; });
  return pairs;
}

Json describe(const rehearsal::Fault& fault) {
  std::vector<std::string> symbols;
  for (const Name name : fault.symbols) symbols.push_back(name.str());
  return {{"phase", fault.phase == rehearsal::Phase::load ? "load" : "use"},
          {"certain", fault.is_certain},
          {"path", fault.path},
          {"what", fault.what},
          {"symbols", symbols}};
}

void print_rehearsals(const loader::Catalog& catalog, const process::Process& process) {
  rehearsal::Rehearser rehearser(catalog);
  for (const auto& [winner, loser] : meetings(process.map())) {
    const auto start = std::chrono::steady_clock::now();
    const rehearsal::Outcome outcome = rehearser.rehearse(process, winner, loser);
    const Json line = {{"winner", process.file(winner).label},
                       {"loser", process.file(loser).label},
                       {"fault", outcome.fault ? describe(*outcome.fault) : Json()},
                       {"followed_load", outcome.followed_load},
                       {"followed_uses", outcome.followed_uses},
                       {"unfollowed", outcome.unfollowed},
                       {"seconds", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()}};
    std::puts(line.dump(-1, ' ', false, Json::error_handler_t::replace).c_str());
  }
}

}  // namespace

int main(int count, char** values) {
  const std::span<char*> arguments(values, static_cast<std::size_t>(count));
  if (count < 3) return 2;
  const environment::Environment environment = environment::open_targets({.targets = {arguments[1]}}).at(0);
  const ruleset::RuleSet rules = ruleset::load_rules({});
  const Platform platform = loader::complete_platform(environment);
  const binary::ObjectCache objects(environment.tree, platform.arch, binary::Reader::mapped);
  const loader::Catalog catalog(environment, platform, objects, {});
  std::optional<python::Modules> modules;
  if (environment.python) modules.emplace(environment, platform, objects, rules.module_hints);
  process::Simulator simulator(catalog, modules ? &*modules : nullptr, rules);

  std::deque<process::Entry> entries;
  std::vector<const process::Entry*> order;
  for (const std::string_view word : arguments.subspan(2)) {
    process::Entry& entry = entries.emplace_back(simulator.entry_named(word.substr(0, word.find('!'))));
    entry.flags.global = word.ends_with('!');
    order.push_back(&entry);
  }
  const process::Process process = simulator.run(order);
  print_rehearsals(catalog, process);
  const auto has_failed = [](const auto& opening) { return !opening->result.failures.empty(); };
  if (std::ranges::any_of(process.openings(), has_failed)) std::puts(R"({"load_fails": true})");
}

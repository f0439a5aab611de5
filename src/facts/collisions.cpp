#include "linkclash/facts/collisions.hpp"

#include <map>
#include <unordered_set>

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/facts/copies.hpp"

namespace linkclash::facts {
namespace {

using binary::Symbol;
using loader::File;
using loader::Index;

void add_collisions(const Context& context, const process::Opening& opening, const loader::LinkMap& map,
                    Index requester, std::vector<Collision>& found) {
  const loader::Loaded& loaded = map[requester];
  for (std::size_t place = 0; place < loaded.needs.size(); ++place) {
    const loader::Resolution& need = loaded.needs[place];
    if (need.passed_over == nullptr || need.passed_over->object == nullptr || need.file->object == nullptr) continue;
    if (loaded.file->object == nullptr || have_same_content(context, *need.file, *need.passed_over)) continue;
    found.push_back({&opening, &map, requester, need.index, need.file, need.passed_over,
                     &loaded.file->object->header().needs[place]});
  }
}

}  // namespace

std::vector<Collision> collisions_in(const Context& context, const process::Process& process) {
  std::vector<Collision> found;
  for (Index index = 0; index < process.map().size(); ++index)
    add_collisions(context, process.opening_of(index), process.map(), index, found);
  for (const auto& opening : process.openings()) {
    if (opening->result.root != loader::none || opening->result.failures.empty()) continue;
    const loader::LinkMap* attempt = opening->result.failures.front().attempt.get();
    for (Index index = opening->first_new; attempt != nullptr && index < attempt->size(); ++index) {
      add_collisions(context, *opening, *attempt, index, found);
    }
  }
  return found;
}

std::vector<std::vector<const File*>> namesakes(const Context& context) {
  std::map<std::string_view, std::vector<const File*>> by_name;
  std::unordered_set<std::string_view> needed;
  for (const File* file : context.catalog.known()) {
    if (file->object == nullptr) continue;
    for (const binary::Need& need : file->object->header().needs) needed.insert(base_name(need.name));
    if (context.simulator.entries_loading(*file).empty()) continue;
    const Name soname = file->object->header().soname;
    by_name[soname.empty() ? base_name(file->path) : soname.view()].push_back(file);
  }
  std::vector<std::vector<const File*>> groups;
  for (auto& [name, files] : by_name) {
    // Extension modules often share a SONAME such as _core.so, but nothing asks for them by it.
    if (files.size() < 2 || !needed.contains(base_name(name))) continue;
    std::ranges::sort(files, {}, &File::path);
    std::vector<const File*> distinct;
    for (const File* file : files) {
      const auto is_equal = [&](const File* known) { return have_same_content(context, *known, *file); };
      if (std::ranges::none_of(distinct, is_equal)) distinct.push_back(file);
    }
    if (distinct.size() > 1) groups.push_back(std::move(distinct));
  }
  return groups;
}

std::vector<Name> lost_versions(const Context& context, const binary::Need& need, const File& winner,
                                const File& loser) {
  const std::vector<Name>& offered = winner.object->header().defined_versions;
  std::vector<Name> lost;
  if (!context.loader.checks_versions || offered.empty()) return lost;
  for (const binary::VersionNeed& version : need.versions) {
    if (!version.weak && has(loser.object->header().defined_versions, version.name) && !has(offered, version.name)) {
      lost.push_back(version.name);
    }
  }
  return lost;
}

const std::vector<const Symbol*>& imports_from(const Context& context, const File& user, const File& loser) {
  return context.memo.of(std::pair(&user, &loser), [&] {
    std::vector<const Symbol*> found;
    for (const Symbol& symbol : user.object->symbols()) {
      const bool is_required = !symbol.defined && symbol.uses != 0 && symbol.linkage != binary::Linkage::weak;
      if (is_required && loser.object->defines(symbol.name)) found.push_back(&symbol);
    }
    return found;
  });
}

Meeting meeting_of(const Context& context, const process::Process& process, const Collision& collision) {
  const File& requester = process.file(collision.requester);
  Meeting meeting{collision.requester, collision.winner_index, &requester, collision.winner};
  for (const Symbol* reference : imports_from(context, requester, *collision.loser)) {
    const loader::Binding binding = process.map().bind(collision.requester, *reference);
    if (binding.to != collision.winner_index || binding.definition == nullptr) continue;
    meeting.diversions.push_back({reference,
                                  {collision.loser, collision.loser->object->definitions(reference->name).front()},
                                  binding.definition});
  }
  return meeting;
}

}  // namespace linkclash::facts

// Generated code and flag definitions add named items to a table in their library as the file loads. Two private copies
// of the library have a table each. When two files' calls lead to one copy, an item that both hold is refused.
#include <map>

#include "../copies.hpp"
#include "linkclash/base/parallel.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/component/registrations.hpp"

namespace linkclash::check {
namespace {

using loader::File;
using loader::Index;

/// One kind of registry, and what each file has to do with it.
class Registrants {
 public:
  Registrants(const Context& context, const ruleset::Library& owner, const ruleset::Registry& kind)
      : library(owner), registry(kind), components_(context.components) {
    const std::vector<const File*> files = context.catalog.known();
    paths_.resize(files.size());
    parallel_for(files.size(), [&](std::size_t id) {
      if (files[id]->object != nullptr) paths_[id] = component::registration_path(registry, *files[id]->object);
    });
  }

  [[nodiscard]] bool takes_part(const File& file) const { return file.id < paths_.size() && !paths_[file.id].empty(); }

  /// The object whose table a file's items end up in.
  [[nodiscard]] Index host(const loader::LinkMap& map, Index index) const {
    for (std::size_t step = 0; step < registry.through.size(); ++step) {
      if (index == loader::none || !takes_part(*map[index].file)) break;
      if (const binary::Symbol* symbol = paths_[map[index].file->id][step]) index = provider(map, index, *symbol);
    }
    return index;
  }

  const component::Registrations& items(const File& file) {
    const auto [entry, is_new] = items_.try_emplace(&file);
    if (is_new) entry->second = component::registrations(registry, *file.object, components_);
    return entry->second;
  }

  const std::vector<std::string>& common_items(const File& one, const File& other) {
    const auto [entry, is_new] = common_.try_emplace(std::minmax(one.id, other.id));
    if (!is_new) return entry->second;
    for (const auto& [name, symbol] : items(one)) {
      if (items(other).contains(name)) entry->second.push_back(name);
    }
    return entry->second;
  }

  const ruleset::Library& library;
  const ruleset::Registry& registry;
  /// The files that were seen to use another's table, by that file's SONAME: they share it whenever they meet.
  std::map<std::string, std::vector<const File*>> clients;

 private:
  const component::Components& components_;
  std::vector<std::vector<const binary::Symbol*>> paths_;  // By the file's id.
  std::map<const File*, component::Registrations> items_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<std::string>> common_;
};

std::string shared_name(const File& file) {
  const bool has_soname = file.object != nullptr && !file.object->header().soname.empty();
  return has_soname ? file.object->header().soname.str() : file.path;
}

class DuplicateRegistration final : public Check {
 public:
  using Check::Check;

  void inspect(const process::Process& process, Drafts& drafts) override {
    for (Registrants& kind : kinds()) {
      std::map<Index, std::vector<Index>> tables;
      for (Index index = 0; index < process.map().size(); ++index) {
        if (!kind.takes_part(process.file(index))) continue;
        const Index host = kind.host(process.map(), index);
        if (host == loader::none) continue;
        // A library that calls its own functions directly has no reference to show that it registers too.
        const File& owner = process.file(host);
        if (!tables.contains(host) && owner.object != nullptr && !kind.takes_part(owner)) tables[host].push_back(host);
        for (const Index earlier : tables[host]) compare(process, kind, {earlier, index, host}, drafts);
        tables[host].push_back(index);
        if (host != index) add_once(kind.clients[shared_name(process.file(host))], &process.file(index));
      }
    }
  }

  void nominate(std::vector<Suspects>& pairs) override {
    for (Registrants& kind : kinds()) {
      for (const auto& [host, files] : kind.clients) {
        for (std::size_t one = 0; one < files.size(); ++one) {
          for (std::size_t other = 0; other < one; ++other) {
            if (!kind.common_items(*files[one], *files[other]).empty()) pairs.push_back({files[other], files[one]});
          }
        }
      }
    }
  }

 private:
  struct Meeting {
    Index first;
    Index second;
    Index host;
  };

  std::vector<Registrants>& kinds() {
    if (kinds_) return *kinds_;
    kinds_.emplace();
    for (const ruleset::Library& library : context().rules.libraries) {
      for (const ruleset::Registry& registry : library.registries) kinds_->emplace_back(context(), library, registry);
    }
    return *kinds_;
  }

  void compare(const process::Process& process, Registrants& kind, Meeting meeting, Drafts& drafts) const {
    const File& first = process.file(meeting.first);
    const File& second = process.file(meeting.second);
    std::vector<std::string> twice;
    for (const std::string& name : kind.common_items(first, second)) {
      const Index one = provider(process.map(), meeting.first, kind.items(first).at(name));
      const Index other = provider(process.map(), meeting.second, kind.items(second).at(name));
      if (one != other || !kind.registry.once_when_shared) twice.push_back(name);
    }
    if (twice.empty()) return;

    const Name symbol = kind.items(second).at(twice.front());
    // Strings alone are weak evidence that a released package cannot load its own files.
    const bool is_doubtful = symbol.empty() && same_owner(first, second) && is_installed(first);
    Draft draft("duplicate-registration", is_doubtful ? Severity::warning : Severity::error,
                concat(kind.library.name, ' ', owner_identity(first, second)));
    draft.message = concat(both_named(first, second), " both register the ", kind.registry.item, " '", twice.front(),
                           '\'', twice.size() > 1 ? concat(" and ", twice.size() - 1, " more") : "");
    draft.effect = kind.registry.effect;
    if (is_doubtful) draft.confidence = Confidence::low;
    draft.show(process, meeting.first, "registers it").show(process, meeting.second, "registers it again");
    draft.detail("registry", concat("both use the ", kind.library.name, " in ", process.file(meeting.host).label));
    draft.show_promotion(context().environment, process, meeting.host);
    for (const std::string& name : twice) {
      if (const Name item = kind.items(second).at(name); !item.empty()) draft.symbol(second, item);
    }
    if (const std::string archive = show_targets(draft, context(), first, second, symbol).archive; !archive.empty()) {
      draft.fix = concat("Build ", archive,
                         " as one shared library, so that it registers once. Hiding its symbols is not enough.");
    }
    draft.yields_to = {"symbol-capture"};
    drafts.push_back(std::move(draft));
  }

  std::optional<std::vector<Registrants>> kinds_;
};

}  // namespace

std::unique_ptr<Check> duplicate_registration(const Context& context) {
  return std::make_unique<DuplicateRegistration>(context);
}

}  // namespace linkclash::check

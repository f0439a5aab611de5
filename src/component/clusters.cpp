// Two files that define the same strong names hold the same library. Inline functions and template instances are weak,
// and so are left out; but hiding a symbol erases that difference, so hidden names need more evidence.
#include "clusters.hpp"

#include <map>
#include <unordered_map>
#include <utility>

#include "linkclash/base/parallel.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/component/evidence.hpp"
#include "scope.hpp"

namespace linkclash::component {
namespace {

/// How many shared names make a copy. One that an archive vouches for is enough.
constexpr std::size_t enough_strong = 3;
constexpr std::size_t enough_hidden = 8;

struct Definition {
  Name name;
  std::string_view cluster;
  bool exported = false;
};

struct Definitions {
  std::vector<Definition> list;
  std::size_t exports = 0;  ///< All of the file's own, in a cluster or not.
  bool is_known = false;    ///< Most of those belong to known libraries.
};

using Archives = std::unordered_map<std::string_view, std::string_view>;

/// The archive that defines each name, leaving out those that hold a known library.
Archives archive_definitions(const buildtree::BuildTree& build, const Components& components) {
  Archives archives;
  for (const std::string& path : build.archives) {
    std::vector<Name> names;
    for (const buildtree::Member& member : build.members_of(path)) {
      if (member.object == nullptr) continue;
      for (const binary::Symbol& symbol : member.object->symbols()) {
        if (is_own_definition(symbol) && symbol.name.view() != "main") names.push_back(symbol.name);
      }
    }
    const std::size_t known = std::ranges::count_if(names, [&](Name name) { return components.library_of(name); });
    for (const Name name : names) archives.emplace(name, known * 2 > names.size() ? "" : base_name(path));
  }
  return archives;
}

/// A library with no namespace falls into a cluster for each class or prefix. Many clusters in the same files are
/// taken for one library, named after the cluster that most of their names start with, or else the largest.
void join_fragments(std::vector<Holding>& clusters) {
  constexpr std::size_t many = 4;
  std::map<std::vector<std::size_t>, std::vector<Holding*>> by_files;
  for (Holding& cluster : clusters) {
    std::vector<std::size_t> files;
    for (const Holder& holder : cluster.holders) files.push_back(holder.file);
    if (!cluster.name.ends_with(".a")) by_files[files].push_back(&cluster);
  }
  for (auto& entry : by_files) {
    const std::vector<Holding*>& fragments = entry.second;
    if (fragments.size() < many) continue;
    const auto weight = [&](const Holding* cluster) {
      std::size_t symbols = 0;
      // They are sorted by name, so those that start with this one's follow it.
      for (auto next = std::ranges::lower_bound(fragments, cluster);
           next != fragments.end() && (*next)->name.starts_with(cluster->name); ++next) {
        symbols += (*next)->symbols.size();
      }
      return symbols;
    };
    Holding* whole = *std::ranges::max_element(fragments, {}, weight);
    for (Holding* fragment : fragments) {
      if (fragment == whole) continue;
      whole->symbols.insert(whole->symbols.end(), fragment->symbols.begin(), fragment->symbols.end());
      fragment->symbols.clear();
    }
  }
  std::erase_if(clusters, [](const Holding& cluster) { return cluster.symbols.empty(); });
}

class Clusterer {
 public:
  Clusterer(std::span<const binary::Object* const> objects, const Components& components,
            const buildtree::BuildTree& build, Depth depth)
      : objects_(objects), components_(components), depth_(depth), archives_(archive_definitions(build, components)) {}

  std::vector<Holding> find() {
    if (depth_ == Depth::exports) count_exporters();
    files_.resize(objects_.size());
    parallel_for(objects_.size(), [&](std::size_t file) { files_[file] = definitions_in(*objects_[file]); });
    count_definers();
    std::map<std::string_view, Holding> clusters;
    for (std::size_t file = 0; file < files_.size(); ++file) add_holder(file, clusters);
    std::vector<Holding> found;
    for (auto& [name, cluster] : clusters) {
      if (!is_unknown_static_library(cluster)) continue;
      cluster.name = name;
      found.push_back(std::move(cluster));
    }
    join_fragments(found);
    for (Holding& cluster : found) std::sort(cluster.symbols.begin(), cluster.symbols.end());
    return found;
  }

 private:
  struct Count {
    std::uint8_t definers = 0;  // Stops at two.
    bool exported = false;
    bool listed = false;
  };

  /// Empty for a name that belongs in none.
  std::string_view cluster_of(std::string_view name, const Scope& scope) const {
    if (const auto archive = archives_.find(name); archive != archives_.end()) return archive->second;
    return scope.name.empty() || scope.is_template ? "" : scope.name;
  }

  Definitions definitions_in(const binary::Object& object) const {
    Definitions found;
    std::size_t known = 0;
    for (const binary::Symbol& symbol : object.symbols()) {
      if (!is_own_definition(symbol) || symbol.hidden_version) continue;
      ++found.exports;
      if (components_.library_of(symbol.name) != nullptr) {
        ++known;
        continue;
      }
      if (depth_ == Depth::exports && exporters_[symbol.name.id()] < 2) continue;
      const std::string_view cluster = cluster_of(symbol.name, scope_of(symbol.name));
      if (!cluster.empty()) found.list.push_back({symbol.name, cluster, true});
    }
    found.is_known = known * 2 > found.exports;
    if (depth_ == Depth::symbol_tables) add_hidden(object, found.list);
    return found;
  }

  /// A namespace with many template instances is taken for a header-only library, and its other names for inline.
  void add_hidden(const binary::Object& object, std::vector<Definition>& list) const {
    const std::vector<std::string_view> names = affordable_hidden_definitions(object);
    std::vector<Scope> scopes;
    std::unordered_map<std::string_view, int> plain_lead;
    for (const std::string_view name : names) {
      const Scope& scope = scopes.emplace_back(scope_of(name));
      if (!scope.name.empty()) plain_lead[scope.name] += scope.is_template ? -4 : 1;
    }
    for (std::size_t at = 0; at < names.size(); ++at) {
      if (plain_lead[scopes[at].name] <= 0 && !archives_.contains(names[at])) continue;
      if (components_.library_of(names[at]) != nullptr) continue;
      const std::string_view cluster = cluster_of(names[at], scopes[at]);
      if (!cluster.empty()) list.push_back({Name(names[at]), cluster, false});
    }
  }

  /// A name that one file alone defines joins no cluster, so it need not be demangled.
  void count_exporters() {
    parallel_for(objects_.size(), [&](std::size_t file) { std::ignore = objects_[file]->symbols(); });
    exporters_.resize(Name::id_limit());
    for (const binary::Object* object : objects_) {
      for (const binary::Symbol& symbol : object->symbols()) {
        std::uint8_t& count = exporters_[symbol.name.id()];
        if (symbol.defined && count < 2) ++count;
      }
    }
  }

  void count_definers() {
    counts_.resize(Name::id_limit());
    std::vector<const Definitions*> last_file(counts_.size());
    for (const Definitions& file : files_) {
      for (const Definition& definition : file.list) {
        Count& count = counts_[definition.name.id()];
        count.exported = count.exported || definition.exported;
        if (std::exchange(last_file[definition.name.id()], &file) != &file && count.definers < 2) ++count.definers;
      }
    }
  }

  void add_holder(std::size_t file, std::map<std::string_view, Holding>& clusters) {
    std::unordered_map<std::string_view, std::vector<const Definition*>> shared;
    for (const Definition& definition : files_[file].list) {
      if (counts_[definition.name.id()].definers > 1) shared[definition.cluster].push_back(&definition);
    }
    for (const auto& [name, members] : shared) {
      const auto is_strong = [&](const Definition* member) { return counts_[member->name.id()].exported; };
      const std::size_t strong = std::ranges::count_if(members, is_strong);
      if (!archives_.contains(members.front()->name) && strong < enough_strong && members.size() < enough_hidden)
        continue;
      const std::size_t exported = std::ranges::count_if(members, &Definition::exported);
      Holding& cluster = clusters[name];
      cluster.holders.push_back({file, "", !is_the_library(file, name, exported), exported > 0});
      for (const Definition* member : members) {
        if (!std::exchange(counts_[member->name.id()].listed, true)) cluster.symbols.push_back(member->name);
      }
    }
  }

  /// It has the name of the library, or exports nothing else.
  bool is_the_library(std::size_t file, std::string_view name, std::size_t exported) const {
    const binary::Header& header = objects_[file]->header();
    if (header.kind != binary::ObjectKind::shared || exported == 0) return false;
    const std::string stem = lower(stable_file_name(header.soname));
    return stem == concat("lib", lower(name)) || stem == stable_file_name(name) || exported == files_[file].exports;
  }

  /// Not so when the names are a known library's internals, or the files are builds of one shared library.
  bool is_unknown_static_library(const Holding& cluster) const {
    const auto stem = [&](const Holder& holder) { return stable_file_name(objects_[holder.file]->header().soname); };
    const auto is_known = [&](const Holder& holder) {
      return std::ranges::any_of(components_.in(*objects_[holder.file]),
                                 [](const Copy& copy) { return !copy.is_static; });
    };
    const std::vector<Holder>& holders = cluster.holders;
    if (holders.size() < 2 || std::ranges::none_of(holders, &Holder::is_static)) return false;
    const auto is_mostly_known = [&](const Holder& holder) { return files_[holder.file].is_known; };
    if (!archives_.contains(cluster.symbols.front()) &&
        (std::ranges::any_of(holders, is_known) || std::ranges::all_of(holders, is_mostly_known)))
      return false;
    const std::string first = stem(holders.front());
    return first.empty() || std::ranges::any_of(holders, [&](const Holder& holder) { return stem(holder) != first; });
  }

  std::span<const binary::Object* const> objects_;
  const Components& components_;
  Depth depth_;
  Archives archives_;
  std::vector<Definitions> files_;
  std::vector<Count> counts_;  // By the name's id, like the next.
  std::vector<std::uint8_t> exporters_;
};

}  // namespace

std::vector<Holding> find_clusters(std::span<const binary::Object* const> objects, const Components& components,
                                   const buildtree::BuildTree& build, Depth depth) {
  return Clusterer(objects, components, build, depth).find();
}

}  // namespace linkclash::component

#include "entries.hpp"

#include <set>

#include "linkclash/base/parallel.hpp"
#include "linkclash/base/path.hpp"
#include "syntax/scanner.hpp"

namespace linkclash::python {
namespace {

/// Above this, analysing a package for the sake of a load that is local, and far from its top, costs too much. Such a
/// module is named instead.
constexpr std::size_t most_sources_followed = 100;
constexpr std::size_t most_wrappers_tried = 5;

bool is_named_like_loader(std::string_view name) {
  static constexpr std::string_view words[] = {"lib", "ffi", "load", "native", "ctypes", "binding", "wrap", "dll"};
  const std::string_view leaf = leaf_name(name);
  return std::count(name.begin(), name.end(), '.') <= 1 ||
         std::any_of(std::begin(words), std::end(words), [&](std::string_view word) { return contains(leaf, word); });
}

bool may_load_globally(std::string_view text) {
  return contains(text, "RTLD_GLOBAL") || contains(text, "setdlopenflags");
}

/// Whether an import statement outside of any function has `name` as the last part of a module or as a member.
bool imports_name(const Node& node, std::string_view name) {
  if ((node.is(Syntax::alias) || node.is(Syntax::import_from)) && leaf_name(node.text()) == name) return true;
  if (node.is(Syntax::if_statement) && final_name(node[0]) == "TYPE_CHECKING") return imports_name(node.last(), name);
  if (node.kind < Syntax::block || node.is_definition() || !node.has(Trait::imports)) return false;
  const auto children = node.children();
  return std::any_of(children.begin(), children.end(), [&](const Node& child) { return imports_name(child, name); });
}

class EntrySearch {
 public:
  EntrySearch(Analyser& analyser, const PackageFiles& files)
      : analyser_(analyser), target_(analyser.target()), files_(files) {}

  std::vector<const Module*> run() {
    const bool is_native = files_.is_native();
    if (is_native) cover_native_files();
    const Openers openers = find_openers(is_native ? unused_libraries() : std::vector<std::string_view>(), is_native);
    if (!is_native && !openers.followed.empty()) cover_native_files();
    for (const std::string& name : openers.followed) cover_opener(name);
    for (const auto& [file, line] : openers.named) name_unvisited(*file, line);
    // The module that others build on comes before them.
    std::stable_sort(entries_.begin() + top_entries_, entries_.end(), [&](const Module* left, const Module* right) {
      return reach(*left).size() < reach(*right).size();
    });
    return is_native || has_opener_ ? entries_ : std::vector<const Module*>();
  }

 private:
  using ModuleSet = std::unordered_set<const Module*>;

  struct Openers {
    std::vector<std::string> followed;
    std::vector<std::pair<const ModuleFile*, int>> named;  ///< With the line of the first load.
  };

  void cover_native_files() {
    for (const std::string& name : files_.top_modules(target_.finder)) add(analyse(name));
    loaded_by_tops_ = loaded_;
    top_entries_ = std::ssize(entries_);
    cover_extensions();
  }

  const Module& analyse(std::string_view name) { return analyser_.analyse(name).module; }

  /// What importing `start` adds to what the top-level modules import.
  const ModuleSet& reach(const Module& start) {
    const auto [known, is_new] = reached_.try_emplace(&start);
    ModuleSet& reached = known->second;
    std::vector<const Module*> pending = {is_new ? &start : nullptr};
    while (!pending.empty()) {
      const Module* module = pending.back();
      pending.pop_back();
      if (module == nullptr || loaded_by_tops_.contains(module) || !reached.insert(module).second) continue;
      pending.push_back(module->parent);
      for_each_operation(
          module->at_import, [&](const Operation& operation) { pending.push_back(operation.module); }, false);
    }
    return reached;
  }

  void add(const Module& entry) {
    if (entry.kind == Module::Kind::missing || !added_.insert(&entry).second) return;
    entries_.push_back(&entry);
    const auto note = [&](const Operation& operation) {
      if (operation.kind != Operation::Kind::open_library) return;
      loaded_files_.insert(operation.text);
      used_libraries_.insert(stable_file_name(operation.text));
    };
    for (const Module* module : reach(entry)) {
      if (!loaded_.insert(module).second) continue;
      if (module->kind == Module::Kind::extension) loaded_files_.insert(module->path);
      for_each_operation(module->at_import, note);
      for_each_operation(module->later, note);
    }
  }

  /// Adds the candidate that imports least besides `wanted`; false when none imports it.
  bool add_nearest(const std::vector<std::string>& candidates, const Module& wanted) {
    const Module* nearest = nullptr;
    for (const std::string& name : candidates) {
      const Module& entry = analyse(name);
      if (reach(entry).contains(&wanted) && (nearest == nullptr || reach(entry).size() < reach(*nearest).size()))
        nearest = &entry;
    }
    if (nearest != nullptr) add(*nearest);
    return nearest != nullptr;
  }

  /// The public modules beside a private one that import it by name. The likeliest is its own name without the
  /// underscore.
  std::vector<std::string> wrappers_of(const Module& wanted) {
    const std::string_view leaf = leaf_name(wanted.name);
    std::vector<std::string> wrappers;
    for (const ModuleFile& source : files_.sources) {
      if (parent_name(source.name) != parent_name(wanted.name) || !is_public(source.name)) continue;
      if (leaf_name(source.name) == leaf.substr(1)) return {source.name};
      const bool is_wanted = wrappers.size() < most_wrappers_tried;
      if (is_wanted && imports_name(target_.files.source(std::string(source.path)).root(), leaf))
        wrappers.push_back(source.name);
    }
    return wrappers;
  }

  /// Adds the nearest public module that loads `wanted`, if there is one.
  void cover(const Module& wanted) {
    if (loaded_by_tops_.contains(&wanted)) return;
    // Each import includes the packages above, so only the innermost public one is worth trying.
    const Module* package = wanted.parent;
    while (package != nullptr && !is_public(package->name)) package = package->parent;
    if (package != nullptr && add_nearest({package->name}, wanted)) return;
    if (!is_public(wanted.name)) {
      add_nearest(wrappers_of(wanted), wanted);
    } else if (!analyser_.modules()[wanted.id].before_failing) {
      add(wanted);
    }
  }

  void cover_extensions() {
    // A package may load the file under another name, or with ctypes.
    const auto is_loaded = [&](const ModuleFile& file) { return loaded_files_.contains(std::string(file.path)); };
    std::vector<ModuleFile> left = files_.extensions;
    std::erase_if(left, is_loaded);
    for (const ModuleFile& file : left) cover(analyse(file.name));
    // Those that import the most go first, since they leave the fewest.
    std::erase_if(left, is_loaded);
    const auto rank = [&](const ModuleFile& file) { return reach(analyse(file.name)).size(); };
    std::stable_sort(left.begin(), left.end(),
                     [&](const ModuleFile& first, const ModuleFile& second) { return rank(first) > rank(second); });
    for (const ModuleFile& file : left) {
      if (!is_loaded(file) && analyse(file.name).kind == Module::Kind::extension) add(analyse(file.name));
    }
  }

  void name_unvisited(const ModuleFile& file, int line) {
    // A stand-in holds the place, since the module itself is not analysed.
    Module& holder = analyser_.registry.module_at(concat('<', file.name, '>'), {}, nullptr, nullptr).module;
    holder.unfollowed = {{.kind = Unfollowed::Kind::unvisited, .where = {Name(file.path), line}, .text = file.name}};
  }

  /// A private module that no entry imports is imported by some function, or is for another platform. So the files
  /// that it opens are only possible later, and what it opens by a bare name is only named.
  void offer_later(const Module& module) {
    ModuleState& state = analyser_.registry.state_of(module);
    for_each_operation(module.at_import, [&](const Operation& operation) {
      if (is_open(operation) && operation.text.starts_with('/') && target_.tree().is_file(operation.text)) {
        // Its entry imports it first, so any one of them will do.
        if (state.module.later.empty()) state.module.later.push_back(operation);
      } else if (is_open(operation) || sets_global_flags(operation)) {
        state.module.unfollowed.push_back(
            {.kind = Unfollowed::Kind::unvisited, .where = operation.where, .text = module.name});
      }
    });
  }

  void cover_opener(const std::string& name) {
    const Module& module = analyse(name);
    bool opens = false;
    const auto note = [&](const Operation& operation) {
      opens = opens || operation.kind == Operation::Kind::open_library ||
              operation.kind == Operation::Kind::unresolved_load ||
              (operation.kind == Operation::Kind::set_flags && operation.flags.global);
    };
    for_each_operation(module.later, note);
    // Its functions may be called by a package above it.
    for (const Module* each = &module; each != nullptr; each = each->parent) for_each_operation(each->at_import, note);
    if (!opens) return;
    cover(module);
    if (!loaded_.contains(&module)) offer_later(module);
    has_opener_ = has_opener_ || loaded_.contains(&module);
  }

  /// The libraries that no module has been seen to open, and that no other file of the package needs.
  std::vector<std::string_view> unused_libraries() {
    if (files_.libraries.empty()) return {};
    std::vector<std::string_view> files = files_.libraries;
    for (const ModuleFile& extension : files_.extensions) files.push_back(extension.path);
    for (const std::string_view path : files) {
      const binary::Object* object = target_.files.object(path);
      if (object == nullptr) continue;
      for (const binary::Need& need : object->header().needs) used_libraries_.insert(stable_file_name(need.name));
    }
    std::vector<std::string_view> unused = files_.libraries;
    std::erase_if(unused, [&](std::string_view path) { return used_libraries_.contains(stable_file_name(path)); });
    return unused;
  }

  /// A source file that calls something like ctypes.CDLL is followed if the load may be global, if the
  /// package is small, or if the file looks like the package's loader; otherwise it is named. A file that is next to
  /// one of the unused `libraries`, and has its name, may open it through another module.
  [[nodiscard]] Openers find_openers(const std::vector<std::string_view>& libraries, bool is_native) const {
    std::set<std::string_view> folders;
    std::set<std::string> stems;
    for (const std::string_view library : libraries) {
      folders.insert({dir_name(library), dir_name(dir_name(library))});
      stems.insert(stable_file_name(library));
    }
    const auto is_followed = [&](const ModuleFile& source, std::string_view text, bool loads) {
      const bool is_near = folders.contains(dir_name(source.path));
      if (!loads && !is_near) return false;
      // Code that loads may add the prefix itself.
      const bool names_library = std::ranges::any_of(stems, [&](std::string_view stem) {
        return contains(text, stem.substr(loads && stem.starts_with("lib") ? 3 : 0));
      });
      if (!loads) return names_library;
      return is_near || names_library || may_load_globally(text) || files_.sources.size() <= most_sources_followed ||
             (!is_native && is_named_like_loader(source.name));
    };
    constexpr int followed = -1;
    std::vector<int> lines(files_.sources.size());
    parallel_for(files_.sources.size(), [&](std::size_t index) {
      const std::string_view path = files_.sources[index].path;
      if (!target_.files.may_name_loader(path) && !folders.contains(dir_name(path))) return;
      try {
        const Blob source = target_.tree().read(path);
        const std::size_t load = first_load(source.data);
        const bool loads = load != std::string_view::npos;
        if (loads) lines[index] = 1 + static_cast<int>(std::ranges::count(source.data.substr(0, load), '\n'));
        if (is_followed(files_.sources[index], source.data, loads)) lines[index] = followed;
      } catch (const Error&) {
        lines[index] = followed;  // Its analysis reports it as unread.
      }
    });
    Openers openers;
    for (std::size_t index = 0; index < files_.sources.size(); ++index) {
      if (lines[index] == followed) openers.followed.push_back(files_.sources[index].name);
      if (lines[index] > 0) openers.named.emplace_back(&files_.sources[index], lines[index]);
    }
    return openers;
  }

  Analyser& analyser_;
  const Installation& target_;
  const PackageFiles& files_;
  std::vector<const Module*> entries_;
  ModuleSet added_;
  std::unordered_map<const Module*, ModuleSet> reached_;
  ModuleSet loaded_by_tops_;
  ModuleSet loaded_;  // By any entry.
  std::unordered_set<std::string> loaded_files_;
  std::unordered_set<std::string> used_libraries_;  // Their stable names.
  std::ptrdiff_t top_entries_ = 0;
  bool has_opener_ = false;
};

}  // namespace

std::vector<const Module*> find_entries(Analyser& analyser, const PackageFiles& files) {
  return EntrySearch(analyser, files).run();
}

}  // namespace linkclash::python

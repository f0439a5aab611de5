#include "entries.hpp"

#include <set>

#include "linkclash/base/parallel.hpp"
#include "linkclash/base/path.hpp"
#include "syntax/scanner.hpp"

namespace linkclash::python {
namespace {

/// Above this, only the files that are named like loaders are searched for loads.
constexpr std::size_t most_sources_searched = 100;
constexpr std::size_t most_wrappers_tried = 3;

struct ModuleFile {
  std::string name;
  std::string_view path;
};

bool is_for_testing(std::string_view name) {
  const auto parts = split(name, '.');
  return std::any_of(parts.begin(), parts.end(), [](std::string_view part) {
    part.remove_prefix(std::min(part.find_first_not_of('_'), part.size()));
    return part == "test" || part == "tests" || part == "conftest" || part == "main__" || part.starts_with("test_") ||
           part.ends_with("_test") || part.ends_with("_tests");
  });
}

bool is_public(std::string_view name) { return !name.starts_with('_') && !contains(name, "._"); }

bool is_library(std::string_view path) {
  const std::string_view name = base_name(path);
  return name.ends_with(".so") || name.ends_with(".dylib") || contains(name, ".so.");
}

bool is_named_like_loader(std::string_view name) {
  static constexpr std::string_view words[] = {"lib", "ffi", "load", "native", "ctypes", "binding", "wrap", "dll"};
  const std::string_view leaf = leaf_name(name);
  return std::count(name.begin(), name.end(), '.') <= 1 ||
         std::any_of(std::begin(words), std::end(words), [&](std::string_view word) { return contains(leaf, word); });
}

class EntrySearch {
 public:
  EntrySearch(Interpreter& interpreter, const environment::Package& package)
      : interpreter_(interpreter), target_(interpreter.target()) {
    for (const auto& file : package.files) classify(file.path);
  }

  std::vector<const Module*> run() {
    const bool is_native = !extensions_.empty() || !libraries_.empty();
    std::vector<std::string> openers = is_native ? std::vector<std::string>() : find_openers({});
    if (!is_native && openers.empty()) return {};
    const std::vector<std::string> tops = top_modules();
    target_.files.read_ahead(tops);
    for (const std::string& name : tops) add(analyse(name));
    for (const ModuleFile& extension : extensions_) cover_extension(extension);
    if (is_native) openers = find_openers(unused_libraries());
    for (const std::string& name : openers) cover_opener(name);
    return is_native || has_opener_ ? entries_ : std::vector<const Module*>();
  }

 private:
  void classify(const std::string& path) {
    const bool is_source = path.ends_with(".py");
    if (!is_source && !is_library(path)) return;
    std::string name = target_.finder.module_name(path);
    if (is_source) {
      if (!name.empty() && !is_for_testing(name) && name != "setup") sources_.push_back({std::move(name), path});
    } else if (name.empty() || !is_extension(name, path)) {
      libraries_.push_back(path);
    } else if (!is_for_testing(name)) {
      extensions_.push_back({std::move(name), path});
    }
  }

  /// A bare .so suffix suits a library as well as a module.
  [[nodiscard]] bool is_extension(std::string_view name, std::string_view path) const {
    if (base_name(path) != concat(leaf_name(name), ".so")) return true;
    const binary::Object* object = target_.files.object(path);
    return object != nullptr && object->defines(Name(concat("PyInit_", leaf_name(name))));
  }

  const Module& analyse(std::string_view name) { return interpreter_.analyse(name).module; }

  /// A namespace such as `google` is shared, so the package starts below it. Private modules count only when there
  /// are no others.
  [[nodiscard]] std::vector<std::string> top_modules() const {
    std::set<std::string_view> namespaces;
    std::set<std::string_view> tops;
    for (const auto* files : {&sources_, &extensions_}) {
      for (const std::string_view name : names_of(*files)) {
        std::size_t end = name.find('.');
        for (; end != std::string_view::npos && !tops.contains(name.substr(0, end)); end = name.find('.', end + 1)) {
          const std::string_view outer = name.substr(0, end);
          if (!namespaces.contains(outer) && target_.finder.locate(outer).kind != Module::Kind::namespace_package)
            break;
          namespaces.insert(outer);
        }
        tops.insert(name.substr(0, end));
      }
    }
    if (std::any_of(tops.begin(), tops.end(), is_public)) std::erase_if(tops, std::not_fn(is_public));
    return {tops.begin(), tops.end()};
  }

  static std::vector<std::string_view> names_of(const std::vector<ModuleFile>& files) {
    std::vector<std::string_view> names;
    for (const ModuleFile& file : files) names.emplace_back(file.name);
    return names;
  }

  /// Adds what importing `start` imports and is not yet in `loaded_`.
  void reach(const Module& start, std::unordered_set<const Module*>& reached) const {
    std::vector<const Module*> pending = {&start};
    while (!pending.empty()) {
      const Module* module = pending.back();
      pending.pop_back();
      if (module == nullptr || loaded_.contains(module) || !reached.insert(module).second) continue;
      pending.push_back(module->parent);
      for_each_operation(
          module->at_import, [&](const Operation& operation) { pending.push_back(operation.module); }, false);
    }
  }

  void add(const Module& entry) {
    if (entry.kind == Module::Kind::missing) return;
    add_once(entries_, &entry);
    std::unordered_set<const Module*> reached;
    reach(entry, reached);
    for (const Module* module : reached) {
      loaded_.insert(module);
      if (module->kind == Module::Kind::extension) loaded_files_.insert(module->path);
      const auto note = [&](const Operation& operation) {
        if (operation.kind != Operation::Kind::open_library) return;
        loaded_files_.insert(operation.text);
        opened_.emplace(base_name(operation.text));
      };
      for_each_operation(module->at_import, note);
      for_each_operation(module->later, note);
    }
  }

  bool add_if_it_loads(std::string_view candidate, const Module& wanted) {
    const Module& entry = analyse(candidate);
    std::unordered_set<const Module*> reached;
    reach(entry, reached);
    if (reached.contains(&wanted)) add(entry);
    return reached.contains(&wanted);
  }

  bool cover_by_package(const Module& wanted) {
    for (const Module* outer = wanted.parent; outer != nullptr; outer = outer->parent) {
      // Each import includes the packages above, so only the innermost public one is worth trying.
      if (is_public(outer->name)) return add_if_it_loads(outer->name, wanted);
    }
    return false;
  }

  /// The public modules beside a private one that name it. The likeliest is its own name without the underscore.
  std::vector<std::string> wrappers_of(std::string_view name) {
    const std::string_view leaf = leaf_name(name);
    std::vector<std::string> wrappers;
    for (const ModuleFile& source : sources_) {
      if (parent_name(source.name) != parent_name(name) || !is_public(source.name)) continue;
      if (leaf_name(source.name) == leaf.substr(1)) return {source.name};
      wrappers.push_back(source.name);
    }
    std::erase_if(wrappers, [&](const std::string& wrapper) {
      const Location location = target_.finder.locate(wrapper);
      return location.kind != Module::Kind::source || !contains(target_.files.source(location.path).text(), leaf);
    });
    wrappers.resize(std::min(wrappers.size(), most_wrappers_tried));
    return wrappers;
  }

  void cover(const Module& wanted) {
    if (loaded_.contains(&wanted) || cover_by_package(wanted)) return;
    for (const std::string& wrapper : is_public(wanted.name) ? std::vector<std::string>() : wrappers_of(wanted.name)) {
      if (add_if_it_loads(wrapper, wanted)) return;
    }
    add(wanted);
  }

  void cover_extension(const ModuleFile& extension) {
    // A package may load the file under another name, or with ctypes.
    if (loaded_files_.contains(std::string(extension.path))) return;
    const Module& wanted = analyse(extension.name);
    if (wanted.kind == Module::Kind::extension) cover(wanted);
  }

  void cover_opener(const std::string& name) {
    const Module& module = analyse(name);
    bool opens = false;
    const auto note = [&](const Operation& operation) {
      opens = opens || operation.kind == Operation::Kind::open_library ||
              operation.kind == Operation::Kind::unresolved_load ||
              (operation.kind == Operation::Kind::set_flags && operation.flags.global);
    };
    for_each_operation(module.at_import, note);
    for_each_operation(module.later, note);
    // Its helper may be called by a module that imports it.
    for (const Module* outer = module.parent; outer != nullptr; outer = outer->parent)
      for_each_operation(outer->at_import, note);
    has_opener_ = has_opener_ || opens;
    if (opens) cover(module);
  }

  /// The libraries that no module has been seen to open, and that no other file of the package needs.
  std::vector<std::string_view> unused_libraries() {
    std::vector<std::string_view> files = libraries_;
    for (const ModuleFile& extension : extensions_) files.push_back(extension.path);
    for (const std::string_view path : libraries_.empty() ? libraries_ : files) {
      const binary::Object* object = target_.files.object(path);
      if (object == nullptr) continue;
      for (const binary::Need& need : object->header().needs) opened_.emplace(base_name(need.name));
    }
    std::set<std::string> used;
    for (const std::string& name : opened_) used.insert(stable_file_name(name));
    std::vector<std::string_view> unused = libraries_;
    std::erase_if(unused, [&](std::string_view path) { return used.contains(stable_file_name(path)); });
    if (unused.empty()) sources_.clear();
    return unused;
  }

  /// The modules that call something like ctypes.CDLL; given libraries, those that also name one or lie next to one.
  [[nodiscard]] std::vector<std::string> find_openers(const std::vector<std::string_view>& libraries) const {
    const auto is_near = [&](const ModuleFile& source) {
      return std::any_of(libraries.begin(), libraries.end(), [&](std::string_view library) {
        return dir_name(source.path) == dir_name(library) || dir_name(source.path) == dir_name(dir_name(library));
      });
    };
    const auto names_one = [&](std::string_view text) {
      return std::any_of(libraries.begin(), libraries.end(), [&](std::string_view library) {
        const std::string stem = stable_file_name(library);
        return contains(text, stem.starts_with("lib") ? stem.substr(3) : stem);
      });
    };
    std::vector<std::string> openers(sources_.size());
    parallel_for(sources_.size(), [&](std::size_t index) {
      const ModuleFile& source = sources_[index];
      if (sources_.size() > most_sources_searched && !is_named_like_loader(source.name) && !is_near(source)) return;
      try {
        const Blob content = target_.tree().read(source.path);
        const bool is_concerned =
            mentions_loading(content.data) && (libraries.empty() || is_near(source) || names_one(content.data));
        if (is_concerned) openers[index] = source.name;
      } catch (const Error&) {
        return;  // It is reported if something imports it.
      }
    });
    std::erase(openers, "");
    return openers;
  }

  Interpreter& interpreter_;
  const Target& target_;
  std::vector<ModuleFile> sources_;
  std::vector<ModuleFile> extensions_;
  std::vector<std::string_view> libraries_;
  std::vector<const Module*> entries_;
  std::unordered_set<const Module*> loaded_;
  std::unordered_set<std::string> loaded_files_;
  std::unordered_set<std::string> opened_;  // File names.
  bool has_opener_ = false;
};

}  // namespace

std::vector<const Module*> find_entries(Interpreter& interpreter, const environment::Package& package) {
  return EntrySearch(interpreter, package).run();
}

}  // namespace linkclash::python

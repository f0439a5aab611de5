#include "linkclash/python/startup.hpp"

#include <set>

#include "linkclash/base/path.hpp"
#include "linkclash/environment/startup.hpp"
#include "machine/analyser.hpp"

namespace linkclash::python {
namespace {

using environment::Gap;
using environment::PathChange;
using environment::PathChanges;
using environment::StartupLine;

/// Each round finds the .pth files in the folders that the one before added.
constexpr int most_rounds = 16;

/// Comments do not count.
bool mentions(std::string_view code, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(split_lines(code), [&](std::string_view line) {
    line = line.substr(0, line.find("# "));
    return std::ranges::any_of(words, [&](std::string_view word) { return contains(line, word); });
  });
}

bool may_extend_path(std::string_view code) {
  return mentions(code, {"sys.path.append", "sys.path.insert", "sys.path.extend",
                         "sys.path +=", "sys.path = ", "sys.path[:0]", "sys.path[0:0]", "sys.path[:] =", "addsitedir"});
}

bool runs_computed_code(std::string_view line) {
  return contains(line, "exec(") && !mentions(line, {"exec('", "exec(\""});
}

/// An import hook can bring in a file from outside the module path only by making a loader for it. Others, such as
/// those of setuptools and virtualenv, rename or patch the modules that are there.
bool may_load_from_elsewhere(std::string_view code) {
  return mentions(code, {"spec_from_file_location", "FileLoader", "FileFinder", "PathFinder", "SourceLoader",
                         "zipimporter", "load_dynamic", "create_dynamic", "load_source"});
}

/// One run of all the start-up code, on the module path as it is known so far.
class Round {
 public:
  Round(const environment::Environment& environment, const Platform& platform, binary::Reader reader,
        PathChanges& changes)
      : python_(*environment.python),
        objects_(environment.tree, platform.arch, reader),
        finder_(environment, platform),
        files_(environment, finder_, objects_),
        target_{environment, platform, finder_, files_, {}},
        analyser_(target_),
        changes_(changes) {}

  std::vector<Gap> run() {
    for (const StartupLine& line : python_.startup_lines) {
      if (!line.is_known_hook) run_line(line, changes_[{line.file, line.line}]);
    }
    for (const char* name : {"sitecustomize", "usercustomize"}) {
      const Location& location = finder_.locate(name);
      if (location.exists()) run_line({location.path, 0, concat("import ", name)}, changes_[{}]);
    }
    std::erase_if(changes_, [](const auto& entry) { return entry.second.empty(); });
    return std::move(gaps_);
  }

 private:
  void run_line(const StartupLine& line, std::vector<PathChange>& changes) {
    // site.py runs a line among its own variables.
    const std::string folder = replace_all(replace_all(dir_name(line.file), "\\", "\\\\"), "'", "\\'");
    Source& code = lines_.emplace_back(line.file, Blob::of(concat("sitedir = '", folder, "'\n", line.code)));
    const ModuleState& program = analyser_.analyse({.name = "site", .path = line.file, .sources = {&code}});

    bool is_followed = true;
    bool extends_path = runs_computed_code(line.code);
    bool has_unknown_hook = false;
    for (const ModuleState& module : analyser_.modules()) {
      // sitecustomize may lie in the standard library's folder.
      const bool is_pythons_own = module.is_standard && module.module.path != line.file;
      if (is_pythons_own || module.stage == ModuleState::Stage::found || !seen_.insert(&module).second) continue;
      const bool is_source = module.module.kind == Module::Kind::source && &module != &program;
      const std::string_view text = is_source ? files_.source(module.module.path).text() : line.code;
      const bool is_named = &module == &program || contains(line.code, module.module.name);
      extends_path = extends_path || (is_named && may_extend_path(text));
      has_unknown_hook =
          has_unknown_hook || (mentions(text, {"meta_path", "path_hooks"}) && may_load_from_elsewhere(text) &&
                               (is_named || module.realm->has_import_hook));
      is_followed = read_path(module.realm->path, changes) && is_followed;
    }
    for (std::string& site : files_.take_site_folders()) {
      add_once(changes, PathChange{PathChange::Kind::add_site_folder, std::move(site)});
    }
    if (!is_followed || (extends_path && changes.empty())) {
      add_gap(line, "may add a folder to the module path at start-up, and analysis cannot tell which");
    }
    if (has_unknown_hook) add_gap(line, "installs an import hook, and analysis cannot tell which files it imports");
  }

  /// Adds what a sys.path has gained; false if some of that is not known.
  bool read_path(const Value& path, std::vector<PathChange>& changes) const {
    if (!path.is_sequence()) return true;
    const auto& items = path.as<List>().items;
    const auto is_old = [&](const Value& item) { return has(python_.module_path, item.text()); };
    const auto first_old = std::ranges::find_if(items, is_old);
    bool is_known = !path.as<List>().partial;
    const auto add = [&](const Value& item, PathChange::Kind kind) {
      if (is_old(item) || (item.is_pathlike() && item.text().empty())) return;
      // A relative path depends on the working folder.
      if (item.is_pathlike() && item.text().starts_with('/')) {
        add_once(changes, PathChange{kind, std::string(item.text())});
      } else {
        is_known = false;
      }
    };
    for (auto item = first_old; item != items.begin();) add(*--item, PathChange::Kind::prepend);
    for (auto item = first_old; item != items.end(); ++item) add(*item, PathChange::Kind::append);
    return is_known;
  }

  void add_gap(const StartupLine& line, std::string_view reason) {
    gaps_.push_back({Gap::Kind::unfollowed, line.file, std::string(reason), line.line});
  }

  const environment::Interpreter& python_;
  binary::ObjectCache objects_;
  Finder finder_;
  Files files_;
  Installation target_;
  std::deque<Source> lines_;
  Analyser analyser_;
  PathChanges& changes_;
  std::set<const ModuleState*> seen_;
  std::vector<Gap> gaps_;
};

}  // namespace

environment::Environment follow_startup(environment::Environment environment, const Platform& platform,
                                        binary::Reader reader) {
  if (!environment.python) return environment;
  PathChanges changes;
  for (int round = 1;; ++round) {
    const PathChanges known = changes;
    std::vector<Gap> gaps = Round(environment, platform, reader, changes).run();
    if (changes != known && round < most_rounds) {
      environment = with_path_changes(environment, changes);
      continue;
    }
    if (changes != known) {
      gaps.push_back({Gap::Kind::skipped, environment.root,
                      concat("has .pth files that add one another's folders over ", most_rounds, " deep")});
    }
    environment.gaps.insert(environment.gaps.end(), gaps.begin(), gaps.end());
    return environment;
  }
}

}  // namespace linkclash::python

#include "module_path.hpp"

#include <functional>
#include <set>

#include "files.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/source/archive_tree.hpp"
#include "linkclash/source/overlay.hpp"

namespace linkclash::environment {
namespace {

/// The file that a path names or runs through, as a.zip/lib does; empty when there is none.
std::string_view file_along(const source::Tree& tree, std::string_view path) {
  while (path.size() > 1 && tree.status(path).kind == source::FileKind::missing) path = dir_name(path);
  return tree.is_file(path) ? path : "";
}

/// The real path of a folder, or of a place in a zip file; empty for anything else.
std::string real_entry(const source::Tree& tree, std::string_view path) {
  const std::string_view file = file_along(tree, path);
  if (file.empty()) return real_folder(tree, path);
  return normal_path(concat(tree.real_path(file).value_or(""), path.substr(file.size())));
}

/// What site.py does with site folders and their .pth and .start files.
class Site {
 public:
  Site(const Outline& outline, Environment& environment, Interpreter& python)
      : tree_(*outline.tree), changes_(outline.path_changes), environment_(environment), python_(python) {}

  void run() {
    for (const std::string& folder : std::vector(python_.site_folders)) add_site_folder(folder);
    apply_changes({});
  }

 private:
  void add_site_folder(const std::string& folder) {
    if (folder.empty() || !entered_.insert(folder).second) return;
    add_once(python_.site_folders, folder);
    add_once(python_.module_path, folder);
    std::vector<std::string> names = names_in(tree_, folder);
    // PEP 829 came with Python 3.15. Where the version is not known, the files are taken to count.
    const bool has_start_files = python_.minor == 0 || python_.minor >= 15;
    std::erase_if(names, [&](const std::string& name) {
      return name.starts_with('.') || !(name.ends_with(".pth") || (has_start_files && name.ends_with(".start")));
    });
    for (const std::string& name : names) {
      if (!name.ends_with(".pth")) continue;
      const bool runs_code = !std::ranges::binary_search(names, concat(name.substr(0, name.rfind('.')), ".start"));
      for_each_line(join_path(folder, name), [&](const StartupLine& line) { apply_path_line(line, runs_code); });
    }
    for (const std::string& name : names) {
      if (name.ends_with(".start"))
        for_each_line(join_path(folder, name), [&](const StartupLine& line) { apply_entry_point(line); });
    }
  }

  void for_each_line(const std::string& file, const std::function<void(const StartupLine&)>& apply) {
    try {
      const Blob text = read_metadata(tree_, file);
      if (has_utf16_mark(text.data)) fail("it is saved as UTF-16, which Python does not read here");
      int number = 0;
      for (const std::string_view line : split_lines(text.data)) {
        ++number;
        if (!trim(line).empty() && !trim(line).starts_with('#')) apply({file, number, std::string(trim(line))});
      }
    } catch (const Error& error) {
      add_problem(file, error);
    }
  }

  void apply_path_line(const StartupLine& line, bool runs_code) {
    if (!line.code.starts_with("import ") && !line.code.starts_with("import\t")) {
      // site.py asks the file system, so a place inside a zip file does not count.
      const std::string path = join_path(dir_name(line.file), line.code);
      if (tree_.real_path(path)) append(real_entry(tree_, path));
    } else if (runs_code) {
      add_code(line, trim(std::string_view(line.code).substr(0, line.code.find(';')).substr(6)));
    }
  }

  /// "package.module:function"
  void apply_entry_point(const StartupLine& line) {
    const std::vector<std::string_view> parts = split(line.code, ':');
    if (parts.size() != 2) return;  // Python prints an error, and goes on.
    add_code({line.file, line.line, concat("import ", parts[0], "; ", parts[0], '.', parts[1], "()")}, parts[0]);
  }

  void add_code(StartupLine line, std::string_view module) {
    const std::string hook = concat(dir_name(line.file), '/', module, ".py");
    try {
      line.is_known_hook = read_import_hook(tree_, hook, python_);
    } catch (const Error& error) {
      line.is_known_hook = true;
      add_problem(hook, error);
    }
    python_.startup_lines.push_back(line);
    apply_changes({line.file, line.line});
  }

  void apply_changes(const PathChanges::key_type& line) {
    const auto found = changes_.find(line);
    if (found == changes_.end()) return;
    for (const auto& [kind, path] : found->second) {
      const std::string entry = real_entry(tree_, path);
      if (kind == PathChange::Kind::prepend && !entry.empty()) {
        std::erase(python_.module_path, entry);
        python_.module_path.insert(python_.module_path.begin(), entry);
      }
      append(entry);
      if (kind == PathChange::Kind::add_site_folder) add_site_folder(real_folder(tree_, path));
    }
  }

  void append(const std::string& entry) {
    if (!entry.empty()) add_once(python_.module_path, entry);
  }

  void add_problem(const std::string& file, const Error& error) {
    if (!environment_.excludes(file)) environment_.problems.push_back({tree_.display(file), error.what()});
  }

  const source::Tree& tree_;
  const PathChanges& changes_;
  Environment& environment_;
  Interpreter& python_;
  std::set<std::string> entered_;
};

}  // namespace

void set_module_path(const Outline& outline, Environment& environment, Interpreter& python) {
  std::vector<std::string> path = outline.checkouts;
  if (const auto variable = outline.variables.find("PYTHONPATH"); variable != outline.variables.end()) {
    for (const std::string_view given : split(variable->second, ':')) {
      if (given.empty()) continue;
      const std::string entry = real_entry(*outline.tree, absolute_path(join_path(outline.working_folder, given)));
      if (!entry.empty()) add_once(path, entry);
    }
  }
  for (const std::string& folder : python.module_path) add_once(path, folder);
  python.module_path = std::move(path);
  Site(outline, environment, python).run();
}

void open_zipped_entries(const Outline& outline, Environment& environment, Interpreter& python) {
  const source::Tree& tree = *outline.tree;
  std::vector<std::string> zips;
  for (const std::string& entry : python.module_path) {
    const std::string_view file = file_along(tree, entry);
    if (!file.empty() && !environment.excludes(file)) add_once(zips, file);
  }
  if (zips.empty()) return;
  const std::vector<source::Unpacked> unpacked = source::unpack_packages(tree, zips, outline.options.temp_dir);
  std::vector<source::Mount> mounts = {{outline.tree}};
  for (std::size_t index = 0; index < zips.size(); ++index) {
    const std::string& zip = zips[index];
    try {
      if (!unpacked[index].archive) fail(unpacked[index].failure);
      const auto members = std::make_shared<source::ArchiveTree>();
      members->add_package(unpacked[index].archive, tree.display(zip),
                           [&](std::string_view member) { return join_path(zip, member); });
      mounts.push_back({members, zip, zip, true});
    } catch (const Error& error) {
      environment.problems.push_back({tree.display(zip), error.what()});
    }
  }
  environment.tree = source::overlay(std::move(mounts));
}

}  // namespace linkclash::environment

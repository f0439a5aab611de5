// What site.py does with .pth files, and the import hooks that editable installs start from them.
#include "files.hpp"
#include "interpreter.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::environment {
namespace {

/// The string literals from the start of `code` to the first `closer` that is outside one.
std::vector<std::string> literals_until(std::string_view code, char closer) {
  std::vector<std::string> literals;
  char quote = 0;
  for (std::size_t at = 0; at < code.size() && (quote != 0 || code[at] != closer); ++at) {
    if (quote == 0 && (code[at] == '\'' || code[at] == '"')) {
      quote = code[at];
      literals.emplace_back();
    } else if (code[at] == quote) {
      quote = 0;
    } else if (quote != 0) {
      if (code[at] == '\\' && at + 1 < code.size()) ++at;
      literals.back() += code[at];
    }
  }
  return literals;
}

/// Each hook holds its modules and their paths as literals: setuptools' in MAPPING, scikit-build-core's in the first
/// argument of install(), and that of `editables` (Hatch, PDM) in calls of map_module().
void read_import_hook(const source::Tree& tree, const std::string& file, Interpreter& python) {
  const std::string code = optional_text(tree, file);
  for (const std::string_view line : split_lines(code)) {
    const bool is_call = contains(line, ".map_module(");
    if (!is_call && !line.starts_with("MAPPING") && !line.starts_with("install({")) continue;
    const std::vector<std::string> literals = literals_until(line, is_call ? ')' : '}');
    for (std::size_t index = 0; index + 1 < literals.size(); index += 2) {
      std::string_view target = literals[index + 1];
      if (base_name(target) == "__init__.py") target = dir_name(target);
      std::optional<std::string> real = tree.real_path(target);
      if (!real) real = tree.real_path(concat(target, ".py"));
      if (real) python.editable_modules.emplace(literals[index], *real);
    }
  }
}

void apply_path_file(const source::Tree& tree, const std::string& file, Interpreter& python) {
  const std::string text = optional_text(tree, file);
  int number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++number;
    if (line.starts_with('#') || trim(line).empty()) continue;
    if (line.starts_with("import ") || line.starts_with("import\t")) {
      python.startup_lines.push_back({file, number, std::string(line)});
      const std::string_view module = trim(line.substr(0, line.find(';')).substr(6));
      if (contains(module, "editable")) read_import_hook(tree, concat(dir_name(file), '/', module, ".py"), python);
    } else if (const std::string folder = real_folder(tree, join_path(dir_name(file), trim(line))); !folder.empty()) {
      add_once(python.module_path, folder);
    }
  }
}

}  // namespace

void apply_path_files(const source::Tree& tree, Interpreter& python) {
  for (const std::string& site : python.site_folders) {
    add_once(python.module_path, site);
    for (const std::string& name : names_in(tree, site)) {
      if (name.ends_with(".pth") && !name.starts_with('.')) apply_path_file(tree, join_path(site, name), python);
    }
  }
}

}  // namespace linkclash::environment

// The import hooks of editable installs. A build back end writes its modules' places into the hook as literals.
#include "files.hpp"
#include "linkclash/base/limits.hpp"
#include "linkclash/base/path.hpp"
#include "module_path.hpp"

namespace linkclash::environment {
namespace {

/// Removes the code up to the first `closer` that is outside a string, and returns the strings in it.
std::vector<std::string> take_literals(std::string_view& code, char closer) {
  std::vector<std::string> literals;
  char quote = 0;
  std::size_t at = 0;
  for (; at < code.size() && (quote != 0 || code[at] != closer); ++at) {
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
  code.remove_prefix(std::min(at + 1, code.size()));
  return literals;
}

class HookReader {
 public:
  HookReader(const source::Tree& tree, const std::string& file, Interpreter& python)
      : tree_(tree), file_(file), python_(python) {}

  bool read() {
    const Blob code = read_metadata(tree_, file_);
    if (contains(code.data, "intro-install_plan.json")) return read_meson(code.data);
    bool has_nothing_to_add = false;
    for (std::string_view line : split_lines(code.data)) {
      if (contains(line, ".map_module(")) {  // `editables`, for Hatch and PDM
        add_pairs(take_literals(line, ')'), false);
      } else if (line.starts_with("MAPPING") && contains(code.data, "meta_path")) {  // setuptools
        has_nothing_to_add = line.ends_with("= {}");
        add_pairs(take_literals(line, '}'), false);
      } else if (trim(line).starts_with("install({")) {  // scikit-build-core: the sources, and then what CMake built
        add_pairs(take_literals(line, '}'), true);
        add_pairs(take_literals(line, '}'), true);
      } else if (trim(line).starts_with("install_inplace([")) {  // The same, leaving the search to sys.path
        has_nothing_to_add = true;
      }
    }
    return has_modules_ || has_nothing_to_add;
  }

 private:
  /// A module, its path, a module, its path...
  void add_pairs(const std::vector<std::string>& literals, bool comes_first) {
    for (std::size_t index = 0; index + 1 < literals.size(); index += 2) {
      std::string path = join_path(dir_name(file_), literals[index + 1]);
      // These hooks name a package and leave its modules to the usual search; the others name every file.
      if (!comes_first && base_name(path) == "__init__.py") path = std::string(dir_name(path));
      add(literals[index], tree_.real_path(path) ? path : path + ".py", comes_first);
    }
  }

  void add(const std::string& module, const std::string& path, bool comes_first) {
    const std::optional<std::string> real = tree_.real_path(path);
    if (!real) return;
    python_.editable_modules[module] = {*real, file_, comes_first};
    has_modules_ = true;
  }

  /// meson-python's hook ends with its build folder, where Meson lists what it would install.
  bool read_meson(std::string_view code) {
    const std::vector<std::string_view> lines = split_lines(code);
    for (auto line = lines.rbegin(); line != lines.rend() && !line->starts_with("class "); ++line) {
      std::string_view rest = *line;
      for (const std::string& folder : take_literals(rest, '\n')) {
        const std::string plan = join_path(folder, "meson-info/intro-install_plan.json");
        if (!folder.starts_with('/') || !tree_.is_file(plan)) continue;
        for (const PlannedFile& file : parse_install_plan(read_metadata(tree_, plan).data)) add_planned(file, 0);
        return true;
      }
    }
    fail("the Meson build folder that this editable install imports from is gone");
  }

  void add_planned(const PlannedFile& file, std::uint64_t depth) {
    if (tree_.is_directory(file.source)) {
      if (depth > limits().depth) fail(file.source, " is nested over ", limits().depth, " deep");
      for (const source::DirectoryEntry& entry : tree_.list(file.source)) {
        const std::string source = join_path(file.source, entry.name);
        if (entry.kind == source::FileKind::symlink && tree_.is_directory(source)) continue;  // As the hook does.
        add_planned({source, join_path(file.place, entry.name)}, depth + 1);
      }
      return;
    }
    const std::string_view name = base_name(file.place);
    const std::string_view stem = name.substr(0, name.find('.'));
    if (stem.empty() || !(name.ends_with(".py") || name.ends_with(".so"))) return;
    const std::string module =
        stem == "__init__" ? std::string(dir_name(file.place)) : join_path(dir_name(file.place), stem);
    const std::string dotted = replace_all(module, "/", ".");
    // An extension module wins over source of the same name.
    if (name.ends_with(".so") || !python_.editable_modules.contains(dotted)) add(dotted, file.source, true);
  }

  const source::Tree& tree_;
  const std::string& file_;
  Interpreter& python_;
  bool has_modules_ = false;
};

}  // namespace

bool read_import_hook(const source::Tree& tree, const std::string& file, Interpreter& python) {
  return HookReader(tree, file, python).read();
}

}  // namespace linkclash::environment

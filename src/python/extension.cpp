// A string that names a module does not tell whether it is imported at start-up or by some function later, and
// pybind11 modules name pandas or torch for the second reason. So a name counts only with other evidence: the
// module's set-up is seen to import it, or it is a Cython cimport, a C API that must be fetched at start-up, or a part
// of the extension's own package.
#include "extension.hpp"

#include <algorithm>
#include <cstring>

#include "linkclash/base/path.hpp"
#include "linkclash/binary/library_loads.hpp"
#include "syntax/scanner.hpp"

namespace linkclash::python {
namespace {

constexpr std::size_t npos = std::string_view::npos;
/// Larger constant data is mostly tables and kernels, and reading it would cost more than the rest of the analysis.
constexpr std::size_t largest_searched = std::size_t{8} << 20U;
constexpr std::size_t longest_name = 200;
constexpr int deepest_include = 4;

bool is_dotted_character(char character) { return character == '.' || is_name_character(character); }

class ImportSearch {
 public:
  ImportSearch(const Extension& extension, const Finder& finder, const source::Tree& tree)
      : extension_(extension), finder_(finder), tree_(tree), package_(top_name(extension.name)) {}

  std::vector<std::string> run() {
    std::vector<std::string_view> regions = extension_.object.constant_data();
    std::erase_if(regions, [](std::string_view region) { return region.size() > largest_searched; });
    const auto mentions = [&](std::string_view text) {
      return std::any_of(regions.begin(), regions.end(), [&](std::string_view region) {
        return memmem(region.data(), region.size(), text.data(), text.size()) != nullptr;
      });
    };
    // What numpy's import_array reports. pybind11 fetches the same table on first use, and reports nothing.
    if (mentions("_ARRAY_API is ")) add("numpy");
    const bool is_cython = mentions("cython_runtime");
    const std::string pyx = join_path(dir_name(extension_.path), concat(leaf_name(extension_.name), ".pyx"));
    const bool has_source = is_cython && tree_.is_file(pyx);
    for (const std::string_view region : regions) {
      if (is_cython) add_cimports(region);
      add_c_strings(region, is_cython && !has_source);
    }
    // Cython imports by other means, and its set-up is too long to decode for nothing.
    for (const std::string_view name :
         is_cython ? std::vector<std::string_view>() : binary::imports_at_load(extension_.object))
      add(name);
    if (has_source) {
      add_source_imports(pyx, 0);
    } else if (is_cython) {
      for (const std::string_view region : regions) add_identifiers(cython_identifiers(region));
    }
    return names_;
  }

 private:
  void add(std::string_view name) {
    if (name.empty() || name == extension_.name || name.ends_with(".__init__") || has(names_, name)) return;
    if (finder_.locate(name).exists()) names_.emplace_back(name);
  }

  /// Calls `visit` with each NUL-terminated dotted name.
  template <typename Visit>
  static void for_each_dotted_string(std::string_view data, const Visit& visit) {
    for (std::size_t dot = data.find('.'); dot != npos; dot = data.find('.', dot + 1)) {
      std::size_t start = dot;
      std::size_t end = dot;
      while (start > 0 && is_dotted_character(data[start - 1])) --start;
      while (end < data.size() && is_dotted_character(data[end])) ++end;
      const bool is_whole = (start == 0 || data[start - 1] == '\0') && end < data.size() && data[end] == '\0';
      if (is_whole && start < dot && end - start < longest_name) visit(data.substr(start, end - start));
      dot = end - 1;
    }
  }

  /// A cimport names, in a C string, an extension module that has a .pxd file.
  void add_cimports(std::string_view data) {
    for_each_dotted_string(data, [&](std::string_view name) {
      if (top_name(name) == package_) return;
      const Location& location = finder_.locate(name);
      if (location.kind != Module::Kind::extension) return;
      const std::string folder(dir_name(location.path));
      if (tree_.is_file(join_path(folder, concat(leaf_name(name), ".pxd")))) add(name);
    });
  }

  /// Cython before 3.2 keeps the names of its Python imports as C strings too.
  void add_c_strings(std::string_view data, bool with_source_modules) {
    for_each_dotted_string(data, [&](std::string_view name) {
      // PyCapsule_Import takes "module.attribute".
      if (name.ends_with("_CAPI") || name.ends_with("._C_API")) add(parent_name(name));
      if (top_name(name) != package_ || name.starts_with(concat(extension_.name, '.'))) return;
      if (with_source_modules || finder_.locate(name).kind == Module::Kind::extension) add(name);
    });
  }

  /// The names run together, so each is read as far as the package's folders agree with it.
  void add_identifiers(std::string_view names) {
    const std::string prefix = concat(package_, '.');
    const Location& package = finder_.locate(package_);
    for (std::size_t start = names.find(prefix); start != npos; start = names.find(prefix, start + 1)) {
      std::size_t end = start + package_.size();
      for (Location location = package; end < names.size() && names[end] == '.';) {
        const std::string_view child = longest_child(location, names.substr(end + 1));
        if (child.empty()) break;
        location = finder_.locate(location.folders, child);
        end += child.size() + 1;
      }
      add(names.substr(start, end - start));
    }
    if (contains(names, "numpy")) add("numpy");
  }

  [[nodiscard]] std::string_view longest_child(const Location& package, std::string_view text) const {
    std::string_view longest;
    for (const std::string& folder : package.folders) {
      for (const auto& entry : finder_.list(folder)) {
        const bool is_folder = entry.kind == source::FileKind::directory;
        const std::string_view child = is_folder ? entry.name : finder_.module_stem(entry.name);
        if (child.size() > longest.size() && text.starts_with(child)) longest = child;
      }
    }
    return longest;
  }

  /// When the wheel ships the Cython source, its unindented imports are the ones made at start-up.
  void add_source_imports(const std::string& path, int depth) {
    Blob source;
    try {
      source = tree_.read(path);
    } catch (const Error&) {
      return;  // The binary's own strings have been searched.
    }
    bool in_docstring = false;
    for (const std::string_view line : split_lines(source.data)) {
      for (std::size_t quotes = line.find(R"(""")"); quotes != npos; quotes = line.find(R"(""")", quotes + 3)) {
        in_docstring = !in_docstring;
      }
      if (in_docstring) continue;
      if (line.starts_with("import ") || line.starts_with("from ")) add_import_line(line);
      if (line.starts_with("include \"") && depth < deepest_include && ++includes_ < 100) {
        add_source_imports(join_path(dir_name(path), split(line, '"')[1]), depth + 1);
      }
    }
  }

  void add_import_line(std::string_view line) {
    const std::string spaced = replace_all(replace_all(line.substr(0, line.find('#')), ",", " "), "(", " ");
    std::vector<std::string_view> words = split(spaced, ' ');
    std::erase(words, "");
    const bool is_from = words[0] == "from";
    if (is_from && (words.size() < 3 || words[2] != "import")) return;
    const std::string module = is_from ? absolute_name(words[1], parent_name(extension_.name)) : "";
    add(module);
    for (std::size_t index = is_from ? 3 : 1; index < words.size(); ++index) {
      if (words[index - 1] != "as") add(is_from ? concat(module, '.', words[index]) : std::string(words[index]));
    }
  }

  const Extension& extension_;
  const Finder& finder_;
  const source::Tree& tree_;
  std::string_view package_;
  std::vector<std::string> names_;
  int includes_ = 0;
};

}  // namespace

std::vector<std::string> imports_of_extension(const Extension& extension, const Finder& finder,
                                              const source::Tree& tree) {
  return ImportSearch(extension, finder, tree).run();
}

}  // namespace linkclash::python

// A string that names a module does not tell whether it is imported at start-up or by some function later, and
// pybind11 modules name pandas or torch for the second reason. So a name counts only with other evidence: the
// module's set-up is seen to import it, or it is a Cython cimport, a C API that must be fetched at start-up, or a part
// of the extension's own package. Cython code is written as Python is, with its imports at the top, so there the
// standard library and what the package requires count too.
#include "extension.hpp"

#include <algorithm>

#include "linkclash/base/path.hpp"
#include "linkclash/binary/library_loads.hpp"
#include "linkclash/python/cython_table.hpp"
#include "syntax/scanner.hpp"

namespace linkclash::python {
namespace {

constexpr std::size_t npos = std::string_view::npos;
/// Larger constant data is mostly tables and kernels, and reading it would cost more than the rest of the analysis.
constexpr std::size_t largest_searched = std::size_t{8} << 20U;
constexpr std::size_t longest_name = 200;
constexpr int deepest_include = 4;

bool is_dotted_character(char character) { return character == '.' || is_name_character(character); }

/// What numpy's import_array reports. pybind11 fetches the same table on first use, and reports nothing.
constexpr std::string_view numpy_complaint = "_ARRAY_API is ";

std::vector<std::string_view> searched_data(const binary::Object& object) {
  std::vector<std::string_view> regions = object.constant_data();
  std::erase_if(regions, [](std::string_view region) { return region.size() > largest_searched; });
  return regions;
}

bool holds(std::span<const std::string_view> regions, std::string_view text) {
  return std::ranges::any_of(regions, [&](std::string_view region) { return contains(region, text); });
}

using When = ExtensionImport::When;

/// Cython's own helpers name the first three, and the rest are more often the names of methods.
bool is_seldom_imported(std::string_view name) {
  static constexpr std::string_view names[] = {"asyncio.coroutines", "inspect", "pickle", "array",
                                               "readline",           "select",  "test"};
  return has(std::span(names), name);
}

class ImportSearch {
 public:
  ImportSearch(const Extension& extension, const Finder& finder, const environment::Environment& environment)
      : extension_(extension),
        finder_(finder),
        environment_(environment),
        tree_(*environment.tree),
        package_(top_name(extension.name)) {}

  ExtensionImports run() {
    const std::vector<std::string_view> regions = searched_data(extension_.object);
    const auto mentions = [&](std::string_view text) { return holds(regions, text); };
    if (mentions(numpy_complaint)) add("numpy");
    // A binding's run-time library may fetch it for all of its modules, and do without.
    for (const binary::Object* library : extension_.libraries) {
      if (holds(searched_data(*library), numpy_complaint)) add("numpy", When::attempted);
    }
    const bool is_cython = mentions("cython_runtime");
    const std::string stem = join_path(dir_name(extension_.path), leaf_name(extension_.name));
    if (tree_.is_file(stem + ".py") && (is_cython || mentions("__mypyc"))) found_.source = stem + ".py";
    const bool has_pyx = is_cython && tree_.is_file(stem + ".pyx");
    const bool lacks_source = is_cython && !has_pyx && found_.source.empty();
    for (const std::string_view region : regions) {
      if (is_cython) add_cimports(region);
      add_c_strings(region, lacks_source);
    }
    // Cython imports by other means, and its set-up is too long to decode for nothing.
    for (const std::string_view name :
         is_cython ? std::vector<std::string_view>() : binary::imports_at_load(extension_.object))
      add(name);
    if (has_pyx) add_source_imports(stem + ".pyx", 0);
    if (lacks_source) add_identifiers(regions);
    return std::move(found_);
  }

 private:
  void add(std::string_view name, When when = When::at_start) {
    if (name.empty() || name == extension_.name || name.ends_with(".__init__") || !finder_.locate(name).exists())
      return;
    const auto known = std::ranges::find(found_.modules, name, &ExtensionImport::name);
    if (known == found_.modules.end()) {
      found_.modules.push_back({std::string(name), when});
    } else {
      known->when = std::min(known->when, when);
    }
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

  void add_identifiers(std::span<const std::string_view> regions) {
    for (const std::string_view region : regions) {
      const std::string joined = cython_identifiers(region);
      add_own_modules(joined);
      for (const std::string_view name : split_identifiers(joined, region)) {
        add_if_module(name);
        add_if_relative(name);
      }
      // Those of an older Cython, and what its C code imports, such as the zlib that expands the table.
      for (const std::string_view name : split(region, '\0')) add_if_module(name);
    }
  }

  /// The dots before a relative import are not in the string. A plain word may as well be a variable.
  void add_if_relative(std::string_view name) {
    const bool is_telling = name.starts_with('_') || contains(name, ".");
    for (std::string_view package = parent_name(extension_.name); !package.empty(); package = parent_name(package)) {
      const std::vector<std::string>& folders = finder_.locate(package).folders;
      if (finder_.locate(folders, top_name(name)).exists() && !name.starts_with("__"))
        add(concat(package, '.', name), is_telling ? When::at_start : When::unknown);
    }
  }

  void add_if_module(std::string_view name) {
    const std::string_view top = top_name(name);
    if (top.size() < 2 || name.size() > longest_name || top == package_ || !finder_.may_be_top_level(top) ||
        !std::ranges::all_of(name, is_dotted_character) || is_seldom_imported(name))
      return;
    const Location& location = finder_.locate(name);
    if (location.kind == Module::Kind::namespace_package || !location.exists()) return;
    const environment::Package* own = environment_.owner(extension_.path);
    const environment::Package* other = environment_.owner(location.path);
    const bool is_required = own != nullptr && other != nullptr &&
                             std::ranges::any_of(own->requirements, [&](const environment::Requirement& each) {
                               return !each.optional && each.name == normal_package_name(other->name);
                             });
    add(name, is_required || finder_.in_stdlib(location.path) ? When::at_start : When::unknown);
  }

  /// The names run together, so each is read as far as the package's folders agree with it.
  void add_own_modules(std::string_view names) {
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

  /// When the wheel ships the Cython source, the statement that holds an import tells when it is made.
  void add_source_imports(const std::string& path, int depth) {
    Blob source;
    try {
      source = tree_.read(path);
    } catch (const Error&) {
      return;  // The binary's own strings have been searched.
    }
    bool in_docstring = false;
    When nested = When::unknown;
    for (const std::string_view line : split_lines(source.data)) {
      for (std::size_t quotes = line.find(R"(""")"); quotes != npos; quotes = line.find(R"(""")", quotes + 3)) {
        in_docstring = !in_docstring;
      }
      if (in_docstring) continue;
      const std::string_view code = trim(line);
      if (code.empty() || code.starts_with('#')) continue;
      const bool is_outermost = code.data() == line.data();
      if (is_outermost) nested = code.starts_with("try:") ? When::attempted : When::unknown;
      if (code.starts_with("import ") || code.starts_with("from "))
        add_import_line(code, is_outermost ? When::at_start : nested);
      if (line.starts_with("include \"") && depth < deepest_include && ++includes_ < 100) {
        add_source_imports(join_path(dir_name(path), split(line, '"')[1]), depth + 1);
      }
    }
  }

  void add_import_line(std::string_view line, When when) {
    const std::string spaced = replace_all(replace_all(line.substr(0, line.find('#')), ",", " "), "(", " ");
    std::vector<std::string_view> words = split(spaced, ' ');
    std::erase(words, "");
    const bool is_from = words[0] == "from";
    if (is_from && (words.size() < 3 || words[2] != "import")) return;
    const std::string module = is_from ? absolute_name(words[1], parent_name(extension_.name)) : "";
    add(module, when);
    for (std::size_t index = is_from ? 3 : 1; index < words.size(); ++index) {
      if (words[index - 1] != "as") add(is_from ? concat(module, '.', words[index]) : std::string(words[index]), when);
    }
  }

  const Extension& extension_;
  const Finder& finder_;
  const environment::Environment& environment_;
  const source::Tree& tree_;
  std::string_view package_;
  ExtensionImports found_;
  int includes_ = 0;
};

}  // namespace

ExtensionImports imports_of_extension(const Extension& extension, const Finder& finder,
                                      const environment::Environment& environment) {
  return ImportSearch(extension, finder, environment).run();
}

}  // namespace linkclash::python

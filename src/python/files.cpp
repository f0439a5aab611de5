#include "files.hpp"

#include <utility>

#include "linkclash/base/parallel.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/binary/python_module.hpp"
#include "syntax/scanner.hpp"

namespace linkclash::python {
namespace {

/// The imports that need no condition decided. `from a import b` gives a.b too, when there is such a module.
void collect_imports(const Node& block, std::string_view package, const Finder& finder,
                     std::vector<std::string>& names) {
  for (const Node& statement : block.children()) {
    if (statement.is(Syntax::try_statement)) collect_imports(statement[0], package, finder, names);
    if (statement.is(Syntax::import)) {
      for (const Node& alias : statement.children()) names.emplace_back(alias.text());
    }
    if (!statement.is(Syntax::import_from)) continue;
    const std::string module = absolute_name(statement.text(), package);
    names.push_back(module);
    const Location& location = finder.locate(module);
    if (location.folders.empty()) continue;
    for (const Node& alias : statement.children()) {
      if (finder.locate(location.folders, alias.text()).exists()) names.push_back(concat(module, '.', alias.text()));
    }
  }
}

}  // namespace

const Files::File& Files::file(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  return files_[path];
}

Source& Files::source(const std::string& path) {
  const File& known = file(path);
  Source& parsed = *known.source.get([&] {
    auto empty = std::make_unique<Source>(path, Blob::of(""));
    try {
      if (!path.ends_with(".pyc")) return std::make_unique<Source>(path, tree_.read(path));
      empty->report("only its bytecode is installed");
    } catch (const Error& error) {
      empty->refuse(error.what());
    }
    return empty;
  });
  known.may_name_loader.get([&] { return parsed.may_name_loader() || parsed.is_unread(); });
  return parsed;
}

bool Files::may_name_loader(std::string_view path) {
  return file(std::string(path)).may_name_loader.get([&] {
    try {
      return python::may_name_loader(tree_.read(path).data);
    } catch (const Error&) {
      return true;
    }
  });
}

const binary::Object* Files::object(std::string_view path) const {
  const auto real = tree_.real_path(path);
  return real ? objects_.get(*real).object.get() : nullptr;
}

const ExtensionImports& Files::extension_imports(std::string_view name, const std::string& path) {
  return file(path).imports.get([&] {
    const binary::Object* module = object(path);
    if (module == nullptr) return ExtensionImports();
    Extension extension{name, path, *module};
    for (const binary::Need& need : module->header().needs) {
      const binary::Object* library = object(join_path(dir_name(path), base_name(need.name)));
      if (library != nullptr && binary::may_import_more(*library)) extension.libraries.push_back(library);
    }
    return imports_of_extension(extension, finder_, environment_);
  });
}

std::vector<std::string> Files::plain_imports(const std::string& name) {
  const Location& location = finder_.locate(name);
  std::vector<std::string> names;
  if (location.kind == Module::Kind::extension) {
    for (const ExtensionImport& import : extension_imports(name, location.path).modules) {
      if (import.when != ExtensionImport::When::unknown) names.push_back(import.name);
    }
  }
  if (location.kind == Module::Kind::source) {
    collect_imports(source(location.path).root(), location.folders.empty() ? parent_name(name) : name, finder_, names);
  }
  return names;
}

void Files::read_ahead(std::vector<std::string> names) {
  while (!names.empty()) {
    std::vector<std::string> wave;
    for (const std::string& name : names) {
      if (name.size() > longest_module_name) continue;
      for (std::string_view part = name; !part.empty() && requested_.emplace(part).second; part = parent_name(part)) {
        wave.emplace_back(part);
      }
    }
    std::vector<std::vector<std::string>> found(wave.size());
    parallel_for(wave.size(), [&](std::size_t index) { found[index] = plain_imports(wave[index]); });
    names.clear();
    for (auto& imports : found) std::move(imports.begin(), imports.end(), std::back_inserter(names));
  }
}

}  // namespace linkclash::python

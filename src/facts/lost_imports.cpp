#include "linkclash/facts/lost_imports.hpp"

#include <algorithm>

#include "linkclash/base/error.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/component/evidence.hpp"
#include "linkclash/ruleset/regex.hpp"

namespace linkclash::facts {
namespace {

bool is_spelt_in(const Context& context, std::string_view folder, std::string_view name) {
  const source::Tree& tree = *context.environment.tree;
  return std::ranges::any_of(tree.list(folder), [&](const source::DirectoryEntry& entry) {
    const std::string path = join_path(folder, entry.name);
    if (entry.name.starts_with(name)) return true;
    if (path.ends_with(".py")) return contains(tree.read(path).data, name);
    const loader::File* file =
        std::ranges::binary_search(context.environment.binaries, path) ? context.catalog.at(path) : nullptr;
    // Cython may compress its names.
    return file != nullptr && file->object != nullptr &&
           (component::has_constant(*file->object, name) || component::has_constant(*file->object, "cython_runtime"));
  });
}

std::string lost_name(const Context& context, const std::string& importer, std::span<const std::string> binaries) {
  static const ruleset::Regex statement(R"((?m)^from ([\w.]+)\.\w+ import (?:\(([\w\s,]+)\)|([\w ,]+)$))");
  static const ruleset::Regex word(R"((?:^|,)\s*(\w+))");
  const Blob text = context.environment.tree->read(importer);
  for (const ruleset::Match& match : statement.find_all(text.data)) {
    const std::string ending = concat('/', replace_all(match.groups[0], ".", "/"));
    const auto binary =
        std::ranges::find_if(binaries, [&](const std::string& path) { return dir_name(path).ends_with(ending); });
    if (binary == binaries.end()) continue;
    const std::string names = concat(match.groups[1], match.groups[2]);
    for (const ruleset::Match& name : word.find_all(names)) {
      if (!is_spelt_in(context, dir_name(*binary), name.groups[0])) return std::string(name.groups[0]);
    }
  }
  return {};
}

}  // namespace

LostImport lost_import(const Context& context, const environment::Package& loser,
                       std::span<const std::string> binaries) {
  for (const environment::PackageFile& file : loser.files) {
    if (binaries.empty() || base_name(file.path) != "__init__.py") continue;
    try {
      if (std::string name = lost_name(context, file.path, binaries); !name.empty())
        return {file.path, std::move(name)};
    } catch (const Error&) {
      continue;  // The overwriting is reported all the same.
    }
  }
  return {};
}

}  // namespace linkclash::facts

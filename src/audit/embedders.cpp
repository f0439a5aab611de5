#include "embedders.hpp"

#include <algorithm>

#include "linkclash/base/path.hpp"
#include "linkclash/facts/wheel.hpp"

namespace linkclash::audit {
namespace {

using environment::Environment;

/// The real path of the library that starting the program loads, or empty.
std::string python_library_of(const loader::Catalog& catalog, const loader::File& program) {
  if (program.object->header().kind != binary::ObjectKind::executable) return {};
  const loader::LinkMap map = loader::load_alone(catalog, program);
  for (loader::Index index = 1; index < map.size(); ++index) {
    if (facts::is_python_library(map[index].file->path)) return map[index].file->path;
  }
  return {};
}

}  // namespace

std::vector<Environment> embedded_pythons(const std::vector<std::unique_ptr<Subject>>& subjects) {
  std::vector<const Environment*> pythons;
  for (const auto& subject : subjects) {
    if (subject->environment().python) pythons.push_back(&subject->environment());
  }
  std::vector<Environment> found;
  for (const auto& subject : subjects) {
    if (pythons.empty() || subject->environment().python) continue;
    for (const loader::File* program : subject->catalog().files()) {
      const std::string library = python_library_of(subject->catalog(), *program);
      for (const Environment* python : library.empty() ? std::vector<const Environment*>() : pythons) {
        const bool is_its_own = is_within(library, python->python->base_prefix) &&
                                contains(base_name(library), concat(python->python->major, '.', python->python->minor));
        if (!is_its_own || !python->tree->is_file(program->path) || program->path == python->python->executable)
          continue;
        Environment& shared = found.emplace_back(*python);
        shared.name = concat(python->name, " in ", program->label);
        shared.python->executable = program->path;
        shared.python->is_embedded = true;
        shared.binaries.insert(std::ranges::lower_bound(shared.binaries, program->path), program->path);
      }
    }
  }
  return found;
}

}  // namespace linkclash::audit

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

/// The environments of that library. PYTHONHOME may pair it with any of its version, so a lone one counts too.
std::vector<const Environment*> homes_of(const std::string& library, std::vector<const Environment*> pythons) {
  std::erase_if(pythons, [&](const Environment* each) {
    return !contains(base_name(library), concat(each->python->major, '.', each->python->minor));
  });
  if (pythons.size() > 1)
    std::erase_if(pythons, [&](const Environment* each) { return !is_within(library, each->python->base_prefix); });
  return pythons;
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
      for (const Environment* python : homes_of(library, pythons)) {
        if (!python->tree->is_file(program->path) || program->path == python->python->executable) continue;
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

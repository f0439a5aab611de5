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

void Embedders::note(const Binaries& binaries, environment::Opener reopen) {
  const Environment& environment = binaries.environment;
  if (environment.python) return homes_.push_back({*environment.python, environment.tree, std::move(reopen)});
  for (const loader::File* program : binaries.catalog.files()) {
    if (std::string library = python_library_of(binaries.catalog, *program); !library.empty())
      programs_.push_back({program->path, program->label, std::move(library)});
  }
}

/// PYTHONHOME may pair the library with any environment of its version, so a lone one counts too.
std::vector<const Embedders::Home*> Embedders::homes_of(const std::string& library) const {
  std::vector<const Home*> found;
  for (const Home& home : homes_) {
    if (contains(base_name(library), concat(home.python.major, '.', home.python.minor))) found.push_back(&home);
  }
  if (found.size() > 1)
    std::erase_if(found, [&](const Home* home) { return !is_within(library, home->python.base_prefix); });
  return found;
}

std::vector<environment::Opener> Embedders::pairs() const {
  std::vector<environment::Opener> openers;
  for (const Program& program : programs_) {
    for (const Home* home : homes_of(program.library)) {
      if (!home->tree->is_file(program.path) || program.path == home->python.executable) continue;
      openers.emplace_back([program, reopen = home->reopen] {
        Environment shared = reopen();
        shared.name = concat(shared.name, " in ", program.label);
        if (shared.python) {
          shared.python->executable = program.path;
          shared.python->is_embedded = true;
        }
        shared.binaries.insert(std::ranges::lower_bound(shared.binaries, program.path), program.path);
        return shared;
      });
    }
  }
  return openers;
}

}  // namespace linkclash::audit

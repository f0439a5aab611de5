// Some linkers export a discarded function as an absolute symbol of value 0. When such a file is the first to need a
// shared library, it comes first in that library's scope, and the library's own calls go to address 0 for good.
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/null_exports.hpp"

namespace linkclash::check {
namespace {

using facts::is_null;
using facts::owner_name;
using facts::same_owner;
using loader::File;
using loader::Index;

/// A library whose own references go to address 0.
struct Hit {
  Index library = loader::none;
  std::vector<Name> symbols;
};

bool needs(const File& user, const File& library) {
  const Name name = library.object != nullptr ? library.object->header().soname : Name(base_name(library.path));
  return user.object != nullptr && has(user.object->header().needs, name, &binary::Need::name);
}

std::vector<Hit> hits(const Context& context, const process::Process& process, Index culprit) {
  const std::vector<Name>& nulls = facts::null_exports(context, process.file(culprit));
  std::vector<Hit> found;
  const loader::LinkMap& map = process.map();
  for (Index library = 0; !nulls.empty() && library < map.size(); ++library) {
    const File& file = process.file(library);
    Hit hit{library};
    for (const loader::Binding& binding : map.contested(library)) {
      if (binding.to == culprit && binding.definition != nullptr && is_null(*binding.definition) &&
          !is_null(*binding.reference) && !same_owner(file, process.file(culprit))) {
        hit.symbols.push_back(binding.reference->name);
      }
    }
    // A library that cannot be read still refers to its own functions, through their vtables.
    if (file.object == nullptr && library > culprit && map[library].root == map[culprit].root) {
      for (const Name name : nulls) {
        const ruleset::Library* owner = context.components.library_of(name);
        if (owner != nullptr && matches_any(owner->files, stable_file_name(file.path))) hit.symbols.push_back(name);
      }
    }
    if (!hit.symbols.empty()) found.push_back(std::move(hit));
  }
  return found;
}

Hazard report(const process::Process& process, Index culprit, const Hit& hit) {
  const File& file = process.file(culprit);
  const File& library = process.file(hit.library);
  const auto is_victim = [&](Index index) {
    const File& user = process.file(index);
    return user.in_target && index != culprit && !same_owner(user, file) && needs(user, library);
  };
  Index user = 0;
  while (user < process.map().size() && !is_victim(user)) ++user;
  const bool has_victim = user < process.map().size();
  const std::string name = stable_file_name(library.path);
  // A wheel that is about to be released will meet such a user.
  Hazard hazard("symbol-capture", Conflict::proven,
                has_victim || facts::is_up_for_release(file) ? Reach::on_use : Reach::unknown,
                concat("null ", name, ' ', facts::owner_identity(file, file)));
  hazard.message = concat(owner_name(file), " sends calls inside ", name, " to address 0");
  hazard.effect = concat("a segmentation fault in any package that uses ", name, ", when ", owner_name(file),
                         " is the first to load it");
  hazard.fix =
      concat("import another package that uses ", name, " first, or install another release of ", owner_name(file),
             ". To build it correctly, use a current linker, or hide the symbol with a version script");
  hazard.show(process, culprit, "exports a function at address 0");
  if (has_victim) hazard.show(process, user, concat("uses the damaged ", name));
  for (const Name symbol : hit.symbols) hazard.symbol(file, symbol);
  return hazard;
}

void contest(const Context& context, Contests& contests) {
  for (const File* culprit : context.catalog.files()) {
    const auto entries = context.simulator.entries_loading(*culprit);
    if (entries.empty()) continue;
    const process::Process& process = context.simulator.alone(*entries.front());
    for (const Hit& hit : hits(context, process, process.map().index_of(*culprit))) {
      for (const File* user : context.catalog.files()) {
        if (!same_owner(*user, *culprit) && needs(*user, process.file(hit.library))) contests.between(*culprit, *user);
      }
    }
  }
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  for (Index culprit = 0; culprit < process.map().size(); ++culprit) {
    for (const Hit& hit : hits(context, process, culprit)) hazards.push_back(report(process, culprit, hit));
  }
}

}  // namespace

extern const Check symbol_capture_null = {.contest = contest, .inspect = inspect};

}  // namespace linkclash::check

// A wheel exports symbols that are not its own interface, where they can capture other libraries' references.
#include <map>

#include "../release.hpp"
#include "linkclash/component/evidence.hpp"
#include "linkclash/facts/null_exports.hpp"
#include "linkclash/facts/platforms.hpp"

namespace linkclash::check {
namespace {

using binary::Symbol;
using loader::File;
using ruleset::Library;

/// From this many exports on, a leak is a whole library and no few stray helpers. The figure is a rule of thumb and
/// was not measured, so it only indicates.
constexpr std::size_t whole_library = 100;

struct Leak {
  std::vector<const File*> files;
  std::vector<Name> names;  ///< Those of the first file.
  bool is_risky = false;

  void add(const File& file, std::vector<Name> exported, bool risky) {
    if (files.empty() || (risky && !is_risky)) {
      files.insert(files.begin(), &file);
      names = std::move(exported);
    } else {
      files.push_back(&file);
    }
    is_risky = is_risky || risky;
  }
};

template <typename Wanted>
std::vector<Name> exports_of(const File& file, const Wanted& is_wanted) {
  std::vector<Name> names;
  for (const Symbol& symbol : file.object->symbols()) {
    if (symbol.defined && is_wanted(symbol)) names.push_back(symbol.name);
  }
  std::ranges::sort(names, std::less<>());
  return names;
}

/// Whether a second copy is likely to be in the process, or to do harm when it is.
bool is_risky(const Context& context, const File& file, const Library& library, std::size_t exported) {
  // Mach-O imports name their library, so a strong export captures only flat lookups.
  if (file.object->header().format != binary::Format::elf) return false;
  // The manylinux compilers link the newer parts of libstdc++ into every file. A whole copy has the locales too.
  const ruleset::Locale& locale = context.rules.runtimes.locale;
  if (library.name == locale.library) return file.object->defines(locale.counter);
  const bool is_everywhere = facts::is_on_every_linux(library, file.object->header().arch);
  return is_everywhere || !library.registries.empty() || !library.handles.empty() || exported >= whole_library;
}

bool find_libraries(const Context& context, const File& file, std::map<std::string, Leak>& libraries) {
  bool found_any = false;
  for (const component::Copy& copy : context.components.in(*file.object)) {
    if (!copy.is_static || !copy.exported) continue;
    std::vector<Name> names = exports_of(file, [&](const Symbol& symbol) {
      return symbol.linkage != binary::Linkage::weak && context.components.library_of(symbol.name) == copy.library;
    });
    if (names.empty()) continue;
    const bool risky = is_risky(context, file, *copy.library, names.size());
    libraries[copy.library->name].add(file, std::move(names), risky);
    found_any = true;
  }
  return found_any;
}

Hazard report(const facts::Wheel& wheel, const Leak& leak, std::string_view cause, std::string_view what) {
  Hazard hazard = wheel_hazard(wheel, "leaked-symbols", leak.is_risky ? Conflict::indicated : Conflict::none,
                               Reach::unknown, cause);
  hazard.message = concat(wheel.package().name, " exports ", what, " from ", name_files(leak.files));
  hazard.effect = "another copy in the same process can bind to these symbols, or they to it, and the two get mixed";
  hazard.detail("exports", concat(counted(leak.names.size(), "symbol"), " in ", leak.files.front()->label));
  for (const Name name : leak.names) hazard.symbol(*leak.files.front(), name);
  for (const File* file : leak.files) hazard.blame(*file);
  return hazard;
}

void audit_wheel(const Context& context, const facts::Wheel& wheel, Hazards& hazards) {
  Leak null_functions;
  Leak internals;
  std::map<std::string, Leak> libraries;
  for (const File* file : wheel.files()) {
    if (wheel.promise_for(*file) == nullptr || file->object->header().kind != binary::ObjectKind::shared) continue;
    if (auto names = exports_of(*file, facts::is_null); !names.empty()) null_functions.add(*file, names, true);
    if (find_libraries(context, *file, libraries) || !facts::is_extension_module(*file)) continue;
    std::vector<Name> names = exports_of(*file, [&](const Symbol& symbol) {
      return component::is_own_definition(symbol) && context.components.library_of(symbol.name) == nullptr;
    });
    if (names.size() >= whole_library) internals.add(*file, std::move(names), false);
  }

  if (!null_functions.files.empty()) {
    Hazard& hazard = hazards.emplace_back(report(wheel, null_functions, "null", "C++ functions at address 0"));
    hazard.effect = "a library that loads with it, such as libstdc++, can bind its own calls to these, and crash";
    hazard.fix = "link with a version script that exports only PyInit_*, or with a newer linker";
  }
  for (const auto& [name, leak] : libraries) {
    hazards.push_back(report(wheel, leak, name, concat("its static copy of ", name)));
  }
  if (!internals.files.empty()) hazards.push_back(report(wheel, internals, "", "an extension module's internals"));
}

}  // namespace

extern const Check leaked_symbols = {.audit = each_wheel<audit_wheel>};

}  // namespace linkclash::check

#include "linkclash/facts/locales.hpp"

#include <unordered_set>

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/constants.hpp"
#include "linkclash/facts/meetings.hpp"

namespace linkclash::facts {
namespace {

using loader::File;

std::size_t locale_imports(const ruleset::Locale& locale, const File& file) {
  return std::ranges::count_if(file.object->symbols(), [&](const binary::Symbol& symbol) {
    return !symbol.defined &&
           std::ranges::any_of(locale.used_by, [&](const std::string& part) { return contains(symbol.name, part); });
  });
}

}  // namespace

bool is_shared_cxx_runtime(const Context& context, const File& file) {
  const std::string_view name = file.object != nullptr ? file.object->header().soname.view() : base_name(file.path);
  return name == context.rules.runtimes.locale.soname.view();
}

const binary::Symbol* facet_id_in(const Context& context, const File& file) {
  for (const Name id : context.rules.runtimes.locale.facet_ids) {
    for (const binary::Symbol* symbol : file.object->definitions(id)) {
      if (symbol->uses != 0 && (symbol->uses & binary::Use::copy) == 0) return symbol;
    }
  }
  return nullptr;
}

bool has_fewer_facets(const Context& context, const File& copy, const File& other) {
  return std::ranges::any_of(context.rules.runtimes.locale.facet_ids, [&](Name id) {
    return !copy.object->defines(id) && (other.object == nullptr || other.object->defines(id));
  });
}

bool never_uses_facets(const Context& context, const File& file) {
  return context.memo.of(&file, [&] {
    std::vector<Name> names;
    std::unordered_set<std::uint64_t> of_runtime;
    for (const binary::Symbol& symbol : file.object->symbols()) {
      if (symbol.uses != 0 && matches_any(context.rules.runtimes.locale.numbered, symbol.name))
        names.push_back(symbol.name);
      if (symbol.defined && mangled(context, symbol.name).is_toolchain) of_runtime.insert(symbol.value);
    }
    // The runtime itself calls some of them, so finding no caller means that the search failed.
    const std::vector<std::uint64_t> users = binary::users_of(*file.object, names);
    return !users.empty() && std::ranges::all_of(users, [&](std::uint64_t user) { return of_runtime.contains(user); });
  });
}

const std::vector<const File*>& leaked_cxx_runtimes(const Context& context) {
  return context.memo.once([&] {
    std::vector<const File*> leakers;
    const ruleset::Library* library = context.rules.find_library(context.rules.runtimes.locale.library);
    for (const File* file : context.catalog.files()) {
      if (library == nullptr || is_shared_cxx_runtime(context, *file) || facet_id_in(context, *file) == nullptr)
        continue;
      if (context.components.copy_of(*library, *file->object) != nullptr) leakers.push_back(file);
    }
    return leakers;
  });
}

const std::vector<const File*>& cxx_runtime_users(const Context& context) {
  return context.memo.once([&] {
    const ruleset::Locale& locale = context.rules.runtimes.locale;
    std::vector<const File*> users;
    std::unordered_map<const File*, std::size_t> imports;
    for (const File* file : context.catalog.files()) {
      if (!has(file->object->header().needs, locale.soname, &binary::Need::name)) continue;
      if (context.simulator.reach(*file) != process::Certainty::certain) continue;
      users.push_back(file);
      imports[file] = locale_imports(locale, *file);
    }
    std::ranges::stable_sort(users, std::greater(), [&](const File* file) { return imports.at(file); });
    return users;
  });
}

}  // namespace linkclash::facts

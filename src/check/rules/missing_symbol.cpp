// A file imports a symbol, or a symbol version, that nothing in its scope defines, so the loader refuses it.
#include "linkclash/base/demangle.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

using loader::Failure;
using loader::File;
using process::Entry;

/// soname-collision reports a name that the library passed over would have supplied.
bool is_lost_to_collision(const Failure& failure) {
  return std::ranges::any_of((*failure.attempt)[failure.at].needs, [&](const loader::Resolution& need) {
    const binary::Object* loser = need.passed_over != nullptr ? need.passed_over->object : nullptr;
    return loser != nullptr && std::ranges::any_of(failure.symbols, [loser](Name name) {
             return loser->defines(name) || has(loser->header().defined_versions, name);
           });
  });
}

/// A library of another package that the file links to, and so the likely reason: the two releases do not match.
const File* foreign_library(const Failure& failure) {
  const loader::Loaded& loaded = (*failure.attempt)[failure.at];
  if (failure.need.file != nullptr) return failure.need.file;
  for (const loader::Resolution& need : loaded.needs) {
    const File* file = need.file;
    if (file != nullptr && file->in_target && file->package != nullptr && !same_owner(*file, *loaded.file)) return file;
  }
  return nullptr;
}

class MissingSymbol : public Check {
 public:
  using Check::Check;

  void inspect(const process::Process& process, Drafts& drafts) override {
    for (const auto& opening : process.openings()) {
      for (const Failure& failure : opening->result.failures) {
        const bool is_ours =
            failure.kind == Failure::Kind::missing_symbol || failure.kind == Failure::Kind::missing_version;
        if (!is_ours || failure.at == loader::none || failure.symbols.empty() || is_lost_to_collision(failure))
          continue;
        // Loose libraries are opened by hosts that supply what they lack.
        const bool is_loose = opening->entry != nullptr && opening->entry->reach != process::Reach::certain &&
                              opening->entry->kind == Entry::Kind::library;
        if (!is_loose) drafts.push_back(report(process, *opening, failure));
      }
    }
  }

 private:
  [[nodiscard]] Severity grade(const process::Process& process, const process::Opening& opening,
                               const Failure& failure) const {
    const Entry* entry = opening.entry;
    const File& file = *(*failure.attempt)[failure.at].file;
    const bool is_version = failure.kind == Failure::Kind::missing_version;
    if (opening.hint != nullptr || entry == nullptr) return Severity::note;
    if (entry->kind == Entry::Kind::library) return is_version ? Severity::error : Severity::note;
    if (opening.guarded || opening.on_use) {
      const File* library = foreign_library(failure);
      return library != nullptr && library->package != nullptr && !opening.on_use ? Severity::warning : Severity::note;
    }
    if (entry->kind == Entry::Kind::program) return Severity::error;

    // What some file of the target defines may be made global by a load that analysis did not see.
    const bool is_defined_somewhere = !is_version && std::ranges::all_of(failure.symbols, [this](Name name) {
      return has(context().catalog.definers(name), true,
                 [](const loader::Definition& of) { return of.file->in_target; });
    });
    const bool is_main_way_in = entry->kind == Entry::Kind::script || !contains(entry->name, ".");
    if (is_defined_somewhere) {
      if (!is_main_way_in) return Severity::note;
      return process.unresolved().empty() && file.in_target ? Severity::error : Severity::warning;
    }
    const bool is_private =
        contains(entry->name, "._") || (entry->module != nullptr && entry->module->path == opening.request);
    return is_main_way_in || !is_private ? Severity::error : Severity::warning;
  }

  [[nodiscard]] Draft report(const process::Process& process, const process::Opening& opening,
                             const Failure& failure) const {
    const File& file = *(*failure.attempt)[failure.at].file;
    const File* library = foreign_library(failure);
    const bool is_version = failure.kind == Failure::Kind::missing_version;
    Draft draft(
        "missing-symbol", grade(process, opening, failure),
        concat(is_version ? "version " : "symbol ", owner_identity(file, library != nullptr ? *library : file)));
    const std::string first = demangle(failure.symbols.front());
    if (is_version) {
      draft.message =
          concat(owner_name(file), " needs a newer ", base_name(failure.need.request), " than the one that it gets");
      draft.effect = concat("the load fails: version `", first, "' not found");
    } else {
      draft.message = concat(owner_name(file), " needs ", counted(failure.symbols.size(), "symbol"),
                             " that no loaded library defines");
      draft.effect = concat("the load fails: undefined symbol: ", first);
    }
    if (opening.guarded) draft.effect += "; the code catches that, and goes on without it";
    draft.show(opening, *failure.attempt, failure.at, "cannot be loaded");
    if (library != nullptr) {
      draft.blame(*library).detail("gets", library->label);
      if (library->package != nullptr && !same_owner(*library, file)) {
        draft.fix = concat("Install releases of ", owner_name(file), " and ", owner_name(*library),
                           " that were built for each other, or rebuild ", owner_name(file), " against this one.");
      }
    }
    for (const Name name : failure.symbols) draft.symbol(file, name);
    return draft;
  }
};

}  // namespace

std::unique_ptr<Check> missing_symbol(const Context& context) { return std::make_unique<MissingSymbol>(context); }

}  // namespace linkclash::check

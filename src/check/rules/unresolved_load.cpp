// Says where the audit lost sight of what gets loaded. What an import may make global, or is in the user's own source,
// is a warning for each place. The rest is one note for each package, and one each for the native code that computes
// what it opens or imports.
#include <map>
#include <set>
#include <unordered_set>

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/python_module.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

using python::Unfollowed;

constexpr std::string_view hidden_clash = "a clash that depends on this load may be missing from the report";

std::string_view what_happens(Unfollowed::Kind kind) {
  switch (kind) {
    case Unfollowed::Kind::library:
      return "opens a library whose name is only known at run time";
    case Unfollowed::Kind::guess:
      return "opens a library that was chosen by a guess";
    case Unfollowed::Kind::flags:
      return "sets dlopen flags whose effect is only known at run time";
    case Unfollowed::Kind::import:
      return "makes an import that is only decided at run time";
    case Unfollowed::Kind::code:
      return "runs code that was not followed";
    case Unfollowed::Kind::budget:
      return "computes too much to follow to its end";
    case Unfollowed::Kind::unvisited:
      break;
  }
  return "opens a library, in a module that was not tried";
}

/// Many packages have a function that opens globally whatever it is given, and no import calls it.
/// An editable package counts as the user's own, and its functions may import by name as freely as any other's.
bool indicates_clash(const Unfollowed& place) {
  const bool is_load = place.kind == Unfollowed::Kind::library;
  return (place.may_be_global && place.at_import) ||
         (place.is_own && (is_load || (place.at_import && place.kind != Unfollowed::Kind::guess)));
}

Hazard hazard_for(const Context& context, const Unfollowed& place) {
  const environment::Environment& environment = context.environment;
  Hazard hazard("unresolved-load", indicates_clash(place) ? Conflict::indicated : Conflict::none, Reach::unknown,
                concat(environment.short_path(place.where.file), ' ', place.text));
  hazard.message = concat(facts::describe(environment, place.where), ' ', what_happens(place.kind),
                          place.may_be_global ? ", and may load globally" : "");
  hazard.effect = hidden_clash;
  hazard.detail("loads", place.text);
  hazard.files.push_back(environment.tree->display(place.where.file));
  if (const environment::Package* package = environment.owner(place.where.file)) hazard.blame(*package);
  return hazard;
}

/// By file and line. Those that an entry's process meets are reported from there.
std::map<std::pair<std::string_view, int>, const Unfollowed*> places_left(const Context& context) {
  context.simulator.entries();  // Finding them analyses the modules.
  const std::vector<const python::Module*> modules = context.modules->analysed();
  std::set<std::string_view> analysed;
  for (const python::Module* module : modules) analysed.insert(module->path);
  std::set<std::pair<std::string_view, int>> shown;
  for (const process::Entry* entry : context.simulator.entries()) {
    for (const python::Operation* load : context.simulator.alone(*entry).unresolved())
      shown.emplace(load->where.file.view(), load->where.line);
  }
  std::map<std::pair<std::string_view, int>, const Unfollowed*> places;
  for (const python::Module* module : modules) {
    for (const Unfollowed& place : module->unfollowed) {
      // Another package may have imported a module that its own entries do not.
      if (module->path.empty() && analysed.contains(place.where.file.view())) continue;
      if (context.environment.is_standard(place.where.file) ||
          shown.contains({place.where.file.view(), place.where.line}))
        continue;
      const Unfollowed*& kept = places[{place.where.file.view(), place.where.line}];
      if (kept == nullptr || (indicates_clash(place) && !indicates_clash(*kept))) kept = &place;
    }
  }
  return places;
}

void audit_source(const Context& context, Hazards& hazards) {
  const environment::Environment& environment = context.environment;
  std::map<std::string, std::vector<const Unfollowed*>> by_package;
  for (const auto& [line, place] : places_left(context)) {
    const environment::Package* package = environment.owner(place->where.file);
    if (indicates_clash(*place)) {
      hazards.push_back(hazard_for(context, *place));
    } else {
      by_package[package != nullptr ? package->name : "the source of no package"].push_back(place);
    }
  }
  for (const auto& [name, places] : by_package) {
    Hazard hazard("unresolved-load", Conflict::none, Reach::unknown, concat("source of ", name));
    hazard.message =
        concat(name, " has ", counted(places.size(), "place"), " where a load or an import was not followed");
    hazard.effect = hidden_clash;
    for (const Unfollowed* place : places) {
      hazard.detail("at", concat(facts::describe(environment, place->where), ' ', what_happens(place->kind),
                                 place->may_be_global ? ", and may load globally: " : ": ", place->text));
      add_once(hazard.files, environment.tree->display(place->where.file));
    }
    if (const environment::Package* package = environment.owner(places.front()->where.file)) hazard.blame(*package);
    hazards.push_back(std::move(hazard));
  }
}

Hazard computed_global_load(const loader::File& file) {
  Hazard hazard("unresolved-load", Conflict::indicated, Reach::unknown, concat("dlopen in ", facts::identity(file)));
  hazard.message = concat(file.label, " opens a library globally as it loads, and computes its name");
  hazard.effect = hidden_clash;
  return hazard.blame(file);
}

/// One note for all of these files, with a line for each package.
void note_files(const std::vector<const loader::File*>& files, std::string_view cause, std::string_view what,
                std::string_view effect, Hazards& hazards) {
  if (files.empty()) return;
  Hazard hazard("unresolved-load", Conflict::none, Reach::unknown, std::string(cause));
  hazard.message = concat(what, ", in ", counted(files.size(), "file"));
  hazard.effect = effect;
  std::map<std::string, std::set<std::string>> by_owner;
  for (const loader::File* file : files) {
    by_owner[file->package != nullptr ? file->package->name : "no package"].emplace(base_name(file->path));
    hazard.files.push_back(file->display);
  }
  std::ranges::sort(hazard.files);
  for (const auto& [owner, names] : by_owner) {
    hazard.detail(
        "in", concat(owner, ": ", *names.begin(), names.size() > 1 ? concat(" and ", names.size() - 1, " more") : ""));
  }
  hazards.push_back(std::move(hazard));
}

/// The files that call Python to import, and the modules that leave this to a library that they need.
std::vector<const loader::File*> importers(const Context& context) {
  std::vector<const loader::File*> found;
  std::unordered_set<Name> libraries;
  for (const loader::File* file : context.catalog.files()) {
    if (!context.environment.is_standard(file->path) && binary::may_import_more(*file->object))
      libraries.insert(Name(base_name(file->path)));
  }
  for (const loader::File* file : context.catalog.files()) {
    if (context.simulator.reach(*file) == process::Certainty::none || context.environment.is_standard(file->path))
      continue;
    const bool needs_one = std::ranges::any_of(file->object->header().needs,
                                               [&](const binary::Need& need) { return libraries.contains(need.name); });
    if (binary::may_import_more(*file->object) || (needs_one && binary::is_module(*file->object, file->path)))
      found.push_back(file);
  }
  return found;
}

void audit_native_code(const Context& context, Hazards& hazards) {
  std::vector<const loader::File*> openers;
  for (const loader::File* file : context.catalog.files()) {
    if (context.simulator.reach(*file) == process::Certainty::none) continue;
    for (const binary::LibraryLoad& load : context.simulator.native().of(*file)) {
      if (!load.name.empty()) continue;
      // Every plug-in of a program's tree is tried with the program's flags.
      if (load.at_load && load.flags.global && context.modules != nullptr)
        hazards.push_back(computed_global_load(*file));
      if (openers.empty() || openers.back() != file) openers.push_back(file);
    }
  }
  note_files(openers, "dlopen in native code", "native code opens libraries whose names it computes",
             "a clash with a plug-in or back end that is opened so may be missing from the report", hazards);
  note_files(importers(context), "import in native code", "native code may import more modules than its strings show",
             "a module may load sooner than was simulated", hazards);
}

void audit(const Context& context, Hazards& hazards) {
  if (context.modules != nullptr) audit_source(context, hazards);
  audit_native_code(context, hazards);
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  const environment::Environment& environment = context.environment;
  for (const python::Operation* load : process.unresolved()) {
    const auto holds = [&](const std::string& folder) { return is_within(load->where.file, folder); };
    const bool is_own = environment.python && !environment.is_standard(load->where.file) &&
                        std::ranges::none_of(environment.python->site_folders, holds);
    hazards.push_back(
        hazard_for(context, {Unfollowed::Kind::library, load->where, load->text, load->flags.global, is_own, true}));
  }
}

}  // namespace

extern const Check unresolved_load = {.audit = audit, .inspect = inspect};

}  // namespace linkclash::check

// The loader cannot find a library that a file needs, or refuses the file that it finds.
#include "../load_failures.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/facts/missing_libraries.hpp"

namespace linkclash::check {
namespace {

using loader::Failure;
using loader::File;
using process::Entry;
using process::Opening;

/// auditwheel and delocate give such names to what they bundle, so no system has the library and no user can install
/// it.
bool was_bundled(std::string_view request) { return has_hash_suffix(request) || request.starts_with("@loader_path/"); }

/// Whether the entry is an extension module itself, and no Python code that imports one.
bool is_opened_directly(const Opening& opening) {
  const Entry* entry = opening.entry;
  return entry != nullptr && entry->module != nullptr && entry->module->path == opening.request;
}

bool is_worth_reporting(const Context& context, const Opening& opening, const Failure& failure) {
  // What a wheel lacks is for external-dependency to judge, against the wheel's tags and requirements.
  const environment::Package* package = answerable_package(context, opening, failure);
  if (package != nullptr && !package->archive.empty()) return false;
  const Demand demand = demand_of(context, opening);
  // Trying names until one opens is how Python code looks for a library.
  if (failure.at == loader::none) return demand != Demand::optional;
  // Whatever opens a plug-in has usually loaded the library that the plug-in belongs to.
  const bool is_loose = opening.entry != nullptr && opening.entry->kind == Entry::Kind::library;
  if (is_loose && demand == Demand::optional && facts::namesake(context, failure.need.request) != nullptr) return false;
  // A file that its package loads well is not meant to be opened on its own.
  if (demand == Demand::required && !is_opened_directly(opening)) return true;
  return std::ranges::none_of(context.simulator.entries_loading(*failing_file(failure)),
                              [&](const Entry* other) { return other->package == package; });
}

/// Another import that loads the library, and so may make the failing one work when it comes first. Or null.
const Entry* bringer(const Context& context, const Opening& opening, const Failure& failure) {
  const File* library = facts::namesake(context, failure.need.request);
  if (library == nullptr || failure.at == loader::none || opening.entry == nullptr ||
      opening.entry->kind != Entry::Kind::module)
    return nullptr;
  const auto loaders = context.simulator.entries_loading(*library);
  if (loaders.empty() || loaders.front() == opening.entry) return nullptr;
  return loaders.front()->kind == Entry::Kind::module ? loaders.front() : nullptr;
}

void contest(const Context& context, Contests& contests) {
  for (const Entry* entry : context.simulator.entries()) {
    for_each_failure(
        context.simulator.alone(*entry), Failure::Kind::missing_library,
        [&](const Opening& opening, const Failure& failure) {
          if (demand_of(context, opening) == Demand::optional || !is_worth_reporting(context, opening, failure)) return;
          if (const Entry* other = bringer(context, opening, failure)) contests.between(*entry, *other);
        });
  }
}

/// Says how far the miss is known to matter, given who attempted the load.
void weigh_demand(const Context& context, Hazard& hazard, const Opening& opening, const Failure& failure) {
  // Python code may reach its own call only under a condition that analysis cannot decide.
  const bool is_asked_by_name = failure.at == loader::none;
  switch (demand_of(context, opening)) {
    case Demand::required:
      if (is_asked_by_name) hazard.reach = Reach::unknown;
      break;
    case Demand::plug_in:
      // No host is likely to bring what the named files lack altogether.
      if (context.environment.kind == environment::Kind::files &&
          facts::namesake(context, failure.need.request) == nullptr)
        hazard.reach = Reach::at_load;
      break;
    case Demand::submodule:
      if (!is_asked_by_name && was_bundled(failure.need.request)) break;
      // Those who use this part of the package can install the library.
      hazard.reach = Reach::unknown;
      if (is_asked_by_name || is_opened_directly(opening)) hazard.excuse = Excuse::optional;
      break;
    case Demand::internal:
      hazard.excuse = Excuse::optional;
      break;
    case Demand::optional:
      break;
  }
}

/// Says how far the library is known to be absent.
void weigh_absence(const Context& context, Hazard& hazard, const process::Process& process, Name request) {
  if (!context.catalog.sees_system() && !was_bundled(request)) {
    hazard.conflict = request.view().starts_with("@rpath/") ? Conflict::indicated : Conflict::none;
    hazard.is_assumed = true;
    hazard.doubt("the system that this runs on was not seen, and may have it");
  }
  // A load that analysis could not follow is very likely the one that brings it.
  if (!process.unresolved().empty() && facts::namesake(context, request) != nullptr) hazard.conflict = Conflict::none;
}

/// The programs that lack one library have one cause, so its finding names them all.
void name_fellows(const Context& context, Hazard& hazard, const File& file, Name request) {
  std::vector<std::string> others;
  for (const File* other : facts::files_lacking(context, request)) {
    if (other == &file || other->package != file.package) continue;
    hazard.blame(*other);
    others.push_back(other->label);
  }
  if (!others.empty()) hazard.detail("also needed by", in_words(others, 8));
}

/// Every package that wants other releases of one package's libraries has the same cause.
void blame_provider(const Context& context, Hazard& hazard, const environment::Package* needer, Name request) {
  const File* other = facts::other_release(context, request);
  if (other == nullptr || other->package == nullptr || other->package == needer || was_bundled(request) ||
      hazard.excuse != Excuse::none || hazard.conflict == Conflict::none)
    return;
  hazard.formerly(hazard.rule, hazard.cause);
  hazard.cause = concat("release of ", normal_package_name(other->package->name));
  hazard.difference = concat(facts::name_and_version(*other->package), " has ", base_name(other->path));
  hazard.fix = concat("Install the release of ", other->package->name, " that has ", base_name(request),
                      ", or builds that were made for this one.");
  hazard.blame(*other->package);
}

Hazard report(const Context& context, const process::Process& process, const Opening& opening, const Failure& failure) {
  const std::string_view request = failure.need.request;
  const File* file = failing_file(failure);
  const environment::Package* package = answerable_package(context, opening, failure);
  const std::string owner = file != nullptr      ? facts::owner_name(*file)
                            : package != nullptr ? package->name
                                                 : "the code";
  Hazard hazard =
      failed_load(context, opening, "missing-library",
                  concat(package != nullptr ? normal_package_name(package->name) : "", ' ', stable_file_name(request)));
  hazard.message = concat(owner, " needs ", base_name(request), ", which the loader cannot find");
  hazard.effect = effect_of(opening, context.loader.missing_library_complaint(request));
  show_failure(hazard, context, opening, failure, concat("needs ", request));
  if (file != nullptr && demand_of(context, opening) == Demand::required)
    name_fellows(context, hazard, *file, failure.need.request);
  if (!failure.need.sought.empty()) hazard.detail("sought in", in_words(failure.need.sought, 8));
  weigh_demand(context, hazard, opening, failure);
  weigh_absence(context, hazard, process, failure.need.request);
  if (context.loader.reuses_by_base_name)
    hazard.fix =
        "Install what brings the DLL, and give its folder to os.add_dll_directory: Python does not search PATH. If it "
        "only arrives at run time, say so with --provided NAME.";
  blame_provider(context, hazard, package, failure.need.request);
  if (const File* library = facts::namesake(context, failure.need.request); library != nullptr && file != nullptr) {
    hazard.detail("not on the path", library->label);
    hazard.fix = context.loader.reuses_by_base_name
                     ? concat("Before the import, give the folder of ", library->label,
                              " to os.add_dll_directory, or copy the file beside ", file->label, '.')
                     : concat("add the folder of ", library->label, " to the run path of ", file->label,
                              ", or load that library first");
    const bool matters = hazard.excuse == Excuse::none && hazard.conflict != Conflict::none;
    if (matters && bringer(context, opening, failure) != nullptr) hazard.blame(*library);
  }
  return hazard;
}

Hazard report_duplicate_rpath(const Context& context, const Opening& opening, const Failure& failure) {
  const File& file = *failing_file(failure);
  const Reach reach = demand_of(context, opening) == Demand::optional ? Reach::unknown : Reach::at_load;
  Hazard hazard("missing-library", Conflict::proven, reach, concat("duplicate run path ", facts::identity(file)));
  hazard.message = concat(file.label, " lists the run path ", failure.detail, " twice, so macOS refuses to load it");
  hazard.effect = effect_of(opening, concat("duplicate LC_RPATH '", failure.detail, "'"));
  hazard.fix = "remove one with `install_name_tool -delete_rpath`, and sign the file again";
  show_failure(hazard, context, opening, failure, "refused");
  return hazard;
}

Hazard report_unloadable(const Context& context, const Opening& opening, const Failure& failure) {
  // With a request, the search ended at something that is no library; without, `at` is the file that is refused.
  const Name request = failure.need.request;
  Hazard hazard = failed_load(
      context, opening, "missing-library",
      concat("unloadable ", request.empty() ? facts::identity(*failing_file(failure)) : stable_file_name(request)));
  hazard.message = request.empty() ? concat(failing_file(failure)->label, " cannot be loaded: it ", failure.detail)
                                   : concat("what the loader finds for ", base_name(request), " is no shared library");
  // A file that is refused as a plug-in may be meant for linking only.
  if (demand_of(context, opening) == Demand::plug_in) hazard.excuse = Excuse::optional;
  hazard.effect = effect_of(opening, failure.complaint);
  hazard.fix = "Replace the file with a shared library that was linked for this system.";
  show_failure(hazard, context, opening, failure, request.empty() ? "refused" : concat("needs ", request));
  return hazard;
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  for_each_failure(process, Failure::Kind::missing_library, [&](const Opening& opening, const Failure& failure) {
    if (is_worth_reporting(context, opening, failure)) hazards.push_back(report(context, process, opening, failure));
  });
  for_each_failure(process, Failure::Kind::duplicate_rpath, [&](const Opening& opening, const Failure& failure) {
    hazards.push_back(report_duplicate_rpath(context, opening, failure));
  });
  for_each_failure(process, Failure::Kind::unloadable, [&](const Opening& opening, const Failure& failure) {
    const bool is_a_try = failure.at == loader::none && demand_of(context, opening) == Demand::optional;
    if (!is_a_try) hazards.push_back(report_unloadable(context, opening, failure));
  });
}

}  // namespace

extern const Check missing_library = {.contest = contest, .inspect = inspect};

}  // namespace linkclash::check

// The loader cannot find a library that a file needs, or refuses the file that it finds.
#include <array>
#include <unordered_map>

#include "../load_failures.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::check {
namespace {

using loader::Failure;
using loader::File;
using process::Entry;
using process::Opening;

class MissingLibrary : public Check {
 public:
  using Check::Check;

  void inspect(const process::Process& process, Drafts& drafts) override {
    for_each_failure(process, Failure::Kind::missing_library, [&](const Opening& opening, const Failure& failure) {
      if (is_worth_reporting(opening, failure)) drafts.push_back(report(process, opening, failure));
    });
    for_each_failure(process, Failure::Kind::duplicate_rpath, [&](const Opening& opening, const Failure& failure) {
      drafts.push_back(report_duplicate_rpath(opening, failure));
    });
    for_each_failure(process, Failure::Kind::unloadable, [&](const Opening& opening, const Failure& failure) {
      const bool is_a_try = failure.at == loader::none && demand_of(context(), opening) == Demand::optional;
      if (!is_a_try) drafts.push_back(report_unloadable(opening, failure));
    });
  }

 private:
  [[nodiscard]] bool is_worth_reporting(const Opening& opening, const Failure& failure) {
    // What a wheel lacks is for external-dependency to judge, against the wheel's tags and requirements.
    const environment::Package* package = answerable_package(context(), opening, failure);
    if (package != nullptr && !package->archive.empty()) return false;
    const Demand demand = demand_of(context(), opening);
    // Trying names until one opens is how Python code looks for a library.
    if (failure.at == loader::none) return demand != Demand::optional;
    // Whatever opens a plug-in has usually loaded the library that the plug-in belongs to.
    const bool is_loose = opening.entry != nullptr && opening.entry->kind == Entry::Kind::library;
    if (is_loose && demand == Demand::optional && namesake(failure.need.request) != nullptr) return false;
    // A file that its package loads well is not meant to be opened on its own.
    const Entry* entry = opening.entry;
    const bool is_opened_directly =
        entry != nullptr && entry->module != nullptr && entry->module->path == opening.request;
    if (demand == Demand::required && !is_opened_directly) return true;
    return std::ranges::none_of(context().simulator.entries_loading(*failing_file(failure)),
                                [&](const Entry* other) { return other->package == package; });
  }

  /// A file of the target that goes by the name, although the search did not lead to it.
  const File* namesake(Name request) {
    if (by_name_.empty()) {
      for (const File* file : context().catalog.files()) {
        by_name_.emplace(base_name(file->path), file);
        by_name_.emplace(base_name(file->object->header().soname), file);
      }
    }
    const auto found = by_name_.find(base_name(request));
    return found != by_name_.end() ? found->second : nullptr;
  }

  /// The most that a miss can mean, when the system that the target runs on was not seen.
  [[nodiscard]] Severity ceiling(std::string_view request) const {
    if (context().catalog.sees_system() || has_hash_suffix(request) || request.starts_with("@loader_path/")) {
      return Severity::error;
    }
    return request.starts_with("@rpath/") ? Severity::warning : Severity::note;
  }

  Severity grade(const process::Process& process, const Opening& opening, const Failure& failure) {
    const bool is_elsewhere = namesake(failure.need.request) != nullptr;
    // A load that analysis could not follow is very likely the one that brings it.
    if (is_elsewhere && !process.unresolved().empty()) return Severity::note;
    switch (demand_of(context(), opening)) {
      case Demand::required:
        // Python code may reach its call only under a condition that analysis cannot decide.
        return failure.at == loader::none ? Severity::warning : Severity::error;
      case Demand::plug_in:
        return is_elsewhere || context().environment.kind != environment::Kind::files ? Severity::warning
                                                                                      : Severity::error;
      case Demand::submodule:
        return failure.at == loader::none ? Severity::note : Severity::warning;
      default:
        return Severity::note;
    }
  }

  /// Finds an import that loads the library, and so makes this one work when it comes first.
  void advise_order(Draft& draft, const Entry& entry, const File& needer, const File& library) const {
    const auto loaders = context().simulator.entries_loading(library);
    if (entry.kind != Entry::Kind::module || loaders.empty() || loaders.front()->kind != Entry::Kind::module) return;
    const Entry& first = *loaders.front();
    if (context().simulator.load(std::array{&first, &entry}).map().index_of(needer) == loader::none) return;
    draft.blame(library);
    draft.bad_order = {entry.name, first.name};
    draft.safe_order = {first.name, entry.name};
    draft.fix = concat("import ", first.name, " before ", entry.name, ", which loads the library for it");
  }

  /// The programs that lack one library have one cause, so its finding names them all.
  void name_fellows(Draft& draft, const File& file, std::string_view request) {
    if (!lacking_) {
      lacking_.emplace();
      for (const Entry* entry : context().simulator.entries()) {
        if (entry->kind != Entry::Kind::program) continue;
        for (const Failure& failure : context().simulator.alone(*entry).openings().front()->result.failures) {
          if (failure.kind != Failure::Kind::missing_library || failure.at == loader::none) continue;
          add_once((*lacking_)[stable_file_name(failure.need.request)], failing_file(failure));
        }
      }
    }
    std::vector<std::string> others;
    for (const File* other : (*lacking_)[stable_file_name(request)]) {
      if (other == &file || other->package != file.package) continue;
      draft.blame(*other);
      others.push_back(other->label);
    }
    if (!others.empty()) draft.detail("also needed by", in_words(others, 8));
  }

  Draft report(const process::Process& process, const Opening& opening, const Failure& failure) {
    const std::string_view request = failure.need.request;
    const File* file = failing_file(failure);
    const environment::Package* package = answerable_package(context(), opening, failure);
    const std::string owner = file != nullptr ? owner_name(*file) : package != nullptr ? package->name : "the code";
    Draft draft("missing-library", std::min(grade(process, opening, failure), ceiling(request)),
                concat(package != nullptr ? normal_package_name(package->name) : "", ' ', stable_file_name(request)));
    draft.message = concat(owner, " needs ", base_name(request), ", which the loader cannot find");
    draft.effect = effect_of(opening, context().catalog.platform().loader == LoaderKind::dyld
                                          ? concat("Library not loaded: ", request)
                                          : concat(request, ": cannot open shared object file"));
    show_failure(draft, context(), opening, failure, concat("needs ", request));
    if (file != nullptr && demand_of(context(), opening) == Demand::required) name_fellows(draft, *file, request);
    if (!failure.need.sought.empty()) draft.detail("sought in", in_words(failure.need.sought, 8));
    if (ceiling(request) < Severity::error) {
      draft.confidence = Confidence::low;
      draft.detail("unsure", "the system that this runs on was not seen, and may have it");
    }
    if (const File* library = namesake(failure.need.request); library != nullptr && file != nullptr) {
      draft.detail("not on the path", library->label);
      draft.fix = concat("add the folder of ", library->label, " to the run path of ", file->label,
                         ", or load that library first");
      if (draft.severity > Severity::note && opening.entry != nullptr)
        advise_order(draft, *opening.entry, *file, *library);
    }
    return draft;
  }

  [[nodiscard]] Draft report_duplicate_rpath(const Opening& opening, const Failure& failure) const {
    const File& file = *failing_file(failure);
    const Severity severity = demand_of(context(), opening) == Demand::optional ? Severity::warning : Severity::error;
    Draft draft("missing-library", severity, concat("duplicate run path ", identity(file)));
    draft.message = concat(file.label, " lists the run path ", failure.detail, " twice, so macOS refuses to load it");
    draft.effect = effect_of(opening, concat("duplicate LC_RPATH '", failure.detail, "'"));
    draft.fix = "remove one with `install_name_tool -delete_rpath`, and sign the file again";
    show_failure(draft, context(), opening, failure, "refused");
    return draft;
  }

  [[nodiscard]] Draft report_unloadable(const Opening& opening, const Failure& failure) const {
    const Demand demand = demand_of(context(), opening);
    Severity severity = demand == Demand::internal ? Severity::warning : Severity::note;
    if (demand == Demand::required || demand == Demand::submodule) severity = Severity::error;
    // With a request, the search ended at something that is no library; without, `at` is the file that is refused.
    const Name request = failure.need.request;
    Draft draft("missing-library", severity,
                concat("unloadable ", request.empty() ? identity(*failing_file(failure)) : stable_file_name(request)));
    draft.message = request.empty() ? concat(failing_file(failure)->label, " cannot be loaded: it ", failure.detail)
                                    : concat("what the loader finds for ", base_name(request), " is no shared library");
    draft.effect = effect_of(opening, failure.complaint);
    draft.fix = "Replace the file with a shared library that was linked for this system.";
    show_failure(draft, context(), opening, failure, request.empty() ? "refused" : concat("needs ", request));
    return draft;
  }

  std::unordered_map<std::string_view, const File*> by_name_;
  std::optional<std::unordered_map<std::string, std::vector<const File*>>> lacking_;
};

}  // namespace

std::unique_ptr<Check> missing_library(const Context& context) { return std::make_unique<MissingLibrary>(context); }

}  // namespace linkclash::check

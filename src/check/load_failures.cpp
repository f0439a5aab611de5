#include "load_failures.hpp"

#include "linkclash/base/text.hpp"

namespace linkclash::check {
namespace {

using process::Entry;

/// Namespace packages belong to nobody, so `google.protobuf` is a top-level module too.
bool is_top_level(const python::Module& module) {
  const python::Module* parent = module.parent;
  while (parent != nullptr && parent->kind == python::Module::Kind::namespace_package) parent = parent->parent;
  return parent == nullptr;
}

bool is_start(const process::Opening& opening) { return opening.first_new == 0; }

}  // namespace

Demand demand_of(const Context& context, const process::Opening& opening) {
  if (is_start(opening)) return Demand::required;
  const Entry* entry = opening.entry;
  // A program that names a file of its own build means to use it.
  const bool is_by_program = opening.opener != nullptr && entry != nullptr && opening.opener == entry->file &&
                             entry->kind == Entry::Kind::program;
  if (is_by_program && !opening.result.failures.empty()) {
    const loader::Failure& failure = opening.result.failures.front();
    if (failure.at != loader::none && opening.first_new < failure.attempt->size() &&
        (*failure.attempt)[opening.first_new].file->in_target)
      return Demand::plug_in;
  }
  if (opening.guarded) return Demand::optional;
  // Python prints what a .pth file raises, and goes on.
  if (entry == nullptr) return Demand::submodule;
  if (entry->kind == Entry::Kind::script) return opening.on_use ? Demand::submodule : Demand::required;
  if (opening.on_use || entry->reach != process::Certainty::certain) return Demand::optional;
  if (entry->kind == Entry::Kind::library) {
    return context.environment.kind == environment::Kind::python ? Demand::optional : Demand::plug_in;
  }
  if (is_top_level(*entry->module)) return Demand::required;
  return entry->is_private() ? Demand::internal : Demand::submodule;
}

Hazard failed_load(const Context& context, const process::Opening& opening, std::string rule, std::string cause) {
  const Demand demand = demand_of(context, opening);
  // Nothing shows that a private module is ever imported, or what a plug-in's host has loaded by then.
  const bool is_doubtful = demand == Demand::internal || demand == Demand::plug_in || opening.entry == nullptr;
  Hazard hazard(std::move(rule), Conflict::proven, is_doubtful && !is_start(opening) ? Reach::unknown : Reach::at_load,
                std::move(cause));
  if (demand == Demand::optional) hazard.excuse = opening.guarded ? Excuse::caught : Excuse::optional;
  return hazard;
}

std::vector<const process::Opening*> failed_openings(const process::Process& process) {
  std::vector<const process::Opening*> failed;
  std::vector<const Entry*> ended;
  for (const auto& opening : process.openings()) {
    if (opening->result.failures.empty() || has(ended, opening->entry)) continue;
    failed.push_back(opening.get());
    // A script's imports are independent causes, and so is whatever follows a load that analysis only guessed at.
    const bool ends_entry = opening->entry != nullptr && opening->entry->kind != Entry::Kind::script &&
                            !opening->guarded && opening->result.failures.front().at != loader::none;
    if (ends_entry) ended.push_back(opening->entry);
  }
  return failed;
}

const loader::File* failing_file(const loader::Failure& failure) {
  return failure.at == loader::none ? nullptr : (*failure.attempt)[failure.at].file;
}

const environment::Package* answerable_package(const Context& context, const process::Opening& opening,
                                               const loader::Failure& failure) {
  if (const loader::File* file = failing_file(failure)) return file->package;
  const environment::Package* owner = context.environment.owner(opening.request);
  return owner != nullptr ? owner : context.environment.owner(opening.where.file);
}

void show_failure(Hazard& hazard, const Context& context, const process::Opening& opening,
                  const loader::Failure& failure, std::string remark) {
  if (failure.at != loader::none) {
    hazard.show(opening, *failure.attempt, failure.at, std::move(remark));
    return;
  }
  if (const environment::Package* package = answerable_package(context, opening, failure)) hazard.blame(*package);
  if (!opening.where.file.empty()) hazard.detail("opened at", facts::describe(context.environment, opening.where));
  hazard.trigger = opening.user_line;
}

std::string effect_of(const process::Opening& opening, std::string_view complaint) {
  if (is_start(opening)) return concat("the program does not start: ", complaint);
  if (opening.opener != nullptr) return concat("dlopen fails in ", opening.opener->label, ": ", complaint);
  if (opening.guarded) return concat("the load fails (", complaint, "); the code catches that, and goes on without it");
  const bool is_import = opening.entry != nullptr && opening.entry->kind == Entry::Kind::module && !opening.on_use;
  return concat(is_import ? concat("import ", opening.entry->name, " fails: ") : "the load fails: ", complaint);
}

}  // namespace linkclash::check

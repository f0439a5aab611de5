#include "runner.hpp"

#include <utility>

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::process {
namespace {

using python::Module;
using python::Operation;

// CPython's own recursion limit ends a chain of imports sooner.
constexpr std::size_t deepest_import = 400;

}  // namespace

Runner::Runner(Process& process, const Entry* entry, bool on_use) : process_(process), entry_(entry), on_use_(on_use) {}

void Runner::run(const Module& module, std::span<const Operation> operations) { run_frame(module, operations); }

void Runner::open(const loader::File& file, OpenFlags flags) {
  dlopen({.request = file.path, .flags = flags}, loader::none);
}

bool Runner::import(const Module& module, const python::SourceLine& where) {
  if (process_.has_imported(module) || frames_.size() > deepest_import) return true;
  if (guards_ > 0 && has(process_.failed_, &module)) return false;
  if (module.parent != nullptr) {
    if (!import(*module.parent, where)) return false;
    if (process_.has_imported(module)) return true;
  }
  if (process_.imported_.size() <= module.id) process_.imported_.resize(std::size_t{module.id} + 1);
  process_.imported_[module.id] = true;

  const bool loaded =
      module.kind != Module::Kind::extension ||
      dlopen({.where = where, .flags_set_at = process_.flags_set_at_, .request = module.path, .flags = process_.flags_},
             loader::none);
  if (loaded && run_frame(module, module.at_import)) return true;
  process_.imported_[module.id] = false;
  process_.failed_.push_back(&module);
  return false;
}

bool Runner::run_frame(const Module& module, std::span<const Operation> operations) {
  frames_.push_back({&module, {}, process_.flags_, process_.flags_set_at_});
  const bool completed = run_all(operations);
  if (!completed) {  // Code that changes the flags around an import restores them in a `finally`.
    process_.flags_ = frames_.back().first_flags;
    process_.flags_set_at_ = frames_.back().first_flags_set_at;
  }
  frames_.pop_back();
  return completed;
}

bool Runner::run_all(std::span<const Operation> operations) {
  return std::ranges::all_of(operations, [this](const Operation& operation) { return run_one(operation); });
}

bool Runner::run_one(const Operation& operation) {
  if (operation.choice == 0) return perform(operation);
  Process::Way& way = process_.ways_[operation.choice];
  if (way.alternative == nullptr) return perform(operation);
  return std::exchange(way.has_run, true) || perform(*way.alternative);
}

bool Runner::perform(const Operation& operation) {
  frames_.back().line = operation.where;
  switch (operation.kind) {
    case Operation::Kind::import_module:
      return import(*operation.module, operation.where);
    case Operation::Kind::call_library:
      call_libraries(operation);
      break;
    case Operation::Kind::open_library:
      if (!is_set(operation.value)) break;
      return dlopen({.where = operation.where,
                     .flags_set_at = operation.where,
                     .request = operation.text,
                     .flags = operation.flags},
                    ctypes_module());
    case Operation::Kind::attempt: {
      ++guards_;
      const bool completed = run_all(operation.body);
      --guards_;
      return completed || run_all(operation.fallback);
    }
    case Operation::Kind::sequence:
      return run_all(operation.body);
    case Operation::Kind::add_folder:
      process_.map_.add_folder(operation.text);
      break;
    case Operation::Kind::set_flags:
      set_flags(operation);
      break;
    case Operation::Kind::set_variable:
      if (!operation.only_if_unset || process_.variable(operation.text) == nullptr) {
        process_.variables_[operation.text] = {operation.value, operation.where};
        if (operation.text == "PATH") process_.map_.set_path(operation.value);
      }
      break;
    case Operation::Kind::unresolved_load:
      add_once(process_.unresolved_, &operation);
      break;
    case Operation::Kind::fork:
      break;
  }
  return true;
}

void Runner::set_flags(const Operation& operation) {
  const Frame& frame = frames_.back();
  const bool restores = operation.relative && operation.flags == OpenFlags{};
  process_.flags_ = operation.relative ? frame.first_flags | operation.flags : operation.flags;
  process_.flags_set_at_ = restores ? frame.first_flags_set_at : operation.where;
}

bool Runner::dlopen(Opening opening, loader::Index caller) {
  opening.entry = entry_;
  for (const Frame& frame : frames_) opening.imports.push_back(frame.module);
  opening.user_line = user_line();
  opening.guarded = guards_ > 0;
  opening.on_use = on_use_;
  opening.first_new = process_.map_.size();
  opening.result = process_.map_.open(opening.request, opening.flags, caller);
  const bool unwinds = opening.guarded && opening.result.root == loader::none;
  opening.is_guess = opening.is_guess || is_guess_;
  const auto made = std::make_shared<const Opening>(std::move(opening));
  process_.openings_.push_back(made);
  if (made->result.root >= made->first_new) initialise(made->result.root, made->first_new);
  return !unwinds;
}

python::SourceLine Runner::user_line() const {
  if (entry_ == nullptr || entry_->kind != Entry::Kind::script || frames_.empty()) return {};
  const environment::Environment& environment = process_.catalog_->environment();
  const auto is_installed = [&](std::string_view file) {
    const auto holds = [file](const std::string& folder) { return is_within(file, folder); };
    return file.empty() || environment.owner(file) != nullptr ||
           (environment.python &&
            (holds(environment.python->stdlib) || std::ranges::any_of(environment.python->site_folders, holds)));
  };
  std::size_t last = 0;
  while (last + 1 < frames_.size() && !is_installed(frames_[last + 1].line.file)) ++last;
  return frames_[last].line;
}

// The caller's RPATH serves a bare name, which is how ctypes finds the libraries of a conda environment.
loader::Index Runner::ctypes_module() const {
  for (loader::Index index = 0; index < process_.map_.size(); ++index) {
    if (base_name(process_.file(index).path).starts_with("_ctypes.")) return index;
  }
  return loader::none;
}

}  // namespace linkclash::process

// Records operations: those made at import, and those that a module's functions may make later.
#include <utility>

#include "analyser.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::python {
namespace {

using Kind = Operation::Kind;

bool same_effect(const Operation& left, const Operation& right) {
  return left.kind == right.kind && left.module == right.module && left.text == right.text && left.flags == right.flags;
}

bool holds(const Operations& operations, const Operation& wanted) {
  return std::any_of(operations.begin(), operations.end(), [&](const Operation& operation) {
    return same_effect(operation, wanted) || holds(operation.body, wanted) || holds(operation.fallback, wanted);
  });
}

const Operation& sole_effect(const Operation* operation) {
  return operation->body.size() == 1 ? operation->body[0] : *operation;
}

struct Flag {
  std::string_view name;
  std::int64_t on_linux;
  std::int64_t on_macos;  // Negative when there is none.
};

constexpr Flag known_flags[] = {
    {"RTLD_LAZY", 1, 1},      {"RTLD_NOW", 2, 2},       {"RTLD_LOCAL", 0, 4},           {"RTLD_GLOBAL", 0x100, 8},
    {"RTLD_NOLOAD", 4, 0x10}, {"RTLD_DEEPBIND", 8, -1}, {"RTLD_NODELETE", 0x1000, 0x80}};

/// The opens and forks among `operations`, each as an attempt if it was part of one.
Operations opens_and_forks(Operations operations) {
  for (Operation& operation : operations) {
    operation.body = opens_and_forks(std::move(operation.body));
    operation.fallback = opens_and_forks(std::move(operation.fallback));
  }
  std::erase_if(operations, [](const Operation& operation) {
    return operation.kind != Kind::open_library && operation.kind != Kind::fork && operation.body.empty();
  });
  return operations;
}

}  // namespace

Value Recorder::flag_named(std::string_view name) const {
  for (const Flag& flag : known_flags) {
    const std::int64_t bits = target_.is_macos() ? flag.on_macos : flag.on_linux;
    if (flag.name == name && bits >= 0) return Value::integer(bits);
  }
  return Value::unbound();
}

OpenFlags Recorder::to_flags(std::int64_t bits) const {
  const auto is_set = [&](std::string_view name) { return (bits & flag_named(name).number()) != 0; };
  return {is_set("RTLD_GLOBAL"), is_set("RTLD_LOCAL"), is_set("RTLD_LAZY"), is_set("RTLD_DEEPBIND"),
          is_set("RTLD_NOLOAD")};
}

/// The innermost line of a file, but for the user's own module the innermost line of theirs.
SourceLine Recorder::here() {
  const Frame* frame = run_->frame;
  const auto is_elsewhere = [&](const Namespace& scope) {
    return (scope.source != nullptr && scope.source->path().empty()) || (run_->module->is_own && !scope.module->is_own);
  };
  while (frame->caller != nullptr && is_elsewhere(*frame->scope)) frame = frame->caller;
  Source* source = frame->scope->source;
  if (source == nullptr) return {Name(run_->module->module.path), 0};
  return {source->path(), source->line_of(frame->offset)};
}

void Recorder::emit(Operation operation) {
  if (run_->operations->size() >= Budget::most_operations) {
    if (run_->module->module.problem.empty()) run_->module->module.problem = "it loads too much to follow";
    return;
  }
  if (operation.where.file.empty()) operation.where = here();
  run_->operations->push_back(std::move(operation));
}

void Recorder::replay(const Operations& operations) {
  for (Operation operation : operations) {
    if (operation.kind == Kind::import_module) {
      ModuleState& module = py_.registry.state_of(*operation.module);
      if (std::exchange(module.stamp, run_->stamp) == run_->stamp) continue;
      operation.where = {};
    }
    operation.flags.global = operation.flags.global && run_->doubt == 0;
    emit(std::move(operation));
  }
}

void Recorder::open_library(const Value& file, const Value& mode, std::string_view spelling) {
  if (file.is_absent() || (file.is_pathlike() && file.text().empty())) return;  // The program itself.
  const std::string_view name = file.text();
  const bool is_path = contains(name, "/");
  const bool is_unsure = run_->doubt > 0 || file.guessed();
  const bool is_opaque = target_.is_macos() && (name.starts_with("/usr/lib/") || name.starts_with("/System/"));
  const bool is_missing = name.starts_with('/') && !is_opaque && !target_.tree().is_file(name);
  if ((is_missing || name.ends_with(".dll")) && (py_.exceptions.raise("OSError") || run_->surveying)) return;
  // A relative path depends on the working folder.
  if (!file.is_pathlike() || (is_path && name[0] != '/' && name[0] != '@') || (is_missing && is_unsure)) {
    emit({.kind = Kind::unresolved_load, .text = std::string(spelling)});
    return;
  }
  Operation open{
      .kind = Kind::open_library, .where = here(), .text = std::string(name), .flags = to_flags(mode.number())};
  if (run_->surveying || !(is_unsure || mode.guessed())) {
    emit(std::move(open));
    return;
  }
  // After a guess, a bare name might be reported as missing, and a global scope would reach other packages.
  const bool is_doubtful_global = open.flags.global && (run_->doubt > 0 || mode.guessed());
  if (is_doubtful_global || (!is_path && is_unsure)) add_later(*run_->module, {open});
  open.flags.global = open.flags.global && !is_doubtful_global;
  if (is_path || !is_unsure) emit(std::move(open));
}

void Recorder::set_flags(const Value& flags) {
  // Flags that are not known were most likely saved earlier, and are being put back.
  const Value known = flags.is_number() || flags.is(Type::flags) ? flags : Value::flags(0);
  const OpenFlags wanted = to_flags(known.number());
  if (wanted.global && !run_->surveying && (run_->doubt > 0 || flags.guessed())) return;
  run_->flags = known;
  emit({.kind = Kind::set_flags, .flags = wanted, .relative = known.is(Type::flags)});
}

Operations Recorder::trial(const std::function<void()>& work) {
  Operations operations;
  const Budget::Deeper deeper(py_.budget);
  if (run_->trials >= Budget::deepest_trial || deeper.too_deep()) return operations;
  Run& run = *run_;
  const Frame frame = *run.frame;
  const auto saved = std::tuple(run.operations, run.flags, run.doubt, run.epoch, run.raised, run_->guesses);
  const std::size_t first_change = run.undo.size();
  run.operations = &operations;
  run.frame->on_yield = nullptr;
  run.raised = {};
  start_stretch();
  run.epoch = run.stamp;
  ++run.trials;
  work();
  --run.trials;
  for (; run.undo.size() > first_change; run.undo.pop_back()) run.undo.back()();
  std::tie(run.operations, run.flags, run.doubt, run.epoch, run.raised, run_->guesses) = saved;
  *run.frame = frame;
  start_stretch();
  return operations;
}

void Recorder::add_later(ModuleState& module, Operations operations) {
  Operations& later = module.module.later;
  for (Operation& operation : module.is_own ? std::move(operations) : opens_and_forks(std::move(operations))) {
    const Operation& effect = sole_effect(&operation);
    const bool repeats =
        effect.kind == Kind::import_module || effect.kind == Kind::open_library || effect.kind == Kind::fork;
    if (later.size() >= Budget::most_operations ||
        (repeats && (holds(later, effect) || holds(module.module.at_import, effect))))
      continue;
    later.push_back(std::move(operation));
  }
}

void Recorder::settle_later(ModuleState& module) {
  // A branch that was passed over may open what the import went on to open anyway.
  std::erase_if(module.module.later, [&](const Operation& operation) {
    const Operation& effect = sole_effect(&operation);
    return effect.kind == Kind::open_library && holds(module.module.at_import, effect);
  });
}

}  // namespace linkclash::python

// Records operations: those made at import, and those that a module's functions may make later.
#include <ranges>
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
  return any_operation(operations, [&](const Operation& operation) { return same_effect(operation, wanted); });
}

bool is_flags(const Operation& operation) { return operation.kind == Kind::set_flags; }

Operation as_one(Operations operations, std::uint32_t choice) {
  Operation whole{.kind = Kind::sequence, .where = operations.front().where};
  if (operations.size() == 1) {
    whole = std::move(operations.front());
  } else {
    whole.body = std::move(operations);
  }
  whole.choice = choice;
  return whole;
}

/// Joins the neighbours that are one way at a choice.
Operations by_choice(Operations operations) {
  Operations joined;
  for (auto first = operations.begin(); first != operations.end();) {
    const std::uint32_t choice = first->choice;
    const auto end = std::find_if(first + 1, operations.end(),
                                  [&](const Operation& next) { return choice == 0 || next.choice != choice; });
    Operations way(std::make_move_iterator(first), std::make_move_iterator(end));
    for (Operation& operation : way) operation.choice = 0;
    joined.push_back(as_one(std::move(way), choice));
    first = end;
  }
  return joined;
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
    return operation.kind != Kind::open_library && operation.kind != Kind::add_folder && operation.kind != Kind::fork &&
           operation.body.empty();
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
  if (target_.is_windows()) return {.searches_path = (bits & searches_path) != 0};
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
    if (operation.flags.global && run_->doubt > 0 && !run_->surveying) {
      operation.choice = add_alternative({operation}, 0);
      operation.flags.global = false;
    }
    emit(std::move(operation));
  }
}

void Recorder::unfollowed(Unfollowed::Kind kind, std::string_view text, bool may_be_global, SourceLine where) {
  constexpr std::size_t longest_text = 200;
  ModuleState& module = *run_->module;
  if (module.is_standard) return;
  Unfollowed place{.kind = kind,
                   .where = where.file.empty() ? here() : where,
                   .text = std::string(text.substr(0, std::min(text.find('\n'), longest_text))),
                   .may_be_global = may_be_global,
                   .is_own = module.is_own,
                   .at_import = module.stage != ModuleState::Stage::done};
  std::vector<Unfollowed>& places = module.module.unfollowed;
  const auto is_same = [&](const Unfollowed& known) {
    return known.kind == kind && known.where.file == place.where.file && known.may_be_global == may_be_global &&
           (known.where.line == place.where.line || (kind == Unfollowed::Kind::budget && known.text == place.text));
  };
  if (!place.at_import && py_.surveyor.holds_back(place)) return;
  if (places.size() >= Budget::most_unfollowed) {
    if (module.module.problem.empty()) module.module.problem = "too much of it cannot be followed";
  } else if (std::ranges::none_of(places, is_same)) {
    places.push_back(std::move(place));
  }
}

void Recorder::open_library(const Value& file, const Value& mode, std::string_view spelling) {
  if (file.is_absent() || (file.is_pathlike() && file.text().empty())) return;  // The program itself.
  const std::string_view name = file.text();
  const bool is_path = contains(name, "/");
  const bool is_unsure = run_->doubt > 0 || file.guessed();
  const bool is_opaque = target_.is_macos() && (name.starts_with("/usr/lib/") || name.starts_with("/System/"));
  const bool is_missing = name.starts_with('/') && !is_opaque && !target_.tree().is_file(name);
  const bool is_mode_known = !mode.is_bound() || !(mode.is_vague() || mode.guessed());
  const OpenFlags flags = to_flags((mode.is_vague() ? flag_named("RTLD_LOCAL") : mode).number());
  const bool may_be_global =
      flags.global || (!is_mode_known && ((mode.is_vague() && !run_->surveying) || py_.lookahead.mentions_global()));
  if (is_missing && file.guessed()) unfollowed(Unfollowed::Kind::library, spelling);
  if ((is_missing || (name.ends_with(".dll") && !target_.is_windows())) &&
      (py_.exceptions.raise("OSError") || run_->surveying))
    return;
  // A relative path depends on the working folder.
  if (!file.is_pathlike() || (is_path && name[0] != '/' && name[0] != '@') || (is_missing && is_unsure)) {
    unfollowed(Unfollowed::Kind::library, spelling, may_be_global);
    emit({.kind = Kind::unresolved_load, .text = std::string(spelling), .flags = {.global = may_be_global}});
    return;
  }
  ++run_->loads;
  Operation open{.kind = Kind::open_library, .where = here(), .text = std::string(name), .flags = flags};
  Operation global = open;
  global.flags.global = true;
  global.flags.local = false;
  if (run_->surveying) {
    emit(may_be_global ? std::move(global) : std::move(open));
    return;
  }
  // After a guess, a bare name might be reported as missing, and a global scope would reach other packages.
  const bool is_doubtful_global = may_be_global && (run_->doubt > 0 || !is_mode_known);
  const bool is_doubtful_name = !is_path && is_unsure;
  if (is_doubtful_global || is_doubtful_name) open.choice = add_alternative({may_be_global ? global : open}, 0);
  if (file.guessed()) offer_other_builds(open, spelling);
  open.flags.global = open.flags.global && !is_doubtful_global;
  if (!is_doubtful_name) emit(std::move(open));
}

/// A path that rests on a guess is often one of several builds, which have one name and a folder each.
void Recorder::offer_other_builds(Operation& open, std::string_view spelling) {
  unfollowed(Unfollowed::Kind::guess, spelling);
  const auto real_path = open.text.starts_with('/') ? target_.tree().real_path(open.text) : std::nullopt;
  const environment::Package* package = real_path ? target_.environment.owner(*real_path) : nullptr;
  if (package == nullptr || !py_.budget.spend(package->files.size() / Budget::bytes_a_step)) return;
  std::size_t offered = 0;
  for (const environment::PackageFile& file : package->files) {
    if (base_name(file.path) != base_name(open.text) || target_.tree().real_path(file.path) == real_path) continue;
    if (++offered > Budget::most_alternatives) return;
    Operation other = open;
    other.text = file.path;
    open.choice = add_alternative({other}, open.choice);
  }
}

void Recorder::use_package(const ModuleState& module) {
  if (!py_.scope().module->is_own || run_->surveying || run_->trials > 0 || module.is_own || module.is_standard ||
      !module.exists())
    return;
  const std::string_view package = top_name(module.module.name);
  for (const Operation& earlier : std::views::reverse(*run_->operations)) {
    if (earlier.kind != Kind::call_library) break;
    if (earlier.value == package) return;
  }
  emit({.kind = Kind::call_library, .text = "*", .value = std::string(package)});
}

void Recorder::set_flags(const Value& flags, std::string_view spelling) {
  const bool is_known = flags.is_number() || flags.is(Type::flags);
  // Flags that are not known are being put back, if they were changed before.
  const Value known = is_known ? flags : Value::flags(0);
  const bool were_changed = !run_->flags.same_as(Value::flags(0)) || run_->may_have_global_flags;
  if (!is_known && !were_changed && !run_->surveying) unfollowed(Unfollowed::Kind::flags, spelling, true);
  ++run_->loads;
  Operation set{
      .kind = Kind::set_flags, .where = here(), .flags = to_flags(known.number()), .relative = known.is(Type::flags)};
  const bool is_doubtful = set.flags.global
                               ? run_->doubt > 0 || flags.guessed()
                               : is_known && flags.guessed() && !were_changed && py_.lookahead.mentions_global();
  if (is_doubtful && !run_->surveying) {
    set.flags.global = true;
    add_alternative({set}, 0);
    return;
  }
  run_->flags = known;
  emit(std::move(set));
}

Operations Recorder::trial(const std::function<void()>& work) {
  Operations operations;
  const Budget::Deeper deeper(py_.budget);
  if (run_->trials >= Budget::deepest_trial || deeper.too_deep()) {
    if (!run_->surveying) py_.budget.give_up("a fallback", false);
    return operations;
  }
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
  if (later.size() >= Budget::most_operations) {
    if (module.module.problem.empty()) module.module.problem = "it loads too much to follow";
    return;
  }
  // The imports that follow a change of flags are what it is for.
  if (any_operation(operations, sets_global_flags)) {
    const std::uint32_t choice = operations.front().choice;
    for (Operation& operation : operations) operation.choice = 0;
    later.push_back(as_one(std::move(operations), choice));
    return;
  }
  for (Operation& operation :
       module.is_own ? std::move(operations) : by_choice(opens_and_forks(std::move(operations)))) {
    const auto is_new = [&](const Operation& effect) {
      const bool repeats = effect.kind == Kind::import_module || is_open(effect) || effect.kind == Kind::fork;
      return effect.body.empty() && !(repeats && (holds(later, effect) || holds(module.module.at_import, effect)));
    };
    if (any_operation({&operation, 1}, is_new)) later.push_back(std::move(operation));
  }
}

std::uint32_t Recorder::add_alternative(Operations operations, std::uint32_t choice) {
  const bool is_at_import = !run_->surveying && run_->trials == 0;
  const bool sets_flags = any_operation(operations, sets_global_flags);
  // The guess that may have set the flags is likely to be the one that puts them back.
  if (is_at_import && run_->may_have_global_flags && !sets_flags) {
    for (const Operation& operation : operations) {
      if (is_flags(operation)) emit(operation);
    }
  }
  run_->may_have_global_flags = run_->may_have_global_flags || sets_flags;
  // The user's script is run with all that it may do.
  const bool is_choice = sets_flags || (!run_->module->is_own && any_operation(operations, is_open));
  if (is_choice) {
    if (choice == 0) choice = ++choices_;
    for (Operation& operation : operations) operation.choice = choice;
    if (!run_->surveying) emit({.kind = Kind::sequence, .choice = choice});
  }
  add_later(*run_->module, std::move(operations));
  return choice;
}

void Recorder::mark_taken(std::size_t first, std::uint32_t choice) {
  for (; first < run_->operations->size() && choice != 0; ++first) {
    Operation& operation = (*run_->operations)[first];
    if (operation.choice == 0 && any_operation({&operation, 1}, is_open)) operation.choice = choice;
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

#include "comparison.hpp"

#include <ranges>

#include "linkclash/base/error.hpp"

namespace linkclash::rehearsal {
namespace {

using Kind = Stop::Kind;

/// So that one long function does not starve the rest.
constexpr std::int64_t steps_an_optional_root = 30'000;

std::vector<std::string> path_of(World& world) {
  constexpr std::size_t most_places = 16;
  std::vector<std::uint64_t> places = world.evaluator().trail();
  std::erase_if(places, [&](std::uint64_t place) { return world.linker().binary_at(place) == nullptr; });
  if (places.size() > most_places) places.erase(places.begin() + (most_places / 2), places.end() - (most_places / 2));
  std::vector<std::string> path;
  for (const std::uint64_t place : places) {
    std::string name = world.linker().binary_at(place)->describe(place);
    if (path.empty() || path.back() != name) path.push_back(std::move(name));
  }
  return path;
}

std::int64_t as_int(const Value& value) { return static_cast<std::int64_t>(value.sign_extended(4).bits); }

/// An address differs from run to run without harm.
bool is_address(const Value& value) { return value.bits >= addresses::heap.address && value.bits < addresses::caller; }

/// Zero against one or an error code, and neither read from a variable: a check that comes out the other way.
bool is_reversed_verdict(const Value& a, const Value& b) {
  const auto is_code = [](const Value& value) { return as_int(value) <= 1 && !value.is_quantity; };
  return is_code(a) && is_code(b) && (as_int(a) == 0 || as_int(b) == 0);
}

}  // namespace

Comparison::Ending Comparison::attempt(World& world, const Root& root) {
  Budget& budget = world.budget();
  budget.floor = root.is_optional ? std::max<std::int64_t>(budget.left - steps_an_optional_root, 0) : 0;
  try {
    world.begin(root.actor);
    return {.result = root.run(world)};
  } catch (Stop& stop) {
    if (stop.kind == Kind::exit && root.result == Root::Result::status) {
      return {.result = {static_cast<std::uint64_t>(stop.status)}};
    }
    return {std::move(stop)};
  } catch (const MainFound&) {
    return {Stop{Kind::unfollowed, "starts a program"}};
  } catch (const Error& error) {
    return {Stop{Kind::unfollowed, error.what()}};
  }
}

void Comparison::note_unfollowed(Phase phase, std::string why) {
  (phase == Phase::load ? outcome_.followed_load : outcome_.followed_uses) = false;
  if (outcome_.unfollowed.empty()) outcome_.unfollowed = std::move(why);
}

void Comparison::abandon(const Root& root, World& where, const Stop& stop) {
  const std::uint64_t place = where.evaluator().last_instruction();
  const Binary* binary = where.linker().binary_at(place);
  note_unfollowed(root.phase, concat(binary != nullptr ? binary->offset_of(place) : "the code", ' ', stop.what));
  if (root.is_optional || root.actor == nullptr) return;
  for (World* world : {&real_, &control_}) {
    world->forget_reach(*root.actor);
    if (where.actor() != nullptr && where.actor() != root.actor) world->forget_reach(*where.actor());
    add_once(world->progress().initialised, root.actor);
  }
}

void Comparison::report(const Root& root, bool is_certain, std::string what, bool has_trail) {
  Fault fault{root.phase, is_certain, {}, std::move(what)};
  for (const Origin origin : std::views::reverse(real_.memory().crossed())) {
    add_once(fault.symbols, real_.linker().target(origin).name);
  }
  note_unfollowed(root.phase, "");
  is_over_ = is_certain;
  // If none of this pair's references was used, another clash is to blame.
  if (fault.symbols.empty() || (outcome_.fault && !is_certain)) return;
  if (has_trail) fault.path = path_of(real_);
  if (!root.name.empty() && (fault.path.empty() || fault.path.front() != root.name)) {
    fault.path.insert(fault.path.begin(), root.name);
  }
  outcome_.fault = std::move(fault);
}

void Comparison::judge_results(const Root& root, const Value& real, const Value& control) {
  const bool is_status = root.result == Root::Result::status;
  // A `bool` sets only the lowest byte.
  const unsigned size = is_status || !control.cut(4).is_known() ? 1 : 4;
  const Value ours = real.cut(size);
  const Value theirs = control.cut(size);
  if (!theirs.is_known() || is_address(control) || is_address(real)) return;
  if (ours.is_garbage()) {
    return report(root, is_status || is_reversed_verdict(theirs, {}), "returns a value that was never set", false);
  }
  if (!ours.is_known()) return note_unfollowed(root.phase, concat(root.name, " returns an unknown value"));
  if (ours.bits == theirs.bits) return;
  const bool is_certain = is_status ? theirs.bits == 0 : is_reversed_verdict(ours, theirs);
  report(root, is_certain,
         concat(is_status ? "exits with status " : "returns ", as_int(ours), " in place of ", as_int(theirs)), false);
}

void Comparison::judge(const Root& root, const Ending& real, const Ending& control) {
  if (!real.stop) {
    if (root.result != Root::Result::nothing) judge_results(root, real.result, control.result);
    return;
  }
  const Stop& stop = *real.stop;
  if (stop.kind != Kind::unfollowed) {
    report(root, stop.kind == Kind::fault || stop.status != 0, stop.what, true);
  }
  if (!is_over_) abandon(root, real_, stop);
}

void Comparison::play(const Root& root) {
  Budget& budget = real_.budget();
  if (budget.left <= 0) is_over_ = true;
  if (is_over_) return note_unfollowed(root.phase, outcome_.fault ? "" : "the code takes too many steps");
  std::optional<std::pair<Progress, Progress>> checkpoint;
  if (root.is_optional) {
    checkpoint.emplace(real_.progress(), control_.progress());
    budget.left -= static_cast<std::int64_t>(real_.memory().weight() / 2);
  }
  const Ending control = attempt(control_, root);
  const Ending real = control.stop ? control : attempt(real_, root);
  if (control.stop) {
    abandon(root, control_, *control.stop);
  } else {
    judge(root, real, control);
  }
  if (!real.stop) return;
  constexpr std::int64_t steps_a_stop = 200;
  budget.left -= steps_a_stop;
  if (checkpoint) std::tie(real_.progress(), control_.progress()) = std::move(*checkpoint);
}

}  // namespace linkclash::rehearsal

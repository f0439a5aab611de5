// Which symbols a function, or a file's initialisers, make use of.
#include "../damage.hpp"
#include "linkclash/binary/code.hpp"
#include "sieve.hpp"
#include "walker.hpp"

namespace linkclash::binary {
namespace {

using code::Machine;
using code::Value;
using code::Walker;

using Names = std::set<std::string_view>;

std::vector<Name> interned(const Names& names) { return {names.begin(), names.end()}; }

struct Uses final : code::Observer {
  bool wants_to_enter(std::uint64_t function, int depth_left) override {
    return !sieve || sieve->passes(function, depth_left);
  }

  void on_address_taken(const Slot& slot) override { addressed.insert(slot.symbol); }

  void on_call(const Value& callee, const Machine& machine) override {
    if (callee.kind != Value::Kind::symbol) return;
    called.insert(callee.slot->symbol);
    if (callee.slot->symbol != "__cxa_atexit") return;
    const Value& object = machine.argument(1);
    if (object.kind == Value::Kind::symbol) {
      destroyed.insert(object.slot->symbol);
    } else if (object.address() != 0) {
      destroyed_addresses.insert(object.address());
    } else if (machine.argument(0).kind == Value::Kind::constant) {
      array_destructors.push_back(machine.argument(0).address());
    }
  }

  std::optional<code::Sieve> sieve;
  Names addressed;
  Names called;
  Names destroyed;
  std::set<std::uint64_t> destroyed_addresses;   ///< A program names its own objects directly, with no slot.
  std::vector<std::uint64_t> array_destructors;  ///< These take no argument: each knows its array.
};

Names destroyed_objects(const Object& object, const Uses& uses) {
  Uses by_destructors;
  Walker(object, {.depth = 0, .instructions = 50'000}).walk(uses.array_destructors, by_destructors);
  Names destroyed = uses.destroyed;
  for (const Symbol& symbol : object.symbols()) {
    if (!symbol.writable) continue;
    // An inlined destructor also refers to what its class shares, such as the empty string; those are never strong.
    const bool is_array = symbol.linkage == Linkage::global && by_destructors.addressed.contains(symbol.name) &&
                          uses.addressed.contains(symbol.name);
    if (is_array || uses.destroyed_addresses.contains(symbol.value)) destroyed.insert(symbol.name);
  }
  return destroyed;
}

struct Results final : code::Observer {
  void on_call(const Value& /*callee*/, const Machine& /*machine*/) override { values.insert(std::nullopt); }

  void on_return(const Machine& machine) override {
    const Value& result = machine.result();
    const bool is_known = result.kind == Value::Kind::constant || result.address() != 0;
    values.insert(is_known ? std::optional(result.address()) : std::nullopt);
  }

  std::set<std::optional<std::uint64_t>> values;
};

bool has_code(const Object& object, const Symbol& function) {
  return Walker::can_walk(object) && function.defined && !function.absolute && !function.reexported;
}

}  // namespace

Initialisation initialisation(const Object& object, std::span<const Name> concerning) {
  if (!Walker::can_walk(object)) return {};
  return empty_if_damaged([&]() -> Initialisation {
    // Unoptimised code takes two calls to reach a constructor.
    constexpr int depth = 3;
    Uses uses;
    if (!concerning.empty()) uses.sieve.emplace(code::sieve_for(object, concerning));
    std::vector<std::uint64_t> functions = object.image().initialisers();
    std::erase_if(functions, [&](std::uint64_t function) { return !uses.wants_to_enter(function, depth); });
    Walker(object, {.depth = depth, .instructions = 400'000}).walk(functions, uses);
    return {interned(destroyed_objects(object, uses)), interned(uses.addressed), interned(uses.called)};
  });
}

std::vector<Name> symbols_used_by(const Object& object, const Symbol& function, int depth) {
  if (!has_code(object, function)) return {};
  return empty_if_damaged([&] {
    Uses uses;
    Walker(object, {.depth = depth, .instructions = 50'000}).walk({function.value}, uses);
    uses.called.merge(uses.addressed);
    return interned(uses.called);
  });
}

std::optional<std::uint64_t> returned_constant(const Object& object, const Symbol& function) {
  if (!has_code(object, function)) return std::nullopt;
  return empty_if_damaged([&] {
    Results results;
    Walker(object, {.depth = 0, .instructions = 200}).walk({function.value}, results);
    return results.values.size() == 1 ? *results.values.begin() : std::nullopt;
  });
}

}  // namespace linkclash::binary

// Whether a global object takes heap memory as it is constructed. A compiler emits each object's construction and then
// its __cxa_atexit call, so the calls just before that one are the evidence.
#include <array>
#include <utility>

#include "../damage.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/code.hpp"
#include "sieve.hpp"
#include "walker.hpp"

namespace linkclash::binary {
namespace {

using code::Machine;
using code::Value;
using code::Walker;

std::string_view name_of(const Value& value) { return value.kind == Value::Kind::symbol ? value.slot->symbol : ""; }

bool is_allocator(std::string_view name) {
  constexpr auto functions = std::to_array<std::string_view>({"malloc", "calloc", "strdup", "_Znwm", "_Znam"});
  return has(functions, name) || contains(name, "9_M_createE") || contains(name, "9_S_createE");
}

struct Allocations final : code::Observer {
  void on_call(const Value& callee, const Machine& /*machine*/) override {
    seen = seen || is_allocator(name_of(callee));
  }

  bool seen = false;
};

/// The last call before an object's destructor is registered, but for those to the C library.
struct LastCall {
  Value callee;
  Value self;
  Value argument;
};

struct Registration {
  Value object;
  Value destructor;
  LastCall last;
};

struct Registrations final : code::Observer {
  bool wants_to_enter(std::uint64_t function, int depth_left) override {
    return !sieve || sieve->passes(function, depth_left);
  }

  void on_call(const Value& callee, const Machine& machine) override {
    const std::string_view name = name_of(callee);
    if (name == "__cxa_atexit") {
      found.push_back({machine.argument(1), machine.argument(0), std::exchange(last, {})});
    } else if (is_allocator(name) || name.empty() ||
               (name.starts_with("_Z") && !name.starts_with("_ZNSa") && !contains(name, "allocatorIcED"))) {
      last = {callee, machine.argument(0), machine.argument(1)};
    }
  }
  void on_return(const Machine& /*machine*/) override { last = {}; }

  std::optional<code::Sieve> sieve;
  LastCall last;
  std::vector<Registration> found;
};

/// Locks and condition variables hand their work to the C library's thread functions, and own no memory.
struct Releases final : code::Observer {
  void on_not_entered(const Value& callee, const Machine& /*machine*/) override {
    seen = seen || !(name_of(callee).starts_with("pthread_") || name_of(callee) == "__stack_chk_fail");
  }

  bool seen = false;
};

bool releases_nothing(const Object& object, const Value& destructor) {
  // libc++ keeps the destructors of its locks to itself.
  if (destructor.address() == 0) return contains(name_of(destructor), "mutexD");
  Releases releases;
  return Walker(object, {.depth = 3, .instructions = 2000}).walk({destructor.address()}, releases) && !releases.seen;
}

Holds contents(const Object& object, const Registration& registration) {
  const auto& [callee, self, argument] = registration.last;
  if (is_allocator(name_of(callee))) return Holds::memory;
  const bool is_constructor = self.address() == registration.object.address();
  // A string keeps up to 15 characters within itself, so its constructor's call to the allocator proves nothing.
  constexpr std::size_t short_string = 15;
  if (matches_any({"_ZNSt7__cxx1112basic_string*", "_ZNSt3__112basic_string*", "_ZNSs*"},
                  name_of(registration.destructor))) {
    const std::string_view text = is_constructor && argument.address() != 0 ? object.bytes_at(argument.address()) : "";
    const bool is_long =
        text.size() > short_string && text.substr(0, short_string + 1).find('\0') == std::string_view::npos;
    return is_long ? Holds::memory : Holds::nothing;
  }
  if (releases_nothing(object, registration.destructor)) return Holds::nothing;
  Allocations allocations;
  if (is_constructor && callee.address() != 0)
    Walker(object, {.depth = 0, .instructions = 2000}).walk({callee.address()}, allocations);
  return allocations.seen ? Holds::memory : Holds::unknown;
}

}  // namespace

std::vector<Construction> constructions(const Object& object, std::span<const Name> concerning) {
  if (!Walker::can_walk(object)) return {};
  return empty_if_damaged([&] {
    Registrations registrations;
    constexpr int depth = 3;
    if (!concerning.empty()) registrations.sieve.emplace(code::sieve_for(object, concerning));
    std::vector<std::uint64_t> functions = object.image().initialisers();
    std::erase_if(functions, [&](std::uint64_t function) { return !registrations.wants_to_enter(function, depth); });
    Walker(object, {.depth = depth, .instructions = 400'000}).walk(functions, registrations);
    std::unordered_map<std::uint64_t, Name> exported;
    for (const Symbol& symbol : object.symbols()) {
      if (symbol.defined && symbol.writable) exported.emplace(symbol.value, symbol.name);
    }
    std::vector<Construction> found;
    for (const Registration& registration : registrations.found) {
      const auto name = exported.find(registration.object.address());
      if (name == exported.end()) continue;
      found.push_back({name->second, contents(object, registration)});
    }
    return found;
  });
}

}  // namespace linkclash::binary

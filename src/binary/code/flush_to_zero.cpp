// Finds code that turns on flush-to-zero while a file is loaded, and does not turn it off again.
#include "../damage.hpp"
#include "linkclash/binary/code.hpp"
#include "linkclash/binary/python_module.hpp"
#include "roots.hpp"
#include "sieve.hpp"
#include "walker.hpp"

namespace linkclash::binary {
namespace {

using code::Machine;
using code::Sieve;
using code::Value;
using code::Walker;

constexpr int call_depth = 2;
/// A module's init function holds all its top-level statements, so it can be long.
constexpr std::uint64_t module_function_size = 256U << 10;

constexpr Sieve::Limits sieve_limits = {.function_size = 2048, .callees = 512, .bytes = 512U << 10};

Sieve make_sieve(const Object& object) { return {object, code::writes_float_mode(object.header().arch), sieve_limits}; }

/// Any write that may clear the bits counts as restoring them, on whichever path, to avoid false alarms.
class ModeWatcher final : public code::Observer {
 public:
  ModeWatcher(Sieve& sieve, std::uint64_t bits) : sieve_(sieve), bits_(bits) {}

  [[nodiscard]] bool leaves_flushing_on() const { return sets_ && !restores_; }

  void on_float_mode_written(const Value& mode) override {
    const bool edits_other_bits = mode.from_float_mode != UINT32_MAX && (mode.from_float_mode & bits_) == bits_;
    if ((mode.known_ones() & bits_) != 0) {
      sets_ = true;
    } else if (!edits_other_bits) {
      restores_ = true;
    }
  }

  void on_call(const Value& callee, const Machine& /*machine*/) override {
    const std::string_view name = callee.slot != nullptr ? callee.slot->symbol : "";
    if (name == "fesetenv" || name == "feupdateenv" || name == "fesetmode") restores_ = true;
  }

  bool wants_to_enter(std::uint64_t function, int depth_left) override { return sieve_.passes(function, depth_left); }

 private:
  Sieve& sieve_;
  std::uint64_t bits_;
  bool sets_ = false;
  bool restores_ = false;
};

class Search {
 public:
  explicit Search(const Object& object) : object_(object), sieve_(make_sieve(object)) {}

  std::optional<std::string> in_initialisers() {
    for (const std::uint64_t function : object_.image().initialisers()) {
      if (leaves_flushing_on(function, sieve_limits.function_size)) return "an initialiser";
    }
    return std::nullopt;
  }

  std::optional<std::string> in_module_functions() {
    static const Name multi_phase("PyModuleDef_Init");
    static const Name single_phase("PyModule_Create2");
    const bool has_phases = object_.imports(multi_phase);
    if (!has_phases && !object_.imports(single_phase)) return std::nullopt;
    int modules_left = 256;
    for (const Symbol& symbol : object_.symbols()) {
      if (!symbol.defined || !is_module_entry_point(symbol.name)) continue;
      if (modules_left-- == 0) break;
      std::vector<std::uint64_t> functions =
          has_phases ? code::exec_functions(object_, symbol.value) : std::vector<std::uint64_t>();
      functions.push_back(symbol.value);
      for (const std::uint64_t function : functions) {
        if (leaves_flushing_on(function, module_function_size)) return symbol.name.str();
      }
    }
    return std::nullopt;
  }

 private:
  bool leaves_flushing_on(std::uint64_t function, std::uint64_t size) {
    if (!sieve_.passes(function, call_depth, size)) return false;
    if (!walker_) walker_.emplace(object_, Walker::Limits{call_depth, 100'000, true});
    Sieve fresh = make_sieve(object_);
    ModeWatcher watcher(fresh, walker_->convention().flush_to_zero);
    // A walk that was cut short may have missed the code that restores the mode.
    return walker_->walk({function}, watcher) && watcher.leaves_flushing_on();
  }

  const Object& object_;
  Sieve sieve_;
  std::optional<Walker> walker_;
};

}  // namespace

std::optional<std::string> flush_to_zero_source(const Object& object) {
  if (!Walker::can_walk(object)) return std::nullopt;
  return empty_if_damaged([&] {
    const std::optional<std::string> source = Search(object).in_initialisers();
    return source ? source : Search(object).in_module_functions();
  });
}

}  // namespace linkclash::binary

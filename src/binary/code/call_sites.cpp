#include "linkclash/binary/call_sites.hpp"

#include <algorithm>
#include <set>

#include <utility>
#include "../symbol_table.hpp"
#include "arguments.hpp"
#include "linkclash/base/text.hpp"
#include "referrers.hpp"
#include "walker.hpp"

namespace linkclash::binary {
namespace {

using code::Value;
using code::Walker;
using Functions = std::set<std::uint64_t>;

constexpr int most_wrappers = 3;
constexpr std::size_t most_instructions = 300'000;

class Collector final : public code::Observer {
 public:
  Collector(const Object& object, Name callee) : object_(object), name_(callee), walker_(object, limits) {}

  /// A function that the allowance does not cover is a site of which nothing is known.
  std::vector<CallSite> sites_in(std::uint64_t function) {
    function_ = function;
    if (!walker_.walk({function}, *this)) sites_.push_back({function});
    return std::exchange(sites_, {});
  }

  /// Returns whether it is new.
  bool add_wrapper(std::uint64_t function) { return wrappers_.insert(function).second; }

  void on_call(const Value& callee, const code::Machine& machine) override {
    if (callee.slot != nullptr && callee.slot->symbol == name_.view())
      add_once(sites_, code::site_of(object_, function_, machine));
  }

  bool wants_to_enter(std::uint64_t function, int /*depth_left*/) override { return wrappers_.contains(function); }

 private:
  static constexpr Walker::Limits limits{
      .depth = most_wrappers, .instructions = most_instructions, .tells_arguments_apart = true, .names_objects = true};

  const Object& object_;
  Name name_;
  Functions wrappers_;
  Walker walker_;
  std::uint64_t function_ = 0;
  std::vector<CallSite> sites_;
};

bool is_exported(const Object& object, std::uint64_t function) {
  return std::ranges::any_of(object.symbols(),
                             [&](const Symbol& symbol) { return symbol.defined && symbol.value == function; });
}

/// Each wrapper costs a search, so in a large file only the code that was linked near it is searched.
FunctionRange neighbourhood(const Object& object, std::uint64_t function) {
  constexpr std::uint64_t near = 4 << 20;
  if (object.content().size() <= 4 * near) return code::everywhere;
  return {function - std::min(function, near), function + near};
}

std::vector<CallSite> follow_wrappers(const Object& object, Name callee, std::size_t wanted) {
  Collector collector(object, callee);
  std::vector<CallSite> sites;
  std::vector<std::uint64_t> functions = code::functions_at(object, code::callers_of(object, std::array{callee}));
  for (int level = 0; !functions.empty(); ++level) {
    std::vector<std::uint64_t> next;
    for (const std::uint64_t function : functions) {
      for (const CallSite& site : collector.sites_in(function)) {
        const bool wraps = std::ranges::any_of(std::span(site.arguments).first(wanted), &Argument::is_handed_in);
        if (!wraps || level == most_wrappers) {
          add_once(sites, site);
        } else if (collector.add_wrapper(function)) {
          const FunctionRange within = neighbourhood(object, function);
          const std::vector<std::uint64_t> callers = code::callers_of(object, function, within);
          if (callers.empty() || within.end != UINT64_MAX || is_exported(object, function)) add_once(sites, site);
          next.insert(next.end(), callers.begin(), callers.end());
        }
      }
    }
    functions = code::functions_at(object, next);
  }
  return sites;
}

}  // namespace

std::vector<CallSite> call_sites(const Object& object, Name callee, std::size_t wanted) {
  if (!Walker::can_walk(object)) return {};
  return empty_if_damaged([&] { return follow_wrappers(object, callee, wanted); });
}

}  // namespace linkclash::binary

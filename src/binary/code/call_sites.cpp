#include "linkclash/binary/call_sites.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "../damage.hpp"
#include "arguments.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/references.hpp"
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

template <typename Key>
std::vector<std::uint64_t> listed(const std::unordered_map<Key, std::vector<std::uint64_t>>& callers, Key key) {
  const auto found = callers.find(key);
  return found != callers.end() ? found->second : std::vector<std::uint64_t>();
}

/// Searches the whole file, unless it is given a tree.
std::vector<CallSite> follow_wrappers(const Object& object, Name callee, std::size_t wanted, const CallTree* tree) {
  Collector collector(object, callee);
  std::vector<CallSite> sites;
  std::vector<std::uint64_t> functions = code::functions_at(
      object, tree != nullptr ? listed(tree->callers_by_name, callee) : code::callers_of(object, std::array{callee}));
  for (int level = 0; !functions.empty(); ++level) {
    std::vector<std::uint64_t> next;
    for (const std::uint64_t function : functions) {
      for (const CallSite& site : collector.sites_in(function)) {
        const bool wraps = std::ranges::any_of(std::span(site.arguments).first(wanted), &Argument::is_handed_in);
        if (!wraps || level == most_wrappers) {
          add_once(sites, site);
        } else if (collector.add_wrapper(function)) {
          const FunctionRange within = neighbourhood(object, function);
          const std::vector<std::uint64_t> callers =
              tree != nullptr ? listed(tree->callers, function) : code::callers_of(object, function, within);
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
  if (!Walker::can_find_calls(object)) return {};
  return empty_if_damaged([&] { return follow_wrappers(object, callee, wanted, nullptr); });
}

std::vector<CallSite> call_sites(const Object& object, Name callee, std::size_t wanted, const CallTree& tree) {
  if (!Walker::can_find_calls(object)) return {};
  return empty_if_damaged([&] { return follow_wrappers(object, callee, wanted, &tree); });
}

CallTree call_tree(const Object& object, const std::vector<std::uint64_t>& roots) {
  constexpr std::uint64_t most_bytes = 1 << 20;
  CallTree tree;
  std::deque<std::uint64_t> queue;
  for (const std::uint64_t root : roots) {
    if (tree.depths.emplace(root, 0).second) queue.push_back(root);
  }
  for (std::uint64_t bytes = 0; !queue.empty() && bytes < most_bytes; queue.pop_front()) {
    const std::uint64_t function = queue.front();
    References found = references_of(object, function);
    bytes += found.bytes;
    for (const Name name : found.called) {
      tree.callers_by_name[name].push_back(function);
      for (const Symbol* own : object.definitions(name)) found.calls.push_back(own->value);
    }
    for (const std::uint64_t callee : found.calls) {
      tree.callers[callee].push_back(function);
      if (tree.depths.emplace(callee, tree.depths.at(function) + 1).second) queue.push_back(callee);
    }
  }
  return tree;
}

}  // namespace linkclash::binary

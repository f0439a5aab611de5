#include "linkclash/advice/isolation.hpp"

#include <map>
#include <set>

#include "colouring.hpp"
#include "linkclash/advice/solver.hpp"
#include "linkclash/advice/user_source.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::advice {
namespace {

using grade::Draft;
using grade::Drafts;
using process::Entry;
using Pairs = std::vector<std::pair<std::size_t, std::size_t>>;

/// Test files that load the clashing packages alike, so that one can stand for all.
struct Kind {
  Order tests;
  Order conftests;
  Drafts own_clashes;
};

/// A library that is merely missing fails its own import, and harms no other test.
bool is_clash(const Draft& draft) {
  return draft.severity == Severity::error && !draft.rule.starts_with("missing-") && draft.rule != "wrong-architecture";
}

std::vector<std::string> names_of(const Order& entries) {
  std::vector<std::string> names;
  for (const Entry* entry : entries) names.push_back(entry->name);
  return names;
}

class Isolator {
 public:
  Isolator(grade::Trials& trials, const Drafts& findings, std::span<const Entry* const> tests)
      : context_(trials.context()), trials_(trials), findings_(findings), tests_(tests.begin(), tests.end()) {}

  Isolation run() {
    find_suspects();
    sort_into_kinds();
    for (std::size_t one = 0; one < kinds_.size(); ++one) {
      for (const Draft& clash : kinds_[one].own_clashes) record(TestConflict::Remedy::none, one, one, clash);
      for (std::size_t other = one + 1; other < kinds_.size(); ++other) compare(one, other);
    }
    const auto accepts = [this](const Members& members) {
      const Arrangement arrangement = arrange(members);
      return arrangement.cycle.empty() && arrangement.unavoidable.empty();
    };
    for (const Members& members : colour(kinds_.size(), conflicts_, accepts))
      result_.groups.push_back(group_of(members));
    return std::move(result_);
  }

 private:
  Drafts clashes(const Order& order) {
    Drafts drafts = trials_.of(order);
    std::erase_if(drafts, [](const Draft& draft) { return !is_clash(draft); });
    return drafts;
  }

  /// The owners of the files in any clash that the environment allows, or that the tests' own loads add.
  void find_suspects() {
    const auto suspect = [this](const Drafts& drafts) {
      for (const Draft& draft : drafts) {
        if (draft.severity == Severity::note) continue;
        for (const loader::File* file : draft.involved) suspects_.insert(facts::owner_name(*file));
      }
    };
    suspect(findings_);
    suspect(clashes(tests_));
    suspect(clashes({tests_.rbegin(), tests_.rend()}));
  }

  /// Equal for processes that load the suspects' files, and the system libraries that those bring, in the same way.
  [[nodiscard]] std::string signature(const process::Process& process) const {
    std::string text = process.import_flags().global ? "global" : "";
    if (process.variable(context_.rules.runtimes.openmp.registration.override) != nullptr) text += " override";
    for (loader::Index index = 0; index < process.map().size(); ++index) {
      const loader::File& file = process.file(index);
      const loader::Index root = process.map()[index].root;
      const loader::File& cause = file.in_target || root == loader::none ? file : process.file(root);
      if (!suspects_.contains(facts::owner_name(cause))) continue;
      text +=
          concat(' ', file.id, process.map().is_global(index) ? "g" : "", process.opening_of(index).on_use ? "u" : "");
    }
    return text;
  }

  Order conftests_of(const Entry& test) {
    Order entries;
    for (const python::Operation& operation : test.module->at_import) {
      if (operation.module == nullptr || !operation.module->path.ends_with("/conftest.py")) continue;
      const Entry*& entry = conftests_[operation.module];
      if (entry == nullptr) entry = &context_.simulator.script(operation.module->path);
      entries.push_back(entry);
    }
    return entries;
  }

  void sort_into_kinds() {
    std::map<std::string, std::size_t> places;
    for (const Entry* test : tests_) {
      const Order conftests = conftests_of(*test);
      const std::string loads =
          concat(signature(context_.simulator.run(conftests)), '|', signature(context_.simulator.run({&test, 1})));
      const auto [place, is_new] = places.emplace(loads, kinds_.size());
      if (is_new) kinds_.push_back({.conftests = conftests, .own_clashes = clashes({test})});
      kinds_[place->second].tests.push_back(test);
      kind_of_.emplace(test, place->second);
      positions_.emplace(test, positions_.size());
    }
  }

  /// The clashes of test files in this order, after the modules `early`, other than one that each of them has alone.
  Drafts new_clashes(const Order& tests, Order early = {}) {
    // Given files by name, pytest imports the conftest.py files of them all before the first test file.
    for (const Entry* test : tests) std::ranges::copy(kind_of(test).conftests, std::back_inserter(early));
    std::ranges::copy(tests, std::back_inserter(early));
    Drafts drafts = clashes(early);
    std::erase_if(drafts, [&](const Draft& clash) {
      return std::ranges::all_of(tests, [&](const Entry* test) { return has_alone(kind_of(test), clash); });
    });
    return drafts;
  }

  [[nodiscard]] const Kind& kind_of(const Entry* test) const { return kinds_[kind_of_.at(test)]; }
  static bool has_alone(const Kind& kind, const Draft& clash) {
    return has(kind.own_clashes, clash.fingerprint, &Draft::fingerprint);
  }

  /// One test file stands for each kind.
  Arrangement arrange(const Members& members) {
    Order tests;
    std::vector<Order> suspects;
    for (const std::size_t member : members) tests.push_back(kinds_[member].tests.front());
    for (const Entry* first : tests) {
      for (const Entry* second : tests) {
        if (first != second) suspects.push_back({first, second});
      }
    }
    const Solver solver([this](const Order& order) -> const Drafts& {
      const auto [place, is_new] = tried_.try_emplace(order);
      if (is_new) place->second = new_clashes(order);
      return place->second;
    });
    return solver.arrange(tests, suspects);
  }

  void compare(std::size_t one, std::size_t other) {
    const Arrangement arrangement = arrange({one, other});
    if (!arrangement.cycle.empty() || !arrangement.unavoidable.empty()) {
      conflicts_.emplace_back(one, other);
      const Draft& clash = arrangement.cycle.empty() ? arrangement.unavoidable.front() : arrangement.cycle.front().harm;
      if (!has_alone(kinds_[one], clash) && !has_alone(kinds_[other], clash))
        record(TestConflict::Remedy::separate, one, other, clash);
    } else if (!arrangement.precedences.empty()) {
      const auto& [first, second, clash] = arrangement.precedences.front();
      record(TestConflict::Remedy::order, kind_of_.at(first), kind_of_.at(second), clash);
    }
  }

  void record(TestConflict::Remedy remedy, std::size_t one, std::size_t other, const Draft& clash) {
    result_.conflicts.push_back({
        .remedy = remedy,
        .files = names_of(kinds_[one].tests),
        .others = one != other ? names_of(kinds_[other].tests) : std::vector<std::string>(),
        .finding = as_triggered(clash, general_finding(findings_, clash)),
    });
  }

  /// The modules that the findings say to import early, if that makes even the reversed order safe.
  std::vector<std::string> modules_to_import_first(const Order& order) {
    Order early;
    const Order reversed(order.rbegin(), order.rend());
    for (Drafts left = new_clashes(reversed); !left.empty(); left = new_clashes(reversed, early)) {
      const Draft* general = general_finding(findings_, left.front());
      if (general == nullptr) return {};
      const auto module = std::ranges::find_if(general->safe_order, [&](const std::string& name) {
        return !has(early, name, &Entry::name) && name != general->bad_order.front();
      });
      if (module == general->safe_order.end()) return {};
      early.push_back(&context_.simulator.entry_named(*module));
    }
    return new_clashes(order, early).empty() ? names_of(early) : std::vector<std::string>();
  }

  TestGroup group_of(const Members& members) {
    const Arrangement arrangement = arrange(members);
    TestGroup group{.order_matters = !arrangement.precedences.empty()};
    Order tests;
    for (const Entry* test : arrangement.order) std::ranges::copy(kind_of(test).tests, std::back_inserter(tests));
    if (group.order_matters) {
      group.import_first = modules_to_import_first(arrangement.order);
    } else {
      std::ranges::sort(tests, {}, [this](const Entry* test) { return positions_.at(test); });
    }
    group.files = names_of(tests);
    return group;
  }

  const facts::Context& context_;
  grade::Trials& trials_;
  const Drafts& findings_;
  Order tests_;
  std::set<std::string> suspects_;
  std::map<const python::Module*, const Entry*> conftests_;
  std::vector<Kind> kinds_;
  std::map<const Entry*, std::size_t> kind_of_;
  std::map<const Entry*, std::size_t> positions_;  ///< In the order that the tests were given.
  std::map<Order, Drafts> tried_;
  Pairs conflicts_;
  Isolation result_;
};

}  // namespace

Isolation isolate(grade::Trials& trials, const Drafts& findings, std::span<const Entry* const> tests) {
  return Isolator(trials, findings, tests).run();
}

}  // namespace linkclash::advice

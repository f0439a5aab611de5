#include "linkclash/advice/isolation.hpp"

#include <map>
#include <set>

#include "colouring.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/check/user_source.hpp"
#include "precedence.hpp"

namespace linkclash::advice {
namespace {

using check::Draft;
using check::Drafts;
using process::Entry;
using Entries = std::vector<const Entry*>;
using Pairs = std::vector<std::pair<std::size_t, std::size_t>>;

/// Test files that load the clashing packages alike, so that one can stand for all.
struct Kind {
  Entries tests;
  Entries conftests;
  Drafts own_clashes;
};

/// A library that is merely missing fails its own import, and harms no other test.
bool is_clash(const Draft& draft) {
  return draft.severity == Severity::error && !draft.rule.starts_with("missing-") && draft.rule != "wrong-architecture";
}

std::vector<std::string> names_of(const Entries& entries) {
  std::vector<std::string> names;
  for (const Entry* entry : entries) names.push_back(entry->name);
  return names;
}

class Isolator {
 public:
  Isolator(const check::Context& context, check::Checker& checker, std::span<const Entry* const> tests)
      : context_(context), checker_(checker), tests_(tests.begin(), tests.end()) {}

  Isolation run() {
    find_suspects();
    sort_into_kinds();
    for (std::size_t one = 0; one < kinds_.size(); ++one) {
      for (const Draft& clash : kinds_[one].own_clashes) record(TestConflict::Remedy::none, one, one, clash);
      for (std::size_t other = one + 1; other < kinds_.size(); ++other) compare(one, other);
    }
    const auto accepts = [this](const Members& members) {
      const std::optional<Members> order = ordered(members);
      return order && !new_clash(*order);
    };
    for (const Members& members : colour(kinds_.size(), conflicts_, accepts))
      result_.groups.push_back(group_of(members));
    return std::move(result_);
  }

 private:
  Drafts clashes(const Entries& order) {
    Drafts drafts = checker_.inspect(context_.simulator.run(order));
    std::erase_if(drafts, [](const Draft& draft) { return !is_clash(draft); });
    return drafts;
  }

  /// The owners of the files in any clash that the environment allows, or that the tests' own loads add.
  void find_suspects() {
    const auto suspect = [this](const Drafts& drafts) {
      for (const Draft& draft : drafts) {
        if (draft.severity == Severity::note) continue;
        for (const loader::File* file : draft.involved) suspects_.insert(check::owner_name(*file));
      }
    };
    suspect(checker_.findings());
    suspect(clashes(tests_));
    suspect(clashes({tests_.rbegin(), tests_.rend()}));
  }

  /// What a test does with the suspects' files, and which system libraries those are the first to load.
  [[nodiscard]] std::string signature(const process::Process& process) const {
    std::string text = process.import_flags().global ? "global" : "";
    if (process.variable("KMP_DUPLICATE_LIB_OK") != nullptr) text += " override";
    for (loader::Index index = 0; index < process.map().size(); ++index) {
      const loader::File& file = process.file(index);
      const loader::Index root = process.map()[index].root;
      const loader::File& cause = file.in_target || root == loader::none ? file : process.file(root);
      if (!suspects_.contains(check::owner_name(cause))) continue;
      text +=
          concat(' ', file.id, process.map().is_global(index) ? "g" : "", process.opening_of(index).on_use ? "u" : "");
    }
    return text;
  }

  Entries conftests_of(const Entry& test) {
    Entries entries;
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
      const Entries conftests = conftests_of(*test);
      const std::string loads =
          concat(signature(context_.simulator.run(conftests)), '|', signature(context_.simulator.run({&test, 1})));
      const auto [place, is_new] = places.emplace(loads, kinds_.size());
      if (is_new) kinds_.push_back({.conftests = conftests, .own_clashes = clashes({test})});
      kinds_[place->second].tests.push_back(test);
    }
  }

  /// A clash of these kinds in this order, other than one that each of them has alone.
  std::optional<Draft> new_clash(const Members& order, Entries entries = {}) {
    // Given files by name, pytest imports the conftest.py files of them all before the first test file.
    for (const std::size_t kind : order)
      entries.insert(entries.end(), kinds_[kind].conftests.begin(), kinds_[kind].conftests.end());
    for (const std::size_t kind : order) entries.push_back(kinds_[kind].tests.front());
    for (Draft& clash : clashes(entries)) {
      const auto has_it = [&](std::size_t kind) {
        return has(kinds_[kind].own_clashes, clash.fingerprint, &Draft::fingerprint);
      };
      if (!std::ranges::all_of(order, has_it)) return std::move(clash);
    }
    return std::nullopt;
  }

  void compare(std::size_t one, std::size_t other) {
    const std::optional<Draft> forward = new_clash({one, other});
    const std::optional<Draft> backward = new_clash({other, one});
    if (forward && backward) {
      conflicts_.emplace_back(one, other);
      const bool is_reported = has(kinds_[one].own_clashes, forward->fingerprint, &Draft::fingerprint) ||
                               has(kinds_[other].own_clashes, forward->fingerprint, &Draft::fingerprint);
      if (!is_reported) record(TestConflict::Remedy::separate, one, other, *forward);
    } else if (forward || backward) {
      if (forward) std::swap(one, other);
      precedences_.emplace_back(one, other);
      record(TestConflict::Remedy::order, one, other, forward ? *forward : *backward);
    }
  }

  void record(TestConflict::Remedy remedy, std::size_t one, std::size_t other, const Draft& clash) {
    const auto general = std::ranges::find(checker_.findings(), clash.fingerprint, &Draft::fingerprint);
    result_.conflicts.push_back({
        .remedy = remedy,
        .files = names_of(kinds_[one].tests),
        .others = one != other ? names_of(kinds_[other].tests) : std::vector<std::string>(),
        .finding = check::as_triggered(context_, clash, general != checker_.findings().end() ? &*general : nullptr),
    });
  }

  /// The precedences among some kinds, by their places in `members`.
  [[nodiscard]] Pairs precedences_in(const Members& members) const {
    Pairs pairs;
    for (const auto& [first, second] : precedences_) {
      const auto early = std::ranges::find(members, first);
      const auto late = std::ranges::find(members, second);
      if (early != members.end() && late != members.end())
        pairs.emplace_back(early - members.begin(), late - members.begin());
    }
    return pairs;
  }

  [[nodiscard]] std::optional<Members> ordered(const Members& members) const {
    Sorted sorted = sort_by_precedence(members.size(), precedences_in(members));
    if (!sorted.cycle.empty()) return std::nullopt;
    for (std::size_t& place : sorted.order) place = members[place];
    return sorted.order;
  }

  /// The modules that the findings say to import early, if that makes even the reversed order safe.
  std::vector<std::string> modules_to_import_first(const Members& order) {
    Entries early;
    const Members reversed(order.rbegin(), order.rend());
    for (std::optional<Draft> clash = new_clash(reversed); clash; clash = new_clash(reversed, early)) {
      const auto general = std::ranges::find(checker_.findings(), clash->fingerprint, &Draft::fingerprint);
      if (general == checker_.findings().end()) return {};
      const auto module = std::ranges::find_if(general->safe_order, [&](const std::string& name) {
        return !has(early, name, &Entry::name) && name != general->bad_order.front();
      });
      if (module == general->safe_order.end()) return {};
      early.push_back(&context_.simulator.entry_named(*module));
    }
    return new_clash(order, early) ? std::vector<std::string>() : names_of(early);
  }

  TestGroup group_of(const Members& members) {
    const Members order = ordered(members).value_or(members);
    TestGroup group{.order_matters = !precedences_in(members).empty()};
    Entries tests;
    for (const std::size_t kind : order)
      tests.insert(tests.end(), kinds_[kind].tests.begin(), kinds_[kind].tests.end());
    if (group.order_matters) {
      group.import_first = modules_to_import_first(order);
    } else {
      std::ranges::sort(tests, {}, [this](const Entry* test) { return std::ranges::find(tests_, test); });
    }
    group.files = names_of(tests);
    return group;
  }

  const check::Context& context_;
  check::Checker& checker_;
  Entries tests_;
  std::set<std::string> suspects_;
  std::map<const python::Module*, const Entry*> conftests_;
  std::vector<Kind> kinds_;
  Pairs conflicts_;
  Pairs precedences_;
  Isolation result_;
};

}  // namespace

Isolation isolate(const check::Context& context, check::Checker& checker, std::span<const Entry* const> tests) {
  return Isolator(context, checker, tests).run();
}

}  // namespace linkclash::advice

// Internal. Runs every check on one environment.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "linkclash/check/check.hpp"

namespace linkclash::check {

class Checker {
 public:
  explicit Checker(const Context& context);

  /// One finished draft for each cause, over every entry and each pair of entries that can affect one another.
  const Drafts& findings();
  /// What goes wrong in one process, with fingerprints that match those of `findings`, and no orders.
  Drafts inspect(const process::Process& process);
  /// Whether `inspect` is where one of `findings` came from.
  [[nodiscard]] bool depends_on_process(const Draft& finding) const { return simulated_.contains(finding.fingerprint); }

 private:
  Drafts simulate();
  /// Gives each draft its fingerprint and fix, and leaves one for each cause.
  [[nodiscard]] Drafts finish(Drafts drafts) const;

  const Context& context_;
  std::vector<std::unique_ptr<Check>> checks_;
  std::optional<Drafts> findings_;
  std::set<std::string> simulated_;
};

}  // namespace linkclash::check

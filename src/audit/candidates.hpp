// Other versions of one environment or manifest: what they resolve to, and which errors they have when installed.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "linkclash/audit/pins.hpp"

namespace linkclash::audit {

using Errors = std::vector<Finding>;
using manifest::Versions;

struct Verdict {
  Errors errors;
  std::vector<Finding> warnings;
};

Verdict verdict_of(Audit& audit, const PinSearch& search);

class Candidates {
 public:
  Candidates(const Subject& subject, const PinSearch& search);

  [[nodiscard]] const Versions& present() const { return present_; }
  [[nodiscard]] bool is_of_manifest() const { return manifest_.kind != manifest::Kind::none; }
  [[nodiscard]] bool may_move(const std::string& package) const;
  manifest::Resolver& resolver() { return resolver_; }

  /// `current` with `wanted`, and with what must follow. Nothing if the requirements forbid it.
  std::optional<Versions> resolve(const Versions& current, const Versions& wanted);
  /// Installs and audits the versions. Nothing if the audit is incomplete.
  [[nodiscard]] std::optional<Verdict> verdict_with(const Versions& versions) const;

 private:
  void keep_what_no_index_has();
  [[nodiscard]] bool is_kept(const std::string& package, const Versions& versions) const;
  [[nodiscard]] std::ptrdiff_t turn_of(const std::string& package, const std::string& version) const;

  const PinSearch& search_;
  const environment::Environment& environment_;
  manifest::Machine machine_;
  manifest::Manifest manifest_;
  manifest::Resolver resolver_;
  Versions present_;
  std::vector<std::string> requirements_;
  std::vector<std::string> overwriters_;
  std::map<std::string, const environment::Package*> kept_;
};

}  // namespace linkclash::audit

// What `scan` and `diff` share: which findings count, where their reports go, and the exit status.
#pragma once

#include "linkclash/policy/filter.hpp"
#include "linkclash/report/formats.hpp"
#include "session.hpp"

namespace linkclash::cli {

class Gate {
 public:
  /// `usual_fail_on` holds when neither a flag nor the configuration says otherwise.
  explicit Gate(std::string usual_fail_on) : usual_fail_on_(std::move(usual_fail_on)) {}

  void add_options(Command& command);
  /// Lays the flags over the configuration, and checks the outputs. Throws Error for a bad one, so call it before the
  /// audit.
  void configure(Session& session);

  /// The report must outlive the result.
  [[nodiscard]] static report::Scan view(const Report& report, const ruleset::RuleSet& rules,
                                         const policy::Config& config, const report::Style& style);
  /// Whether --format or an --output asks for this format.
  [[nodiscard]] bool writes(std::string_view format) const;
  using Render = std::function<std::string(std::string_view format, const report::Scan&)>;
  /// Prints --format, and writes each --output.
  void publish(const report::Scan& scan, const Render& render) const;
  [[nodiscard]] static int exit_status(const report::Scan& scan);

 private:
  std::string usual_fail_on_;
  std::string format_;
  std::vector<std::string> outputs_;
  std::string fail_on_;
  std::vector<std::string> select_;
  std::vector<std::string> ignore_;
  std::vector<std::string> severities_;
};

/// The audit's findings, and those of the user's own policy.
Report full_report(audit::Audit& audit, const policy::Config& config);
/// Runs an audit of Session::start_audit in bounded memory, and gives the same.
Report run_singly(audit::Audit& audit, Session& session);

}  // namespace linkclash::cli

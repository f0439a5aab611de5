// What the commands that read a target share: its flags, the configuration, and opening it.
#pragma once

#include <array>
#include <optional>

#include "command.hpp"
#include "linkclash/audit/audit.hpp"
#include "linkclash/policy/config.hpp"
#include "outputs.hpp"

namespace linkclash::cli {

/// What it opens is never freed: the process is about to end, and the kernel does that far sooner.
class Session {
 public:
  /// The argument TARGET...
  Option targets_argument();
  /// --environment, for a command that works on one of them; see `subjects`.
  Option environment_option();
  /// The options that say how to read a target.
  void add_options(Command& command);
  /// Only those that choose the rule set.
  void add_rule_options(Command& command);

  policy::Config& config();
  /// The flags, laid over the configuration.
  Options options();

  /// The files that the command will write. `audit` keeps them out of what it opens.
  Outputs& outputs() { return outputs_; }

  /// That of `options`, opened once.
  audit::Audit& audit();
  audit::Audit& audit(const Options& chosen);
  /// One that has not run. Pass each of its environments to `protect` before anything is written.
  audit::Audit& start_audit(const Options& chosen);
  /// Throws Error if an output would go into the environment.
  void protect(const audit::Subject& subject);
  /// The environments of `audit` that --environment leaves. Throws Error when there is none.
  std::vector<audit::Subject*> subjects();
  /// The same with no rule set, which is enough for their catalogs and quicker.
  std::vector<audit::Subject*> subjects_without_rules();
  /// The first of `subjects` that has all these modules.
  audit::Subject& subject_with(const std::vector<std::string>& modules);

 private:
  /// Also puts the limits into force.
  binary::Reader prepare_reading();
  [[nodiscard]] std::vector<audit::Subject*> chosen(const std::vector<std::unique_ptr<audit::Subject>>& all) const;

  Options flags_;
  std::string config_file_;
  bool no_config_ = false;
  bool allow_incomplete_ = false;
  std::string environment_;
  std::string reader_ = "mapped";
  std::array<std::string, 5> limits_;
  std::optional<policy::Config> config_;
  Outputs outputs_;
  audit::Audit* audit_ = nullptr;
};

}  // namespace linkclash::cli

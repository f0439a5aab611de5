// Internal. A check is one file of src/check/rules/, which the build registers by its name: some_rule.cpp defines
//
//   std::unique_ptr<Check> some_rule(const Context& context);
//
// in this namespace, and rules/checks/some-rule.toml holds its manual.
#pragma once

#include <memory>
#include <vector>

#include "linkclash/check/context.hpp"
#include "linkclash/check/draft.hpp"

namespace linkclash::check {

/// Two files that may harm each other.
struct Suspects {
  const loader::File* one = nullptr;
  const loader::File* other = nullptr;
};

/// One instance serves one environment on one thread, so it may keep what it works out.
class Check {
 public:
  explicit Check(const Context& context) : context_(context) {}
  virtual ~Check() = default;

  /// Reports what the files show, whatever the order of imports.
  virtual void audit(Drafts& /*drafts*/) {}

  /// Names files to simulate together, in both orders. A global file, and one whose references it can capture, need
  /// no naming.
  virtual void nominate(std::vector<Suspects>& /*pairs*/) {}

  /// Reports what goes wrong in one process. It is called for each entry alone, each order of each pair, and the
  /// user's own scripts: hundreds of times, so it must be quick. Comparing the calls gives the bad and the safe order,
  /// and a draft that only an entry of Reach::possible shows is at most a warning.
  virtual void inspect(const process::Process& /*process*/, Drafts& /*drafts*/) {}

 protected:
  [[nodiscard]] const Context& context() const { return context_; }

 private:
  const Context& context_;
};

/// One of each.
std::vector<std::unique_ptr<Check>> make_checks(const Context& context);

}  // namespace linkclash::check

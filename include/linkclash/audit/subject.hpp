// Internal. One environment under audit, and what each step of the pipeline has made of it.
#pragma once

#include <memory>
#include <vector>

#include <functional>
#include "linkclash/grade/trials.hpp"
#include "linkclash/linkclash.hpp"
#include "linkclash/manifest/install.hpp"

namespace linkclash::audit {

/// What the read step gives: each binary's headers, and its other facts when they are first asked for.
struct Binaries {
  Binaries(environment::Environment opened, const Options& options, binary::Reader reader);

  environment::Environment environment;
  Platform platform;
  binary::ObjectCache objects;
  buildtree::BuildTree build;
  loader::Catalog catalog;
};

/// What the load step gives: every way in, with what it loads and which libraries those files hold.
struct Loads {
  Loads(const Binaries& binaries, const Options& options, const ruleset::RuleSet& rules);

  component::Components components;
  std::unique_ptr<python::Modules> modules;  ///< Null with no Python.
  process::Simulator simulator;
  rehearsal::Rehearser rehearser;
  std::vector<component::Holding> inventory;
  std::vector<const process::Entry*> scripts;  ///< One for each Python file and notebook under Options::sources.
  facts::Memo memo;
  facts::Context context;
};

/// Where an environment came from, when it was installed for the audit.
struct Provenance {
  std::shared_ptr<const manifest::Installation> installation;
  std::string focus;  ///< With --against: only what involves this package is reported.
};

/// A command that needs only `binaries` leaves the rest empty.
struct Subject {
  std::unique_ptr<Binaries> binaries;
  std::unique_ptr<Loads> loads;
  std::unique_ptr<grade::Trials> trials;
  grade::Drafts findings;  ///< Of the environment, whatever the user's own source does.
  Provenance provenance;

  [[nodiscard]] const environment::Environment& environment() const { return binaries->environment; }
  [[nodiscard]] const loader::Catalog& catalog() const { return binaries->catalog; }
  [[nodiscard]] const facts::Context& context() const { return loads->context; }
  [[nodiscard]] process::Simulator& simulator() const { return loads->simulator; }
};

/// Opens the environments one at a time, installing those of manifests, and reads their headers. `installed` stands in
/// for the targets.
void open_each(const Options& options, const ruleset::RuleSet& rules, binary::Reader reader,
               const manifest::Installation* installed,
               const std::function<void(std::unique_ptr<Subject>, bool is_last)>& take);

Summary summary_of(const Subject& subject);
std::vector<Component> components_of(const Subject& subject);

}  // namespace linkclash::audit

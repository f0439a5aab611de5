// Internal. All that the earlier stages know of one environment.
#pragma once

#include "linkclash/buildtree/build_tree.hpp"
#include "linkclash/component/inventory.hpp"
#include "linkclash/facts/memo.hpp"
#include "linkclash/loader/traits.hpp"
#include "linkclash/process/simulator.hpp"
#include "linkclash/rehearsal/rehearsal.hpp"

namespace linkclash::facts {

struct Context {
  const environment::Environment& environment;
  const ruleset::RuleSet& rules;
  const binary::ObjectCache& objects;
  const buildtree::BuildTree& build;
  const component::Components& components;
  const loader::Catalog& catalog;
  const loader::Traits& loader;
  python::Modules* modules;  ///< Null with no Python.
  process::Simulator& simulator;
  rehearsal::Rehearser& rehearser;
  const std::vector<component::Holding>& inventory;  ///< Its holders count Catalog::files.
  Memo& memo;                                        ///< For this stage's own functions.
};

}  // namespace linkclash::facts

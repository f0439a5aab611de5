// Internal. All that the earlier stages know of one environment.
#pragma once

#include "linkclash/buildtree/build_tree.hpp"
#include "linkclash/component/inventory.hpp"
#include "linkclash/process/simulator.hpp"

namespace linkclash::check {

struct Context {
  const environment::Environment& environment;
  const ruleset::RuleSet& rules;
  const binary::ObjectCache& objects;
  const buildtree::BuildTree& build;
  const component::Components& components;
  const loader::Catalog& catalog;
  python::Modules* modules;  ///< Null with no Python.
  process::Simulator& simulator;
  const std::vector<component::Holding>& inventory;  ///< Its holders count Catalog::files.
};

}  // namespace linkclash::check

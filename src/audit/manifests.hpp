// Finds targets of every kind: those on disk as they are, and manifests once they have been installed.
#pragma once

#include <vector>

#include "linkclash/audit/subject.hpp"
#include "linkclash/environment/targets.hpp"

namespace linkclash::audit {

struct Target {
  environment::Opener open;
  Provenance provenance;
};

std::vector<Target> find_all(const Options& options, const ruleset::RuleSet& rules);

std::vector<Target> find_installed(manifest::Installation installed, const Options& options);

/// What a manifest asks for that was not installed.
std::vector<environment::Gap> omissions_of(const Provenance& provenance);

/// Names the manifest in place of the scratch folder, and points the finding at the line of a pin.
void point_at_manifest(const Provenance& provenance, Finding& finding);
std::string shown_path(const Provenance& provenance, const std::string& path);

}  // namespace linkclash::audit

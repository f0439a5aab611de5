// What the checks of failed loads have in common: how much a failure matters depends on who attempted the load.
#pragma once

#include "linkclash/check/check.hpp"

namespace linkclash::check {

enum class Demand : std::uint8_t {
  optional,   ///< The code catches the failure or may never get there, or nothing is known to open the file.
  internal,   ///< Importing a private module meets it.
  submodule,  ///< Importing a public part of a package meets it.
  plug_in,    ///< A library that was named, or that a build tree holds, cannot be opened on its own.
  required,   ///< A program cannot start, or a top-level module or the user's own script cannot be imported.
};

Demand demand_of(const Context& context, const process::Opening& opening);
/// A failed load is proven. Its reach and its excuse come from the demand, and a check may lower them.
Hazard failed_load(const Context& context, const process::Opening& opening, std::string rule, std::string cause);
/// The file with the need or the fault; null when the loader refused the very file that it was asked to open.
const loader::File* failing_file(const loader::Failure& failure);
/// The package to answer for a failure, or null.
const environment::Package* answerable_package(const Context& context, const process::Opening& opening,
                                               const loader::Failure& failure);
/// Names the failing file with its chain, or else the package and the line that made the call.
void show_failure(Hazard& hazard, const Context& context, const process::Opening& opening,
                  const loader::Failure& failure, std::string remark);
/// What the user sees, given the loader's own words.
std::string effect_of(const process::Opening& opening, std::string_view complaint);

/// The calls that failed, less those that the real process never makes because their entry has failed already.
std::vector<const process::Opening*> failed_openings(const process::Process& process);

/// Calls `visit(opening, failure)` for each of their failures of one kind.
template <typename Visit>
void for_each_failure(const process::Process& process, loader::Failure::Kind kind, const Visit& visit) {
  for (const process::Opening* opening : failed_openings(process)) {
    for (const loader::Failure& failure : opening->result.failures) {
      if (failure.kind == kind) visit(*opening, failure);
    }
  }
}

}  // namespace linkclash::check

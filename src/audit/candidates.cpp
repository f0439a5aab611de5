#include "candidates.hpp"

#include <algorithm>
#include <cctype>

#include "kept_packages.hpp"

namespace linkclash::audit {
namespace {

using manifest::Kind;

manifest::Machine machine_of(const Subject& subject) {
  const auto& installation = subject.provenance.installation;
  manifest::Machine machine = installation ? installation->machine : manifest::Machine();
  const environment::Environment& environment = subject.environment();
  if (environment.python->minor != 0)
    machine.python = concat(environment.python->major, '.', environment.python->minor);
  const bool is_for_host = environment.on_host && subject.catalog().sees_system();
  if (is_for_host && !installation) machine.interpreter = environment.python->executable;
  const Platform& platform = subject.binaries->platform;
  if (machine.platform.empty() && !is_for_host)
    machine.platform =
        concat(platform.arch == Arch::x86 ? "i686" : to_string(platform.arch), '-', loader::traits_of(platform).triple);
  return machine;
}

bool lists_every_platform(Kind kind) { return kind == Kind::uv_lock || kind == Kind::pylock; }

/// An exact pin is what may change. Any other bound was declared, and holds.
manifest::Manifest bounds_of(const Subject& subject) {
  if (!subject.provenance.installation) return {.path = "."};
  manifest::Manifest manifest = subject.provenance.installation->manifest;
  for (auto* list : {&manifest.requirements, &manifest.constraints}) {
    for (manifest::Requirement& each : *list) {
      const std::size_t equals = each.text.find("==");
      if (each.is_exact()) each.text.erase(equals, each.text.find(';') - equals);
    }
  }
  if (lists_every_platform(manifest.kind) || manifest.kind == Kind::poetry_lock) {
    for (manifest::Requirement& each : manifest::declared_beside(manifest))
      manifest.constraints.push_back(std::move(each));
  }
  return manifest;
}

/// They become lines of a requirements file, where other text could be an option.
bool is_plain(std::string_view text) {
  return std::ranges::all_of(
             text,
             [](unsigned char each) { return std::isalnum(each) != 0 || has(std::string_view("-_.+!"), each); }) &&
         !text.starts_with('-');
}

}  // namespace

Verdict verdict_of(Audit& audit, const PinSearch& search) {
  Verdict verdict;
  for (Finding& finding : search.findings_of(audit))
    (finding.severity < search.least ? verdict.warnings : verdict.errors).push_back(std::move(finding));
  return verdict;
}

Candidates::Candidates(const Subject& subject, const PinSearch& search)
    : search_(search),
      environment_(subject.environment()),
      machine_(machine_of(subject)),
      manifest_(bounds_of(subject)),
      resolver_(manifest_, machine_, search.options.temp_dir) {
  for (const environment::Package& package : environment_.packages) {
    if (package.manager == environment::Manager::conda) fail("pin changes wheels, and conda installed ", package.name);
    if (package.manager != environment::Manager::pip || package.version.empty()) continue;
    const std::string name = normal_package_name(package.name);
    if (!is_plain(name) || !is_plain(package.version))
      fail("pin cannot ask uv about '", package.name, "' in version '", package.version, "'");
    present_.emplace(name, package.version);
  }
  for (const environment::Overlap& overlap : environment_.overlaps) {
    for (const std::size_t index : overlap.intact)
      add_once(overwriters_, normal_package_name(environment_.packages[index].name));
  }
  if (!is_of_manifest() || lists_every_platform(manifest_.kind)) {
    for (const auto& [name, version] : present_) requirements_.push_back(name);
  } else {
    for (const manifest::Requirement& each : manifest_.requirements) requirements_.push_back(each.text);
  }
  if (!is_of_manifest()) keep_what_no_index_has();
}

void Candidates::keep_what_no_index_has() {
  Versions indexed = present_;
  for (const environment::Package& package : environment_.packages) {
    if (is_direct(package)) indexed.erase(normal_package_name(package.name));
  }
  for (const std::string& name : resolver_.lacking(indexed)) indexed.erase(name);
  for (const environment::Package& package : environment_.packages) {
    const std::string name = normal_package_name(package.name);
    if (package.manager == environment::Manager::pip && present_.contains(name) && !indexed.contains(name))
      kept_.emplace(name, &package);
  }
}

bool Candidates::may_move(const std::string& package) const {
  return !kept_.contains(package) || !is_direct(*kept_.at(package));
}

bool Candidates::is_kept(const std::string& package, const Versions& versions) const {
  return kept_.contains(package) && versions.at(package) == present_.at(package);
}

/// Of packages that overwrite each other's files, the one with the latest turn keeps its own.
std::ptrdiff_t Candidates::turn_of(const std::string& package, const std::string& version) const {
  if (is_of_manifest()) return manifest_.position_of(package);
  // The user will install the changes over what is there.
  if (!present_.contains(package) || present_.at(package) != version) return 2;
  return has(overwriters_, package) ? 1 : 0;
}

std::optional<Versions> Candidates::resolve(const Versions& current, const Versions& wanted) {
  std::vector<std::string> requirements = requirements_;
  Versions staying;
  for (const auto& [name, package] : kept_) {
    if (wanted.contains(name) || !is_kept(name, current)) continue;
    std::vector<std::string> needs;
    for (const environment::Requirement& each : package->requirements) {
      // What a URL names is kept too, if it is installed.
      if (!each.text.empty() && !contains(each.text, "@")) needs.push_back(each.text);
    }
    requirements.push_back(resolver_.stand_in(name, package->version, needs));
    staying[name] = package->version;
  }
  std::optional<Versions> versions = resolver_.resolve(requirements, current, wanted);
  if (versions) versions->merge(staying);
  return versions;
}

std::optional<Verdict> Candidates::verdict_with(const Versions& versions) const {
  manifest::Manifest pinned{
      .path = manifest_.path, .kind = Kind::requirements, .options = manifest_.options, .is_complete = true};
  for (const auto& [name, version] : versions) {
    if (!is_kept(name, versions)) pinned.requirements.push_back({name, concat(name, "==", version)});
  }
  std::ranges::stable_sort(pinned.requirements, {}, [&](const manifest::Requirement& each) {
    return turn_of(each.name, versions.at(each.name));
  });
  // What comes from a file or a URL has no other release.
  for (const manifest::Requirement& each : manifest_.requirements) {
    if (contains(each.text, ".whl")) pinned.requirements.push_back(each);
  }
  const manifest::Installation installed = manifest::install(std::move(pinned), machine_, search_.options.temp_dir);
  if (!installed.manifest.omissions.empty()) return std::nullopt;
  for (const auto& [name, package] : kept_) {
    if (is_kept(name, versions)) copy_package(environment_, *package, installed);
  }
  Audit audit(search_.options, binary::Reader::mapped, &installed);
  audit.run();
  Verdict verdict = verdict_of(audit, search_);
  if (!audit.report().complete()) return std::nullopt;
  return verdict;
}

}  // namespace linkclash::audit

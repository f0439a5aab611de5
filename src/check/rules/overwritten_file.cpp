// Installers let one package write over another's files. Variants of one release, such as a GPU and a CPU build, then
// mostly work as whichever came last. What breaks is a mixture: one release's code on top of another's binaries.
#include <array>
#include <map>
#include <set>

#include "linkclash/base/path.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/lost_imports.hpp"
#include "linkclash/facts/namespace_markers.hpp"
#include "linkclash/facts/shadows.hpp"

namespace linkclash::check {
namespace {

using environment::Manager;
using environment::Overlap;
using environment::Package;

/// Binaries are all listed, since other rules yield to this one by them.
constexpr std::size_t most_files = 10;

/// Wheels often ship these at the top level by mistake, and nobody imports them.
bool is_stray(std::string_view short_path) {
  constexpr auto names = std::to_array<std::string_view>(
      {"__init__.py", "_build.py", "benchmarks", "bin", "build", "build.py", "conftest.py", "doc", "docs", "example",
       "examples", "samples", "scripts", "setup.py", "test", "testing", "tests"});
  return has(names, short_path.substr(0, short_path.find('/')));
}

/// The files of code on which two packages disagree.
struct Dispute {
  const Package* winner = nullptr;  ///< More of these files are its copies than the loser's.
  const Package* loser = nullptr;
  std::vector<std::string> paths;  ///< Binaries first.
  bool has_binary = false;
};

bool is_binary(const Context& context, const std::string& path) {
  return std::ranges::binary_search(context.environment.binaries, path);
}

bool matters(const Context& context, const Overlap& entry) {
  if (context.environment.excludes(entry.path) || is_stray(context.environment.short_path(entry.path))) return false;
  return is_binary(context, entry.path) ||
         (entry.path.ends_with(".py") && context.environment.tree->is_file(entry.path) &&
          !facts::is_namespace_marker(context.environment, entry));
}

Dispute dispute_of(const Context& context, std::size_t one, std::size_t other,
                   const std::vector<const Overlap*>& overlaps) {
  Dispute dispute{&context.environment.packages[one], &context.environment.packages[other]};
  int lead = 0;
  for (const Overlap* entry : overlaps) {
    if (!matters(context, *entry)) continue;
    dispute.paths.push_back(entry->path);
    lead += static_cast<int>(has(entry->intact, one)) - static_cast<int>(has(entry->intact, other));
  }
  if (lead < 0) std::swap(dispute.winner, dispute.loser);
  std::ranges::stable_partition(dispute.paths, [&](const std::string& path) { return is_binary(context, path); });
  dispute.has_binary = !dispute.paths.empty() && is_binary(context, dispute.paths.front());
  return dispute;
}

/// A file of code that only the loser ships, and that is still in place.
std::string survivor(const Context& context, const Dispute& dispute) {
  std::set<std::string_view> replaced;
  for (const environment::PackageFile& file : dispute.winner->files) replaced.insert(file.path);
  for (const environment::PackageFile& file : dispute.loser->files) {
    if (replaced.contains(file.path) || is_stray(context.environment.short_path(file.path))) continue;
    if (is_binary(context, file.path) ||
        (file.path.ends_with(".py") && file.size != 0 && context.environment.tree->is_file(file.path)))
      return file.path;
  }
  return {};
}

/// opencv-python and opencv-python-headless of one version, for instance. The names only lower what is claimed.
bool are_variants(const Package& one, const Package& other) {
  const auto stem = [](const Package& package) {
    return std::string(split(normal_package_name(package.name), '-').front());
  };
  const auto release = [](const Package& package) { return package.version.substr(0, package.version.find('+')); };
  return stem(one) == stem(other) && release(one) == release(other);
}

void weigh(const Context& context, const Dispute& dispute, const facts::HiddenBuild* build, Hazard& hazard) {
  const Package& winner = *dispute.winner;
  const Package& loser = *dispute.loser;
  const bool is_upgrade = normal_package_name(winner.name) == normal_package_name(loser.name);
  const bool by_conda = winner.manager == Manager::conda && loser.manager == Manager::conda;
  const bool can_break = !are_variants(winner, loser) && !by_conda;
  const std::string left = dispute.has_binary && !is_upgrade ? survivor(context, dispute) : "";
  std::vector<std::string> binaries = left.empty() ? std::vector<std::string>() : dispute.paths;
  std::erase_if(binaries, [&](const std::string& path) { return !is_binary(context, path); });
  if (const facts::LostImport lost = facts::lost_import(context, loser, binaries); !lost.name.empty()) {
    hazard.conflict = Conflict::proven;
    hazard.effect = concat("ImportError: ", context.environment.short_path(lost.importer), " of ", loser.name,
                           " imports ", lost.name, ", which the binary of ", winner.name, " lacks");
  } else if (build != nullptr && build->mismatched) {
    hazard.effect =
        concat("Python imports ", context.environment.short_path(build->winner), " in place of ",
               base_name(build->loser), ", so the Python files of one release call the extension module of the other");
    if (can_break) hazard.conflict = Conflict::proven;
  } else if (!left.empty() && can_break) {
    hazard.conflict = Conflict::proven;
    hazard.effect = concat(context.environment.short_path(left), " remains from ", loser.name,
                           ", and now meets a binary of ", winner.name, " that it was not built with");
  } else if (is_upgrade) {
    hazard.conflict = Conflict::none;
    hazard.effect = concat("the record of ", facts::name_and_version(loser), " is out of date");
  } else {
    hazard.effect =
        concat("code that expects ", loser.name, " gets ", winner.name, ", and uninstalling either breaks the other");
  }
}

Hazard report(const Context& context, const Dispute& dispute, const facts::HiddenBuild* build) {
  const std::set names = {normal_package_name(dispute.winner->name), normal_package_name(dispute.loser->name)};
  Hazard hazard("overwritten-file", Conflict::indicated, Reach::on_use, join({names.begin(), names.end()}, "+"));
  hazard.blame(*dispute.winner).blame(*dispute.loser);
  std::vector<std::string> paths = dispute.paths;
  if (paths.empty()) paths.push_back(build->loser);
  hazard.message = concat(facts::name_and_version(*dispute.winner), " and ", facts::name_and_version(*dispute.loser),
                          " install different copies of ", context.environment.short_path(paths.front()));
  if (paths.size() > 1) hazard.message += concat(" and ", counted(paths.size() - 1, "other file"));
  hazard.difference =
      concat(context.environment.short_path(paths.front()), " of ", facts::name_and_version(*dispute.winner),
             " and of ", facts::name_and_version(*dispute.loser));
  while (paths.size() > most_files && !is_binary(context, paths.back())) paths.pop_back();
  if (build != nullptr) paths.insert(paths.end(), {build->winner, build->loser});
  for (const std::string& path : paths) add_once(hazard.files, context.environment.tree->display(path));
  weigh(context, dispute, build, hazard);
  return hazard;
}

void audit(const Context& context, Hazards& hazards) {
  std::map<std::pair<std::size_t, std::size_t>, std::vector<const Overlap*>> by_pair;
  for (const Overlap& entry : context.environment.overlaps) {
    const std::size_t kept = entry.intact.empty() ? entry.packages.front() : entry.intact.front();
    for (const std::size_t other : entry.packages) {
      if (other != kept && !has(entry.intact, other)) by_pair[std::minmax(kept, other)].push_back(&entry);
    }
  }
  if (by_pair.empty()) return;
  const std::vector<facts::HiddenBuild> hidden = facts::hidden_builds(context.environment);
  for (const auto& [pair, overlaps] : by_pair) {
    const Dispute dispute = dispute_of(context, pair.first, pair.second, overlaps);
    const auto build = std::ranges::find_if(hidden, [&](const facts::HiddenBuild& entry) {
      return std::set{context.environment.owner(entry.winner), context.environment.owner(entry.loser)} ==
             std::set{dispute.winner, dispute.loser};
    });
    if (!dispute.paths.empty() || build != hidden.end())
      hazards.push_back(report(context, dispute, build != hidden.end() ? &*build : nullptr));
  }
}

}  // namespace

extern const Check overwritten_file = {.audit = audit};

}  // namespace linkclash::check

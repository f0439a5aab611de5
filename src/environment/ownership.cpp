#include <set>
#include <unordered_set>

#include "linkclash/base/parallel.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/source/digest.hpp"
#include "packages.hpp"

namespace linkclash::environment {
namespace {

struct Claim {
  std::size_t package;
  const PackageFile* file;
};

/// Conda and the system's managers install a Python package with its .dist-info, which is then no second package.
void drop_repackaged(std::vector<Installed>& all) {
  std::unordered_set<std::string> metadata;
  for (const Installed& installed : all) {
    if (installed.package.manager == Manager::pip) continue;
    for (const PackageFile& file : installed.package.files) {
      if (contains(file.path, "-info")) metadata.insert(file.path);
    }
  }
  std::erase_if(all, [&](const Installed& installed) {
    return installed.package.manager == Manager::pip && metadata.contains(installed.metadata);
  });
}

bool disagree(const PackageFile& left, const PackageFile& right) {
  const auto algorithm = [](std::string_view hash) { return hash.substr(0, hash.find('=')); };
  if (left.hash.empty() || right.hash.empty()) return false;
  return algorithm(left.hash) == algorithm(right.hash) ? left.hash != right.hash : left.size != right.size;
}

bool has_recorded_hash(const source::Tree& tree, const PackageFile& file) {
  const std::string algorithm = file.hash.substr(0, file.hash.find('='));
  try {
    return record_hash(algorithm, source::digest(algorithm, tree.read(file.path).data).value_or("")) == file.hash;
  } catch (const Error&) {
    return false;
  }
}

/// Sizes nearly always tell whose copy is in place, which spares hashing a large library.
Overlap settle(const source::Tree& tree, std::vector<Claim> claims) {
  Overlap overlap{claims.front().file->path};
  for (const Claim& claim : claims) overlap.packages.push_back(claim.package);
  const source::Status status = tree.status(overlap.path);
  if (status.kind != source::FileKind::file) return overlap;
  std::erase_if(claims, [&](const Claim& claim) {
    return claim.file->size >= 0 && static_cast<std::uint64_t>(claim.file->size) != status.size;
  });
  const bool in_doubt = std::ranges::any_of(
      claims, [&](const Claim& claim) { return claim.file->size < 0 || disagree(*claim.file, *claims.front().file); });
  for (const Claim& claim : claims) {
    if (!in_doubt || has_recorded_hash(tree, *claim.file)) overlap.intact.push_back(claim.package);
  }
  return overlap;
}

std::vector<std::vector<Claim>> conflicting_claims(const std::vector<Package>& packages,
                                                   const std::set<std::string_view>& contested) {
  if (contested.empty()) return {};
  std::map<std::string_view, std::vector<Claim>> by_path;
  for (std::size_t index = 0; index < packages.size(); ++index) {
    for (const PackageFile& file : packages[index].files) {
      if (file.hash.empty() || !contested.contains(file.path)) continue;
      std::vector<Claim>& claims = by_path[file.path];
      if (claims.empty() || claims.back().package != index) claims.push_back({index, &file});
    }
  }
  std::vector<std::vector<Claim>> conflicts;
  for (const auto& entry : by_path) {
    const std::vector<Claim>& claims = entry.second;
    const auto differs = [&](const Claim& claim) { return disagree(*claim.file, *claims.front().file); };
    if (std::ranges::any_of(claims, differs)) conflicts.push_back(claims);
  }
  return conflicts;
}

void index_files(Environment& environment) {
  const std::vector<Package>& packages = environment.packages;
  std::size_t count = 0;
  for (const Package& package : packages) count += package.files.size();
  environment.owners.reserve(count);
  std::set<std::string_view> contested;
  for (std::size_t index = 0; index < packages.size(); ++index) {
    for (const PackageFile& file : packages[index].files) {
      const auto [entry, is_new] = environment.owners.emplace(file.path, index);
      if (is_new || entry->second == index) continue;
      if (!file.hash.empty()) contested.insert(file.path);
      if (packages[index].manager == Manager::pip && packages[entry->second].manager != Manager::pip) {
        entry->second = index;  // pip writes over other managers' files, and they do not notice.
      }
    }
  }
  const std::vector<std::vector<Claim>> conflicts = conflicting_claims(packages, contested);
  environment.overlaps.resize(conflicts.size());
  parallel_for(conflicts.size(),
               [&](std::size_t index) { environment.overlaps[index] = settle(*environment.tree, conflicts[index]); });
  for (const Overlap& overlap : environment.overlaps) {
    if (!overlap.intact.empty()) environment.owners[overlap.path] = overlap.intact.front();
  }
}

}  // namespace

void Inventory::read_each(const source::Tree& tree, const std::vector<std::string>& paths,
                          Installed (*read)(const source::Tree&, const std::string&)) {
  std::vector<Installed> packages(paths.size());
  std::vector<std::string> causes(paths.size());
  parallel_for(paths.size(), [&](std::size_t index) {
    try {
      packages[index] = read(tree, paths[index]);
    } catch (const Error& error) {
      causes[index] = error.what();
    }
  });
  for (std::size_t index = 0; index < paths.size(); ++index) {
    if (!causes[index].empty()) problems.push_back({tree.display(paths[index]), causes[index]});
    if (!packages[index].package.name.empty()) installed.push_back(std::move(packages[index]));
  }
}

void assign_owners(Inventory inventory, Environment& environment) {
  drop_repackaged(inventory.installed);
  std::ranges::stable_sort(inventory.installed, {},
                           [](const Installed& installed) -> const std::string& { return installed.package.name; });
  for (Installed& installed : inventory.installed) {
    for (const std::string& folder : installed.folders) {
      environment.owned_folders.emplace(folder, environment.packages.size());
    }
    if (!installed.lost_source.empty() && !environment.excludes(installed.metadata)) {
      environment.gaps.push_back(
          {.kind = Gap::Kind::skipped,
           .path = std::string(dir_name(installed.metadata)),
           .reason = concat("is an editable install of ", installed.lost_source, ", which is not there"),
           .fix = "Install it again. In an image, put the folder in place with --mount."});
    }
    environment.packages.push_back(std::move(installed.package));
  }
  for (Problem& problem : inventory.problems) environment.problems.push_back(std::move(problem));
  for (Gap& gap : inventory.gaps) environment.gaps.push_back(std::move(gap));
  index_files(environment);
}

}  // namespace linkclash::environment

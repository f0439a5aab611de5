#include "linkclash/facts/shadows.hpp"

#include "linkclash/base/path.hpp"

namespace linkclash::facts {

std::vector<HiddenBuild> hidden_builds(const environment::Environment& environment) {
  if (!environment.python) return {};
  const std::vector<std::string>& suffixes = environment.python->extension_suffixes;
  std::vector<HiddenBuild> hidden;
  for (const std::string& path : environment.binaries) {
    const std::size_t dot = path.find('.', path.rfind('/'));
    if (dot == std::string::npos) continue;
    const auto own = std::ranges::find(suffixes, path.substr(dot));
    if (own == suffixes.end()) continue;
    const auto first = std::find_if(suffixes.begin(), own, [&](const std::string& suffix) {
      return std::ranges::binary_search(environment.binaries, path.substr(0, dot) + suffix);
    });
    if (first == own) continue;
    const std::string winner = path.substr(0, dot) + *first;
    const environment::Package* caller = environment.owner(join_path(dir_name(path), "__init__.py"));
    hidden.push_back(
        {winner, path, caller != nullptr && caller == environment.owner(path) && caller != environment.owner(winner)});
  }
  return hidden;
}

bool overlap(const environment::Environment& environment, const environment::Package& one,
             const environment::Package& other) {
  const auto index = [&](const environment::Package& package) {
    return static_cast<std::size_t>(&package - environment.packages.data());
  };
  return std::ranges::any_of(environment.overlaps, [&](const environment::Overlap& entry) {
    return has(entry.packages, index(one)) && has(entry.packages, index(other));
  });
}

}  // namespace linkclash::facts

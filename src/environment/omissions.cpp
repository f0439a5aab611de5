#include "omissions.hpp"

#include <map>

#include "files.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::environment {
namespace {

constexpr int newest_known_minor = 15;

bool holds_only_tooling(const Environment& environment) {
  const auto is_tool = [](const Package& package) { return is_tooling(package.name); };
  return std::ranges::all_of(environment.packages, is_tool) &&
         std::ranges::all_of(environment.binaries, [&](const std::string& path) {
           return environment.owner(path) != nullptr || environment.is_standard(path);
         });
}

}  // namespace

bool is_tooling(std::string_view name) {
  const std::string normal = normal_package_name(name);
  return normal == "linkclash" || normal == "pip" || normal == "setuptools" || normal == "wheel";
}

void note_bytecode(const std::vector<std::string>& files, Environment& environment) {
  std::map<std::string, std::vector<std::string>> by_package;
  for (const std::string& path : files) by_package[top_folder(environment, path)].push_back(path);
  for (const auto& [top, paths] : by_package) {
    environment.gaps.push_back(
        {.kind = Gap::Kind::unfollowed,
         .path = top,
         .reason = concat(top == paths.front() ? "is" : "has modules that are",
                          " installed as bytecode alone, whose imports and loads are not followed"),
         .fix = "Audit it before its source is removed."});
  }
}

void note_interpreter(const Outline& outline, Environment& environment, const Interpreter& python) {
  const source::Tree& tree = *environment.tree;
  if (python.major > 3 || (python.major == 3 && python.minor > newest_known_minor)) {
    environment.gaps.push_back(
        {.kind = Gap::Kind::unfollowed,
         .path = environment.root,
         .reason = concat("is for Python ", python.major, '.', python.minor,
                          ", and linkclash knows how Python imports up to 3.", newest_known_minor),
         .fix = "Upgrade linkclash."});
  }
  const std::string settings = join_path(python.prefix, "pyvenv.cfg");
  try {
    const Blob text = read_metadata(tree, settings);
    if (python.base_prefix.empty() && includes_system_packages(text.data)) {
      environment.gaps.push_back({.kind = Gap::Kind::skipped,
                                  .path = settings,
                                  .reason = "includes the packages of a Python that is not there",
                                  .fix = "Audit the environment where its base installation is."});
    }
  } catch (const Error& error) {
    environment.problems.push_back({tree.display(settings), error.what()});
  }
  if (outline.options.targets.empty() && outline.options.sources.empty() && holds_only_tooling(environment)) {
    environment.gaps.push_back({.kind = Gap::Kind::skipped,
                                .path = environment.root,
                                .reason = "was audited since no target was named, but holds no package of yours",
                                .fix = "Name the environment that you mean, as in `linkclash scan .venv`."});
  }
}

}  // namespace linkclash::environment

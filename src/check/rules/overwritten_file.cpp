// Installers let one package write over another's files. Variants of one release, such as a GPU and a CPU build, then
// mostly work as whichever came last. What breaks is a mixture: one release's code on top of another's binaries.
#include <array>
#include <map>
#include <set>

#include "../shadows.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

using environment::Manager;
using environment::Overlap;
using environment::Package;

constexpr std::size_t most_files = 10;

/// Wheels often ship these at the top level by mistake, and nobody imports them.
bool is_stray(std::string_view short_path) {
  constexpr auto names = std::to_array<std::string_view>({"__init__.py", "benchmarks", "bin", "build", "conftest.py",
                                                          "doc", "docs", "example", "examples", "samples", "scripts",
                                                          "setup.py", "test", "testing", "tests"});
  return has(names, short_path.substr(0, short_path.find('/')));
}

/// Whether an __init__.py only declares a namespace, as every package that shares the namespace ships one.
bool only_declares_namespace(std::string_view code) {
  constexpr auto boilerplate = std::to_array<std::string_view>(
      {"#", "try:", "except", "pass", "__path__", "import pkg", "from pkgutil", "pkg_resources.", "__import__("});
  bool in_docstring = false;
  for (const std::string_view untrimmed : split_lines(code)) {
    const std::string_view line = trim(untrimmed);
    const std::size_t quotes = line.find(R"(""")");
    const bool is_prose = in_docstring || quotes == 0;
    if (quotes != std::string_view::npos && quotes == line.rfind(R"(""")")) in_docstring = !in_docstring;
    const auto starts_line = [&](std::string_view start) { return line.starts_with(start); };
    if (!is_prose && !line.empty() && std::ranges::none_of(boilerplate, starts_line)) return false;
  }
  return true;
}

/// The files of code on which two packages disagree.
struct Dispute {
  const Package* winner = nullptr;  ///< More of these files are its copies than the loser's.
  const Package* loser = nullptr;
  std::vector<std::string> paths;  ///< Binaries first.
  bool has_binary = false;
};

class OverwrittenFile : public Check {
 public:
  using Check::Check;

  void audit(Drafts& drafts) override {
    std::map<std::pair<std::size_t, std::size_t>, std::vector<const Overlap*>> by_pair;
    for (const Overlap& entry : environment().overlaps) {
      const std::size_t kept = entry.intact.empty() ? entry.packages.front() : entry.intact.front();
      for (const std::size_t other : entry.packages) {
        if (other != kept && !has(entry.intact, other)) by_pair[std::minmax(kept, other)].push_back(&entry);
      }
    }
    if (by_pair.empty()) return;
    const std::vector<HiddenBuild> hidden = hidden_builds(environment());
    for (const auto& [pair, overlaps] : by_pair) {
      const Dispute dispute = describe(pair.first, pair.second, overlaps);
      const auto build = std::ranges::find_if(hidden, [&](const HiddenBuild& entry) {
        return std::set{environment().owner(entry.winner), environment().owner(entry.loser)} ==
               std::set{dispute.winner, dispute.loser};
      });
      if (!dispute.paths.empty() || build != hidden.end())
        drafts.push_back(report(dispute, build != hidden.end() ? &*build : nullptr));
    }
  }

 private:
  [[nodiscard]] const environment::Environment& environment() const { return context().environment; }
  [[nodiscard]] bool is_binary(const std::string& path) const {
    return std::ranges::binary_search(environment().binaries, path);
  }

  [[nodiscard]] bool is_namespace_marker(const Overlap& entry) const {
    constexpr std::int64_t largest =
        2048;  // A licence and a few lines. Only its size is known of the copy that is gone.
    if (base_name(entry.path) != "__init__.py") return false;
    for (const std::size_t index : entry.packages) {
      const auto is_larger = [&](const environment::PackageFile& file) {
        return file.size > largest && file.path == entry.path;
      };
      if (std::ranges::any_of(environment().packages[index].files, is_larger)) return false;
    }
    try {
      return only_declares_namespace(environment().tree->read(entry.path).data);
    } catch (const Error&) {
      return false;
    }
  }

  [[nodiscard]] bool matters(const Overlap& entry) const {
    if (environment().excludes(entry.path) || is_stray(environment().short_path(entry.path))) return false;
    return is_binary(entry.path) ||
           (entry.path.ends_with(".py") && environment().tree->is_file(entry.path) && !is_namespace_marker(entry));
  }

  [[nodiscard]] Dispute describe(std::size_t one, std::size_t other,
                                 const std::vector<const Overlap*>& overlaps) const {
    Dispute dispute{&environment().packages[one], &environment().packages[other]};
    int lead = 0;
    for (const Overlap* entry : overlaps) {
      if (!matters(*entry)) continue;
      dispute.paths.push_back(entry->path);
      lead += static_cast<int>(has(entry->intact, one)) - static_cast<int>(has(entry->intact, other));
    }
    if (lead < 0) std::swap(dispute.winner, dispute.loser);
    std::ranges::stable_partition(dispute.paths, [&](const std::string& path) { return is_binary(path); });
    dispute.has_binary = !dispute.paths.empty() && is_binary(dispute.paths.front());
    return dispute;
  }

  /// A file of code that only the loser ships, and that is still in place.
  [[nodiscard]] std::string survivor(const Dispute& dispute) const {
    std::set<std::string_view> replaced;
    for (const environment::PackageFile& file : dispute.winner->files) replaced.insert(file.path);
    for (const environment::PackageFile& file : dispute.loser->files) {
      if (replaced.contains(file.path) || is_stray(environment().short_path(file.path))) continue;
      if (is_binary(file.path) ||
          (file.path.ends_with(".py") && file.size != 0 && environment().tree->is_file(file.path)))
        return file.path;
    }
    return {};
  }

  /// opencv-python and opencv-python-headless of one version, for instance.
  static bool are_variants(const Package& one, const Package& other) {
    const auto stem = [](const Package& package) {
      return std::string(split(normal_package_name(package.name), '-').front());
    };
    const auto release = [](const Package& package) { return package.version.substr(0, package.version.find('+')); };
    return stem(one) == stem(other) && release(one) == release(other);
  }

  void grade(const Dispute& dispute, const HiddenBuild* build, Draft& draft) const {
    const Package& winner = *dispute.winner;
    const Package& loser = *dispute.loser;
    const bool is_upgrade = normal_package_name(winner.name) == normal_package_name(loser.name);
    const bool by_conda = winner.manager == Manager::conda && loser.manager == Manager::conda;
    const bool can_break = !are_variants(winner, loser) && !by_conda;
    const std::string left = dispute.has_binary && !is_upgrade ? survivor(dispute) : "";
    if (build != nullptr && build->mismatched) {
      draft.effect =
          concat("Python imports ", environment().short_path(build->winner), " in place of ", base_name(build->loser),
                 ", so the Python files of one release call the extension module of the other");
      if (can_break) draft.severity = Severity::error;
    } else if (!left.empty() && can_break) {
      draft.severity = Severity::error;
      draft.effect = concat(environment().short_path(left), " remains from ", loser.name,
                            ", and now meets a binary of ", winner.name, " that it was not built with");
    } else if (is_upgrade) {
      draft.severity = Severity::note;
      draft.effect = concat("the record of ", name_and_version(loser), " is out of date");
    } else {
      draft.effect =
          concat("code that expects ", loser.name, " gets ", winner.name, ", and uninstalling either breaks the other");
    }
  }

  [[nodiscard]] Draft report(const Dispute& dispute, const HiddenBuild* build) const {
    const std::set names = {normal_package_name(dispute.winner->name), normal_package_name(dispute.loser->name)};
    Draft draft("overwritten-file", Severity::warning, join({names.begin(), names.end()}, "+"));
    draft.blame(*dispute.winner).blame(*dispute.loser);
    std::vector<std::string> paths = dispute.paths;
    if (paths.empty()) paths.push_back(build->loser);
    draft.message = concat(name_and_version(*dispute.winner), " and ", name_and_version(*dispute.loser),
                           " install different copies of ", environment().short_path(paths.front()));
    if (paths.size() > 1) draft.message += concat(" and ", counted(paths.size() - 1, "other file"));
    paths.resize(std::min(paths.size(), most_files));
    if (build != nullptr) paths.insert(paths.end(), {build->winner, build->loser});
    for (const std::string& path : paths) add_once(draft.files, environment().tree->display(path));
    grade(dispute, build, draft);
    return draft;
  }
};

}  // namespace

std::unique_ptr<Check> overwritten_file(const Context& context) { return std::make_unique<OverwrittenFile>(context); }

}  // namespace linkclash::check

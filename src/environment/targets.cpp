#include "linkclash/environment/targets.hpp"

#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <set>

#include "assemble.hpp"
#include "files.hpp"
#include "images.hpp"
#include "install.hpp"
#include "linkclash/base/magic.hpp"
#include "linkclash/base/path.hpp"
#include "unclaimed.hpp"
#include "windows_python.hpp"

namespace linkclash::environment {
namespace {

/// The variables that change what a process loads.
constexpr std::array inherited_variables = {
    "LD_LIBRARY_PATH",       "LD_PRELOAD", "GLIBC_TUNABLES",       "DYLD_LIBRARY_PATH",   "DYLD_FALLBACK_LIBRARY_PATH",
    "DYLD_INSERT_LIBRARIES", "PYTHONPATH", "KMP_DUPLICATE_LIB_OK", "MKL_THREADING_LAYER",
};

Variables parse_variables(const std::vector<std::string>& settings) {
  Variables variables;
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    if (equals == 0 || equals == std::string::npos) fail("--env ", setting, ": write it as KEY=VALUE");
    variables[setting.substr(0, equals)] = setting.substr(equals + 1);
  }
  return variables;
}

template <typename Names>
Variables with_host_variables(Variables variables, const Names& names) {
  for (const char* name : names) {
    if (std::string value = host_variable(name); !value.empty()) variables.emplace(name, std::move(value));
  }
  return variables;
}

/// The prefixes are syft's.
std::optional<source::Fetcher> fetcher_for(std::string_view scheme) {
  if (scheme == "docker") return source::Fetcher::docker;
  if (scheme == "podman") return source::Fetcher::podman;
  if (scheme == "registry") return source::Fetcher::skopeo;
  return std::nullopt;
}

bool is_image_scheme(std::string_view scheme) {
  return scheme == "docker-archive" || scheme == "oci-archive" || scheme == "oci-dir";
}

bool holds(const std::vector<source::DirectoryEntry>& entries, std::string_view pattern) {
  return std::ranges::any_of(
      entries, [&](const auto& entry) { return matches_pattern(pattern, entry.name) && !is_apple_double(entry.name); });
}

bool is_build_tree(const std::vector<source::DirectoryEntry>& entries) {
  constexpr std::array markers = {"CMakeCache.txt", "build.ninja", "meson-info", "compile_commands.json"};
  return std::ranges::any_of(markers, [&](const char* marker) { return holds(entries, marker); });
}

/// Sorts the targets by what they are, and then opens them.
class Targets {
 public:
  explicit Targets(const Options& options)
      : options_(options),
        variables_(parse_variables(options.variables)),
        user_(with_host_variables(variables_, std::array{"HOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE"})),
        host_paths_(host_, options) {}

  std::vector<Opener> find() {
    for (const std::string& target : options_.targets.empty() ? std::vector{active_python(*host_)} : options_.targets) {
      if (target.empty()) fail("a target's name is empty");
      try {
        add(target);
      } catch (const Error& error) {
        fail(target, ": ", error.what());
      }
    }
    if (!options_.mounts.empty() && !has_image_) fail("--mount puts a folder into an image, and no target is one");
    install_bundles();
    pythons_.insert(pythons_.end(), discovered_.begin(), discovered_.end());
    std::vector<Opener> openers;
    const auto options = std::make_shared<const Options>(options_);
    for (Outline& python : pythons_)
      openers.emplace_back([outline = std::move(python), options] { return python_environment(outline, *options); });
    for (Environment& environment : programs_) openers.push_back(opener_of(std::move(environment)));
    if (!files_.empty()) openers.push_back(opener_of(files_environment()));
    return openers;
  }

 private:
  void add(const std::string& target) {
    const std::size_t colon = target.find(':');
    if (colon == std::string::npos || exists(target)) return add_path(target, target);
    const std::string scheme = target.substr(0, colon);
    const std::string rest = target.substr(colon + 1);
    if (scheme == "dir") return add_path(target, rest);
    if (const auto fetcher = fetcher_for(scheme))
      return add_image(target, source::fetch_image(*fetcher, rest, choice("")));

    // What is left is PATH:TAG, for one image of several.
    const std::string location = is_image_scheme(scheme) ? rest : target;
    const std::size_t end = exists(location) ? location.size() : std::min(location.find(':'), location.size());
    const std::string path = location.substr(0, end);
    if (!exists(path) && !is_image_scheme(scheme)) {
      fail(system_message(ENOENT), "; for an image, write docker:", target, " or registry:", target);
    }
    add_image(target, source::open_image(*host_, absolute_path(path),
                                         choice(location.substr(std::min(end + 1, location.size())))));
  }

  void add_path(const std::string& target, const std::string& named) {
    const std::string path = absolute_path(named);
    struct stat facts{};
    if (::stat(path.c_str(), &facts) != 0) fail(system_message(errno));
    const std::string real = host_->real_path(path).value_or(path);
    S_ISDIR(facts.st_mode) ? add_folder(target, real) : add_file(target, path, real);
  }

  void add_file(const std::string& target, const std::string& path, const std::string& real) {
    const std::string head = host_->head(real, source::packing_head_size);
    if (is_named_like_python(path)) {
      if (auto python = python_of_executable(*host_, path, user_)) return add_python(target, python->prefix, *python);
      if (head.starts_with("#!")) fail("a script that starts Python: name the environment or the interpreter itself");
    }
    if (is_windows_binary(path, head)) {
      const std::string folder(dir_name(real));
      const auto python = base_name(real) == "python.exe"
                              ? windows_python_of_prefix(
                                    *host_, base_name(folder) == "Scripts" ? std::string(dir_name(folder)) : folder)
                              : std::nullopt;
      return python ? add_python(target, python->prefix, *python) : files_.push_back(real);
    }
    const source::Packing packing = source::recognise_packing(head);
    const bool is_packed = recognise(head) == Magic::unknown && packing != source::Packing::unknown;
    if (is_named_like_archive(path) || (is_packed && is_bundle(real, packing))) {
      if (named_bundles_.insert(path).second) bundle_files_.push_back(path);
      return;
    }
    if (counts_as_binary(path, std::string_view(head).substr(0, magic_size))) return files_.push_back(real);
    if (is_packed) return add_image(target, source::open_image(*host_, real, choice("")));
    if (recognise(head) != Magic::unknown)
      fail("not a program or shared library: name what it is linked into, or its folder");
    fail("not an ELF, Mach-O or PE file, a wheel, a conda package, a manifest or an image");
  }

  /// Whether an archive with an unusual name is a wheel or a conda package all the same.
  [[nodiscard]] bool is_bundle(const std::string& path, source::Packing packing) const {
    if (packing != source::Packing::zip) return packing == source::Packing::bzip2;
    const Blob content = host_->read(path);
    constexpr std::size_t end_of_directory = 1 << 16;
    const std::string_view names =
        content.data.substr(content.data.size() - std::min(content.data.size(), end_of_directory));
    if (!contains(names, ".dist-info/") && !contains(names, ".tar.zst"))
      fail("a zip file, but not a wheel or a conda package");
    return true;
  }

  void add_folder(const std::string& target, const std::string& folder) {
    const std::vector<source::DirectoryEntry> entries = host_->list(folder);
    if (source::is_image_folder(*host_, folder))
      return add_image(target, source::open_image(*host_, folder, choice("")));
    if (is_unpacked_root(*host_, folder)) return add_image(target, {source::overlay({{host_, folder}})});
    if (!is_build_tree(entries) || holds(entries, "pyvenv.cfg")) {
      if (auto python = python_of_prefix(*host_, folder, user_)) return add_prefix(target, folder, *python);
      if (is_named_like_site_folder(folder) || holds(entries, "*.dist-info")) {
        return add_python(target, folder, python_of_site_folder(*host_, folder, user_));
      }
      if (const std::string site = real_folder(*host_, folder + "/site-packages"); !site.empty()) {
        return add_python(target, folder, python_of_site_folder(*host_, site, user_));
      }
    }
    add_plain_folder(target, folder, is_build_tree(entries));
  }

  void add_plain_folder(const std::string& target, const std::string& folder, bool is_build) {
    Environment environment = start_environment(host_outline(target, folder), Kind::programs, options_);
    Found found = walk(environment, {folder});
    const bool has_bundles = !found.archives.empty() && (!is_build || found.binaries.empty());
    if (has_bundles) add_bundle_folders(target, folder, found.archives);
    const std::size_t known = discovered_.size();
    add_nested_pythons(target, folder, is_build, found);
    const bool has_pythons = discovered_.size() > known;
    if (found.binaries.empty() && found.windows_files.empty() && found.problems.empty() &&
        !(is_build && found.has_objects)) {
      if (has_pythons) {
        std::vector<Gap>& gaps = discovered_.back().inventory.gaps;
        gaps.insert(gaps.end(), found.gaps.begin(), found.gaps.end());
      }
      if (has_bundles || has_pythons) return;
      if (!found.environments.empty()) fail("nothing to audit; did you mean ", found.environments.front(), "?");
      fail("nothing to audit: it holds no Python environment, wheel, program or shared library");
    }
    Inventory inventory;
    read_conda_packages(*host_, folder, inventory);
    assign_owners(std::move(inventory), environment);
    add_found(std::move(found), environment);
    programs_.push_back(std::move(environment));
  }

  /// Audits the environments and site folders in a project as what they are, and takes their files out of `found`.
  void add_nested_pythons(const std::string& target, const std::string& folder, bool is_build, Found& found) {
    for (const std::string& prefix : found.environments) {
      const auto python = python_of_prefix(*host_, prefix, user_);
      if (python && !is_build) {
        discover(target, folder, prefix, *python);
      } else if (python) {
        found.gaps.push_back({.kind = Gap::Kind::unfollowed,
                              .path = prefix,
                              .reason = "is a Python environment, and no part of the build",
                              .fix = "Name it as a target too, or leave it out with --exclude."});
      }
    }
    std::vector<std::string> sites = outermost(found.site_folders);
    // A build may lay out its modules as a site folder, long before they are a distribution.
    std::erase_if(sites, [&](const std::string& site) { return is_build && !holds_distributions(*host_, site); });
    for (const std::string& site : sites) discover(target, folder, site, python_of_site_folder(*host_, site, user_));
    const std::set<std::string> recorded = recorded_files(*host_, sites);
    const auto is_pythons = [&](const std::string& path) {
      return recorded.contains(path) || std::ranges::any_of(sites, [&](const std::string& site) {
               return is_named_like_site_folder(site) && is_within(path, site);
             });
    };
    std::erase_if(found.binaries, is_pythons);
    std::erase_if(found.windows_files, is_pythons);
  }

  /// A prefix with no interpreter may hold packages for several Pythons, and directly in itself too.
  void add_prefix(const std::string& target, const std::string& prefix, Interpreter python) {
    if (python.executable.empty() && holds_distributions(*host_, prefix)) add_once(python.site_folders, prefix);
    add_python(target, prefix, python);
    const std::vector<std::string> sites = site_folders_in(*host_, prefix);
    const bool is_environment = exists(prefix + "/pyvenv.cfg") || exists(prefix + "/conda-meta");
    if (python.executable.empty() && !is_environment && !has(python.site_folders, prefix))
      add_programs_of_prefix(target, prefix, sites);
    for (const std::string& site : sites) {
      if (has(python.site_folders, site) || !holds_distributions(*host_, site)) continue;
      if (python.executable.empty()) {
        discover(target, prefix, site, python_of_site_folder(*host_, site, user_));
      } else {
        pythons_.back().inventory.gaps.push_back({.kind = Gap::Kind::unfollowed,
                                                  .path = site,
                                                  .reason = "holds packages for another Python than this one",
                                                  .fix = "Name it as a target too, or delete it."});
      }
    }
  }

  /// What `make install` put beside the modules.
  void add_programs_of_prefix(const std::string& target, const std::string& prefix,
                              const std::vector<std::string>& sites) {
    Environment environment = start_environment(host_outline(target + " (programs)", prefix), Kind::programs, options_);
    std::vector<std::string> folders;
    for (const char* name : {"bin", "lib", "lib64", "libexec"}) {
      if (const std::string real = real_folder(*host_, join_path(prefix, name)); !real.empty()) add_once(folders, real);
    }
    WalkOptions options;
    for (const std::string& site : sites) options.skipped.emplace_back(dir_name(site));
    Found found = walk(environment, folders, options);
    const std::set<std::string> recorded = recorded_files(*host_, sites);
    std::erase_if(found.binaries, [&](const std::string& path) { return recorded.contains(path); });
    if (found.binaries.empty() && found.problems.empty()) return;
    add_found(std::move(found), environment);
    programs_.push_back(std::move(environment));
  }

  void discover(const std::string& target, const std::string& top, const std::string& root, const Interpreter& python) {
    const auto is_same = [&](const Outline& known) {
      return known.python && known.python->site_folders == python.site_folders;
    };
    if (std::ranges::any_of(discovered_, is_same)) return;  // lib and lib64 are one environment.
    Outline& outline =
        discovered_.emplace_back(host_outline(normal_path(join_path(target, relative_to(root, top))), root));
    outline.python = python;
    host_paths_.add_host_checkouts(outline);
  }

  void add_bundle_folders(const std::string& target, const std::string& root, const std::vector<std::string>& paths) {
    std::map<std::string_view, std::vector<std::string>> by_folder;
    for (const std::string& path : paths) by_folder[dir_name(path)].push_back(path);
    for (auto& [folder, bundles] : by_folder) {
      bundle_folders_.push_back({normal_path(join_path(target, relative_to(folder, root))), std::move(bundles)});
    }
  }

  void add_python(const std::string& target, const std::string& root, const Interpreter& python) {
    Outline& outline = pythons_.emplace_back(host_outline(target, root));
    outline.python = python;
    host_paths_.add_host_checkouts(outline);
  }

  void add_image(const std::string& target, const source::Image& image) {
    has_image_ = true;
    ImageContents contents = explore_image(target, image, variables_, host_paths_, options_);
    const bool has_programs = !contents.programs.binaries.empty() || !contents.programs.problems.empty();
    if (contents.pythons.empty() && !has_programs)
      fail("nothing to audit: it has no Python, and no program but the system's own");
    if (!has_programs) {
      std::vector<Gap>& gaps = contents.pythons.front().inventory.gaps;
      gaps.insert(gaps.end(), contents.programs.gaps.begin(), contents.programs.gaps.end());
    }
    for (Outline& outline : contents.pythons) pythons_.push_back(std::move(outline));
    for (Outline& outline : contents.unclaimed) discovered_.push_back(std::move(outline));
    if (has_programs) programs_.push_back(std::move(contents.programs));
  }

  void install_bundles() {
    if (!bundle_files_.empty()) bundle_folders_.insert(bundle_folders_.begin(), {"", bundle_files_});
    const std::vector<BundleSet> sets = open_bundles(*host_, bundle_folders_, options_.temp_dir);
    if (sets.empty()) return;
    if (!pythons_.empty()) {
      pythons_ = install_over(pythons_, sets, options_);
      return;
    }
    const auto is_foreign = [](const BundleSet& set) { return set.bundles.empty() && set.problems.empty(); };
    if (discovered_.empty() && programs_.empty() && std::ranges::all_of(sets, is_foreign))
      fail(sets[0].gaps[0].path, ' ', sets[0].gaps[0].reason);
    pythons_ = install_alone(sets);
    for (Outline& outline : pythons_) {
      outline.variables = variables_;
      host_paths_.bring_into(outline);
    }
  }

  [[nodiscard]] bool exists(const std::string& path) const {
    return host_->status(absolute_path(path)).kind != source::FileKind::missing;
  }

  [[nodiscard]] source::ImageChoice choice(std::string tag) const {
    return {std::move(tag), options_.platform, options_.temp_dir};
  }

  /// Only the active environment inherits this process's variables.
  [[nodiscard]] Outline host_outline(const std::string& name, const std::string& root) const {
    const std::string prefix = host_variable(host_variable("VIRTUAL_ENV").empty() ? "CONDA_PREFIX" : "VIRTUAL_ENV");
    const bool is_active = options_.targets.empty() || (!prefix.empty() && host_->real_path(prefix) == root);
    return {.name = name,
            .root = root,
            .tree = host_,
            .has_system = true,
            .on_host = true,
            .variables = is_active ? with_host_variables(variables_, inherited_variables) : variables_};
  }

  Environment files_environment() {
    std::string_view root = dir_name(files_.front());
    for (const std::string& file : files_) {
      while (!is_within(file, root)) root = dir_name(root);
    }
    const std::string name = files_.size() == 1 ? files_.front() : counted(files_.size(), "file");
    Environment environment = start_environment(host_outline(name, std::string(root)), Kind::files, options_);
    std::erase_if(files_, [&](const std::string& file) { return environment.excludes(file); });
    add_found({.binaries = std::move(files_)}, environment);
    return environment;
  }

  const Options& options_;
  std::shared_ptr<const source::Layer> host_ = source::host_layer();
  Variables variables_;  ///< --env
  Variables user_;       ///< The same, and those that locate the user's own site folder.
  HostPaths host_paths_;
  bool has_image_ = false;
  std::vector<Outline> pythons_;
  std::vector<Outline> discovered_;  ///< Found within a target. No wheel is laid over these.
  std::vector<Environment> programs_;
  std::vector<BundlePaths> bundle_folders_;
  std::vector<std::string> bundle_files_;
  std::set<std::string> named_bundles_;  ///< The same, to drop repeats.
  std::vector<std::string> files_;
};

}  // namespace

std::vector<Opener> find_targets(const Options& options) { return Targets(options).find(); }

std::vector<Environment> open_targets(const Options& options) {
  std::vector<Environment> environments;
  for (const Opener& open : find_targets(options)) environments.push_back(open());
  return environments;
}

Opener opener_of(Environment environment) {
  return [kept = std::make_shared<const Environment>(std::move(environment))] { return *kept; };
}

}  // namespace linkclash::environment

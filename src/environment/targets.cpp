#include "linkclash/environment/targets.hpp"

#include <sys/stat.h>

#include <array>
#include <cerrno>

#include "assemble.hpp"
#include "files.hpp"
#include "linkclash/base/magic.hpp"
#include "linkclash/base/path.hpp"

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

/// Sorts the targets by what they are, and then opens them.
class Targets {
 public:
  explicit Targets(const Options& options)
      : options_(options),
        variables_(parse_variables(options.variables)),
        user_(with_host_variables(variables_, std::array{"HOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE"})) {}

  std::vector<Environment> open() {
    if (options_.targets.empty()) add(active_python(*host_));
    for (const std::string& target : options_.targets) add(target);
    std::vector<Environment> environments;
    for (const Draft& draft : pythons_) environments.push_back(python_environment(draft, options_));
    for (Environment& environment : folders_) environments.push_back(std::move(environment));
    if (!files_.empty()) environments.push_back(files_environment());
    return environments;
  }

 private:
  void add(const std::string& target) {
    if (target.empty()) fail("a target's name is empty");
    const std::string path = absolute_path(target);
    try {
      struct stat facts{};
      if (::stat(path.c_str(), &facts) != 0) fail(system_message(errno));
      const std::string real = host_->real_path(path).value_or(path);
      S_ISDIR(facts.st_mode) ? add_folder(target, real) : add_file(target, path, real);
    } catch (const Error& error) {
      fail(target, ": ", error.what());
    }
  }

  void add_file(const std::string& target, const std::string& path, const std::string& real) {
    const std::string head = host_->head(real, magic_size);
    if (is_named_like_python(path)) {
      if (auto python = python_of_executable(*host_, path, user_)) return add_python(target, python->prefix, *python);
      if (head.starts_with("#!")) fail("a script that starts Python: name the environment or the interpreter itself");
    }
    if (counts_as_binary(path, head)) return files_.push_back(real);
    if (recognise(head) != Magic::unknown) fail("not a program or shared library: name what it is linked into");
    fail("not an ELF or Mach-O file, a wheel, a conda package or an image");
  }

  void add_folder(const std::string& target, const std::string& folder) {
    const std::vector<source::DirectoryEntry> entries = host_->list(folder);
    const auto holds = [&](std::string_view pattern) {
      return std::ranges::any_of(entries, [&](const auto& entry) { return matches_pattern(pattern, entry.name); });
    };
    const bool is_build = holds("CMakeCache.txt") || holds("build.ninja") || holds("compile_commands.json");
    if (!is_build || holds("pyvenv.cfg")) {
      if (auto python = python_of_prefix(*host_, folder, user_)) return add_python(target, folder, *python);
      if (folder.ends_with("/site-packages") || folder.ends_with("/dist-packages") || holds("*.dist-info")) {
        return add_python(target, folder, python_of_site_folder(*host_, folder, user_));
      }
      if (const std::string site = real_folder(*host_, folder + "/site-packages"); !site.empty()) {
        return add_python(target, folder, python_of_site_folder(*host_, site, user_));
      }
    }
    add_programs(target, folder, is_build);
  }

  void add_programs(const std::string& target, const std::string& folder, bool /*is_build*/) {
    Environment environment = start_environment(host_draft(target, folder), Kind::programs, options_);
    Found found = walk(environment, {folder});
    if (found.binaries.empty() && found.problems.empty()) {
      if (!found.environments.empty()) fail("nothing to audit; did you mean ", found.environments.front(), "?");
      fail("nothing to audit: it holds no Python environment, wheel, or ELF or Mach-O file");
    }
    Inventory inventory;
    read_conda_packages(*host_, folder, inventory);
    assign_owners(std::move(inventory), environment);
    add_found(std::move(found), environment);
    folders_.push_back(std::move(environment));
  }

  void add_python(const std::string& target, const std::string& root, const Interpreter& python) {
    Draft draft = host_draft(target, root);
    draft.python = python;
    for (const std::string& folder : options_.python_path) {
      const std::string real = real_folder(*host_, absolute_path(folder));
      if (real.empty()) fail("--python-path ", folder, " is not a folder");
      add_once(draft.checkouts, real);
    }
    pythons_.push_back(std::move(draft));
  }

  /// This process's variables say how the active environment runs, and nothing of any other target.
  [[nodiscard]] Draft host_draft(const std::string& name, const std::string& root) const {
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
    Environment environment = start_environment(host_draft(name, std::string(root)), Kind::files, options_);
    std::erase_if(files_, [&](const std::string& file) { return environment.excludes(file); });
    add_found({.binaries = std::move(files_)}, environment);
    return environment;
  }

  const Options& options_;
  std::shared_ptr<const source::Layer> host_ = source::host_layer();
  Variables variables_;  ///< --env
  Variables user_;       ///< The same, and those that locate the user's own site folder.
  std::vector<Draft> pythons_;
  std::vector<Environment> folders_;
  std::vector<std::string> files_;
};

}  // namespace

std::vector<Environment> open_targets(const Options& options) { return Targets(options).open(); }

}  // namespace linkclash::environment

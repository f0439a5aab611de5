#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "engines.hpp"
#include "linkclash/base/error.hpp"
#include "linkclash/base/host_files.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/platform.hpp"
#include "readers.hpp"

namespace linkclash::manifest {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// conda's name for one of uv's platforms, or for this machine's.
std::string subdir_of(std::string platform) {
  if (utsname host{}; platform.empty() && ::uname(&host) == 0)
    platform = lower(concat(host.machine, '-', host.sysname));
  const bool is_arm = platform == "macos" || platform.starts_with("aarch64") || platform.starts_with("arm64");
  if (platform == "macos" || contains(platform, "darwin")) return is_arm ? "osx-arm64" : "osx-64";
  if (contains(platform, "windows")) return is_arm ? "win-arm64" : "win-64";
  const bool is_x86_64 = platform == "linux" || platform.starts_with("x86_64");
  if (!contains(platform, "linux") || !(is_arm || is_x86_64)) return platform;  // The engine knows it, or refuses it.
  return is_arm ? "linux-aarch64" : "linux-64";
}

bool is_this_machine(const Machine& machine) {
  return subdir_of(machine.platform) == subdir_of("") && !contains(machine.platform, "musl");
}

Reply run_installer(const Words& command, const Installation& installation) {
  Words lent;
  for (const auto& [link, folder] : installation.lent_names) {
    if (fs::exists(fs::symlink_status(link))) continue;
    fs::create_symlink(folder, link);
    lent.push_back(link);
  }
  Reply reply = run_engine(command, *installation.scratch);
  for (const std::string& link : lent) fs::remove(link);
  return reply;
}

class Installer {
 public:
  explicit Installer(Installation& result) : result_(result), manifest_(result.manifest), scratch_(*result.scratch) {}

  void run() {
    result_.folder = result_.prefix = scratch_.path("env");
    if (manifest_.kind == Kind::conda || manifest_.kind == Kind::pixi_lock) {
      install_conda();
    } else {
      make_place();
    }
    if (!manifest_.requirements.empty()) install_wheels();
  }

 private:
  void must(const Words& command) const {
    const Reply reply = run_engine(command, scratch_);
    if (reply.status != 0) fail(command.front(), " failed: ", reply.complaint);
  }

  /// Returns the name of its folder in lib, such as python3.12, or nothing if this machine has no such Python.
  [[nodiscard]] std::string make_venv(const std::string& folder, const std::string& python) const {
    Words command = {"uv",
                     "venv",
                     "--quiet",
                     "--no-project",
                     "--no-config",
                     "--no-python-downloads",
                     "--directory=/",  // Away from any .python-version, and from uv's cache, where it refuses to work.
                     folder};
    if (!python.empty()) command.push_back(concat("--python=", python));
    if (run_engine(command, scratch_).status != 0) return {};
    return fs::directory_iterator(folder + "/lib")->path().filename();
  }

  /// `--target` would put a wheel's data files in site-packages, where no run path finds them. `--prefix` names its
  /// folders after the Python that uv works with, so those names are lent to the folders of the version wanted.
  void place_under_prefix(const std::string& version) {
    const std::string& prefix = result_.prefix;
    const std::string helper = scratch_.path("helper");
    const std::string helpers_folder = make_venv(helper, "3");
    if (helpers_folder.empty()) fail("uv finds no Python 3 to work with");
    const std::string folder = version.empty() ? helpers_folder : concat("python", version);
    result_.site = concat(prefix, "/lib/", folder, "/site-packages");
    fs::create_directories(result_.site);
    result_.lent_names = {{concat(prefix, "/lib/", helpers_folder), folder}, {prefix + "/lib64", "lib"}};
    place_ = {concat("--python=", helper, "/bin/python"), concat("--prefix=", prefix)};
  }

  /// With this machine's own Python, the audit sees its standard library and its system, as it would once installed.
  void make_place() {
    const Machine& machine = result_.machine;
    const std::string& prefix = result_.prefix;
    if (machine.interpreter.empty() && is_this_machine(machine)) {
      if (const std::string folder = make_venv(prefix, machine.python); !folder.empty()) {
        result_.site = concat(prefix, "/lib/", folder, "/site-packages");
        place_ = {concat("--python=", prefix, "/bin/python")};
        return;
      }
    }
    const std::string version = machine.python.substr(0, machine.python.find('.', 2));
    place_under_prefix(version);
    if (machine.interpreter.empty()) {
      result_.folder = result_.site;
      return;
    }
    fs::create_directories(prefix + "/bin");
    fs::create_symlink(machine.interpreter, prefix + "/bin/python");
    scratch_.write("env/pyvenv.cfg", {concat("home = ", dir_name(machine.interpreter)), concat("version = ", version)});
  }

  void install_conda() {
    Machine& machine = result_.machine;
    const std::string subdir = subdir_of(machine.platform);
    Words command = {"micromamba", "create",   "--yes",        "--quiet",    "--skip-run-link-scripts",
                     "--no-pyc",   "--prefix", result_.folder, "--platform", subdir};
    if (manifest_.kind == Kind::pixi_lock) read_pixi_lock(subdir, manifest_);
    Words specs = {manifest_.kind == Kind::pixi_lock ? "@EXPLICIT" : ""};
    for (const Requirement& spec : manifest_.conda_specs) specs.push_back(spec.text);
    if (manifest_.kind == Kind::conda && !machine.python.empty()) specs.push_back(concat("python=", machine.python));
    for (const std::string& channel : manifest_.channels) command.push_back(concat("--channel=", channel));
    command.push_back(concat("--file=", scratch_.write("specs.txt", specs)));
    must(command);

    // The environment's own Python is never run, so uv is only told which it is.
    for (const fs::directory_entry& record : fs::directory_iterator(concat(result_.folder, "/conda-meta"))) {
      const std::string name = record.path().filename().string();
      if (matches_pattern("python-3.*", name)) wheel_python_ = name.substr(7, name.find('.', 9) - 7);
    }
    if (manifest_.requirements.empty()) return;
    if (subdir.starts_with("win")) {
      result_.site = concat(result_.folder, "/Lib/site-packages");
      place_ = any_python();
      place_.push_back(concat("--target=", result_.site));
    } else {
      place_under_prefix(wheel_python_);
    }
  }

  /// uv knows its own lock best. It wants a project beside it, of which only the name matters.
  [[nodiscard]] std::string exported_lock() const {
    const Scratch project(fs::temp_directory_path().string());  // uv refuses one in its cache.
    const std::string name = manifest_.project.empty() ? "project" : manifest_.project;
    project.write("pyproject.toml", {"[project]", concat("name = '", name, "'"), "version = '0'"});
    project.write("uv.lock", {read_text(manifest_.path)});
    const std::string lock = scratch_.path("pylock.exported.toml");
    must({"uv", "export", "--quiet", "--color=never", "--frozen", "--no-build", "--format=pylock.toml",
          concat("--directory=", project.path(".")), concat("--output-file=", lock)});
    return lock;
  }

  Words inputs(const Words& left_out) {
    if (manifest_.kind == Kind::uv_lock || manifest_.kind == Kind::pylock) {
      if (lock_.empty()) lock_ = manifest_.kind == Kind::uv_lock ? exported_lock() : manifest_.path;
      Manifest again = manifest_;
      const std::string text =
          installable_pylock(lock_, beside(manifest_.path, "."), left_out, left_out.empty() ? manifest_ : again);
      return {concat("--requirements=", scratch_.write("pylock.toml", {text}))};
    }
    std::vector<Requirement> wanted = manifest_.requirements;
    std::erase_if(wanted, [&](const Requirement& each) { return has(left_out, each.name); });
    Words words = {concat("--requirements=", scratch_.write("requirements.txt", lines_of(manifest_, wanted)))};
    if (!manifest_.constraints.empty())
      words.push_back(concat("--constraints=", scratch_.write("constraints.txt", lines_of({}, manifest_.constraints))));
    if (!left_out.empty()) words.push_back(concat("--excludes=", scratch_.write("excludes.txt", left_out)));
    if (manifest_.is_complete) words.emplace_back("--no-deps");
    return words;
  }

  /// `pip freeze` writes the pins of any environment, also of one whose packages ask for other versions.
  bool take_pins_as_they_are(const Reply& reply) {
    if (manifest_.is_complete || !reply.is_unsolvable() ||
        !std::ranges::all_of(manifest_.requirements, &Requirement::is_exact))
      return false;
    manifest_.is_complete = true;
    manifest_.omissions.push_back({"a set of pins",
                                   concat("was audited without dependencies, since uv refuses it: ", reply.complaint),
                                   {manifest_.path, 1}});
    return true;
  }

  void install_wheels() {
    Machine machine = result_.machine;
    if (!wheel_python_.empty()) machine.python = wheel_python_;
    // For a bare "linux", uv would take only the wheels of an old glibc.
    if (is_this_machine(machine) && !contains(machine.platform, "manylinux")) machine.platform.clear();
    // Without a target, uv takes only the wheels for an old macOS.
    ::setenv("MACOSX_DEPLOYMENT_TARGET", "15.0", 0);
    for (Words left_out;;) {
      Words command = uv_pip("install", manifest_, machine);
      for (const Words& more : {place_, inputs(left_out), Words{"--no-compile"}})
        command.insert(command.end(), more.begin(), more.end());
      const Reply reply = run_installer(command, result_);
      if (reply.status == 0) {
        result_.wheel_command = std::move(command);
        return;
      }
      const std::string package = package_without_wheel(reply.complaint);
      if (package.empty() && take_pins_as_they_are(reply)) continue;
      if (package.empty() || has(left_out, package)) fail("uv failed: ", about_lock(reply.complaint, manifest_.path));
      left_out.push_back(package);
      const Location* where = manifest_.place_of(package);
      manifest_.omissions.push_back({package, "has no wheel for this Python and platform",
                                     where != nullptr ? *where : Location{manifest_.path, 1}});
    }
  }

  Installation& result_;
  Manifest& manifest_;
  const Scratch& scratch_;
  Words place_;
  std::string wheel_python_;
  std::string lock_;
};

}  // namespace

std::string Installation::name() const {
  Words parts;
  if (!machine.python.empty()) parts.push_back(concat("Python ", machine.python));
  if (!machine.platform.empty()) parts.push_back(machine.platform);
  return parts.empty() ? manifest.path : concat(manifest.path, " (", join(parts, ", "), ')');
}

void Installation::install_in_order(Words packages) const {
  if (wheel_command.empty()) return;
  std::ranges::stable_sort(packages, {}, [&](const std::string& package) { return manifest.position_of(package); });
  for (const std::string& package : packages) {
    Words command = wheel_command;
    command.push_back(concat("--reinstall-package=", package));
    const Reply reply = run_installer(command, *this);
    if (reply.status != 0) fail(name(), ": uv failed: ", reply.complaint);
  }
}

Installation install(Manifest manifest, const Machine& machine, const std::string& temp_dir) {
  if (machine.python.find_first_not_of("0123456789.") != std::string::npos)
    fail("--python-version takes a number such as 3.12, not '", machine.python, "'");
  Installation result{.manifest = std::move(manifest), .machine = machine, .scratch = make_scratch(temp_dir)};
  result.is_for_this_machine = is_this_machine(machine) && !contains(machine.platform, "manylinux");
  try {
    Installer(result).run();
  } catch (const std::runtime_error& error) {
    fail(result.name(), ": ", error.what());
  }
  return result;
}

}  // namespace linkclash::manifest

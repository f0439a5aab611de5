#include "windows_python.hpp"

#include <algorithm>
#include <set>

#include "files.hpp"
#include "interpreter.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::environment {
namespace {

bool is_windows_tag(std::string_view tag) { return contains(tag, "-win32") || contains(tag, "-win_"); }

bool is_for_windows(const Package* package) {
  return package != nullptr && !package->tags.empty() && std::ranges::all_of(package->tags, is_windows_tag);
}

/// 11 of "python311.dll" and of ".cp311-win_amd64.pyd".
int minor_after(std::string_view name, std::string_view start) {
  const std::size_t at = name.find(start);
  const std::string_view rest = at != std::string_view::npos ? name.substr(at + start.size(), 2) : "";
  return static_cast<int>(parse_integer(rest.substr(0, rest.find_first_not_of("0123456789"))).value_or(0));
}

void describe_base(const source::Tree& tree, const std::string& base, Interpreter& python) {
  if (!tree.is_file(join_path(base, "python.exe"))) return;
  python.executable = tree.real_path(join_path(base, "python.exe")).value_or("");
  python.base_prefix = base;
  for (const std::string& name : names_in(tree, base)) {
    if (name.ends_with(".dll")) python.minor = std::max(python.minor, minor_after(name, "python3"));
  }
  if (tree.is_file(join_path(base, "Lib/os.py"))) python.stdlib = real_folder(tree, join_path(base, "Lib"));
  for (const std::string& folder : {real_folder(tree, join_path(base, "DLLs")), python.stdlib}) {
    if (!folder.empty()) python.module_path.push_back(folder);
  }
}

}  // namespace

std::optional<Interpreter> windows_python_of_prefix(const source::Tree& tree, const std::string& prefix) {
  const std::vector<std::string> names = names_in(tree, prefix);
  const bool has_layout =
      has(names, "Lib") && (has(names, "Scripts") || has(names, "conda-meta") || has(names, "pyvenv.cfg"));
  if (!has_layout && !(has(names, "python.exe") && has(names, "Lib"))) return std::nullopt;
  Interpreter python{.prefix = prefix};
  const std::string settings = optional_text(tree, join_path(prefix, "pyvenv.cfg"));
  // A virtual environment's python.exe only starts the one in `home`, which WSL shows under /mnt.
  std::string home = replace_all(field_value(settings, "home", '='), "\\", "/");
  if (home.size() > 2 && home[1] == ':')
    home = concat(lower(home.substr(0, 1)) == "z" ? "" : concat("/mnt/", lower(home.substr(0, 1))), home.substr(2));
  describe_base(tree, settings.empty() ? prefix : real_folder(tree, home), python);
  if (python.minor == 0)
    python.minor =
        minor_after(concat(field_value(settings, "version", '='), field_value(settings, "version_info", '=')), "3.");
  const bool shares = includes_system_packages(settings);
  for (const std::string& owner : {prefix, shares ? python.base_prefix : ""}) {
    if (const std::string site = owner.empty() ? "" : real_folder(tree, join_path(owner, "Lib/site-packages"));
        !site.empty())
      add_once(python.site_folders, site);
  }
  return python;
}

void add_windows_files(const std::vector<std::string>& files, Environment& environment) {
  const std::string executable = environment.python ? environment.python->executable : "";
  const auto shows_windows = [&](const std::string& path) {
    return !environment.python || path.ends_with(".pyd") || is_for_windows(environment.owner(path));
  };
  // A Windows wheel may carry other systems' libraries too.
  const auto is_stray = [&](const std::string& path) { return is_for_windows(environment.owner(path)); };
  if (executable.ends_with(".exe") ||
      (executable.empty() && environment.platform.loader == LoaderKind::unknown &&
       std::ranges::all_of(environment.binaries, is_stray) && std::ranges::any_of(files, shows_windows))) {
    environment.platform.loader = LoaderKind::windows;
  }
  std::set<std::string> reported;
  for (const std::string& path : files) {
    const Package* owner = environment.owner(path);
    if (environment.platform.loader == LoaderKind::windows) {
      if (!environment.python || !lower(path).ends_with(".exe")) environment.binaries.push_back(path);
    } else if (is_for_windows(owner) && reported.insert(owner->name).second) {
      environment.gaps.push_back({.kind = Gap::Kind::skipped,
                                  .path = path,
                                  .reason = "is for Windows, and the rest of the target is not",
                                  .fix = "Audit it as a target of its own, or leave it out with --exclude."});
    }
  }
}

void set_windows_suffixes(const Environment& environment, Interpreter& python) {
  for (const std::string& path : environment.binaries) {
    const std::string_view name = base_name(path);
    const int minor = name.ends_with(".pyd") ? minor_after(name, ".cp3") : 0;
    if (python.minor == 0) python.minor = minor;
    if (minor != 0 && minor == python.minor && python.extension_suffixes.empty())
      python.extension_suffixes.emplace_back(name.substr(name.find(".cp3")));
  }
  python.extension_suffixes.emplace_back(".pyd");
}

}  // namespace linkclash::environment

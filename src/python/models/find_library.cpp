// ctypes.util.find_library. On Linux the answer is a SONAME, and on macOS or in a conda prefix it is a path.
#include "linkclash/base/path.hpp"
#include "linkclash/loader/ld_cache.hpp"
#include "models.hpp"

namespace linkclash::python {
namespace {

/// As ldconfig sorts names: the highest version comes first, and the name with none last.
std::string_view best_in(const Installation& target, std::string_view folder, std::string_view file) {
  const auto major = [&](std::string_view name) {
    return name == file ? -1 : parse_integer(top_name(name.substr(file.size() + 1))).value_or(0);
  };
  std::string_view best;
  for (const auto& entry : target.finder.list(folder)) {
    if (entry.name != file && !entry.name.starts_with(concat(file, '.'))) continue;
    // The list is sorted, so of one major version the shortest name is met first.
    if (best.empty() || major(entry.name) > major(best)) best = entry.name;
  }
  return best;
}

/// The first line of `ldconfig -p` for this architecture that starts with `prefix`.
std::string cached_name(const Installation& target, std::string_view prefix) {
  try {
    const Blob cache = target.tree().read("/etc/ld.so.cache");
    for (const loader::CacheEntry& entry : loader::parse_ld_cache(cache.data)) {
      const binary::Object* object = entry.name.starts_with(prefix) ? target.files.object(entry.path) : nullptr;
      if (object != nullptr && (target.platform.arch == Arch::unknown || object->header().arch == target.platform.arch))
        return std::string(entry.name);
    }
  } catch (const Error&) {
    return {};  // Python goes on to ask the linker.
  }
  return {};
}

std::vector<std::string> linker_folders(Analyser& py) {
  const Installation& target = py.target();
  std::vector<std::string> folders;
  const Value variable =
      environment_variable(py, Value::literal(target.is_macos() ? "DYLD_LIBRARY_PATH" : "LD_LIBRARY_PATH"));
  for (const std::string_view folder : split(variable.text(), ':')) {
    if (folder.starts_with('/')) folders.emplace_back(folder);
  }
  if (!target.environment.has_system) return folders;
  const std::string triplet = concat(to_string(target.platform.arch), "-linux-gnu");
  for (const std::string_view folder : {"/usr/local/lib", "/usr/lib", "/lib", "/usr/lib64", "/lib64"}) {
    folders.push_back(join_path(folder, triplet));
    folders.emplace_back(folder);
  }
  return folders;
}

Value find_on_path(Analyser& py, std::string_view name) {
  for (const std::string_view folder : split(environment_variable(py, Value::literal("PATH")).text(), ';')) {
    const std::string path = join_path(folder, concat(name, lower(name).ends_with(".dll") ? "" : ".dll"));
    if (path.starts_with('/') && py.target().tree().is_file(path)) return py.heap.text(path);
  }
  return Value::none().guessed_if(true);
}

}  // namespace

Value find_library(Analyser& py, const Call& call) {
  if (!call.at(0).is(Type::text) || !py.budget.spend(Budget::steps_a_match * 4)) return {};
  const Installation& target = py.target();
  const std::string_view name = call.at(0).text();
  if (target.is_windows()) return find_on_path(py, name);
  if (name == "c" || name == "m" || name == "dl" || name == "pthread" || name == "System") {
    if (target.is_macos()) return Value::literal("/usr/lib/libSystem.B.dylib");
    if (name == "c") return Value::literal("libc.so.6");
  }
  const std::string file = concat("lib", name, target.is_macos() ? ".dylib" : ".so");
  // conda's Python is patched to look in its own prefix.
  if (const std::string& prefix = target.python().prefix; target.tree().is_directory(join_path(prefix, "conda-meta"))) {
    const std::string folder = join_path(prefix, "lib");
    if (const std::string_view best = best_in(target, folder, file); !best.empty())
      return py.heap.text(join_path(folder, best));
  }
  if (target.environment.has_system && !target.is_macos()) {
    if (const std::string cached = cached_name(target, concat("lib", name, '.')); !cached.empty())
      return py.heap.text(cached);
  }
  for (const std::string& folder : linker_folders(py)) {
    const std::string_view best = best_in(target, folder, file);
    if (!best.empty()) return py.heap.text(target.is_macos() ? join_path(folder, best) : std::string(best));
  }
  return Value::none().guessed_if(!target.environment.has_system);
}

}  // namespace linkclash::python

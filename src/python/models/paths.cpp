// os.path, pathlib, glob and open, against the target's tree. The working folder is not known, so a relative path
// can be built but not looked up.
#include <fnmatch.h>

#include "linkclash/base/path.hpp"
#include "models.hpp"

namespace linkclash::python {
namespace {

using source::FileKind;

constexpr std::string_view processor_facts = "/proc/cpuinfo";
constexpr std::string_view memory_map = "/proc/self/maps";

/// What the kernel makes up describes this machine, not the one that will run the code. /dev/shm holds ordinary files.
bool can_look_at(const Value& path) {
  const std::string normal = normal_path(path.text());
  return path.is_pathlike() && normal.starts_with('/') && !contains(normal, std::string_view("\0", 1)) &&
         !is_within(normal, "/proc") && !is_within(normal, "/sys") &&
         (!is_within(normal, "/dev") || is_within(normal, "/dev/shm"));
}

bool look(Analyser& py, const Value& path) {
  if (!can_look_at(path)) return false;
  py.budget.refuel(Budget::steps_a_search);
  return py.budget.spend(Budget::steps_a_look);
}

/// A result of the same type as the first argument, text or Path.
Value like(Analyser& py, const Call& call, std::string_view path) {
  return call.at(0).is(Type::path) ? py.heap.path(path) : py.heap.text(path);
}

template <Model Method>
Value on_path(Analyser& py, const Call& call) {
  return call.at(0).is_pathlike() ? Method(py, call) : Value();
}

/// os.path's functions give text whatever they take.
template <Model Method>
Value on_text(Analyser& py, const Call& call) {
  const Value path = as_path(py, call.at(0));
  if (!path.is_pathlike() || call.arguments.empty()) return {};
  Call plain = call;
  plain.arguments[0] = Value::literal(path.text());
  return Method(py, plain);
}

Value join_all(Analyser& py, const Call& call) {
  std::string path;
  for (const Value& part : call.arguments) {
    if (!part.is_pathlike() || !py.budget.spend(part.text().size() / 32)) return {};
    path = join_path(path, part.text());
  }
  return call.partial ? Value() : like(py, call, path);
}

Value make_path(Analyser& py, const Call& call) {
  const Value joined = join_all(py, call);
  return joined.is_pathlike() ? py.heap.path(joined.text()) : Value();
}

Value folder(Analyser& py, const Call& call) { return like(py, call, dir_name(call.at(0).text())); }
Value file_name(Analyser& /*py*/, const Call& call) { return Value::literal(base_name(call.at(0).text())); }
Value normal(Analyser& py, const Call& call) { return like(py, call, normal_path(call.at(0).text())); }
Value is_absolute(Analyser& /*py*/, const Call& call) { return Value::boolean(call.at(0).text().starts_with('/')); }
Value absolute(Analyser& py, const Call& call) {
  return call.at(0).text().starts_with('/') ? normal(py, call) : Value();
}
Value expanded(Analyser& /*py*/, const Call& call) {
  return call.at(0).text().starts_with('~') || contains(call.at(0).text(), "$") ? Value() : call.at(0);
}

Value real(Analyser& py, const Call& call) {
  if (!can_look_at(call.at(0))) return {};
  const auto resolved = py.target().tree().real_path(call.at(0).text());
  return resolved ? like(py, call, *resolved) : normal(py, call);
}

Value split_path(Analyser& py, const Call& call) {
  return py.heap.list({folder(py, call), file_name(py, call)}, Type::tuple);
}

std::string_view suffix_of(std::string_view path) {
  const std::string_view name = base_name(path);
  const std::size_t dot = name.rfind('.');
  return name.substr(dot == std::string_view::npos || dot == 0 ? name.size() : dot);
}

std::string_view without_suffix(std::string_view path) { return path.substr(0, path.size() - suffix_of(path).size()); }

Value split_suffix(Analyser& py, const Call& call) {
  const std::string_view path = call.at(0).text();
  return py.heap.list({Value::literal(without_suffix(path)), Value::literal(suffix_of(path))}, Type::tuple);
}

Value suffixes(Analyser& py, const Call& call) {
  std::vector<Value> found;
  for (std::string_view path = call.at(0).text(); !suffix_of(path).empty(); path = without_suffix(path))
    found.push_back(Value::literal(suffix_of(path)));
  std::reverse(found.begin(), found.end());
  return py.heap.list(std::move(found));
}

Value with_suffix(Analyser& py, const Call& call) {
  return call.at(1).is(Type::text) ? py.heap.path(concat(without_suffix(call.at(0).text()), call.at(1).text()))
                                   : Value();
}

Value parents(Analyser& py, const Call& call) {
  std::vector<Value> folders;
  for (std::string_view path = call.at(0).text(); path != "/" && contains(path, "/");) {
    path = dir_name(path);
    folders.emplace_back(Type::path, path);
  }
  return py.heap.list(std::move(folders), Type::tuple);
}

/// With FileKind::missing: whether it is of any kind.
template <FileKind Wanted>
Value is_kind(Analyser& py, const Call& call) {
  if (!look(py, call.at(0))) return {};
  const FileKind kind = py.target().tree().status(call.at(0).text()).kind;
  return Value::boolean(kind != FileKind::missing && (Wanted == FileKind::missing || kind == Wanted));
}

template <bool Joined>
Value list_folder(Analyser& py, const Call& call) {
  if (!look(py, call.at(0))) return {};
  const std::string_view path = call.at(0).text();
  if (!py.target().tree().is_directory(path) && py.exceptions.raise("FileNotFoundError")) return {};
  std::vector<Value> names;
  for (const auto& entry : py.target().finder.list(path)) {
    names.push_back(Joined ? py.heap.path(join_path(path, entry.name)) : Value::literal(entry.name));
  }
  return py.heap.list(std::move(names));
}

Value is_link(Analyser& py, const Call& call) {
  if (!look(py, call.at(0))) return {};
  const std::string_view path = call.at(0).text();
  return Value::boolean(std::ranges::any_of(py.target().finder.list(dir_name(path)), [&](const auto& entry) {
    return entry.kind == FileKind::symlink && entry.name == base_name(path);
  }));
}

void walk_into(Analyser& py, const std::string& path, int depth, std::vector<Value>& steps) {
  if (depth > Budget::deepest_walk || !py.budget.spend(Budget::steps_a_look * 10)) return;
  const auto& entries = py.target().finder.list(path);
  std::vector<Value> folders;
  std::vector<Value> files;
  for (const auto& entry : entries)
    (entry.kind == FileKind::directory ? folders : files).push_back(Value::literal(entry.name));
  steps.push_back(py.heap.list({py.heap.text(path), py.heap.list(folders), py.heap.list(files)}, Type::tuple));
  for (const Value& name : folders) walk_into(py, join_path(path, name.text()), depth + 1, steps);
}

Value walk(Analyser& py, const Call& call) {
  if (!look(py, call.at(0))) return {};
  std::vector<Value> steps;
  walk_into(py, std::string(call.at(0).text()), 0, steps);
  return py.heap.list(std::move(steps), Type::list, py.stopped());
}

void expand(Analyser& py, const std::string& path, std::span<const std::string_view> parts, int descents,
            std::vector<std::string>& found) {
  if (!py.budget.spend(Budget::steps_a_look)) return;
  const bool is_ordinary = can_look_at(Value::literal(path));
  if (parts.empty()) {
    if (is_ordinary && py.target().tree().status(path).kind != FileKind::missing) found.push_back(path);
    return;
  }
  const std::string part(parts[0]);
  const bool descends = part == "**" && descents > 0;
  if (descends) expand(py, path, parts.subspan(1), descents, found);
  if (part.find_first_of("*?[") == std::string::npos) {
    expand(py, join_path(path, part), parts.subspan(1), descents, found);
    return;
  }
  if (!is_ordinary) return;
  const auto& entries = py.target().finder.list(path);
  py.budget.spend(entries.size() / 4);
  for (const auto& entry : entries) {
    if (fnmatch(part.c_str(), entry.name.c_str(), FNM_PERIOD | FNM_NOESCAPE) != 0) continue;
    if (!descends) expand(py, join_path(path, entry.name), parts.subspan(1), descents, found);
    if (descends && entry.kind == FileKind::directory)
      expand(py, join_path(path, entry.name), parts, descents - 1, found);
  }
}

Value matches_of(Analyser& py, std::string_view pattern, bool recursive, Type type) {
  const Value found = py.heap.texts(expand_pattern(py, pattern, recursive), type);
  found.as<List>().partial = py.stopped();
  return found;
}

Value glob(Analyser& py, const Call& call) {
  // A relative pattern most likely comes from the empty entry of sys.path, and matches nothing.
  if (call.named("root_dir").is_bound()) return {};
  if (!can_look_at(call.at(0))) return py.heap.list({});
  return matches_of(py, call.at(0).text(), truth_of(call.named("recursive")).value, Type::text);
}

template <bool Recursive>
Value glob_below(Analyser& py, const Call& call) {
  if (!can_look_at(call.at(0)) || !call.at(1).is(Type::text)) return {};
  return matches_of(py, concat(call.at(0).text(), Recursive ? "/**/" : "/", call.at(1).text()), true, Type::path);
}

Value matches_name(Analyser& /*py*/, const Call& call) {
  if (!call.at(1).is(Type::text)) return {};
  return Value::boolean(
      fnmatch(std::string(call.at(1).text()).c_str(), std::string(call.at(0).text()).c_str(), FNM_NOESCAPE) == 0);
}

Value filter_names(Analyser& py, const Call& call) {
  List names = py.operators.items_of(call.at(0));
  if (!call.at(1).is(Type::text) || !std::ranges::all_of(names.items, &Value::is_pathlike)) return {};
  std::erase_if(names.items, [&](const Value& name) { return matches_name(py, {{name, call.at(1)}}).number() == 0; });
  return py.heap.list(std::move(names.items), Type::list, names.partial);
}

Value open_file(Analyser& py, const Call& call) {
  if (call.at(0).text() == memory_map || call.at(0).text() == processor_facts)
    return py.heap.record("File", {{"name", call.at(0)}});
  if (!can_look_at(call.at(0)) || call.at(1, "mode").text().find_first_of("wax+") != std::string_view::npos) return {};
  if (!py.target().tree().is_file(call.at(0).text())) py.exceptions.raise("FileNotFoundError");
  return py.heap.record("File", {{"name", call.at(0)}});
}

Value read_file(Analyser& py, const Call& call) {
  return call.arguments.size() == 1 ? read_text_file(py, field_of(call, "name")) : Value();
}

constexpr NamedModel models[] = {
    {"os.path.join", on_text<join_all>},
    {"os.path.dirname", on_text<folder>},
    {"os.path.basename", on_path<file_name>},
    {"os.path.normpath", on_text<normal>},
    {"os.path.abspath", on_text<absolute>},
    {"os.path.realpath", on_text<real>},
    {"os.path.expanduser os.path.expandvars", on_text<expanded>},
    {"os.path.normcase os.fspath os.fsencode os.fsdecode Path.as_posix Path.__fspath__", on_text<first_argument>},
    {"os.path.isabs Path.is_absolute", on_path<is_absolute>},
    {"os.path.split", on_text<split_path>},
    {"os.path.splitext", on_path<split_suffix>},
    {"os.path.exists os.path.lexists os.access Path.exists", is_kind<FileKind::missing>},
    {"os.path.isfile Path.is_file", is_kind<FileKind::file>},
    {"os.path.isdir Path.is_dir", is_kind<FileKind::directory>},
    {"os.sep os.path.sep", [](Analyser&, const Call&) { return Value::literal("/"); }, when_read},
    {"os.pathsep os.path.pathsep",
     [](Analyser& py, const Call&) { return Value::literal(py.target().is_windows() ? ";" : ":"); }, when_read},
    {"os.pardir os.path.pardir", [](Analyser&, const Call&) { return Value::literal(".."); }, when_read},
    {"os.curdir os.path.curdir os.extsep", [](Analyser&, const Call&) { return Value::literal("."); }, when_read},
    {"os.listdir", list_folder<false>},
    {"os.walk", walk},
    {"glob.glob glob.iglob", on_path<glob>},
    {"glob.escape", first_argument},
    {"fnmatch.fnmatch fnmatch.fnmatchcase", on_path<matches_name>},
    {"pathlib.Path pathlib.PurePath pathlib.PosixPath pathlib.PurePosixPath Path.joinpath", make_path},
    {"Path.parent", on_path<folder>, when_read},
    {"Path.parents", parents, when_read},
    {"Path.suffixes", suffixes, when_read},
    {"Path.name", file_name, when_read},
    {"Path.suffix", [](Analyser&, const Call& call) { return Value::literal(suffix_of(call.at(0).text())); },
     when_read},
    {"Path.stem",
     [](Analyser&, const Call& call) { return Value::literal(without_suffix(base_name(call.at(0).text()))); },
     when_read},
    {"Path.with_suffix", on_path<with_suffix>},
    {"Path.with_name", [](Analyser& py, const Call& call) { return make_path(py, {{folder(py, call), call.at(1)}}); }},
    {"Path.resolve", real},
    {"Path.absolute Path.expanduser Path.locate Path.__enter__", on_path<expanded>},
    // A DirEntry is taken for a Path that also has the attribute `path`.
    {"Path.iterdir os.scandir", list_folder<true>},
    {"Path.path", on_text<first_argument>, when_read},
    {"os.path.islink Path.is_symlink", is_link},
    {"fnmatch.filter", filter_names},
    {"Path.match",
     [](Analyser& py, const Call& call) {
       return contains(call.at(1).text(), "/") ? Value() : matches_name(py, {{file_name(py, call), call.at(1)}});
     }},
    {"Path.glob", glob_below<false>},
    {"Path.rglob", glob_below<true>},
    {"Path.read_text Path.read_bytes", [](Analyser& py, const Call& call) { return read_text_file(py, call.at(0)); }},
    {"builtins.open io.open Path.open", open_file},
    {"File.read", read_file},
    {"File.readlines", [](Analyser& py, const Call& call) { return split_text_lines(py, {{read_file(py, call)}}); }},
};

}  // namespace

std::span<const NamedModel> path_models() { return models; }

Value as_path(Analyser& py, const Value& value) {
  return py.attributes.call_special(value, "__fspath__").or_else(value);
}

std::vector<std::string> expand_pattern(Analyser& py, std::string_view pattern, bool recursive) {
  constexpr std::size_t most_parts = 64;
  py.budget.refuel(Budget::steps_a_search);
  std::vector<std::string_view> parts = split(pattern, '/');
  std::erase(parts, "");
  std::vector<std::string> found;
  if (parts.size() <= most_parts) expand(py, "/", parts, recursive ? Budget::deepest_walk : 0, found);
  return found;
}

/// What is read can end up in a report, so a package may not name any file that it likes.
Value read_text_file(Analyser& py, const Value& path) {
  // A guess at the processor: what x86-64 machines have had since 2015.
  if (path.text() == processor_facts && py.target().platform.arch == Arch::x86_64)
    return Value::literal("flags\t\t: sse sse2 ssse3 sse4_1 sse4_2 popcnt avx avx2 fma f16c bmi1 bmi2\n")
        .guessed_if(true);
  if (path.text() == memory_map)
    return py.target().is_macos() && py.exceptions.raise("FileNotFoundError") ? Value() : mapped_libraries(py);
  const auto real_path = look(py, path) ? py.target().tree().real_path(path.text()) : std::nullopt;
  if (!real_path) return {};
  const auto& roots = py.target().python().module_path;
  const auto holds = [&](std::string_view root) {
    return is_within(*real_path, py.target().tree().real_path(root).value_or(""));
  };
  const std::string& prefix = py.target().python().prefix;
  if (std::none_of(roots.begin(), roots.end(), holds) && !holds(dir_name(py.run().module->module.path)) &&
      (prefix.size() < 2 || !holds(prefix)))
    return {};
  const source::Status status = py.target().tree().status(*real_path);
  if (status.kind != FileKind::file || status.size > Budget::largest_read) return {};
  try {
    py.budget.refuel(Budget::steps_a_search + static_cast<std::int64_t>(status.size / 16));
    return py.heap.text(py.target().tree().read(*real_path).data);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace linkclash::python

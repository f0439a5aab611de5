// os.path, pathlib, glob and open, against the target's tree. The working folder is not known, so a relative path
// can be built but not looked up.
#include <fnmatch.h>

#include "linkclash/base/path.hpp"
#include "models.hpp"

namespace linkclash::python {
namespace {

using source::FileKind;

constexpr std::int64_t steps_a_search = 20'000;
constexpr std::size_t steps_a_look = 10;
constexpr std::uint64_t largest_read = std::uint64_t{2} << 20U;
constexpr int deepest_walk = 8;
constexpr std::string_view memory_map = "/proc/self/maps";

/// What the kernel makes up describes this machine, not the one that will run the code.
bool can_look_at(const Value& path) {
  const std::string normal = normal_path(path.text());
  return path.is_pathlike() && normal.starts_with('/') && !contains(normal, std::string_view("\0", 1)) &&
         !is_within(normal, "/proc") && !is_within(normal, "/sys") && !is_within(normal, "/dev");
}

bool look(Interpreter& in, const Value& path) {
  if (!can_look_at(path)) return false;
  in.refuel(steps_a_search);
  return in.spend(steps_a_look);
}

/// A result of the same type as the first argument, text or Path.
Value like(Interpreter& in, const Call& call, std::string_view path) {
  return call.at(0).is(Type::path) ? in.path(path) : in.text(path);
}

template <Model Method>
Value on_path(Interpreter& in, const Call& call) {
  return call.at(0).is_pathlike() ? Method(in, call) : Value();
}

/// os.path's functions give text whatever they take.
template <Model Method>
Value on_text(Interpreter& in, const Call& call) {
  if (!call.at(0).is_pathlike()) return {};
  Call plain = call;
  plain.arguments[0] = Value::literal(call.at(0).text());
  return Method(in, plain);
}

Value join_all(Interpreter& in, const Call& call) {
  std::string path;
  for (const Value& part : call.arguments) {
    if (!part.is_pathlike() || !in.spend(part.text().size() / 32)) return {};
    path = join_path(path, part.text());
  }
  return call.partial ? Value() : like(in, call, path);
}

Value make_path(Interpreter& in, const Call& call) {
  const Value joined = join_all(in, call);
  return joined.is_pathlike() ? in.path(joined.text()) : Value();
}

Value folder(Interpreter& in, const Call& call) { return like(in, call, dir_name(call.at(0).text())); }
Value file_name(Interpreter& /*in*/, const Call& call) { return Value::literal(base_name(call.at(0).text())); }
Value normal(Interpreter& in, const Call& call) { return like(in, call, normal_path(call.at(0).text())); }
Value is_absolute(Interpreter& /*in*/, const Call& call) { return Value::boolean(call.at(0).text().starts_with('/')); }
Value absolute(Interpreter& in, const Call& call) {
  return call.at(0).text().starts_with('/') ? normal(in, call) : Value();
}
Value expanded(Interpreter& /*in*/, const Call& call) {
  return call.at(0).text().find_first_of("~$") == 0 ? Value() : call.at(0);
}

Value real(Interpreter& in, const Call& call) {
  if (!can_look_at(call.at(0))) return {};
  const auto resolved = in.target().tree().real_path(call.at(0).text());
  return resolved ? like(in, call, *resolved) : normal(in, call);
}

Value split_path(Interpreter& in, const Call& call) {
  return in.list({folder(in, call), file_name(in, call)}, Type::tuple);
}

std::string_view suffix_of(std::string_view path) {
  const std::string_view name = base_name(path);
  const std::size_t dot = name.rfind('.');
  return name.substr(dot == std::string_view::npos || dot == 0 ? name.size() : dot);
}

std::string_view without_suffix(std::string_view path) { return path.substr(0, path.size() - suffix_of(path).size()); }

Value split_suffix(Interpreter& in, const Call& call) {
  const std::string_view path = call.at(0).text();
  return in.list({Value::literal(without_suffix(path)), Value::literal(suffix_of(path))}, Type::tuple);
}

Value suffixes(Interpreter& in, const Call& call) {
  std::vector<Value> found;
  for (std::string_view path = call.at(0).text(); !suffix_of(path).empty(); path = without_suffix(path))
    found.push_back(Value::literal(suffix_of(path)));
  std::reverse(found.begin(), found.end());
  return in.list(std::move(found));
}

Value with_suffix(Interpreter& in, const Call& call) {
  return call.at(1).is(Type::text) ? in.path(concat(without_suffix(call.at(0).text()), call.at(1).text())) : Value();
}

Value parents(Interpreter& in, const Call& call) {
  std::vector<Value> folders;
  for (std::string_view path = call.at(0).text(); path != "/" && contains(path, "/");) {
    path = dir_name(path);
    folders.emplace_back(Type::path, path);
  }
  return in.list(std::move(folders), Type::tuple);
}

/// With FileKind::missing: whether it is of any kind.
template <FileKind Wanted>
Value is_kind(Interpreter& in, const Call& call) {
  if (!look(in, call.at(0))) return {};
  const FileKind kind = in.target().tree().status(call.at(0).text()).kind;
  return Value::boolean(kind != FileKind::missing && (Wanted == FileKind::missing || kind == Wanted));
}

template <bool Joined>
Value list_folder(Interpreter& in, const Call& call) {
  if (!look(in, call.at(0))) return {};
  const std::string_view path = call.at(0).text();
  if (!in.target().tree().is_directory(path) && in.raise("FileNotFoundError")) return {};
  std::vector<Value> names;
  for (const auto& entry : in.target().finder.list(path)) {
    names.push_back(Joined ? in.path(join_path(path, entry.name)) : Value::literal(entry.name));
  }
  return in.list(std::move(names));
}

void walk_into(Interpreter& in, const std::string& path, int depth, std::vector<Value>& steps) {
  if (depth > deepest_walk || !in.spend(steps_a_look * 10)) return;
  const auto& entries = in.target().finder.list(path);
  std::vector<Value> folders;
  std::vector<Value> files;
  for (const auto& entry : entries)
    (entry.kind == FileKind::directory ? folders : files).push_back(Value::literal(entry.name));
  steps.push_back(in.list({in.text(path), in.list(folders), in.list(files)}, Type::tuple));
  for (const Value& name : folders) walk_into(in, join_path(path, name.text()), depth + 1, steps);
}

Value walk(Interpreter& in, const Call& call) {
  if (!look(in, call.at(0))) return {};
  std::vector<Value> steps;
  walk_into(in, std::string(call.at(0).text()), 0, steps);
  return in.list(std::move(steps), Type::list, in.stopped());
}

void expand(Interpreter& in, const std::string& path, std::span<const std::string_view> parts, int descents,
            std::vector<std::string>& found) {
  if (!in.spend(steps_a_look) || !can_look_at(Value::literal(path))) return;
  if (parts.empty()) {
    if (in.target().tree().status(path).kind != FileKind::missing) found.push_back(path);
    return;
  }
  const std::string part(parts[0]);
  const bool descends = part == "**" && descents > 0;
  if (descends) expand(in, path, parts.subspan(1), descents, found);
  if (part.find_first_of("*?[") == std::string::npos) {
    expand(in, join_path(path, part), parts.subspan(1), descents, found);
    return;
  }
  const auto& entries = in.target().finder.list(path);
  in.spend(entries.size() / 4);
  for (const auto& entry : entries) {
    if (fnmatch(part.c_str(), entry.name.c_str(), FNM_PERIOD | FNM_NOESCAPE) != 0) continue;
    if (!descends) expand(in, join_path(path, entry.name), parts.subspan(1), descents, found);
    if (descends && entry.kind == FileKind::directory)
      expand(in, join_path(path, entry.name), parts, descents - 1, found);
  }
}

Value glob(Interpreter& in, const Call& call) {
  // A relative pattern most likely comes from the empty entry of sys.path, and matches nothing.
  if (!can_look_at(call.at(0))) return in.list({});
  return in.texts(expand_pattern(in, call.at(0).text(), truth_of(call.named("recursive")).value));
}

template <bool Recursive>
Value glob_below(Interpreter& in, const Call& call) {
  if (!can_look_at(call.at(0)) || !call.at(1).is(Type::text)) return {};
  return in.texts(expand_pattern(in, concat(call.at(0).text(), Recursive ? "/**/" : "/", call.at(1).text()), true),
                  Type::path);
}

Value matches_name(Interpreter& /*in*/, const Call& call) {
  if (!call.at(1).is(Type::text)) return {};
  return Value::boolean(
      fnmatch(std::string(call.at(1).text()).c_str(), std::string(call.at(0).text()).c_str(), FNM_NOESCAPE) == 0);
}

Value open_file(Interpreter& in, const Call& call) {
  if (call.at(0).text() == memory_map) return in.record("File", {{"name", call.at(0)}});
  if (!can_look_at(call.at(0)) || call.at(1, "mode").text().find_first_of("wax+") != std::string_view::npos) return {};
  if (!in.target().tree().is_file(call.at(0).text())) in.raise("FileNotFoundError");
  return in.record("File", {{"name", call.at(0)}});
}

Value read_file(Interpreter& in, const Call& call) {
  return call.arguments.size() == 1 ? read_text_file(in, field_of(call, "name")) : Value();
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
    {"os.sep os.path.sep", [](Interpreter&, const Call&) { return Value::literal("/"); }, when_read},
    {"os.pathsep os.path.pathsep", [](Interpreter&, const Call&) { return Value::literal(":"); }, when_read},
    {"os.pardir os.path.pardir", [](Interpreter&, const Call&) { return Value::literal(".."); }, when_read},
    {"os.curdir os.path.curdir os.extsep", [](Interpreter&, const Call&) { return Value::literal("."); }, when_read},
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
    {"Path.suffix", [](Interpreter&, const Call& call) { return Value::literal(suffix_of(call.at(0).text())); },
     when_read},
    {"Path.stem",
     [](Interpreter&, const Call& call) { return Value::literal(without_suffix(base_name(call.at(0).text()))); },
     when_read},
    {"Path.with_suffix", on_path<with_suffix>},
    {"Path.with_name",
     [](Interpreter& in, const Call& call) { return make_path(in, {{folder(in, call), call.at(1)}}); }},
    {"Path.resolve", real},
    {"Path.absolute Path.expanduser Path.locate Path.__enter__", on_path<expanded>},
    {"Path.iterdir", list_folder<true>},
    {"Path.glob", glob_below<false>},
    {"Path.rglob", glob_below<true>},
    {"Path.read_text", [](Interpreter& in, const Call& call) { return read_text_file(in, call.at(0)); }},
    {"builtins.open io.open Path.open", open_file},
    {"File.read", read_file},
    {"File.readlines", [](Interpreter& in, const Call& call) { return split_text_lines(in, {{read_file(in, call)}}); }},
};

}  // namespace

std::span<const NamedModel> path_models() { return models; }

std::vector<std::string> expand_pattern(Interpreter& in, std::string_view pattern, bool recursive) {
  constexpr std::size_t most_parts = 64;
  in.refuel(steps_a_search);
  std::vector<std::string_view> parts = split(pattern, '/');
  std::erase(parts, "");
  std::vector<std::string> found;
  if (parts.size() <= most_parts) expand(in, "/", parts, recursive ? deepest_walk : 0, found);
  return found;
}

/// What is read can end up in a report, so a package may not name any file that it likes.
Value read_text_file(Interpreter& in, const Value& path) {
  if (path.text() == memory_map)
    return in.target().is_macos() && in.raise("FileNotFoundError") ? Value() : mapped_libraries(in);
  const auto real_path = look(in, path) ? in.target().tree().real_path(path.text()) : std::nullopt;
  if (!real_path) return {};
  const auto& roots = in.target().python().module_path;
  const auto holds = [&](std::string_view root) {
    return is_within(*real_path, in.target().tree().real_path(root).value_or(""));
  };
  if (std::none_of(roots.begin(), roots.end(), holds) && !holds(dir_name(in.run().module->module.path))) return {};
  const source::Status status = in.target().tree().status(*real_path);
  if (status.kind != FileKind::file || status.size > largest_read) return {};
  try {
    in.refuel(steps_a_search + static_cast<std::int64_t>(status.size / 16));
    return in.text(in.target().tree().read(*real_path).data);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace linkclash::python

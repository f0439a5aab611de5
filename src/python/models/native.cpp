// The ways to open a library, to change the flags of imports, and to fork.
#include "linkclash/base/path.hpp"
#include "models.hpp"

namespace linkclash::python {
namespace {

/// Where the start method is kept among the variables, under a name that no variable can have.
constexpr std::string_view start_method_key = "=start method";

Value flag(Analyser& py, const Call& call) { return py.recorder.flag_named(leaf_name(call.spelling)); }

Value library(Analyser& py, const Value& name) { return py.heap.record("Library", {{"_name", name}}); }

Value open_with_ctypes(Analyser& py, const Call& call) {
  const Value name = as_path(py, call.at(0, "name"));
  Value mode = call.at(1, "mode");
  // A winmode of 0 asks for the old search.
  const Value winmode = call.named("winmode");
  if (py.target().is_windows())
    mode = Value::integer(winmode.is_number() && winmode.number() == 0 ? Recorder::searches_path : 0);
  if (call.at(2, "handle").is_absent() || call.partial) {
    py.recorder.open_library(name, mode, call.spelling);
  }
  return library(py, name);
}

Value initialise_subclass(Analyser& py, const Call& call) {
  if (call.arguments.empty()) return {};
  Call rest = call;
  rest.arguments.erase(rest.arguments.begin());
  open_with_ctypes(py, rest);
  return Value::none();
}

/// Its constructor imports the back end and the parser.
Value make_ffi(Analyser& py, const Call& /*call*/) {
  for (const std::string_view name : {"_cffi_backend", "cffi.cparser"}) {
    if (ModuleState& module = py.registry.resolve(name); module.exists()) py.imports.import_module(module);
  }
  return py.heap.record("FFI");
}

Value open_with_cffi(Analyser& py, const Call& call) {
  Value name = call.at(1, "name");
  if (name.is(Type::text) && name.text().find_first_of("./") == std::string_view::npos) {
    name = find_library(py, {{name}});
    if (name.is(Type::none) && py.exceptions.raise("OSError")) return {};
  }
  py.recorder.open_library(name,
                           py.target().is_windows() ? Value::integer(Recorder::searches_path)
                                                    : call.at(2, "flags").or_else(Value::integer(0)),
                           call.spelling);
  return library(py, name);
}

Value open_with_numpy(Analyser& py, const Call& call) {
  const Value name = call.at(0, "libname");
  const Value beside = call.at(1, "loader_path");
  if (!name.is_pathlike() || !beside.text().starts_with('/'))
    return open_with_ctypes(py, {{Value()}, {}, false, call.spelling});
  const Installation& target = py.target();
  const std::string_view folder = target.tree().is_directory(beside.text()) ? beside.text() : dir_name(beside.text());
  std::vector<std::string> suffixes = target.python().extension_suffixes;
  suffixes.insert(suffixes.end(), {".dylib", ".dll", ""});
  for (const std::string& suffix : suffixes) {
    const std::string path = join_path(folder, concat(name.text(), suffix));
    if (target.tree().is_file(path)) return open_with_ctypes(py, {{py.heap.text(path)}, {}, false, call.spelling});
  }
  py.exceptions.raise("OSError");
  return {};
}

/// Where a library's own search path finds `need`; failing that, its name.
std::string needed_path(Analyser& py, std::string_view library, const binary::Header& header, std::string_view need) {
  for (const std::string& folder : header.has_runpath ? header.runpath : header.rpath) {
    const std::string path = join_path(replace_all(folder, "$ORIGIN", dir_name(library)), need);
    if (path.starts_with('/') && py.budget.spend(1) && py.target().tree().is_file(path)) return normal_path(path);
  }
  return std::string(need);
}

Value set_dlopen_flags(Analyser& py, const Call& call) {
  py.recorder.set_flags(call.at(0), call.spelling);
  return Value::none();
}

Value fork_now(Analyser& py, const Call& /*call*/) {
  py.recorder.emit({.kind = Operation::Kind::fork});
  return {};
}

/// Forking is the default on Linux before Python 3.14, and on macOS before 3.8.
Value start_workers(Analyser& py, const Call& call) {
  Value method = py.realm().variables.get(start_method_key);
  const Value context = call.named("mp_context").or_else(call.at(0));
  if (context.is(Type::instance) && context.as<Instance>().model == "Context") method = field_of({{context}}, "method");
  if (call.named("mp_context").is(Type::unknown)) return {};
  const bool forks_by_default =
      !py.target().is_windows() && py.target().python().minor < (py.target().is_macos() ? 8 : 14);
  return (method.is_absent() ? forks_by_default : method.text() == "fork") ? fork_now(py, call) : Value();
}

Value set_start_method(Analyser& py, const Call& call) {
  py.heap.store(py.realm().variables, Value::literal(start_method_key), call.at(0, "method"));
  return Value::none();
}

Value get_context(Analyser& py, const Call& call) {
  return py.heap.record(
      "Context",
      {{"method", call.at(0, "method").or_else(py.realm().variables.get(start_method_key)).or_else(Value::none())}});
}

constexpr NamedModel models[] = {
    {"os.RTLD_LAZY os.RTLD_NOW os.RTLD_LOCAL os.RTLD_GLOBAL os.RTLD_NOLOAD os.RTLD_DEEPBIND os.RTLD_NODELETE "
     "ctypes.RTLD_LOCAL ctypes.RTLD_GLOBAL _ctypes.RTLD_LOCAL _ctypes.RTLD_GLOBAL",
     flag, when_read},
    {"ctypes.DEFAULT_MODE", [](Analyser& py, const Call&) { return py.recorder.flag_named("RTLD_LOCAL"); }, when_read},
    {"sys.getdlopenflags", [](Analyser& py, const Call&) { return py.run().flags; }},
    {"sys.setdlopenflags", set_dlopen_flags},
    {"ctypes.CDLL ctypes.PyDLL ctypes.cdll.LoadLibrary ctypes.pydll.LoadLibrary ctypes.cdll.__getitem__ _ctypes.dlopen",
     open_with_ctypes},
    {"ctypes.LibraryLoader",
     [](Analyser&, const Call& call) {
       return call.at(0).text().ends_with("DLL") ? Value(Type::external, "ctypes.cdll") : Value();
     }},
    {"ctypes.CDLL.__init__ ctypes.PyDLL.__init__", initialise_subclass},
    {"ctypes.cdll", [](Analyser&, const Call&) { return Value(Type::external, "ctypes.cdll"); }, when_read},
    {"ctypes.util.find_library", find_library},
    {"numpy.ctypeslib.load_library", open_with_numpy},
    {"cffi.FFI cffi.api.FFI", make_ffi},
    {"_cffi_backend.FFI", [](Analyser& py, const Call&) { return py.heap.record("FFI"); }},
    {"FFI.dlopen", open_with_cffi},
    {"FFI.RTLD_LAZY FFI.RTLD_NOW FFI.RTLD_LOCAL FFI.RTLD_GLOBAL FFI.RTLD_NOLOAD FFI.RTLD_DEEPBIND FFI.RTLD_NODELETE",
     flag, when_read},
    {"os.fork os.forkpty", fork_now},
    {"multiprocessing.Pool multiprocessing.pool.Pool multiprocessing.Process concurrent.futures.ProcessPoolExecutor "
     "Context.Pool Context.Process",
     start_workers},
    {"multiprocessing.set_start_method", set_start_method},
    {"multiprocessing.get_context", get_context},
};

}  // namespace

std::span<const NamedModel> native_models() { return models; }

// sqlite3_load_extension tries the name, and then the name with the platform's suffix. It opens either globally.
void open_sqlite_extension(Analyser& py, const Call& call) {
  Value name = as_path(py, call.at(0));
  if (!name.is_pathlike()) {
    // Other things than databases have extensions.
    if (!name.is_absent()) py.recorder.unfollowed(Unfollowed::Kind::library, call.spelling);
    return;
  }
  const bool has_suffix = contains(base_name(name.text()), ".");
  if (has_suffix && !contains(name.text(), ".so") && !name.text().ends_with(".dylib") && !name.text().ends_with(".dll"))
    return;
  if (!has_suffix)
    name = py.heap.text(concat(name.text(), py.target().is_macos()     ? ".dylib"
                                            : py.target().is_windows() ? ".dll"
                                                                       : ".so"));
  py.recorder.open_library(name, py.recorder.flag_named("RTLD_GLOBAL"), call.spelling);
}

Value mapped_libraries(Analyser& py) {
  std::string maps;
  for_each_operation(
      *py.run().operations,
      [&](const Operation& operation) {
        if (operation.kind != Operation::Kind::open_library || !py.budget.spend(1)) return;
        maps += concat(operation.text, '\n');
        const binary::Object* object =
            operation.text.starts_with('/') ? py.target().files.object(operation.text) : nullptr;
        if (object == nullptr) return;
        for (const binary::Need& need : object->header().needs)
          maps += concat(needed_path(py, operation.text, object->header(), need.name), '\n');
      },
      false);
  return py.heap.text(maps).guessed_if(true);
}

}  // namespace linkclash::python

// sys, platform, os.environ, sysconfig and inspect: what code asks about the machine that it runs on.
#include <cctype>
#include "models.hpp"

namespace linkclash::python {
namespace {

Value by_system(Analyser& py, std::string_view on_linux, std::string_view on_macos, std::string_view on_windows) {
  if (py.target().is_windows()) return Value::literal(on_windows);
  return Value::literal(py.target().is_macos() ? on_macos : on_linux);
}

Value system_name(Analyser& py, const Call& /*call*/) { return by_system(py, "Linux", "Darwin", "Windows"); }

Value machine(Analyser& py, const Call& /*call*/) {
  const Arch arch = py.target().platform.arch;
  if (arch == Arch::aarch64) return by_system(py, "aarch64", "arm64", "ARM64");
  if (arch == Arch::x86_64) return by_system(py, "x86_64", "x86_64", "AMD64");
  if (arch == Arch::x86) return Value::literal("i686");
  return arch == Arch::unknown || arch == Arch::other || arch == Arch::arm ? Value() : Value::literal(to_string(arch));
}

bool is_32_bit(Analyser& py) {
  return py.target().platform.arch == Arch::x86 || py.target().platform.arch == Arch::arm;
}

Value uname(Analyser& py, const Call& call) {
  const Value name = system_name(py, call);
  const Value items = py.heap.list({name, {}, {}, {}, machine(py, call)}, Type::tuple);
  return py.heap.record("Tuple",
                        {{"__items__", items}, {"sysname", name}, {"system", name}, {"machine", machine(py, call)}});
}

/// The micro version is not known; a high one passes the checks for fixed bugs.
Value version_info(Analyser& py, const Call& /*call*/) {
  const Value major = Value::integer(py.target().python().major);
  const Value minor = Value::integer(py.target().python().minor);
  const Value micro = Value::integer(99);
  const Value items = py.heap.list({major, minor, micro, Value::literal("final"), Value::integer(0)}, Type::tuple);
  return py.heap.record("Tuple", {{"__items__", items}, {"major", major}, {"minor", minor}, {"micro", micro}});
}

Value version(Analyser& py, const Call& /*call*/) {
  return py.heap.text(concat(py.target().python().major, '.', py.target().python().minor, ".99"));
}

Value hex_version(Analyser& py, const Call& /*call*/) {
  return Value::integer((std::int64_t{py.target().python().major} << 24) +
                        (std::int64_t{py.target().python().minor} << 16) + 0x63F0);
}

Value known_path(const std::string& path) { return path.empty() ? Value() : Value::literal(path); }
Value prefix(Analyser& py, const Call& /*call*/) { return known_path(py.target().python().prefix); }

Value base_prefix(Analyser& py, const Call& call) {
  return py.target().python().base_prefix.empty() ? prefix(py, call) : known_path(py.target().python().base_prefix);
}

/// Packages find the standard library's folder by it. A target with none still gets a path, which leads to no file.
Value os_file(Analyser& py, const Call& /*call*/) {
  const auto& python = py.target().python();
  return py.heap.text(concat(python.stdlib.empty() ? python.prefix + "/lib/python" : python.stdlib, "/os.py"));
}

Value install_path(Analyser& py, const Call& call) {
  const auto& python = py.target().python();
  const std::string_view name = call.at(0, "name").text();
  if ((name == "purelib" || name == "platlib") && !python.site_folders.empty())
    return known_path(python.site_folders[0]);
  if (name == "stdlib") return known_path(python.stdlib);
  return name == "data" ? prefix(py, call) : Value();
}

Value install_paths(Analyser& py, const Call& /*call*/) {
  const Value paths = py.heap.dict();
  paths.as<Table>().partial = true;
  for (const std::string_view name : {"purelib", "platlib", "stdlib", "data"}) {
    paths.as<Table>().set(name, install_path(py, {{Value::literal(name)}}));
  }
  return paths;
}

Value config_variable(Analyser& py, const Call& call) {
  const auto& python = py.target().python();
  const std::string_view name = call.at(0).text();
  if ((name == "EXT_SUFFIX" || name == "SO") && !python.extension_suffixes.empty())
    return known_path(python.extension_suffixes[0]);
  if (name == "userbase" && py.target().is_windows()) return Value::literal("/Users/user/AppData/Roaming/Python");
  if (name == "SHLIB_SUFFIX") return Value::literal(".so");
  return name == "LIBDIR" ? py.operators.binary("+", base_prefix(py, call), Value::literal("/lib")) : Value();
}

/// Windows ignores letter case, and Python keeps the names in capitals there.
Value variable_name(Analyser& py, const Value& name) {
  if (!py.target().is_windows() || !name.is(Type::text)) return name;
  std::string text(name.text());
  for (char& letter : text) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return py.heap.text(text);
}

Value get_variable(Analyser& py, const Call& call) {
  return environment_variable(py, call.at(0, "key")).or_else(call.at(1, "default").or_else(Value::none()));
}

Value variable_item(Analyser& py, const Call& call) {
  const Value value = environment_variable(py, call.at(0));
  if (!value.is_bound()) py.exceptions.raise("KeyError");
  return value.or_else({});
}

Value has_variable(Analyser& py, const Call& call) {
  if (!call.at(0).is(Type::text)) return {};
  const Value value = environment_variable(py, call.at(0));
  return Value::boolean(value.is_bound()).guessed_if(value.guessed());
}

/// An unbound value removes the variable.
template <bool OnlyIfUnset>
Value set_variable(Analyser& py, const Call& call) {
  const Value name = variable_name(py, call.at(0));
  const Value value = call.at(1);
  if (!name.is(Type::text)) return {};
  if (value.is(Type::text) || !value.is_bound()) {
    py.recorder.emit({.kind = Operation::Kind::set_variable,
                      .text = std::string(name.text()),
                      .value = std::string(value.text()),
                      .only_if_unset = OnlyIfUnset});
  }
  if (!OnlyIfUnset || !environment_variable(py, name).is_bound()) {
    py.heap.store(py.realm().variables, name, value.or_else(Value::none()));
  }
  return environment_variable(py, name).or_else(Value::none());
}

Value pop_variable(Analyser& py, const Call& call) {
  const Value value = get_variable(py, call);
  if (environment_variable(py, call.at(0)).is_bound()) set_variable<false>(py, {{call.at(0)}});
  return value;
}

Value update_variables(Analyser& py, const Call& call) {
  const Value changes = py.calls.call({Type::external, "builtins.dict"}, call);
  if (!changes.is(Type::dict)) return {};
  for (const auto& [name, value] : changes.as<Table>().entries()) set_variable<false>(py, {{name, value}});
  return Value::none();
}

Value frame_at(Analyser& py, const Call& call) {
  const Frame* frame = py.run().frame;
  for (std::int64_t up = call.at(0).number(); up > 0 && frame != nullptr; --up) frame = frame->caller;
  if (frame == nullptr || call.at(0).is(Type::unknown)) return {};
  const ModuleState& module = *frame->scope->module;
  const Value file = Value::literal(module.module.path);
  return py.heap.record("Frame", {{"__file__", file},
                                  {"f_code", py.heap.record("Code", {{"co_filename", file}})},
                                  {"f_globals", Value(Type::dict, module.scope->variables)}});
}

Value file_of(Analyser& py, const Call& call) {
  if (!call.at(0).is(Type::function)) return py.attributes.find_attribute(call.at(0), "__file__").or_else({});
  return Value::literal(call.at(0).as<Function>().scope->module->module.path);
}

Value pointer_size(Analyser& py) { return Value::integer(is_32_bit(py) ? 4 : 8); }

Value size_of_format(Analyser& py, const Call& call) {
  const std::string_view format = call.at(0).text();
  return format == "P" || format == "l" || format == "L" || format == "n" || format == "N" ? pointer_size(py) : Value();
}

Value size_of_type(Analyser& py, const Call& call) {
  static constexpr std::string_view wide[] = {"ctypes.c_void_p", "ctypes.c_voidp",   "ctypes.c_char_p",
                                              "ctypes.c_size_t", "ctypes.c_ssize_t", "ctypes.c_long",
                                              "ctypes.c_ulong"};
  return has(std::span(wide), call.at(0).text()) ? pointer_size(py) : Value();
}

Value c_library(Analyser& py, const Call& /*call*/) {
  return py.heap.list({Value::literal(py.target().platform.loader == LoaderKind::glibc ? "glibc" : ""), {}},
                      Type::tuple);
}

Value absent(Analyser& /*py*/, const Call& /*call*/) { return Value::unbound(); }

constexpr NamedModel models[] = {
    {"sys.platform", [](Analyser& py, const Call&) { return by_system(py, "linux", "darwin", "win32"); }, when_read},
    {"os.name", [](Analyser& py, const Call&) { return by_system(py, "posix", "posix", "nt"); }, when_read},
    {"os.__file__", os_file, when_read},
    {"sys.byteorder",
     [](Analyser& py, const Call&) {
       const Arch arch = py.target().platform.arch;
       return Value::literal(arch == Arch::s390x || arch == Arch::ppc64 ? "big" : "little");
     },
     when_read},
    {"sys.maxsize", [](Analyser& py, const Call&) { return Value::integer(is_32_bit(py) ? INT32_MAX : INT64_MAX); },
     when_read},
    {"sys.implementation.name", [](Analyser&, const Call&) { return Value::literal("cpython"); }, when_read},
    {"sys.version_info", version_info, when_read},
    {"sys.version", version, when_read},
    {"sys.builtin_module_names",
     [](Analyser& py, const Call&) { return py.heap.list({by_system(py, "posix", "posix", "nt")}, Type::tuple, true); },
     when_read},
    {"sys.hexversion", hex_version, when_read},
    {"sys.prefix sys.exec_prefix", prefix, when_read},
    {"sys.base_prefix sys.base_exec_prefix", base_prefix, when_read},
    {"sys.executable",
     [](Analyser& py, const Call& call) {
       return py.operators.binary("+", prefix(py, call), by_system(py, "/bin/python", "/bin/python", "/python.exe"));
     },
     when_read},
    {"sys.argv sys.orig_argv",
     [](Analyser& py, const Call&) { return py.run().module->is_own ? Value() : py.heap.list({Value::literal("")}); },
     when_read},
    {"sys.frozen sys._MEIPASS sys.real_prefix sys.pypy_version_info sys.gettotalrefcount sys.getandroidapilevel",
     absent, when_read},
    {"sys._getframe inspect.currentframe", frame_at},
    {"inspect.getfile inspect.getsourcefile inspect.getabsfile", file_of},
    {"struct.calcsize", size_of_format},
    {"ctypes.sizeof", size_of_type},
    {"platform.libc_ver", c_library},
    {"platform.system", system_name},
    {"platform.machine", machine},
    {"platform.uname os.uname", uname},
    {"platform.python_version", version},
    {"platform.python_implementation", [](Analyser&, const Call&) { return Value::literal("CPython"); }},
    {"platform.architecture",
     [](Analyser& py, const Call&) {
       return py.heap.list({Value::literal(is_32_bit(py) ? "32bit" : "64bit"), {}}, Type::tuple);
     }},
    {"sysconfig.get_path", install_path},
    {"sysconfig.get_paths", install_paths},
    {"sysconfig.get_config_var distutils.sysconfig.get_config_var", config_variable},
    {"site.getsitepackages",
     [](Analyser& py, const Call&) { return py.heap.texts(py.target().python().site_folders); }},
    {"os.getenv os.environ.get", get_variable},
    {"os.environ.__getitem__", variable_item},
    {"os.environ.__contains__", has_variable},
    {"os.environ.__setitem__ os.putenv", set_variable<false>},
    {"os.environ.setdefault", set_variable<true>},
    {"os.environ.pop", pop_variable},
    {"os.environ.update", update_variables},
};

}  // namespace

std::span<const NamedModel> system_models() { return models; }

Value environment_variable(Analyser& py, const Value& given) {
  const Value name = variable_name(py, given);
  if (!name.is(Type::text)) return {};
  if (const Value set = py.realm().variables.get(name); set.is_bound())
    return set.is(Type::none) ? Value::unbound() : set;
  const auto& variables = py.target().environment.variables;
  const auto found = variables.find(std::string(name.text()));
  if (found != variables.end()) return Value::literal(found->second);
  return py.target().is_windows() && name.text() == "PATH" ? Value::literal("/Windows/System32") : Value::unbound();
}

}  // namespace linkclash::python

// What Python has on Windows alone: os.add_dll_directory, ctypes' WinDLL, and kernel32's own ways to load.
#include "../machine/analyser.hpp"
#include "models.hpp"

namespace linkclash::python {
namespace {

Value only_there(Analyser& py, std::string_view name) {
  return py.target().is_windows() ? Value(Type::external, name) : Value::unbound();
}

Value add_folder(Analyser& py, const Value& given, std::string_view spelling) {
  const Value folder = as_path(py, given);
  if (!folder.is_pathlike() || !folder.text().starts_with('/')) {
    // A folder of the user's machine, such as CUDA's, may hold anything.
    py.recorder.unfollowed(Unfollowed::Kind::library, spelling);
    py.recorder.emit({.kind = Operation::Kind::unresolved_load, .text = std::string(spelling)});
  } else if (py.target().tree().is_directory(folder.text()) || !py.exceptions.raise("FileNotFoundError")) {
    py.recorder.emit({.kind = Operation::Kind::add_folder, .text = std::string(folder.text())});
  }
  return py.heap.record("Folder");
}

/// `first` is where the arguments start, after a library that the function was taken from.
template <std::size_t First>
Value load_library(Analyser& py, const Call& call) {
  constexpr std::int64_t search_flags = 0x1f00;
  const bool is_new = (call.at(First + 2).number() & search_flags) != 0;
  py.recorder.open_library(as_path(py, call.at(First)), Value::integer(is_new ? 0 : Recorder::searches_path),
                           call.spelling);
  return py.heap.record("Library");
}

constexpr NamedModel models[] = {
    {"os.add_dll_directory", [](Analyser& py, const Call&) { return only_there(py, "nt._add_dll_directory"); },
     when_read},
    {"ctypes.WinDLL ctypes.OleDLL", [](Analyser& py, const Call&) { return only_there(py, "ctypes.CDLL"); }, when_read},
    {"ctypes.windll ctypes.oledll", [](Analyser& py, const Call&) { return only_there(py, "ctypes.cdll"); }, when_read},
    {"sys.getwindowsversion", [](Analyser& py, const Call&) { return only_there(py, "nt._version"); }, when_read},
    {"nt._add_dll_directory",
     [](Analyser& py, const Call& call) { return add_folder(py, call.at(0, "path"), call.spelling); }},
    {"Library.AddDllDirectory",
     [](Analyser& py, const Call& call) { return add_folder(py, call.at(1), call.spelling); }},
    {"Library.LoadLibraryW Library.LoadLibraryA Library.LoadLibraryExW Library.LoadLibraryExA", load_library<1>},
    {"ctypes.cdll.kernel32.LoadLibraryW ctypes.cdll.kernel32.LoadLibraryExW", load_library<0>},
};

}  // namespace

std::span<const NamedModel> windows_models() { return models; }

}  // namespace linkclash::python

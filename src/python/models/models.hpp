// Models of the built-in functions, the standard library and a few packages, looked up by dotted name.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "../machine/analyser.hpp"

namespace linkclash::python {

/// A method's first argument is its object. A model checks the type of every argument that it uses.
using Model = Value (*)(Analyser&, const Call&);

struct NamedModel {
  enum class Use : std::uint8_t { called, read };

  std::string_view names;  ///< Dotted, and separated by spaces.
  Model model;
  Use use = Use::called;
};

/// The model of an attribute that is read, not called: a constant or a property. Unbound means that there is none.
constexpr NamedModel::Use when_read = NamedModel::Use::read;

std::span<const NamedModel> builtin_models();
std::span<const NamedModel> text_models();
std::span<const NamedModel> container_models();
std::span<const NamedModel> path_models();
std::span<const NamedModel> system_models();
std::span<const NamedModel> import_models();
std::span<const NamedModel> site_models();
std::span<const NamedModel> native_models();
std::span<const NamedModel> windows_models();
std::span<const NamedModel> pattern_models();
std::span<const NamedModel> callback_models();
std::span<const NamedModel> data_models();

Model find_function(std::string_view owner, std::string_view name);
Model find_constant(std::string_view owner, std::string_view name);
inline Model find_function(std::string_view name) { return find_function(parent_name(name), leaf_name(name)); }
inline Model find_constant(std::string_view name) { return find_constant(parent_name(name), leaf_name(name)); }
bool is_modelled(std::string_view owner, std::string_view name);
bool has_models(std::string_view module);
/// `os.path` for `posixpath`, and a standard module for its backport.
std::string_view canonical_module(std::string_view module);

// Shared between models
/// An attribute of the record that is the call's first argument.
Value field_of(const Call& call, std::string_view name);
Value first_argument(Analyser& py, const Call& call);
Value module_spec(Analyser& py, ModuleState& module);
Value format_percent(Analyser& py, std::string_view format, const Value& arguments);
Value split_text_lines(Analyser& py, const Call& call);
/// The files that an absolute shell pattern matches, sorted.
std::vector<std::string> expand_pattern(Analyser& py, std::string_view pattern, bool recursive = false);
/// The content of a small file of the environment or the project; unknown for any other.
Value read_text_file(Analyser& py, const Value& path);
/// A guess at /proc/self/maps: the libraries that the running module has opened, and those that they need.
Value mapped_libraries(Analyser& py);
/// The `load_extension` of a connection, which is seldom made where analysis can see it.
void open_sqlite_extension(Analyser& py, const Call& call);

/// ctypes.util.find_library
Value find_library(Analyser& py, const Call& call);
/// The text of a path, or of an object that has __fspath__. Any other value is returned as it is.
Value as_path(Analyser& py, const Value& value);
/// A variable of os.environ; unbound when it is not set.
Value environment_variable(Analyser& py, const Value& given);

}  // namespace linkclash::python

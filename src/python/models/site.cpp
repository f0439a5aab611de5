// sys.path, and the other ways to change where modules are sought.
#include "linkclash/base/path.hpp"
#include "models.hpp"

namespace linkclash::python {
namespace {

void append_to_path(Analyser& py, const Value& folder) {
  py.calls.call_with({Type::external, "list.append"}, {py.registry.search_path(), folder});
}

/// Adds the folder, and those that its .pth files list.
Value add_site_folder(Analyser& py, const Call& call) {
  const Value given = call.at(0, "sitedir");
  append_to_path(py, given.or_else({}));
  if (!given.is_pathlike() || !given.text().starts_with('/')) return Value::none();
  const std::string folder(given.text());
  if (py.run().trials == 0) py.target().files.note_site_folder(folder);
  for (const source::DirectoryEntry& entry : py.target().finder.list(folder)) {
    if (!entry.name.ends_with(".pth") || entry.name.starts_with('.')) continue;
    for (const std::string_view line :
         split_lines(read_text_file(py, py.heap.text(join_path(folder, entry.name))).text())) {
      const std::string listed = join_path(folder, trim(line));
      if (!trim(line).empty() && py.target().tree().is_directory(listed)) append_to_path(py, py.heap.text(listed));
    }
  }
  return Value::none();
}

Value note_import_hook(Analyser& py, const Call& /*call*/) {
  py.realm().has_import_hook = true;
  return {};
}

constexpr NamedModel models[] = {
    {"sys.path", [](Analyser& py, const Call&) { return py.registry.search_path(); }, when_read},
    {"site.addsitedir", add_site_folder},
    {"sys.meta_path sys.path_hooks", note_import_hook, when_read},
};

}  // namespace

std::span<const NamedModel> site_models() { return models; }

}  // namespace linkclash::python

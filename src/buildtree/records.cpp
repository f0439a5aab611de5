#include "records.hpp"

#include "command.hpp"
#include "dependencies.hpp"
#include "json_records.hpp"
#include "linkclash/base/path.hpp"
#include "ninja.hpp"

namespace linkclash::buildtree {
namespace {

/// CMake keeps the files of target NAME, whose commands run in DIRECTORY, under DIRECTORY/CMakeFiles/NAME.dir/.
struct CMakeTarget {
  std::string_view directory;
  std::string_view name;
};

std::optional<CMakeTarget> cmake_target(std::string_view path) {
  constexpr std::string_view marker = "/CMakeFiles/";
  const std::size_t start = path.rfind(marker);
  if (start == std::string_view::npos) return std::nullopt;
  const std::string_view rest = path.substr(start + marker.size());
  const std::size_t end = rest.find(".dir/");
  if (end == std::string_view::npos) return std::nullopt;
  return CMakeTarget{path.substr(0, start), rest.substr(0, end)};
}

/// Where the commands ran that wrote a file: for CMake's Makefiles, beside the CMakeFiles that holds it.
Directory directory_of(const std::string& path, const Directory& top) {
  const auto target = cmake_target(path);
  return target && is_within(target->directory, top.path()) ? top.enter(relative_to(target->directory, top.path()))
                                                            : top;
}

void add_headers(std::string object, Dependencies rule, const Directory& directory, Records& records) {
  std::string source = rule.files.empty() ? "" : directory.locate(rule.files.front());
  records.compilations.emplace_back(
      std::move(object),
      Compilation{.source = std::move(source), .headers = std::move(rule.files), .directory = directory});
}

void read_link_script(const std::string& path, const Directory& top, Records& records) {
  std::optional<Product> target = parse_link_script(top.tree().read(path).data, directory_of(path, top));
  if (!target) fail("it holds no link command");
  target->name = cmake_target(path)->name;
  // One file has the compiler options of all the target's objects.
  const std::string flags = join_path(dir_name(path), "flags.make");
  std::vector<std::string> options;
  const bool has_flags = top.tree().is_file(flags);
  if (has_flags) {
    const Blob content = top.tree().read(flags);
    for (const std::string_view line : split_lines(content.data)) {
      if (!line.starts_with('#')) {
        for (const std::string_view word : split(line, ' ')) options.emplace_back(word);
      }
    }
    options = code_options(options);
  }
  for (const std::string& object : target->objects) {
    if (has_flags && is_within(object, dir_name(path))) {
      records.compilations.emplace_back(object, Compilation{.options = options});
    }
  }
  records.targets.push_back(std::move(*target));
}

/// NAME.o.d or NAME.d, beside its object. The rule's own name for that is relative to a folder that it does not give.
void read_dependency_file(const std::string& path, const Directory& top, Records& records) {
  std::string object = path.substr(0, path.size() - 2);
  if (!is_object_name(object)) object += ".o";
  if (!top.tree().is_file(object)) return;  // The suffix is also the D language's.
  std::vector<Dependencies> rules = parse_dependency_file(top.tree().read(path).data);
  if (rules.empty()) return;
  Directory directory = directory_of(path, top);
  const std::string spelled = concat('/', normal_path(rules.front().output));
  if (!cmake_target(path) && object.ends_with(spelled) && object != spelled) {
    directory = top.enter(object.substr(0, object.size() - spelled.size()));
  }
  add_headers(std::move(object), std::move(rules.front()), directory, records);
}

void add_all_headers(std::vector<Dependencies> rules, const Directory& top, Records& records) {
  for (Dependencies& rule : rules) {
    std::string object = top.locate(rule.output);
    add_headers(std::move(object), std::move(rule), top, records);
  }
}

/// Before version 3.20 CMake found the headers itself, and listed them here in no order.
void read_scanned_dependencies(const std::string& path, const Directory& top, Records& records) {
  add_all_headers(parse_dependency_file(top.tree().read(path).data), top, records);
  for (auto& [object, compilation] : records.compilations) compilation.source.clear();
}

void read_ninja_deps(const std::string& path, const Directory& top, Records& records) {
  add_all_headers(parse_ninja_deps(top.tree().read(path).data), top, records);
}

void read_edge(const NinjaEdge& edge, const Directory& top, Records& records) {
  const bool is_linker = contains(edge.rule, "_LINKER");
  const bool compiles = !is_linker && is_object_name(edge.outputs.front()) && edge.inputs.size() == 1;
  if (!is_linker && !compiles && std::ranges::none_of(edge.inputs, is_object_name)) return;
  const std::optional<std::string> output = top.find(edge.outputs.front());
  if (!output) return;
  const ResponseFile response{edge.variable("rspfile"), edge.variable("rspfile_content")};
  if (compiles) {
    const Words words = expand_response_files(split_words(edge.variable("command")), top, response);
    records.compilations.emplace_back(*output, Compilation{top.locate(edge.inputs.front()), code_options(words)});
  } else if (std::optional<Product> target = parse_link_script(edge.variable("command"), top, response)) {
    const std::string folder = concat('/', edge.variable("OBJECT_DIR"), '/');
    if (const auto declared = cmake_target(folder)) target->name = declared->name;
    records.targets.push_back(std::move(*target));
  } else if (is_linker) {
    fail("it holds no link command");
  }
}

void read_manifest(const std::string& path, const Directory& top, Records& records) {
  read_ninja(top, base_name(path), [&](const NinjaEdge& edge) {
    try {
      read_edge(edge, top, records);
    } catch (const Error& error) {
      records.faults.push_back(concat("the command for ", edge.outputs.front(), ": ", error.what()));
    }
  });
}

void read_compile_commands(const std::string& path, const Directory& top, Records& records) {
  for (const CompileCommand& command : parse_compile_commands(top.tree().read(path).data)) {
    const Directory directory = top.enter(command.directory);
    const std::optional<std::string> output = directory.find(option_value(command.words, "-o"));
    if (!output || !top.tree().is_file(*output)) continue;
    Compilation compilation{directory.locate(command.source), code_options(command.words), {}, directory};
    const std::optional<std::string> listing = directory.find(option_value(command.words, "-MF"));
    if (listing && top.tree().is_file(*listing)) {
      std::vector<Dependencies> rules = parse_dependency_file(top.tree().read(*listing).data);
      if (!rules.empty()) compilation.headers = std::move(rules.front().files);
    }
    records.compilations.emplace_back(*output, std::move(compilation));
    // A command may compile and link in one step.
    if (auto target = parse_link_command(command.words, directory)) records.targets.push_back(std::move(*target));
  }
}

/// Empty when the records do not say.
std::string recorded_folder(const source::Tree& tree, const std::string& folder) {
  try {
    if (const std::string cache = join_path(folder, "CMakeCache.txt"); tree.is_file(cache)) {
      constexpr std::string_view key = "CMAKE_CACHEFILE_DIR:INTERNAL=";
      const Blob content = tree.read(cache);
      for (const std::string_view line : split_lines(content.data)) {
        if (line.starts_with(key)) return std::string(line.substr(key.size()));
      }
    }
    const std::string info = join_path(folder, "meson-info/meson-info.json");
    return tree.is_file(info) ? meson_build_folder(tree.read(info).data) : "";
  } catch (const Error&) {
    return {};  // If it has moved, its inputs are reported as missing.
  }
}

}  // namespace

RecordReader reader_for(std::string_view path) {
  const std::string_view name = base_name(path);
  if (name == "link.txt" && cmake_target(path)) return read_link_script;
  if (name == "depend.make" && cmake_target(path)) return read_scanned_dependencies;
  if (name == "build.ninja" || matches_pattern("build-*.ninja", name)) return read_manifest;
  if (name == ".ninja_deps") return read_ninja_deps;
  if (name == "compile_commands.json") return read_compile_commands;
  return name.ends_with(".d") ? read_dependency_file : nullptr;
}

std::optional<Directory> as_build_folder(const source::Tree& tree, const std::string& folder,
                                         const std::vector<source::DirectoryEntry>& entries) {
  const auto is_marker = [](const source::DirectoryEntry& entry) {
    return entry.name == "CMakeCache.txt" || entry.name == "build.ninja";
  };
  if (std::ranges::none_of(entries, is_marker)) return std::nullopt;
  const std::string recorded = recorded_folder(tree, folder);
  return Directory(tree, folder, recorded.starts_with('/') ? normal_path(recorded) : folder);
}

}  // namespace linkclash::buildtree

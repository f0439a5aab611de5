// pip's requirements files. uv could read them itself, but it runs the setup.py of an editable even when it is told to
// build nothing. So the lines are gathered here, and only those that name wheels go on to it.
#include <algorithm>
#include <filesystem>
#include <utility>

#include "linkclash/base/error.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/ruleset/regex.hpp"
#include "readers.hpp"

namespace linkclash::manifest {
namespace {

using ruleset::Regex;

constexpr int deepest_include = 16;

std::string_view without_comment(std::string_view line) {
  static const Regex comment(R"((?:^|\s)#.*)");
  const auto match = comment.find(line);
  return trim(match ? line.substr(0, static_cast<std::size_t>(match->whole.data() - line.data())) : line);
}

/// A file's includes are named from where the user is, as the file itself was.
std::string included(const Location& where, std::string_view path) {
  return normal_path(join_path(dir_name(where.file), path));
}

void add_local(std::string_view place, std::string_view marker, const Location& where, Manifest& manifest, int depth) {
  const std::size_t bracket = place.ends_with(']') ? place.rfind('[') : std::string_view::npos;
  std::string_view path = place.substr(0, bracket);
  for (const std::string_view scheme : {"file://", "file:"}) {
    if (path.starts_with(scheme)) path.remove_prefix(scheme.size());
  }
  if (path.ends_with(".whl")) {
    const std::string name = normal_package_name(split(base_name(path), '-').front());
    manifest.requirements.push_back(
        {name, concat(beside(where.file, path), place.substr(std::min(bracket, place.size())), marker), where});
    return;
  }
  const std::string project = included(where, join_path(path, "pyproject.toml"));
  std::error_code error;
  if (!std::filesystem::is_regular_file(project, error)) {
    manifest.omissions.push_back({std::string(path), "would have to be built, which runs its code", where});
    return;
  }
  std::vector<std::string> extras;
  if (bracket != std::string_view::npos) {
    for (const std::string_view extra : split(place.substr(bracket + 1, place.size() - bracket - 2), ','))
      extras.emplace_back(trim(extra));
  }
  read_project(project, extras, manifest, depth + 1);
}

void add_requirement(std::string_view line, const Location& where, bool as_constraint, Manifest& manifest, int depth) {
  // Hashes guard an install that will run. These files are only read.
  static const Regex shape(R"(^((?:[\w.-]+\s*(?:\[[^\]]*\])?\s*@\s*)?)(.*?)(\s*;\s*[^;]*?)?(?:\s+--[\w-]+[= ]\S+)*$)");
  const auto parts = shape.find(line);
  if (!parts) fail(where.file, ':', where.line, ": it is no requirement");
  const std::string_view place = parts->groups[1];
  const bool is_url = contains(place, "://") && !place.starts_with("file:");
  const bool is_local = !is_url && (!parts->groups[0].empty() || place.starts_with('.') || contains(place, "/") ||
                                    place.ends_with(".whl") || place.ends_with(".tar.gz"));
  Requirement requirement = requirement_from(concat(parts->groups[0], place, parts->groups[2]), where);
  if (is_url && parts->groups[0].empty()) requirement.name = normal_package_name(split(base_name(place), '-').front());
  if (is_url && !contains(place, ".whl")) {
    manifest.omissions.push_back(
        {parts->groups[0].empty() ? "a URL" : requirement.name, "would have to be built, which runs its code", where});
  } else if (is_local) {
    add_local(place, parts->groups[2], where, manifest, depth);
  } else if (requirement.name.empty()) {
    fail(where.file, ':', where.line, ": it is no requirement");
  } else {
    (as_constraint ? manifest.constraints : manifest.requirements).push_back(std::move(requirement));
  }
}

}  // namespace

Requirement requirement_from(std::string_view text, Location where) {
  static const Regex name(R"(^[A-Za-z0-9][\w.-]*)");
  const auto match = name.find(trim(text));
  return {match ? normal_package_name(match->whole) : "", std::string(trim(text)), std::move(where)};
}

void add_line(std::string_view line, const Location& where, bool as_constraint, Manifest& manifest, int depth) {
  static const Regex option(R"(^(--[\w-]+|-\w)[=\s]*(.*)$)");
  if (depth > deepest_include) fail(where.file, ':', where.line, ": the files include each other without end");
  line = without_comment(line);
  const auto match = option.find(line);
  if (line.empty()) return;
  if (!match) return add_requirement(line, where, as_constraint, manifest, depth);
  const std::string_view value = match->groups[1];
  const auto is = [name = match->groups[0]](std::string_view letter, std::string_view word) {
    return name == letter || name == word;
  };
  if (is("-r", "--requirement") || is("-c", "--constraint")) {
    if (contains(value, "://"))
      fail(where.file, ':', where.line, ": download the file that this line includes, and name that");
    read_requirements(included(where, value), as_constraint || is("-c", "--constraint"), manifest, depth + 1);
  } else if (is("-e", "--editable")) {
    add_requirement(value, where, false, manifest, depth);
  } else if (is("-f", "--find-links")) {
    add_once(manifest.options,
             concat("--find-links ",
                    contains(value, "://") || value.starts_with('$') ? std::string(value) : beside(where.file, value)));
  } else if (is("-i", "--index-url") || is("--extra-index-url", "--no-index") || is("--pre", "--trusted-host")) {
    add_once(manifest.options, line);
  }
}

void read_requirements(const std::string& path, bool as_constraints, Manifest& manifest, int depth) {
  const std::string text = read_text(path);
  std::string logical;
  Location where{path, 1};
  int number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    if (logical.empty()) where.line = number;
    const std::string_view code = without_comment(line);
    const bool goes_on = code.ends_with('\\');
    logical += goes_on ? concat(code.substr(0, code.size() - 1), ' ') : std::string(code);
    if (!goes_on) add_line(std::exchange(logical, ""), where, as_constraints, manifest, depth);
  }
  add_line(logical, where, as_constraints, manifest, depth);
}

std::string with_pins(std::string_view text, const std::map<std::string, std::string>& versions) {
  static const Regex pin(
      R"((?m)^(?:\xef\xbb\xbf)?[ \t]*([A-Za-z0-9][\w.-]*)(?:[ \t]*\[[^\]]*\])?((?:[ \t]*[<>=!~]=?=?[ \t]*[\w.*+!-]+[ \t]*?,?)*)(?=[\s;]|$))");
  if (has_utf16_mark(text)) fail("it is saved as UTF-16; save it as UTF-8 first");
  std::string result;
  std::map<std::string, std::string> missing = versions;
  const char* copied = text.data();
  for (const ruleset::Match& match : pin.find_all(text)) {
    const auto version = versions.find(normal_package_name(match.groups[0]));
    if (version == versions.end()) continue;
    if (contains(text, "--hash")) fail("its hashes would be wrong; change the file that it is compiled from");
    const char* end = match.whole.data() + match.whole.size();
    result += concat(std::string_view(copied, end - match.groups[1].size()), "==", version->second);
    copied = end;
    missing.erase(version->first);
  }
  result.append(copied, text.data() + text.size());
  const std::string_view line_end = contains(text, "\r\n") ? "\r\n" : "\n";
  if (!missing.empty() && !result.empty() && !result.ends_with('\n')) result += line_end;
  for (const auto& [name, version] : missing) result += concat(name, "==", version, line_end);
  return result;
}

}  // namespace linkclash::manifest

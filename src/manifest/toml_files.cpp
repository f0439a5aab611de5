// pyproject.toml, and the locks of uv, Poetry and PEP 751.
#include <algorithm>
#include <toml.hpp>

#include "linkclash/base/error.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/toml_text.hpp"
#include "readers.hpp"

namespace linkclash::manifest {
namespace {

using toml::find_or;

toml::value read_toml(const std::string& path) {
  auto parsed = toml::try_parse_str(std::string(without_opening_comment(read_text(path))));
  if (parsed.is_ok()) return std::move(parsed.unwrap());
  // The parser's own message quotes the line, which may hold a credential.
  const toml::error_info& error = parsed.unwrap_err().front();
  fail(path, ':', error.locations().empty() ? 1 : error.locations().front().first.first_line_number(),
       ": it is not valid TOML");
}

Location place_in(const std::string& path, const toml::value& value) {
  return {path, static_cast<int>(value.location().first_line_number())};
}

toml::array array_at(const toml::value& table, const std::string& key) {
  return table.contains(key) ? table.at(key).as_array() : toml::array();
}

std::string text_at(const toml::value& table, const std::string& key) {
  return table.contains(key) ? table.at(key).as_string() : std::string();
}

/// Poetry gives a package one marker, or one for each group that needs it.
std::string poetry_marker(const toml::value& package) {
  if (!package.contains("markers")) return {};
  const toml::value& markers = package.at("markers");
  if (markers.is_string()) return markers.as_string();
  std::vector<std::string> any;
  for (const toml::value& group : array_at(package, "groups")) {
    if (!markers.contains(group.as_string())) return {};
    any.push_back(concat('(', markers.at(group.as_string()).as_string(), ')'));
  }
  return join(any, " or ");
}

void add_poetry_package(const toml::value& package, const Location& where, Manifest& manifest) {
  // Only an extra installs it.
  if (find_or(package, "optional", false)) return;
  const std::string& name = package.at("name").as_string();
  const toml::value source = package.contains("source") ? package.at("source") : toml::value(toml::table());
  const std::string type = text_at(source, "type");
  const std::string marker = poetry_marker(package);
  if (type == "legacy") add_once(manifest.options, concat("--extra-index-url ", text_at(source, "url")));
  const std::string spec = type.empty() || type == "legacy" ? concat("==", package.at("version").as_string())
                           : type == "git"                  ? " @ git+https://"
                                                            : concat(" @ ", text_at(source, "url"));
  // The lock lists a local project's dependencies itself.
  if (type != "directory") add_line(concat(name, spec, marker.empty() ? "" : " ; ", marker), where, false, manifest);
}

void make_absolute(toml::value& file, const std::string& folder) {
  if (file.contains("path")) file["path"] = normal_path(join_path(folder, file.at("path").as_string()));
}

}  // namespace

void read_project(const std::string& path, const std::vector<std::string>& extras, Manifest& manifest, int depth) {
  const toml::value document = read_toml(path);
  if (!document.contains("project")) {
    if (depth == 0) fail(path, ": it has no [project] table; name the project's lock or requirements file");
    manifest.omissions.push_back(
        {path, "has no [project] table, so only a build could tell its dependencies", {path, 1}});
    return;
  }
  const toml::value& project = document.at("project");
  for (const toml::value& key : array_at(project, "dynamic")) {
    if (key.as_string() == "dependencies")
      manifest.omissions.push_back(
          {text_at(project, "name"), "has dynamic dependencies, which only a build could tell", place_in(path, key)});
  }
  toml::array wanted = array_at(project, "dependencies");
  for (const std::string& extra : project.contains("optional-dependencies") ? extras : std::vector<std::string>()) {
    for (const toml::value& more : array_at(project.at("optional-dependencies"), extra)) wanted.push_back(more);
  }
  const std::string own = normal_package_name(text_at(project, "name"));
  for (const toml::value& requirement : wanted) {
    if (requirement_from(requirement.as_string()).name != own)
      add_line(requirement.as_string(), place_in(path, requirement), false, manifest, depth);
  }
}

void read_lock(Manifest& manifest) {
  const toml::value document = read_toml(manifest.path);
  for (const toml::value& package : array_at(document, manifest.kind == Kind::pylock ? "packages" : "package")) {
    const Location where = place_in(manifest.path, package.at(package.contains("version") ? "version" : "name"));
    const std::string& name = package.at("name").as_string();
    if (manifest.kind == Kind::poetry_lock) {
      add_poetry_package(package, where, manifest);
      continue;
    }
    const toml::value source = package.contains("source") ? package.at("source") : toml::value(toml::table());
    const std::string index = manifest.kind == Kind::pylock ? text_at(package, "index") : text_at(source, "registry");
    if (contains(index, "://")) add_once(manifest.options, concat("--extra-index-url ", index));
    if (find_or<std::string>(source, "virtual", "") == "." || find_or<std::string>(source, "editable", "") == ".") {
      manifest.project = name;
    } else {
      manifest.requirements.push_back(
          {normal_package_name(name), concat(name, "==", text_at(package, "version")), where});
    }
  }
}

std::string installable_pylock(const std::string& path, const std::string& folder,
                               const std::vector<std::string>& left_out, Manifest& manifest) {
  toml::value document = read_toml(path);
  toml::array kept;
  try {
    for (toml::value package : array_at(document, "packages")) {
      const std::string name = normal_package_name(package.at("name").as_string());
      // A folder is the user's own project, whose dependencies the lock lists too.
      if (has(left_out, name) || package.contains("directory")) continue;
      if (package.contains("vcs")) {
        const Location* where = manifest.place_of(name);
        manifest.omissions.push_back({name, "would have to be built, which runs its code",
                                      where != nullptr ? *where : Location{manifest.path, 1}});
        continue;
      }
      if (package.contains("archive")) make_absolute(package.at("archive"), folder);
      for (std::size_t at = 0; at < array_at(package, "wheels").size(); ++at)
        make_absolute(package.at("wheels").at(at), folder);
      kept.push_back(std::move(package));
    }
    document["packages"] = kept;
    return toml::format(document);
  } catch (const toml::exception&) {
    fail(manifest.path, ": a value has the wrong type for its key");
  }
}

}  // namespace linkclash::manifest

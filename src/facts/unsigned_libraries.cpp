#include "linkclash/facts/unsigned_libraries.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "linkclash/base/path.hpp"
#include "linkclash/ruleset/regex.hpp"

namespace linkclash::facts {
namespace {

using loader::File;

/// From libjsoncpp.so.1.9.5 or libjsoncpp.25.dylib. The file's own name often says more than its SONAME.
std::string version_in_name(const File& file) {
  static const ruleset::Regex numbered(R"(\.so\.(\d+(?:\.\d+)*)$|\.(\d+(?:\.\d+)*)\.dylib$)");
  const auto number_in = [](std::string_view name) {
    const auto match = numbered.find(name);
    return match ? concat(match->groups[0], match->groups[1]) : "";
  };
  const std::string promised = number_in(file.object->header().soname);
  const std::string own = number_in(file.path);
  // JsonCpp 1.9.5 has the SONAME .25, and either may move without the other.
  return own.starts_with(promised) || promised.empty() ? own
         : own.empty()                                 ? promised
                                                       : concat(own, " (ABI ", promised, ')');
}

/// By the lower-case prefix of macros such as JSONCPP_VERSION_MAJOR and FMT_VERSION.
std::map<std::string, std::string> versions_in(std::string_view header) {
  static const ruleset::Regex define(
      R"((?m)^\s*#\s*define\s+(\w+?)_(?:VERSION|VER)(?:_(MAJOR|MINOR|PATCH|MICRO|STRING))?\s+\(?"?(\d[\d.]*))");
  std::map<std::string, std::map<std::string_view, std::string_view>> parts;
  for (const ruleset::Match& match : define.find_all(header))
    parts[lower(match.groups[0])][match.groups[1]] = match.groups[2];
  std::map<std::string, std::string> versions;
  for (auto& [name, part] : parts) {
    std::vector<std::string> numbers;
    for (const char* key : {"MAJOR", "MINOR", "PATCH", "MICRO"}) {
      if (part.contains(key)) numbers.emplace_back(part[key]);
    }
    versions[name] = numbers.empty() ? concat(part.contains("STRING") ? part["STRING"] : part[""]) : join(numbers, ".");
  }
  return versions;
}

/// The system's own headers move with the machine, and not with the project.
bool may_state_version(std::string_view header) {
  return !header.starts_with("/usr/") && contains(lower(base_name(header)), "version");
}

void add_headers(const Context& context, const buildtree::Product& target, const File& output,
                 std::vector<Component>& found) {
  std::vector<std::string_view> objects(target.objects.begin(), target.objects.end());
  for (const std::string& archive : target.archives) {
    for (const buildtree::Member& member : context.build.members_of(archive)) objects.push_back(member.path);
  }
  std::set<std::string> headers;
  for (const std::string_view object : objects) {
    const buildtree::Compilation* compilation = context.build.compilation_of(object);
    if (compilation == nullptr) continue;
    for (const Name header : compilation->headers) {
      if (may_state_version(header)) headers.insert(compilation->directory.locate(header));
    }
  }
  std::map<std::string, std::string> versions;
  for (const std::string& path : headers) {
    const auto& stated = context.memo.of(path, [&] {
      try {
        return versions_in(context.environment.tree->read(path).data);
      } catch (const Error&) {
        return std::map<std::string, std::string>();  // The build came from another machine.
      }
    });
    versions.insert(stated.begin(), stated.end());
  }
  for (const auto& [name, version] : versions) found.push_back({name, version, true, false, output.display, ""});
}

}  // namespace

std::vector<Component> unsigned_libraries(const Context& context) {
  std::vector<Component> found;
  for (const File* file : context.catalog.files()) {
    if (const buildtree::Product* target = context.build.target_of(file->path))
      add_headers(context, *target, *file, found);
    const auto is_itself = [](const component::Copy& copy) { return !copy.is_static; };
    const std::string version = file->object->header().kind == binary::ObjectKind::shared ? version_in_name(*file) : "";
    if (version.empty() || std::ranges::any_of(context.components.in(*file->object), is_itself)) continue;
    const std::string name = lower(stable_file_name(file->path));
    found.push_back({name.starts_with("lib") ? name.substr(3) : name, version, false, true, file->display,
                     file->package != nullptr ? file->package->name : ""});
  }
  return found;
}

}  // namespace linkclash::facts

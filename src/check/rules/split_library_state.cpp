// Two private copies of a library are harmless until one module hands the other an object that its copy made. Python
// modules do that through capsules. Both sides of a Cython C API hold each function's signature, to check it at import.
#include <set>

#include "../copies.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/component/evidence.hpp"

namespace linkclash::check {
namespace {

using loader::File;

/// An extension module whose interface carries a library's objects.
struct User {
  const File* module = nullptr;
  const File* holder = nullptr;  ///< The file with its copy of the library.
  std::string version;
  std::set<std::string_view> signatures;
  std::vector<std::string> capsules;
};

/// C strings such as "int (xmlNode *, const xmlChar *)".
std::set<std::string_view> signatures_in(const binary::Object& object, const std::vector<std::string>& handles) {
  constexpr std::size_t longest = 1000;
  std::set<std::string_view> found;
  for (const std::string_view data : object.constant_data()) {
    for (const std::string& handle : handles) {
      for (std::size_t at = data.find(handle); at != std::string_view::npos; at = data.find(handle, at + 1)) {
        const std::size_t reach = std::min(at, longest);
        const std::string_view around = data.substr(at - reach, reach + longest);
        const std::size_t start = around.rfind('\0', reach) + 1;
        const std::string_view text = around.substr(start, around.find('\0', reach) - start);
        if (text.ends_with(')') && (contains(text, " (") || contains(text, "*("))) found.insert(text);
      }
    }
  }
  return found;
}

bool imports_c_api(const File& importer, const File& exporter) {
  const std::string name = join_path(dir_name(exporter.label), stable_file_name(exporter.label));
  return component::has_constant(*importer.object, "__pyx_capi__") &&
         component::has_constant(*importer.object, concat(replace_all(name, "/", "."), '\0'));
}

/// What carries objects between two modules; empty when nothing does.
std::string bridge(const User& one, const User& other) {
  for (const std::string& capsule : one.capsules) {
    if (has(other.capsules, capsule)) return concat("capsules named ", capsule);
  }
  for (const std::string_view signature : one.signatures) {
    if (!other.signatures.contains(signature)) continue;
    if (!imports_c_api(*one.module, *other.module) && !imports_c_api(*other.module, *one.module)) break;
    return concat("a Cython C API, with functions such as ", signature);
  }
  return {};
}

bool is_one_copy(const File& one, const File& other) {
  const Name soname = one.object->header().soname;
  return &one == &other || (!soname.empty() && soname == other.object->header().soname);
}

class SplitLibraryState final : public Check {
 public:
  using Check::Check;

  void audit(Drafts& drafts) override {
    for (const ruleset::Library& library : context().rules.libraries) {
      if (library.handles.empty() && library.capsules.empty()) continue;
      const std::vector<User> users = users_of(library);
      for (std::size_t one = 0; one < users.size(); ++one) {
        for (std::size_t other = 0; other < one; ++other) {
          if (same_owner(*users[one].module, *users[other].module)) continue;
          if (is_one_copy(*users[one].holder, *users[other].holder)) continue;
          const std::string path = bridge(users[one], users[other]);
          if (!path.empty()) drafts.push_back(report(library, users[other], users[one], path));
        }
      }
    }
  }

 private:
  /// Those that embed or need the library; none when they all belong to one package.
  std::vector<const File*> modules_with(const ruleset::Library& library) const {
    const auto is_library = [&](const binary::Need& need) {
      return matches_any(library.files, stable_file_name(need.name));
    };
    std::vector<const File*> modules;
    for (const File* file : context().catalog.files()) {
      const binary::Object& object = *file->object;
      if (context().components.copy_of(library, object) == nullptr &&
          std::ranges::none_of(object.header().needs, is_library))
        continue;
      if (object.imports(Name("PyCapsule_GetPointer")) || object.imports(Name("PyCapsule_New")))
        modules.push_back(file);
    }
    if (std::ranges::all_of(modules, [&](const File* file) { return same_owner(*file, *modules.front()); })) return {};
    return modules;
  }

  std::vector<User> users_of(const ruleset::Library& library) const {
    std::vector<User> users;
    for (const File* module : modules_with(library)) {
      User user{.module = module, .signatures = signatures_in(*module->object, library.handles)};
      for (const std::string& capsule : library.capsules) {
        if (component::has_constant(*module->object, concat(capsule, '\0'))) user.capsules.push_back(capsule);
      }
      if (user.signatures.empty() && user.capsules.empty()) continue;
      if (context().simulator.reach(*module) != process::Reach::none && find_copy(library, user))
        users.push_back(std::move(user));
    }
    return users;
  }

  bool find_copy(const ruleset::Library& library, User& user) const {
    const loader::LinkMap map = loader::load_alone(context().catalog, *user.module);
    const loader::Index root = map.index_of(*user.module);
    for (const loader::Index index : root == loader::none ? std::vector<loader::Index>() : map.closure(root)) {
      const File& file = *map[index].file;
      const component::Copy* copy =
          file.object != nullptr ? context().components.copy_of(library, *file.object) : nullptr;
      if (copy == nullptr) continue;
      user.holder = &file;
      user.version = copy->version;
      return true;
    }
    return false;
  }

  static Draft report(const ruleset::Library& library, const User& one, const User& other, const std::string& path) {
    const bool are_known = !one.version.empty() && !other.version.empty();
    const bool agree = are_known && component::same_abi(library, one.version, other.version);
    Draft draft("split-library-state", agree && !library.handles_are_private ? Severity::note : Severity::warning,
                concat(library.name, ' ', owner_identity(*one.module, *other.module)));
    draft.message = concat(both_named(*one.module, *other.module), " pass objects between two ",
                           are_known && !agree ? "versions" : "copies", " of ", library.name);
    if (draft.severity == Severity::note) {
      draft.effect = "none while the versions stay in step";
    } else {
      draft.effect =
          "one copy works on objects that the other made: a crash, wrong results, or an import that fails on a version "
          "check";
    }
    if (!are_known && !library.handles_are_private) draft.confidence = Confidence::medium;
    for (const User* user : {&one, &other}) {
      draft.blame(*user->module);
      draft.detail("copy",
                   concat(user->module->label, " uses ", library.name, user->version.empty() ? "" : " ", user->version,
                          user->holder == user->module ? ", linked in" : concat(" from ", user->holder->label)));
    }
    draft.detail("through", path);
    return draft;
  }
};

}  // namespace

std::unique_ptr<Check> split_library_state(const Context& context) {
  return std::make_unique<SplitLibraryState>(context);
}

}  // namespace linkclash::check

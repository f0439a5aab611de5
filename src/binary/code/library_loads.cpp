#include "linkclash/binary/library_loads.hpp"

#include <deque>
#include <unordered_map>

#include "../damage.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/call_sites.hpp"
#include "linkclash/binary/references.hpp"
#include "referrers.hpp"
#include "walker.hpp"

namespace linkclash::binary {
namespace {

/// Searching larger files whole would take most of a scan. What they open on use counts as a computed name.
constexpr std::size_t largest_searched = 64 << 20;

/// pybind11 3 fills in its slots as it starts, so its entry point takes the address of the set-up.
std::vector<std::uint64_t> set_up_roots(const Object& object) {
  static const Name multi_phase("PyModuleDef_Init");
  std::vector<std::uint64_t> roots = module_functions(object);
  if (roots.size() != 1 || !object.imports(multi_phase)) return roots;
  for (const std::uint64_t address : references_of(object, roots.front()).pointers) {
    if (!object.image().memory().code_at(address).empty()) add_once(roots, address);
  }
  return roots;
}

std::vector<std::uint64_t> load_roots(const Object& object) {
  std::vector<std::uint64_t> roots = set_up_roots(object);
  std::ranges::copy(initialisers(object), std::back_inserter(roots));
  return roots;
}

/// The values of <dlfcn.h>. dyld makes a library global unless it is told not to.
OpenFlags flags_in(std::uint64_t mode, Format format) {
  const auto is_set = [mode](std::uint64_t bit) { return (mode & bit) != 0; };
  if (format == Format::macho)
    return {.global = is_set(8), .local = is_set(4), .lazy = is_set(1), .noload = is_set(0x10)};
  return {.global = is_set(0x100), .lazy = !is_set(2), .deepbind = is_set(8), .noload = is_set(4)};
}

/// A name in UTF-16. Empty unless it is all ASCII.
std::string_view wide_text_at(const Object& object, std::uint64_t address) {
  constexpr std::size_t longest_path = 260;
  const std::string_view bytes = object.bytes_at(address).substr(0, 2 * longest_path);
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size() && bytes[at + 1] == '\0'; at += 2) {
    if (bytes[at] == '\0') return Name(text).view();
    if (static_cast<signed char>(bytes[at]) < ' ') break;
    text += bytes[at];
  }
  return {};
}

std::vector<LibraryLoad> windows_loads(const Object& object) {
  constexpr std::uint64_t as_data = 0x62, search_flags = 0x1f00;  // Of LoadLibraryEx.
  std::vector<LibraryLoad> loads;
  // A delay import is loaded by the old search, when one of its functions is first called.
  for (const Need& need : object.header().needs) {
    if (need.weak && !need.reexport) loads.push_back({need.name, {.searches_path = true}});
  }
  std::optional<CallTree> at_load;
  for (const std::string_view function : {"LoadLibraryA", "LoadLibraryW", "LoadLibraryExA", "LoadLibraryExW"}) {
    if (!object.imports(Name(function))) continue;
    const std::vector<CallSite> sites =
        object.content().size() <= largest_searched ? call_sites(object, Name(function), 1) : std::vector<CallSite>();
    if (sites.empty()) add_once(loads, LibraryLoad());
    for (const CallSite& site : sites) {
      const std::uint64_t mode = contains(function, "Ex") ? site.arguments[2].set_bits : 0;
      const std::string_view name =
          function.ends_with('A') ? site.arguments[0].text : wide_text_at(object, site.arguments[0].number.value_or(0));
      if ((mode & as_data) != 0) continue;
      if (!name.empty() && !at_load) at_load = call_tree(object, load_roots(object));
      add_once(loads, LibraryLoad{name,
                                  {.searches_path = (mode & search_flags) == 0},
                                  !name.empty() && at_load->depths.contains(site.function)});
    }
  }
  return loads;
}

}  // namespace

std::vector<LibraryLoad> library_loads(const Object& object) {
  static const Name dlopen("dlopen");
  static const Name dlmopen("dlmopen");
  std::vector<LibraryLoad> loads;
  if (object.header().format == Format::pe) return windows_loads(object);
  if (object.imports(dlmopen)) loads.emplace_back();
  if (!object.imports(dlopen)) return loads;
  std::optional<CallTree> at_load;
  const bool is_searched =
      object.content().size() <= largest_searched || object.header().kind == ObjectKind::executable;
  const std::vector<CallSite> sites =
      is_searched ? call_sites(object, dlopen, 2)
                  : call_sites(object, dlopen, 2, at_load.emplace(call_tree(object, load_roots(object))));
  if (sites.empty() || !is_searched) add_once(loads, LibraryLoad());

  const auto runs_at_load = [&](const CallSite& site) {
    if (object.header().kind == ObjectKind::executable) return true;
    if (site.arguments[0].text.empty() && !flags_in(site.arguments[1].set_bits, object.header().format).global)
      return false;  // Nothing depends on when it is.
    if (!at_load) at_load = call_tree(object, load_roots(object));
    // Further down, a call with a computed name is a general helper, such as LLVM's for its -load option.
    constexpr int deepest_own_call = 2;
    const auto depth = at_load->depths.find(site.function);
    return depth != at_load->depths.end() && (!site.arguments[0].text.empty() || depth->second <= deepest_own_call);
  };
  for (const CallSite& site : sites) {
    const Argument& name = site.arguments[0];
    const Argument& mode = site.arguments[1];
    const OpenFlags flags = flags_in(mode.set_bits, object.header().format);
    // A null name asks for the program itself.
    if (name.number == 0 || (flags.noload && !flags.global)) continue;
    add_once(loads, LibraryLoad{name.text, flags, runs_at_load(site)});
  }
  return loads;
}

bool names_at_load(const Object& object, std::string_view text) {
  if (!code::Walker::can_find_calls(object) || object.content().size() > largest_searched) return false;
  const std::vector<std::uint64_t> users = empty_if_damaged([&] { return code::functions_using(object, text); });
  if (users.empty()) return false;
  const CallTree tree = call_tree(object, load_roots(object));
  return std::ranges::any_of(users, [&](std::uint64_t function) { return tree.depths.contains(function); });
}

std::vector<std::string_view> imports_at_load(const Object& object) {
  static const Name import_module("PyImport_ImportModule");
  static const Name import_capsule("PyCapsule_Import");
  std::vector<std::string_view> names;
  if (!object.imports(import_module) && !object.imports(import_capsule)) return names;
  const CallTree set_up = call_tree(object, set_up_roots(object));
  for (const Name callee : {import_module, import_capsule}) {
    for (const CallSite& site : call_sites(object, callee, 1, set_up)) {
      const std::string_view name = site.arguments[0].text;
      // A capsule is named as "module.attribute".
      if (!name.empty()) add_once(names, callee == import_capsule ? name.substr(0, name.rfind('.')) : name);
    }
  }
  return names;
}

}  // namespace linkclash::binary

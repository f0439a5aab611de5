#include "linkclash/binary/library_loads.hpp"

#include <deque>
#include <unordered_map>

#include "linkclash/base/text.hpp"
#include "linkclash/binary/call_sites.hpp"
#include "linkclash/binary/references.hpp"

namespace linkclash::binary {
namespace {

using Depths = std::unordered_map<std::uint64_t, int>;

/// The functions that these call directly, with how many calls away. Those beyond the allowance count as run on use.
Depths called_from(const Object& object, const std::vector<std::uint64_t>& roots) {
  constexpr std::uint64_t most_bytes = 1 << 20;
  Depths seen;
  for (const std::uint64_t root : roots) seen.emplace(root, 0);
  std::deque<std::uint64_t> queue(roots.begin(), roots.end());
  for (std::uint64_t bytes = 0; !queue.empty() && bytes < most_bytes; queue.pop_front()) {
    References found = references_of(object, queue.front());
    bytes += found.bytes;
    for (const Name name : found.called) {
      for (const Symbol* own : object.definitions(name)) found.calls.push_back(own->value);
    }
    for (const std::uint64_t callee : found.calls) {
      if (seen.emplace(callee, seen.at(queue.front()) + 1).second) queue.push_back(callee);
    }
  }
  return seen;
}

/// The values of <dlfcn.h>. dyld makes a library global unless it is told not to.
OpenFlags flags_in(std::uint64_t mode, Format format) {
  const auto is_set = [mode](std::uint64_t bit) { return (mode & bit) != 0; };
  if (format == Format::macho)
    return {.global = is_set(8), .local = is_set(4), .lazy = is_set(1), .noload = is_set(0x10)};
  return {.global = is_set(0x100), .lazy = !is_set(2), .deepbind = is_set(8), .noload = is_set(4)};
}

/// A delay import is loaded by the old search, when one of its functions is first called.
std::vector<LibraryLoad> windows_loads(const Object& object) {
  std::vector<LibraryLoad> loads;
  for (const Need& need : object.header().needs) {
    if (need.weak) loads.push_back({need.name, {.searches_path = true}, true});
  }
  for (const char* function : {"LoadLibraryA", "LoadLibraryW", "LoadLibraryExA", "LoadLibraryExW"}) {
    if (object.imports(Name(function))) add_once(loads, LibraryLoad());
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
  const std::vector<CallSite> sites = call_sites(object, dlopen, 2);
  if (sites.empty()) return {LibraryLoad()};

  std::optional<Depths> at_load;
  const auto runs_at_load = [&](const CallSite& site) {
    if (object.header().kind == ObjectKind::executable) return true;
    if (site.arguments[0].text.empty() && !flags_in(site.arguments[1].set_bits, object.header().format).global)
      return false;  // Nothing depends on when it is.
    if (!at_load) {
      at_load = called_from(object, module_functions(object));
      at_load->merge(called_from(object, initialisers(object)));
    }
    // Further down, a call with a computed name is a general helper, such as LLVM's for its -load option.
    constexpr int deepest_own_call = 2;
    const auto depth = at_load->find(site.function);
    return depth != at_load->end() && (!site.arguments[0].text.empty() || depth->second <= deepest_own_call);
  };
  for (const CallSite& site : sites) {
    const Argument& name = site.arguments[0];
    const Argument& mode = site.arguments[1];
    const OpenFlags flags = flags_in(mode.set_bits, object.header().format);
    // A null name asks for the program itself.
    if (name.number == 0 || (flags.noload && !flags.global)) continue;
    add_once(loads, LibraryLoad{name.text, flags, mode.number.has_value(), runs_at_load(site)});
  }
  return loads;
}

std::vector<std::string_view> imports_at_load(const Object& object) {
  static const Name import_module("PyImport_ImportModule");
  static const Name import_capsule("PyCapsule_Import");
  std::vector<std::string_view> names;
  std::optional<Depths> at_load;
  for (const Name callee : {import_module, import_capsule}) {
    for (const CallSite& site : object.imports(callee) ? call_sites(object, callee, 1) : std::vector<CallSite>()) {
      const std::string_view name = site.arguments[0].text;
      if (name.empty()) continue;
      if (!at_load) at_load = called_from(object, module_functions(object));
      // A capsule is named as "module.attribute".
      if (at_load->contains(site.function))
        add_once(names, callee == import_capsule ? name.substr(0, name.rfind('.')) : name);
    }
  }
  return names;
}

}  // namespace linkclash::binary

#include "linkclash/facts/version_checks.hpp"

#include <algorithm>

#include "linkclash/base/version.hpp"
#include "linkclash/binary/call_sites.hpp"

namespace linkclash::facts {
namespace {

using loader::File;
using ruleset::VersionCheck;

/// Empty when the call computes it.
std::string version_given(const VersionCheck& check, const binary::CallSite& site) {
  std::vector<std::string> parts;
  for (const std::int64_t index : check.arguments) {
    const binary::Argument& argument = site.arguments.at(static_cast<std::size_t>(index));
    const bool is_text = check.arguments.size() == 1 && check.places.empty();
    if (is_text) return Version(argument.text).is_well_formed() ? std::string(argument.text) : "";
    if (!argument.number) return {};
    parts.push_back(check.places.empty() ? concat(*argument.number)
                                         : ruleset::unpack_version(*argument.number, check.places));
  }
  return join(parts, ".");
}

std::string own_version(const Context& context, const VersionCheck& check, const File& file) {
  if (!check.own.empty()) {
    for (const std::string_view data : file.object->constant_data()) {
      if (const auto match = check.own.find(data))
        return match->groups.empty() ? "" : std::string(match->groups.front());
    }
    return {};
  }
  const ruleset::Library* library = context.rules.find_library(check.library);
  const component::Copy* copy = library != nullptr ? context.components.copy_of(*library, *file.object) : nullptr;
  return copy != nullptr ? copy->version : "";
}

}  // namespace

const std::vector<StatedRelease>& version_calls(const Context& context, const File& file) {
  return context.memo.of(&file, [&] {
    std::vector<StatedRelease> found;
    if (!file.in_target) return found;
    for (const VersionCheck& check : context.rules.abi.version_checks) {
      for (const Name call : check.calls) {
        if (!file.object->imports(call)) continue;
        const auto symbols = file.object->symbols();
        const auto symbol = std::ranges::find(symbols, call, &binary::Symbol::name);
        if (symbol != symbols.end() && symbol->uses != 0) found.push_back({&check, &*symbol});
      }
    }
    return found;
  });
}

std::pair<std::string, std::string> refused_version(const Context& context, const File& caller,
                                                    const StatedRelease& stated, const File& library) {
  const VersionCheck& check = *stated.check;
  const std::string& own =
      context.memo.of(std::pair(&check, &library), [&] { return own_version(context, check, library); });
  if (own.empty()) return {};
  const auto wanted = static_cast<std::size_t>(std::ranges::max(check.arguments)) + 1;
  const auto& sites =
      context.memo.of(stated.call, [&] { return binary::call_sites(*caller.object, stated.call->name, wanted); });
  const std::size_t parts = check.exact.find(own) ? SIZE_MAX : check.equal_parts;
  for (const binary::CallSite& site : sites) {
    std::string given = version_given(check, site);
    if (!given.empty() && Version(given).release(parts) != Version(own).release(parts)) return {std::move(given), own};
  }
  return {};
}

}  // namespace linkclash::facts

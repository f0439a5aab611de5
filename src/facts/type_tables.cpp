#include "linkclash/facts/type_tables.hpp"

#include <algorithm>
#include <map>

#include "linkclash/base/parallel.hpp"
#include "linkclash/binary/bound_types.hpp"
#include "linkclash/facts/owners.hpp"

namespace linkclash::facts {
namespace {

using loader::File;
using Files = std::vector<const File*>;

std::string_view identity_in(const ruleset::TypeTable& table, const File& file) {
  for (const std::string_view data : file.object->constant_data()) {
    if (const auto match = table.identity.find(data)) return match->whole;
  }
  return {};
}

std::map<std::string_view, Files> by_identity(const Context& context, const ruleset::TypeTable& table) {
  const Name function(table.imports);
  Files files;
  for (const File* file : context.catalog.files()) {
    if (file->object->imports(function) && !context.simulator.entries_loading(*file).empty()) files.push_back(file);
  }
  std::vector<std::string_view> identities(files.size());
  parallel_for(files.size(), [&](std::size_t at) { identities[at] = identity_in(table, *files[at]); });
  std::map<std::string_view, Files> groups;
  for (std::size_t at = 0; at < files.size(); ++at) {
    if (!identities[at].empty()) groups[identities[at]].push_back(files[at]);
  }
  return groups;
}

/// The modules of one installed package that bind one type are builds of which it imports only one.
bool can_clash(const File& one, const File& other) { return !same_owner(one, other) || !is_installed(one); }

std::set<std::string_view> keys_in(const ruleset::TypeTable& table, const binary::Object& object) {
  const ruleset::Regex binder(concat(R"((?<=\x00)(\w+?)\Q)", table.binder, R"(\E\x00)"));
  std::set<std::string_view> bound;
  std::set<std::string_view> keys;
  for (const std::string_view data : object.constant_data()) {
    for (const ruleset::Match& match : binder.find_all(data)) bound.insert(match.groups[0]);
  }
  for (const std::string_view data : object.constant_data()) {
    for (const ruleset::Match& match : table.keys.find_all(data)) {
      if (bound.contains(match.groups[0])) keys.insert(match.whole);
    }
  }
  return keys;
}

void compare(const ruleset::TypeTable& table, std::string_view identity, const Files& files,
             std::vector<DoubleBinding>& found) {
  std::vector<std::set<std::string_view>> types(files.size());
  parallel_for(files.size(), [&](std::size_t at) {
    const binary::Object& object = *files[at]->object;
    types[at] = table.registrar.empty() ? keys_in(table, object)
                                        : binary::shared_types(object, {table.registrar, table.local_bit});
  });
  const std::string own_namespace = lower(table.name);
  std::map<std::string_view, std::vector<std::size_t>> binders;
  std::map<std::pair<std::size_t, std::size_t>, std::vector<std::string_view>> common;
  for (std::size_t at = 0; at < files.size(); ++at) {
    for (const std::string_view type : types[at]) {
      // The iterators and views that a binding library makes are registered only when they are not there yet.
      if (contains(type, own_namespace)) continue;
      for (const std::size_t earlier : binders[type]) {
        if (can_clash(*files[earlier], *files[at])) common[{earlier, at}].push_back(type);
      }
      binders[type].push_back(at);
    }
  }
  for (auto& [pair, names] : common)
    found.push_back({&table, identity, files[pair.first], files[pair.second], std::move(names)});
}

}  // namespace

const std::vector<DoubleBinding>& double_bindings(const Context& context) {
  return context.memo.once([&] {
    std::vector<DoubleBinding> found;
    for (const ruleset::TypeTable& table : context.rules.abi.type_tables) {
      for (const auto& [identity, files] : by_identity(context, table)) {
        const auto is_rival = [first = files.front()](const File* file) {
          return file != first && can_clash(*first, *file);
        };
        if (std::ranges::any_of(files, is_rival)) compare(table, identity, files, found);
      }
    }
    return found;
  });
}

}  // namespace linkclash::facts

// The loads that native code makes itself. What it does when one of them fails is not known, so each counts as caught.
#include <algorithm>
#include <ranges>
#include <utility>

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/python_module.hpp"
#include "runner.hpp"

namespace linkclash::process {
namespace {

using loader::Index;

/// The files that a pattern matches. Any part of its path may have wildcards.
std::vector<std::string> matching(const source::Tree& tree, std::string_view folder, std::string_view pattern) {
  std::vector<std::string> paths = {std::string(folder)};
  for (const std::string_view part : split(pattern, '/')) {
    std::vector<std::string> deeper;
    for (const std::string& path : paths) {
      if (part.find_first_of("*?") == std::string_view::npos) {
        deeper.push_back(normal_path(join_path(path, part)));
        continue;
      }
      for (const source::DirectoryEntry& entry : tree.list(path)) {
        if (matches_pattern(part, entry.name)) deeper.push_back(join_path(path, entry.name));
      }
    }
    paths = std::move(deeper);
  }
  std::erase_if(paths, [&](const std::string& path) { return !tree.is_file(path); });
  return paths;
}

}  // namespace

std::string request_of(const environment::Environment& environment, const loader::File& opener, std::string_view name) {
  if (!contains(name, "/") || name.starts_with('/') || name.starts_with('$') || name.starts_with('@'))
    return std::string(name);
  for (const std::string_view folder :
       {std::string_view(environment.working_folder), dir_name(opener.path), std::string_view(environment.root)}) {
    std::string path = normal_path(join_path(folder, name));
    if (!folder.empty() && environment.tree->is_file(path)) return path;
  }
  return {};
}

void Runner::open_for(Index opener, Opening opening) {
  if (opener == loader::none) return;
  opening.opener = &process_.file(opener);
  ++guards_;
  if (!opening.request.empty()) dlopen(std::move(opening), opener);
  --guards_;
}

void Runner::initialise(Index root, Index first_new) {
  const auto opens_some = [this](Index index) { return !process_.native_->of(process_.file(index)).empty(); };
  if (std::ranges::none_of(std::views::iota(first_new, process_.map_.size()), opens_some)) return;
  for (const Index index : process_.map_.initialisation_order(root)) {
    const loader::File& file = process_.file(index);
    for (const binary::LibraryLoad& load : process_.native_->of(file)) {
      if (index < first_new || !load.at_load || load.name.empty()) continue;
      open_for(index, {.request = request_of(process_.catalog_->environment(), file, load.name), .flags = load.flags});
    }
  }
}

bool Runner::is_set(std::string_view setting) const {
  const std::size_t equals = setting.find('=');
  const Variable* variable = process_.variable(std::string(setting.substr(0, equals)));
  return setting.empty() || (variable != nullptr && lower(variable->value) == lower(setting.substr(equals + 1)));
}

void Runner::follow_hint(Index index, const ruleset::LibraryHint& hint) {
  const source::Tree& tree = *process_.catalog_->environment().tree;
  const std::string_view folder = dir_name(process_.file(index).path);
  const Variable* named = process_.variable(hint.folder_variable);
  const auto found_by = [&](const std::string& pattern) {
    return named != nullptr && named->value.starts_with('/')
               ? matching(tree, split(named->value, ':').front(), base_name(pattern))
               : matching(tree, folder, pattern);
  };
  std::vector<std::string> requests = hint.names;
  for (const std::string& pattern : hint.opens) {
    if (const std::vector<std::string> files = found_by(pattern); !files.empty()) add_once(requests, files.front());
  }
  for (const std::string& pattern : hint.opens_all) {
    for (const std::string& file : found_by(pattern)) add_once(requests, file);
  }
  const bool was_guess = std::exchange(is_guess_, is_guess_ || hint.only_if_asked);
  const Index first_new = process_.map_.size();
  for (std::string& request : requests)
    open_for(index, {.request = std::move(request), .flags = {.global = hint.global, .lazy = true}, .hint = &hint});
  // It opens them in order to call them, though a check at import is too small to start their threads.
  for (Index opened = first_new, end = process_.map_.size(); on_use_ && opened < end; ++opened) call_library(opened);
  is_guess_ = was_guess;
}

void Runner::call_libraries(const python::Operation& call) {
  const bool is_users = !call.value.empty();
  const bool was_on_use = std::exchange(on_use_, on_use_ || is_users);
  for (Index index = 0; index < process_.map_.size(); ++index) {
    const bool is_meant = !is_users || has(process_.opening_of(index).imports, call.value, &python::Module::name);
    if (is_meant && matches_pattern(call.text, base_name(process_.file(index).path))) call_library(index);
  }
  on_use_ = was_on_use;
}

void Runner::call_library(Index index) {
  const loader::File& file = process_.file(index);
  const auto hints = process_.native_->hints_for(file);
  const auto loads = process_.native_->of(file);
  if ((hints.empty() && loads.empty()) || has(process_.called_, index)) return;
  process_.called_.push_back(index);
  if (entry_ == nullptr) entry_ = process_.opening_of(index).entry;

  const auto hint = std::ranges::find_if(hints, [this](const ruleset::LibraryHint* each) {
    return is_set(each->if_variable) &&
           (each->if_loaded.empty() || process_.map_.index_of(Name(each->if_loaded)) != loader::none);
  });
  if (hint != hints.end()) return follow_hint(index, **hint);
  // A deep bind changes how a plug-in links, so one whose name is computed is opened where only one can be meant.
  for (const binary::LibraryLoad& load : loads) {
    if (!load.name.empty() || !load.flags.deepbind) continue;
    if (const auto plug_ins = process_.native_->plug_ins_of(file); plug_ins.size() == 1)
      open_for(index, {.request = plug_ins.front()->path, .flags = load.flags});
  }
  // Most such calls try for a back end that few users ask for. Those that are global are entries of their own.
  const bool was_guess = std::exchange(is_guess_, is_guess_ || !binary::is_module(*file.object, file.path));
  for (const binary::LibraryLoad& load : loads) {
    if (load.at_load || load.flags.global || load.name.empty() || !process_.native_->is_in_target(load.name)) continue;
    open_for(index, {.request = request_of(process_.catalog_->environment(), file, load.name), .flags = load.flags});
  }
  is_guess_ = was_guess;
}

}  // namespace linkclash::process

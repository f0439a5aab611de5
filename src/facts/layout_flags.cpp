#include "linkclash/facts/layout_flags.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "linkclash/buildtree/link.hpp"

namespace linkclash::facts {
namespace {

using buildtree::Product;
using ruleset::LayoutFlag;

struct Setting {
  std::size_t number = 0;  ///< 0 for the default.
  std::string option;
};

Setting setting_of(const LayoutFlag& flag, const std::vector<std::string>& options) {
  for (std::size_t place = 0; place < flag.settings.size(); ++place) {
    for (const std::string& option : options) {
      if (matches_any(flag.settings[place], option)) return {place + 1, option};
    }
  }
  return {};
}

/// By object file, for those that the flag concerns. Empty when they all agree, which is found without their headers.
std::map<std::string_view, Setting> settings_in(const buildtree::BuildTree& build, const LayoutFlag& flag) {
  std::map<std::string_view, Setting> settings;
  const auto all_agree = [&] {
    return std::ranges::all_of(settings,
                               [&](const auto& each) { return each.second.number == settings.begin()->second.number; });
  };
  for (const auto& [object, compilation] : build.compilations) {
    if (compilation.options) settings.emplace(object, setting_of(flag, *compilation.options));
  }
  if (!flag.headers.empty() && !all_agree()) {
    std::erase_if(settings, [&](const auto& each) {
      return std::ranges::none_of(build.compilation_of(each.first)->headers,
                                  [&](Name header) { return matches_any(flag.headers, concat('/', header)); });
    });
  }
  if (all_agree()) settings.clear();
  return settings;
}

class Finder {
 public:
  Finder(const Context& context, const LayoutFlag& flag)
      : context_(context), flag_(flag), settings_(settings_in(context.build, flag)) {}

  void add_to(std::vector<FlagMismatch>& found) {
    for (const Product& target : context_.build.targets) {
      if (settings_.empty() || target.is_archive) continue;
      for (const buildtree::Unit& unit : link_of(target).units) add_calls(target, unit, found);
    }
  }

 private:
  const buildtree::Link& link_of(const Product& target) {
    return context_.memo.of(&target, [&] { return buildtree::replay_link(target, context_.build, context_.objects); });
  }

  void add_calls(const Product& target, const buildtree::Unit& unit, std::vector<FlagMismatch>& found) {
    const auto own = settings_.find(unit.path());
    if (own == settings_.end()) return;
    for (const binary::Symbol& symbol : unit.object->symbols()) {
      if (symbol.defined || (flag_.is_cxx && !symbol.name.view().starts_with("_Z"))) continue;
      const Product* maker = &target;
      const buildtree::Unit* definer = link_of(target).definer(symbol.name);
      if (definer != nullptr && definer->input->kind == buildtree::Input::Kind::shared) {
        maker = context_.build.target_of(definer->input->path);
        definer = maker != nullptr ? link_of(*maker).definer(symbol.name) : nullptr;
      }
      const auto other = definer != nullptr ? settings_.find(definer->path()) : settings_.end();
      if (other == settings_.end() || other->second.number == own->second.number) continue;
      if (!reported_.emplace(&target, maker).second) continue;
      const Product* archive = context_.build.target_of(definer->input->path);
      found.push_back({&flag_,
                       {&target, std::string(own->first), own->second.option},
                       {archive != nullptr ? archive : maker, std::string(other->first), other->second.option},
                       symbol.name});
    }
  }

  const Context& context_;
  const LayoutFlag& flag_;
  std::map<std::string_view, Setting> settings_;
  std::set<std::pair<const Product*, const Product*>> reported_;
};

}  // namespace

std::vector<FlagMismatch> flag_mismatches(const Context& context) {
  std::vector<FlagMismatch> found;
  for (const LayoutFlag& flag : context.rules.abi.flags) Finder(context, flag).add_to(found);
  return found;
}

}  // namespace linkclash::facts

// Which distributions a wheel may meet in a process, as far as the wheels' file lists and Python text tell.
#pragma once

#include <map>
#include <set>
#include <string_view>

#include "bundles.hpp"

namespace linkclash::environment {

using Names = std::set<std::string_view>;

class Ties {
 public:
  explicit Ties(const Group& bundles);

  [[nodiscard]] bool meets_all(const Bundle& bundle) const { return global_openers_.contains(bundle.normal_name); }
  /// The distributions that require it, share a folder or a library's name with it, or open libraries globally.
  [[nodiscard]] Names of(const Bundle& bundle) const;

 private:
  Names global_openers_;
  std::map<std::string_view, Names> by_place_;
  std::map<std::string_view, Names> by_requirement_;
};

}  // namespace linkclash::environment

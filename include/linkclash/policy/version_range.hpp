// Internal. Ranges of versions, as pip writes them: ">=3.0, <4, !=3.0.7", "==1.2.*" and "~=1.2".
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "linkclash/base/version.hpp"

namespace linkclash::policy {

class VersionRange {
 public:
  static std::optional<VersionRange> parse(std::string_view text);

  [[nodiscard]] bool contains(std::string_view version) const;

 private:
  struct Clause {
    std::string relation;
    Version version;
    bool is_prefix = false;
  };

  std::vector<Clause> clauses_;
};

}  // namespace linkclash::policy

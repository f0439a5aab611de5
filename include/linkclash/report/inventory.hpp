// Internal. The libraries that a target's files are, or embed.
#pragma once

#include <string>
#include <vector>

#include "linkclash/linkclash.hpp"
#include "linkclash/report/page.hpp"
#include "linkclash/report/unchecked.hpp"

namespace linkclash::report {

struct Inventory {
  struct Item {
    Component component;
    std::string label;  ///< The file's short path.
    bool known = true;  ///< False for a library that is only named after the symbols that files share.
  };
  struct Package {
    std::string name;
    std::string version;
    bool from_pypi = false;
  };

  std::vector<Item> items;
  std::vector<Package> packages;
  Unchecked unchecked;
};

std::string inventory_text(const Inventory& inventory, const Style& style);
std::string inventory_json(const Inventory& inventory);
/// CycloneDX 1.5. It has no time stamp or serial number, so the same files give the same bytes.
std::string inventory_cyclonedx(const Inventory& inventory);

}  // namespace linkclash::report

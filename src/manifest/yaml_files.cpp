// conda's environment.yml, and pixi.lock.
#include <yaml-cpp/yaml.h>

#include "linkclash/base/error.hpp"
#include "linkclash/base/path.hpp"
#include "readers.hpp"

namespace linkclash::manifest {
namespace {

template <typename Read>
void read_yaml(const std::string& path, const Read& read) {
  try {
    read(YAML::Load(read_text(path)));
  } catch (const YAML::Exception& error) {
    fail(path, ':', std::max(error.mark.line + 1, 1), ": ", error.msg);
  }
}

Location place_in(const Manifest& manifest, const YAML::Node& node) { return {manifest.path, node.Mark().line + 1}; }

/// "numpy" of .../numpy-2.1.0-py312_0.conda
std::string name_in_url(std::string_view url) {
  std::string_view name = base_name(url);
  for (int part = 0; part < 2; ++part) name = name.substr(0, name.rfind('-'));
  return normal_package_name(name);
}

}  // namespace

void read_conda_file(Manifest& manifest) {
  read_yaml(manifest.path, [&](const YAML::Node& document) {
    if (!document.IsMap() || !document["dependencies"])
      fail(manifest.path, ": it is no conda environment, since it has no `dependencies`");
    for (const YAML::Node& channel : document["channels"]) {
      if (channel.as<std::string>() != "nodefaults") manifest.channels.push_back(channel.as<std::string>());
    }
    for (const YAML::Node& entry : document["dependencies"]) {
      if (entry.IsMap()) {
        for (const YAML::Node& line : entry["pip"])
          add_line(line.as<std::string>(), place_in(manifest, line), false, manifest);
        continue;
      }
      const auto spec = entry.as<std::string>();
      if (trim(spec).starts_with('-')) fail(manifest.path, ':', entry.Mark().line + 1, ": it is no package");
      const std::size_t channel = spec.rfind("::");
      manifest.conda_specs.push_back(
          {requirement_from(spec.substr(channel == std::string::npos ? 0 : channel + 2)).name, spec,
           place_in(manifest, entry)});
    }
  });
}

void read_pixi_lock(const std::string& subdir, Manifest& manifest) {
  read_yaml(manifest.path, [&](const YAML::Node& document) {
    const YAML::Node packages = document["environments"]["default"]["packages"][subdir];
    if (!packages) fail(manifest.path, ": its default environment is not locked for ", subdir);
    for (const YAML::Node& entry : packages) {
      if (entry["conda"]) {
        const auto url = entry["conda"].as<std::string>();
        manifest.conda_specs.push_back(
            {name_in_url(url), contains(url, "://") ? url : beside(manifest.path, url), place_in(manifest, entry)});
      } else if (const auto place = entry["pypi"].as<std::string>();
                 contains(place, "://") || place.ends_with(".whl")) {
        add_line(place, place_in(manifest, entry), false, manifest);
      }
    }
  });
}

}  // namespace linkclash::manifest

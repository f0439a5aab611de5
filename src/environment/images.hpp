// The processes that an image can run: each of its Pythons, and its own programs.
#pragma once

#include <string>
#include <vector>

#include "assemble.hpp"
#include "host_paths.hpp"
#include "linkclash/source/image.hpp"

namespace linkclash::environment {

struct ImageContents {
  std::vector<Outline> pythons;
  std::vector<Outline> unclaimed;  ///< Site folders that none of those searches.
  Environment programs;            ///< Its binaries may be none.
};

/// `variables` are those of --env, which override the image's.
ImageContents explore_image(const std::string& name, const source::Image& image, const Variables& variables,
                            const HostPaths& host_paths, const Options& options);

/// Whether a folder is the root of a Linux system.
bool is_unpacked_root(const source::Tree& host, const std::string& folder);

}  // namespace linkclash::environment

// Internal. Container images, read with no engine and no root.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "linkclash/base/platform.hpp"
#include "linkclash/source/layer.hpp"

namespace linkclash::source {

struct Image {
  std::shared_ptr<const Layer> tree;
  Arch arch = Arch::unknown;
  std::vector<std::string> variables;  ///< KEY=VALUE
  std::string user;
  std::string working_folder;
};

struct ImageChoice {
  std::string tag;       ///< Which image, of several in one archive or folder.
  std::string platform;  ///< As in linux/arm64; empty for the only one, or else this machine's.
  std::string temp_dir;
};

enum class Fetcher : std::uint8_t { docker, podman, skopeo };

// These throw Error with the cause.
/// A `docker save` or OCI archive, compressed or not, or a folder with the same content.
Image open_image(const Tree& host, const std::string& path, const ImageChoice& choice);
/// Runs a program of this machine to get the image.
Image fetch_image(Fetcher fetcher, const std::string& reference, const ImageChoice& choice);

bool is_image_folder(const Tree& host, const std::string& path);

}  // namespace linkclash::source

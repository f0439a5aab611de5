// The options that bring this machine's folders into a wheel's or an image's tree.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "assemble.hpp"
#include "linkclash/source/overlay.hpp"

namespace linkclash::environment {

class HostPaths {
 public:
  /// Throws Error for a --mount that is malformed, or whose folder is missing.
  HostPaths(std::shared_ptr<const source::Layer> host, const Options& options);

  /// Applies --mount to an image, and makes a package of each mounted folder.
  void mount(Outline& image) const;
  /// Sets the outline's checkouts from --python-path, in a tree that is this machine's or lies over it.
  void add_host_checkouts(Outline& outline) const;
  /// The same in any other tree, in which it also shows those folders and the --source paths where this machine has
  /// them.
  void bring_into(Outline& outline) const;

 private:
  [[nodiscard]] std::string checkout_inside(const Outline& outline, const std::string& folder) const;
  [[nodiscard]] std::string host_checkout(const std::string& folder) const;
  void show(const std::string& path, const source::Tree& tree, std::vector<source::Mount>& mounts) const;

  std::shared_ptr<const source::Layer> host_;
  const Options& options_;
  std::vector<source::Mount> mounts_;
};

}  // namespace linkclash::environment

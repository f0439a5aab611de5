#include "host_paths.hpp"

#include "files.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::environment {

HostPaths::HostPaths(std::shared_ptr<const source::Layer> host, const Options& options)
    : host_(std::move(host)), options_(options) {
  for (const std::string& setting : options.mounts) {
    const std::size_t colon = setting.rfind(":/");
    if (colon == 0 || colon == std::string::npos)
      fail("--mount ", setting, ": write it as HOST:INSIDE, with INSIDE absolute");
    const std::optional<std::string> from = host_->real_path(absolute_path(setting.substr(0, colon)));
    if (!from) fail("--mount ", setting, ": ", setting.substr(0, colon), " does not exist");
    const std::string_view inside =
        split(std::string_view(setting).substr(colon + 1), ':').front();  // Less Docker's ":ro".
    mounts_.push_back({host_, *from, normal_path(inside), true});
  }
  std::ranges::stable_sort(mounts_, {}, &source::Mount::inside);  // One within another goes on top.
}

void HostPaths::mount(Outline& image) const {
  for (source::Mount mount : mounts_) {
    mount.inside = source::mount_point(*image.tree, mount.inside);
    image.tree = source::overlay({{image.tree}, mount});
    if (host_->is_directory(mount.from)) {
      image.inventory.installed.push_back({checkout_package(*host_, mount.from), "", {mount.inside}});
    }
  }
}

std::string HostPaths::host_checkout(const std::string& folder) const {
  std::string real = real_folder(*host_, absolute_path(folder));
  if (real.empty()) fail("--python-path ", folder, " is not a folder");
  return real;
}

void HostPaths::add_host_checkouts(Outline& outline) const {
  for (const std::string& folder : options_.python_path) add_once(outline.checkouts, host_checkout(folder));
}

/// In an image, a folder may be named as the image sees it, or as this machine sees a mount. Empty if it is neither.
std::string HostPaths::checkout_inside(const Outline& outline, const std::string& folder) const {
  if (!outline.has_system) return {};
  if (folder.starts_with('/') && outline.tree->is_directory(folder)) return real_folder(*outline.tree, folder);
  const std::string real = real_folder(*host_, absolute_path(folder));
  if (real.empty()) return real_folder(*outline.tree, join_path(outline.working_folder, folder));
  for (const source::Mount& mount : mounts_) {
    if (is_within(real, mount.from))
      return real_folder(*outline.tree, join_path(mount.inside, relative_to(real, mount.from)));
  }
  return {};
}

/// A script loads its neighbours, so its whole project is shown, unless that would mix with a folder of the tree's own.
void HostPaths::show(const std::string& path, const source::Tree& tree, std::vector<source::Mount>& mounts) const {
  const std::optional<std::string> real = host_->real_path(path);
  if (!real) return;
  const std::string project = project_root(*host_, host_->is_directory(*real) ? *real : std::string(dir_name(*real)));
  const std::string shown = tree.is_directory(project) ? *real : project;
  mounts.push_back({host_, shown, source::mount_point(tree, shown)});
  if (path != *real) mounts.push_back({host_, *real, source::mount_point(tree, path)});
}

void HostPaths::bring_into(Outline& outline) const {
  std::vector<source::Mount> mounts = {{outline.tree}};
  for (const std::string& folder : options_.python_path) {
    std::string inside = checkout_inside(outline, folder);
    if (inside.empty()) {
      show(host_checkout(folder), *outline.tree, mounts);
      inside = source::mount_point(*outline.tree, host_checkout(folder));
    }
    add_once(outline.checkouts, inside);
  }
  for (const std::string& path : options_.sources) show(absolute_path(path), *outline.tree, mounts);
  if (mounts.size() > 1) outline.tree = source::overlay(std::move(mounts));
}

}  // namespace linkclash::environment

#include "bundles.hpp"

#include <unordered_map>

#include "files.hpp"
#include "linkclash/base/path.hpp"
#include "packages.hpp"

namespace linkclash::environment {
namespace {

const source::Member* find_member(const source::Archive& archive, std::string_view pattern) {
  const auto found = std::ranges::find_if(archive.members, [&](const source::Member& member) {
    return std::ranges::count(member.path, '/') == 1 && !is_apple_double(member.path) &&
           matches_pattern(pattern, member.path);
  });
  return found != archive.members.end() ? &*found : nullptr;
}

Blob member_content(const source::Archive& archive, std::string_view pattern) {
  const source::Member* member = find_member(archive, pattern);
  if (member == nullptr) return {};
  check_metadata_size(member->path, member->size);
  return archive.content(*member);
}

/// Installers trust the file's name, NAME-VERSION[-BUILD]-PYTHON-ABI-PLATFORM.whl; a renamed wheel has only its WHEEL.
void describe_wheel(std::string_view file_name, Bundle& bundle) {
  const source::Archive& archive = *bundle.archive;
  Package& package = bundle.package;
  const source::Member* metadata = find_member(archive, "*.dist-info/*");
  if (metadata == nullptr) fail("not a wheel or conda package: it has no .dist-info folder");
  package.name = metadata->path.substr(0, metadata->path.find_first_of("-/"));
  package.files = parse_record(member_content(archive, "*.dist-info/RECORD").data, "");

  const std::vector<std::string_view> parts = split(file_name.substr(0, file_name.rfind(".whl")), '-');
  if (parts.size() >= 5) package.tags = expand_tags(concat(parts.end()[-3], '-', parts.end()[-2], '-', parts.back()));
  if (package.tags.empty()) package.tags = declared_tags(member_content(archive, "*.dist-info/WHEEL").data);
  const Blob headers = member_content(archive, "*.dist-info/METADATA");
  if (std::string name = field_value(headers.data, "Name"); !name.empty()) package.name = std::move(name);
  package.version = field_value(headers.data, "Version");
  package.requirements = declared_requirements(headers.data);
  for (const std::string& text : package.tags.empty() ? expand_tags("py3-none-any") : package.tags) {
    if (const std::optional<Tag> tag = parse_tag(text)) bundle.tags.push_back(*tag);
  }
}

/// The archive says what is installed. The package's own list only adds the hashes.
void list_members(Bundle& bundle) {
  std::unordered_map<std::string, std::string> hashes;
  for (PackageFile& file : bundle.package.files) hashes.emplace(std::move(file.path), std::move(file.hash));
  bundle.package.files.clear();
  for (const source::Member& member : bundle.archive->members) {
    if (member.kind == source::FileKind::directory || member.path.empty() || is_apple_double(member.path)) continue;
    const bool has_size = member.kind == source::FileKind::file && !member.is_hard_link;
    bundle.package.files.push_back(
        {member.path, hashes[member.path], has_size ? static_cast<std::int64_t>(member.size) : -1});
  }
}

Bundle describe_bundle(const std::string& path, const source::Unpacked& unpacked) {
  if (!unpacked.archive) fail(unpacked.failure);
  Bundle bundle{.package = {.archive = path}, .archive = unpacked.archive};
  if (!path.ends_with(".whl") && find_member(*bundle.archive, "info/index.json") != nullptr) {
    describe_conda_package(member_content(*bundle.archive, "info/index.json").data,
                           member_content(*bundle.archive, "info/paths.json").data, bundle);
  } else {
    describe_wheel(base_name(path), bundle);
  }
  bundle.normal_name = normal_package_name(bundle.package.name);
  list_members(bundle);
  return bundle;
}

bool is_supported(const Tag& tag) {
  return tag.platform_name == "any" || tag.platform_name.starts_with("linux_") ||
         tag.platform.loader != LoaderKind::unknown;
}

void add_bundle(const std::string& path, const source::Unpacked& unpacked, BundleSet& set) {
  const std::string label(base_name(path));
  try {
    Bundle bundle = describe_bundle(path, unpacked);
    if (std::ranges::any_of(bundle.tags, is_supported)) return set.bundles.push_back(std::move(bundle));
    set.gaps.push_back({.kind = Gap::Kind::skipped,
                        .path = label,
                        .reason = "is for none of Linux, macOS and Windows",
                        .fix = "Leave it out with --exclude."});
  } catch (const Error& error) {
    set.problems.push_back({label, error.what()});
  }
}

}  // namespace

std::string Bundle::place(std::string_view member, std::string_view prefix, std::string_view site) const {
  const std::string_view top = member.substr(0, member.find('/'));
  const std::string_view below = relative_to(member, top);
  if (package.manager == Manager::conda) {
    if (top == "info" || member == "site-packages") return {};
    return top == "site-packages" ? join_path(site, below) : join_path(prefix, member);
  }
  if (!top.ends_with(".data") || !contains(top, "-")) return join_path(site, member);
  const std::string_view scheme = below.substr(0, below.find('/'));
  const std::string_view rest = relative_to(below, scheme);
  if (rest.empty()) return {};
  if (scheme == "purelib" || scheme == "platlib") return join_path(site, rest);
  if (scheme == "data") return join_path(prefix, rest);
  return join_path(prefix, scheme == "scripts" ? concat("bin/", rest) : concat("include/", normal_name, '/', rest));
}

bool Bundle::fits(const std::vector<Tag>& others) const {
  return std::ranges::any_of(tags, [&](const Tag& own) {
    return std::ranges::any_of(others, [&](const Tag& other) { return are_compatible(own, other); });
  });
}

std::vector<BundleSet> open_bundles(const source::Tree& host, const std::vector<BundlePaths>& sets,
                                    const std::string& temp_dir) {
  std::vector<std::string> paths;
  for (const BundlePaths& set : sets) {
    for (const std::string& path : set.paths) paths.push_back(absolute_path(path));
  }
  if (paths.empty()) return {};
  const std::vector<source::Unpacked> unpacked = source::unpack_packages(host, paths, temp_dir);
  std::vector<BundleSet> opened;
  std::size_t next = 0;
  for (const BundlePaths& set : sets) {
    opened.push_back({set.name});
    for (const std::string& path : set.paths) add_bundle(path, unpacked[next++], opened.back());
  }
  return opened;
}

}  // namespace linkclash::environment

#include "linkclash/facts/symbol_versions.hpp"

#include <array>

#include "linkclash/base/path.hpp"
#include "linkclash/facts/wheel.hpp"
#include "linkclash/loader/platform_libraries.hpp"

namespace linkclash::facts {
namespace {

constexpr auto families = std::to_array<std::string_view>({"GLIBC", "GLIBCXX", "CXXABI", "GCC", "ZLIB"});

/// Each row holds up to and including the glibc in its first column, and has the newest version that auditwheel's
/// policy allows on any architecture. tools/compare_auditwheel.py checks it against that policy.
constexpr auto ceilings = std::to_array<std::array<std::string_view, families.size()>>({
    {"2.5", "3.4.8", "1.3.1", "4.2.0", ""},
    {"2.12", "3.4.13", "1.3.3", "4.5.0", "1.2.2.4"},
    {"2.17", "3.4.19", "1.3.7", "4.8.0", "1.2.5.2"},
    {"2.24", "3.4.22", "1.3.10", "4.8.0", "1.2.5.2"},
    {"2.28", "3.4.24", "1.3.11", "7.0.0", "1.2.9"},
    {"2.31", "3.4.28", "1.3.12", "7.0.0", "1.2.9"},
    {"2.34", "3.4.29", "1.3.13", "11.0", "1.2.9"},
    {"2.35", "3.4.30", "1.3.13", "12.0.0", "1.2.9"},
    {"2.38", "3.4.30", "1.3.13", "12.0.0", "1.2.12"},
    {"2.41", "3.4.33", "1.3.15", "14.0.0", "1.2.12"},
});

std::optional<NeededVersion> parse_version(Name name) {
  // It marks a kind of relocation, and has no symbols.
  if (name.view() == "GLIBC_ABI_DT_RELR") return NeededVersion{"GLIBC", "2.36", name};
  const std::size_t cut = name.view().find('_');
  const std::string_view family = name.view().substr(0, cut);
  const std::string_view number = name.view().substr(cut + 1);
  if (!has(families, family) || number.find_first_not_of("0123456789.") != std::string_view::npos) return std::nullopt;
  return NeededVersion{std::string(family), std::string(number), name};
}

bool is_bundled(const loader::File& user, Name library) {
  return user.package != nullptr && std::ranges::any_of(user.package->files, [&](const environment::PackageFile& file) {
           return base_name(file.path) == library.view();
         });
}

void keep_newest(std::vector<NeededVersion>& newest, NeededVersion version) {
  const auto known = std::ranges::find(newest, version.family, &NeededVersion::family);
  if (known == newest.end()) {
    newest.push_back(std::move(version));
  } else if (compare_versions(version.number, known->number) > 0) {
    *known = std::move(version);
  }
}

}  // namespace

std::vector<NeededVersion> needed_versions(const loader::File& file) {
  const binary::Header& header = file.object->header();
  std::vector<NeededVersion> newest;
  for (const binary::Need& need : header.needs) {
    if (need.versions.empty() || !loader::is_platform_library({LoaderKind::glibc, header.arch}, need.name)) continue;
    if (is_bundled(file, need.name)) continue;
    for (const binary::VersionNeed& version : need.versions) {
      if (auto parsed = parse_version(version.name); parsed && !version.weak) keep_newest(newest, std::move(*parsed));
    }
  }
  return newest;
}

std::string_view version_ceiling(const Platform& platform, std::string_view family) {
  if (platform.loader != LoaderKind::glibc || platform.version.empty()) return {};
  if (family == "GLIBC") {
    // CentOS 7 brought aarch64 to its glibc 2.17 with a few symbols of 2.18.
    return platform.arch == Arch::aarch64 && platform.version == "2.17" ? "2.18" : std::string_view(platform.version);
  }
  const auto column = static_cast<std::size_t>(std::ranges::find(families, family) - families.begin());
  for (const auto& row : ceilings) {
    if (column < row.size() && compare_versions(platform.version, row[0]) <= 0) return row[column];
  }
  return {};
}

std::vector<std::string> wheel_requirements(const Context& context) {
  std::vector<NeededVersion> newest;
  for (const Wheel& wheel : wheels_of(context)) {
    for (const loader::File* file : wheel.files()) {
      if (wheel.promise_for(*file) == nullptr) continue;
      for (NeededVersion& version : needed_versions(*file)) keep_newest(newest, std::move(version));
      const std::string& macos = file->object->header().minimum_os;
      if (!macos.empty()) keep_newest(newest, {"macOS", macos});
    }
  }
  std::vector<std::string> requirements;
  for (const NeededVersion& version : newest) requirements.push_back(concat(version.family, ' ', version.number));
  std::ranges::sort(requirements);
  return requirements;
}

}  // namespace linkclash::facts

#include "target_platform.hpp"

#include <map>

#include "file_table.hpp"
#include "glibc_layout.hpp"
#include "linkclash/base/magic.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/loader/traits.hpp"

namespace linkclash::loader {
namespace {

/// A sample of the binaries, from all over the target.
std::vector<std::string> witnesses(const environment::Environment& environment) {
  constexpr std::size_t sample_size = 24;
  const std::vector<std::string>& all = environment.binaries;
  std::vector<std::string> paths;
  const std::size_t count = std::min(all.size(), sample_size);
  for (std::size_t i = 0; i < count; ++i) paths.push_back(all[i * all.size() / count]);
  return paths;
}

/// The value with the most votes; the lowest wins a tie.
template <typename Value>
Value winner(std::map<Value, int> votes) {
  votes.erase(Value::unknown);
  const auto best = std::max_element(votes.begin(), votes.end(), [](auto a, auto b) { return a.second < b.second; });
  return best == votes.end() ? Value::unknown : best->first;
}

/// Fills in what is unknown by a vote, since a wheel may carry a helper or two for other platforms. Votes that are
/// split settle nothing when the voters are only a sample.
void fill_from(Platform& platform, const source::Tree& tree, const std::vector<std::string>& paths,
               bool is_sample = false) {
  if (platform.loader != LoaderKind::unknown && platform.arch != Arch::unknown) return;
  std::map<LoaderKind, int> loaders;
  std::map<Arch, int> architectures;
  int voters = 0;
  for (const std::string& path : paths) {
    try {
      const Blob file = tree.read(path);
      ++loaders[recognise(file.data) == Magic::pe ? LoaderKind::windows
                                                  : loader_of(binary::read_object(file)->header())];
      ++voters;
      for (const Arch arch : binary::architectures(file.data)) ++architectures[arch];
    } catch (const Error&) {
      continue;  // It is reported when the catalog reads it.
    }
  }
  loaders.erase(LoaderKind::unknown);
  const bool all_agree = std::ranges::all_of(architectures, [&](const auto& votes) { return votes.second == voters; });
  if (platform.loader == LoaderKind::unknown && (!is_sample || loaders.size() == 1)) platform.loader = winner(loaders);
  if (platform.arch == Arch::unknown && (!is_sample || all_agree)) platform.arch = winner(architectures);
}

}  // namespace

LoaderKind loader_of(const binary::Header& header) {
  if (header.format == binary::Format::macho) return LoaderKind::dyld;
  if (header.format == binary::Format::pe) return LoaderKind::windows;
  if (!header.interpreter.empty()) {
    return base_name(header.interpreter).starts_with("ld-musl-") ? LoaderKind::musl : LoaderKind::glibc;
  }
  for (const binary::Need& need : header.needs) {
    const std::string_view name = need.name;
    if (name == "libc.so" || name.starts_with("libc.musl-")) return LoaderKind::musl;
    if (name == "libc.so.6") return LoaderKind::glibc;
  }
  return LoaderKind::unknown;
}

std::string platform_mismatch(const binary::Header& header, const Platform& platform) {
  const std::string_view built_for = traits_of({loader_of(header)}).system;
  if (built_for != traits_of(platform).system)
    return concat("it is for ", built_for, ", not ", traits_of(platform).system);
  if (platform.arch == Arch::unknown || header.arch == platform.arch) return {};
  return concat("it is for ", to_string(header.arch), ", not ", to_string(platform.arch));
}

Platform complete_platform(const environment::Environment& environment) {
  Platform platform = environment.platform;
  if (environment.python && !environment.python->executable.empty()) {
    fill_from(platform, *environment.tree, {environment.python->executable});
  }
  fill_from(platform, *environment.tree, witnesses(environment), true);
  fill_from(platform, *environment.tree, environment.binaries);
  if (platform.loader == LoaderKind::unknown && platform.arch != Arch::unknown) platform.loader = LoaderKind::glibc;
  if (platform.loader == LoaderKind::glibc && environment.has_system) {
    // The library itself outranks the metadata, which may only give the oldest version that a wheel accepts.
    std::string version = glibc_version(GlibcLayout(environment, platform).c_library().data);
    if (!version.empty()) platform.version = std::move(version);
  }
  return platform;
}

}  // namespace linkclash::loader

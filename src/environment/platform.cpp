// What wheel tags and the names of extension modules tell of a Python that is not there to ask.
#include "interpreter.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/environment/tags.hpp"
#include "windows_python.hpp"

namespace linkclash::environment {
namespace {

template <typename Value>
class Vote {
 public:
  void add(const Value& value) {
    if (value != Value{}) ++counts_[value];
  }
  [[nodiscard]] Value winner() const {
    const auto most = std::ranges::max_element(counts_, {}, [](const auto& entry) { return entry.second; });
    return most != counts_.end() ? most->first : Value{};
  }

 private:
  std::map<Value, std::size_t> counts_;
};

std::vector<Tag> oldest_tags(const std::vector<Package>& packages) {
  std::vector<Tag> oldest;
  for (const Package& package : packages) {
    std::vector<Tag> tags;
    for (const std::string& text : package.tags) tags.push_back(parse_tag(text).value_or(Tag{}));
    if (!tags.empty()) oldest.push_back(oldest_tag(tags));
  }
  return oldest;
}

/// ".cpython-312-x86_64-linux-gnu.so", or empty.
std::string_view abi_suffix(std::string_view path) {
  const std::string_view name = base_name(path);
  const std::size_t start = std::min(name.find(".cpython-3"), name.find(".pypy3"));
  return start != std::string_view::npos && name.ends_with(".so") ? name.substr(start) : "";
}

int minor_in(std::string_view suffix) {
  const std::string_view digits = suffix.substr(suffix.find('3') + 1, 2);
  return static_cast<int>(parse_integer(digits.substr(0, digits.find_first_not_of("0123456789"))).value_or(0));
}

int minor_of_modules(const std::vector<std::string>& binaries) {
  Vote<int> minor;
  for (const std::string& path : binaries) {
    if (!abi_suffix(path).empty()) minor.add(minor_in(abi_suffix(path)));
  }
  return minor.winner();
}

/// The interpreter's own extension modules show its suffix; failing those, the packages' do.
std::string own_suffix(const Environment& environment, int minor) {
  Vote<std::string_view> suffix;
  for (const std::string& path : environment.binaries) {
    const std::string_view found = abi_suffix(path);
    if (found.empty() || minor_in(found) != minor) continue;
    if (base_name(dir_name(path)) == "lib-dynload") return std::string(found);
    suffix.add(found);
  }
  return std::string(suffix.winner());
}

/// The first Python with abi3t, and with a platform in the suffixes of the stable ABIs.
constexpr int first_with_abi3t = 15;

/// "-x86_64-linux-gnu" of ".cpython-315-x86_64-linux-gnu.so" or ".abi3t-x86_64-linux-gnu.so", or empty.
std::string_view platform_in(std::string_view suffix) {
  const std::size_t dash = suffix.find('-', suffix.starts_with(".cpython-") ? suffix.find('3') : 0);
  return dash != std::string_view::npos ? suffix.substr(dash, suffix.rfind('.') - dash) : "";
}

/// A suffix of the stable ABIs that only Python 3.15 and later know, or empty.
std::string_view new_stable_suffix(std::string_view path) {
  const std::string_view name = base_name(path);
  const std::string_view suffix = name.substr(std::min(name.find(".abi3"), name.size()));
  return suffix.ends_with(".so") && suffix != ".abi3.so" ? suffix : "";
}

void add_stable_suffixes(const Environment& environment, std::string_view own, Interpreter& python) {
  if (python.minor < first_with_abi3t) {
    python.extension_suffixes.emplace_back(".abi3.so");
    return;
  }
  Vote<std::string_view> seen;
  for (const std::string& path : environment.binaries) seen.add(platform_in(new_stable_suffix(path)));
  const std::string_view platform = own.empty() ? seen.winner() : platform_in(own);
  for (const std::string_view abi : {".abi3", ".abi3t"}) {
    if (abi == ".abi3" && contains(own, concat(python.minor, "t-"))) continue;
    if (!platform.empty()) python.extension_suffixes.push_back(concat(abi, platform, ".so"));
    python.extension_suffixes.push_back(concat(abi, ".so"));
  }
}

}  // namespace

Tag oldest_tag(const std::vector<Tag>& tags) {
  const auto asks_less = [](const Tag& left, const Tag& right) {
    if (left.major != right.major) return left.major > right.major;
    const std::string& version = left.platform.version;
    return !version.empty() &&
           (right.platform.version.empty() || compare_versions(version, right.platform.version) < 0);
  };
  return tags.empty() ? Tag{} : *std::ranges::min_element(tags, asks_less);
}

Platform common_platform(const std::vector<Tag>& tags) {
  Vote<LoaderKind> loader;
  Vote<Arch> arch;
  for (const Tag& tag : tags) {
    loader.add(tag.platform.loader);
    arch.add(tag.platform.arch);
  }
  Platform platform{loader.winner(), arch.winner()};
  for (const Tag& tag : tags) {
    if (tag.platform.loader == platform.loader && compare_versions(tag.platform.version, platform.version) > 0) {
      platform.version = tag.platform.version;
    }
  }
  return platform;
}

int common_minor(const std::vector<Tag>& tags) {
  Vote<int> exact;
  int least = 0;
  for (const Tag& tag : tags) {
    if (tag.major != 3) continue;
    if (tag.is_forward_compatible()) least = std::max(least, tag.minor);
    if (!tag.is_forward_compatible()) exact.add(tag.minor);
  }
  return exact.winner() != 0 ? exact.winner() : least;
}

void infer_platform(Environment& environment, Interpreter& python) {
  if (python.executable.empty()) {
    const std::vector<Tag> tags = oldest_tags(environment.packages);
    const Platform tagged = common_platform(tags);
    const bool is_open = python.minor == 0;
    if (python.minor == 0) python.minor = minor_of_modules(environment.binaries);
    if (python.minor == 0) python.minor = common_minor(tags);
    const auto is_new = [](const std::string& path) { return !new_stable_suffix(path).empty(); };
    if (is_open && minor_of_modules(environment.binaries) == 0 && std::ranges::any_of(environment.binaries, is_new))
      python.minor = std::max(python.minor, first_with_abi3t);
    // Portable wheels that are installed beside no interpreter were put there for some other machine.
    if (environment.on_host && tagged.loader != LoaderKind::unknown) environment.has_system = false;
    if (!environment.has_system && environment.platform.loader == LoaderKind::unknown) {
      const Arch known = environment.platform.arch;
      environment.platform = tagged;
      if (known != Arch::unknown) environment.platform.arch = known;
    }
  }
  if (environment.platform.loader == LoaderKind::windows) {
    environment.has_system = false;
    return set_windows_suffixes(environment, python);
  }
  const std::string suffix = own_suffix(environment, python.minor);
  if (!suffix.empty()) python.extension_suffixes = {suffix};
  if (suffix.starts_with(".pypy")) return;
  if (python.major >= 3) add_stable_suffixes(environment, suffix, python);
  python.extension_suffixes.emplace_back(".so");
}

}  // namespace linkclash::environment

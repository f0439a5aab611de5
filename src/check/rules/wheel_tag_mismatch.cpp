// A wheel's files do not run on some platform that its tags promise.
#include <map>

#include "../release/wheel.hpp"
#include "linkclash/check/symbol_versions.hpp"

namespace linkclash::check {
namespace {

using environment::Tag;
using loader::File;

/// The files that break one promise in one way.
struct Breach {
  std::vector<const File*> files;
  const File* worst = nullptr;
  std::string needed;  ///< What that file needs, or is built for.
  Name version;
};

/// From macOS 11 on, pip tells only major releases apart.
bool is_newer_macos(std::string_view needed, std::string_view promised) {
  const auto release = [](std::string_view version) {
    return version.substr(0, version.find('.', version.starts_with("10.") ? 3 : 0));
  };
  return !needed.empty() && compare_versions(release(needed), release(promised)) > 0;
}

std::string describe_platform(LoaderKind loader, Arch arch) {
  if (loader == LoaderKind::dyld) return concat("macOS on ", arch == Arch::aarch64 ? "arm64" : to_string(arch));
  return concat("Linux on ", to_string(arch), loader == LoaderKind::unknown ? "" : concat(" with ", to_string(loader)));
}

void add(Breach& breach, const File& file, std::string needed, Name version = {}) {
  breach.files.push_back(&file);
  if (breach.worst != nullptr && compare_versions(needed, breach.needed) <= 0) return;
  breach.worst = &file;
  breach.needed = std::move(needed);
  breach.version = version;
}

class WheelTagMismatch final : public WheelCheck {
 public:
  using WheelCheck::WheelCheck;

 private:
  void audit_wheel(const Wheel& wheel, Drafts& drafts) override {
    for (const Tag& tag : wheel.promises()) {
      if (tag.platform_name == "any") {
        report_pure_tag(wheel, drafts);
      } else if (tag.platform.arch != Arch::unknown && tag.platform.arch != Arch::other) {
        check_promise(wheel, tag, drafts);
      }
    }
  }

  /// Of a fat file, the catalog holds only the slice for the environment's own architecture.
  [[nodiscard]] binary::Header header_for(const File& file, Arch arch) const {
    const binary::Header& header = file.object->header();
    if (header.format != binary::Format::macho || header.arch == arch) return header;
    try {
      return binary::read_object(context().environment.tree->read(file.path), arch)->header();
    } catch (const Error&) {
      return header;  // A slice that cannot be read is as good as absent.
    }
  }

  void check_promise(const Wheel& wheel, const Tag& tag, Drafts& drafts) const {
    Breach foreign;
    Breach macos;
    std::map<std::string, Breach> families;
    for (const File* file : wheel.files()) {
      const binary::Header header = header_for(*file, tag.platform.arch);
      if (!runs_on(header, tag.platform)) {
        add(foreign, *file, describe_platform(loader_of(header), header.arch));
      } else if (tag.platform.loader == LoaderKind::dyld) {
        if (is_newer_macos(header.minimum_os, tag.platform.version)) add(macos, *file, header.minimum_os);
      } else {
        for (const NeededVersion& needed : needed_versions(*file)) {
          const std::string_view ceiling = version_ceiling(tag.platform, needed.family);
          if (ceiling.empty() || compare_versions(needed.number, ceiling) <= 0) continue;
          add(families[needed.family], *file, needed.number, needed.name);
        }
      }
    }
    if (foreign.worst != nullptr) drafts.push_back(report_platform(wheel, tag, foreign));
    if (macos.worst != nullptr) drafts.push_back(report_macos(wheel, tag, macos));
    if (!families.empty()) drafts.push_back(report_versions(wheel, tag, families));
  }

  static Draft start(const Wheel& wheel, const Breach& breach, std::string_view cause) {
    const bool is_fatal = wheel.is_broken_without(breach.files);
    Draft draft = wheel.draft("wheel-tag-mismatch", is_fatal ? Severity::error : Severity::warning, cause);
    draft.blame(*breach.worst);
    for (const File* file : breach.files) draft.blame(*file);
    if (breach.files.size() > 1) draft.detail("files", name_files(breach.files));
    return draft;
  }

  static bool has_module(const std::vector<const File*>& files) {
    return std::ranges::any_of(files, [](const File* file) { return is_extension_module(*file); });
  }

  static Draft report_platform(const Wheel& wheel, const Tag& tag, const Breach& breach) {
    Draft draft = start(wheel, breach, "platform");
    // Debuggers and toolchains carry libraries for other machines as data.
    if (draft.severity != Severity::error && !has_module(breach.files)) draft.severity = Severity::note;
    const std::string promised = describe_platform(tag.platform.loader, tag.platform.arch);
    draft.message = concat(wheel.package().name, " is tagged ", tag.platform_name, ", but ", breach.worst->label,
                           " is built for ", breach.needed);
    draft.effect = concat("pip installs the wheel on ", promised, ", which the file was not built to load on");
    draft.fix = concat("build the file for ", promised, ", or give the wheel the tag of the platform that it is for");
    return draft;
  }

  static Draft report_macos(const Wheel& wheel, const Tag& tag, const Breach& breach) {
    Draft draft = start(wheel, breach, "macOS");
    draft.confidence = Confidence::medium;  // dyld gives up only on a symbol or a load command that it lacks.
    // Compilers raise a file to their own oldest 10.x release unasked, whatever it uses.
    if (breach.needed.starts_with("10.")) draft.severity = Severity::warning;
    draft.message = concat(wheel.package().name, " is tagged ", tag.platform_name, ", but ", breach.worst->label,
                           " is built for macOS ", breach.needed, " and later");
    draft.effect = concat("pip installs the wheel on macOS ", tag.platform.version,
                          ", where the import fails on any newer system function that the file uses");
    draft.fix = concat("build it with MACOSX_DEPLOYMENT_TARGET=", tag.platform.version, ", or tag the wheel for macOS ",
                       breach.needed);
    return draft;
  }

  /// One finding, since every family that is too new has one cause: the system that the wheel was built on.
  static Draft report_versions(const Wheel& wheel, const Tag& tag, const std::map<std::string, Breach>& families) {
    Breach all = (families.contains("GLIBC") ? families.find("GLIBC") : families.begin())->second;
    std::vector<std::string> needed;
    for (const auto& [family, breach] : families) {
      for (const File* file : breach.files) add_once(all.files, file);
      needed.push_back(breach.version.str());
    }
    Draft draft = start(wheel, all, "symbol versions");
    draft.message = concat(wheel.package().name, " is tagged ", tag.platform_name, ", but needs ", in_words(needed));
    draft.effect =
        concat("on the older systems where pip installs it: ImportError: version `", all.version, "' not found");
    draft.fix = concat("build in the ", tag.platform_name, " image, or let auditwheel repair choose a newer tag");
    for (const auto& [family, breach] : families) {
      draft.detail(family, concat(breach.worst->label, " needs ", breach.needed, "; the tag allows ",
                                  version_ceiling(tag.platform, family)));
      for (const binary::Symbol& symbol : breach.worst->object->symbols()) {
        if (!symbol.defined && symbol.version == breach.version) draft.symbol(*breach.worst, symbol.name);
      }
    }
    return draft;
  }

  /// Such a wheel may rightly hold a library for each of several platforms, and choose one when it runs.
  static void report_pure_tag(const Wheel& wheel, Drafts& drafts) {
    Breach breach;
    std::set<std::string> platforms;
    for (const File* file : wheel.files()) {
      const binary::Header& header = file->object->header();
      add(breach, *file, describe_platform(loader_of(header), header.arch));
      platforms.insert(describe_platform(loader_of(header), header.arch));
    }
    Draft draft = start(wheel, breach, "any");
    if (!has_module(breach.files)) draft.severity = Severity::warning;
    if (platforms.size() > 1) draft.severity = Severity::note;
    draft.message = concat(wheel.package().name, " is tagged for any platform, but holds native code for ",
                           in_words({platforms.begin(), platforms.end()}));
    draft.effect = "pip installs the wheel on every other platform too, where that code cannot load";
    draft.fix = "have the build back end give the wheel a platform tag, and build one wheel for each platform";
    drafts.push_back(std::move(draft));
  }
};

}  // namespace

std::unique_ptr<Check> wheel_tag_mismatch(const Context& context) {
  return std::make_unique<WheelTagMismatch>(context);
}

}  // namespace linkclash::check

// A wheel's files do not run on some platform that its tags promise.
#include <map>

#include "../release.hpp"
#include "linkclash/facts/platforms.hpp"
#include "linkclash/facts/symbol_versions.hpp"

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

void add(Breach& breach, const File& file, std::string needed, Name version = {}) {
  breach.files.push_back(&file);
  if (breach.worst != nullptr && compare_versions(needed, breach.needed) <= 0) return;
  breach.worst = &file;
  breach.needed = std::move(needed);
  breach.version = version;
}

Hazard start(const facts::Wheel& wheel, const Breach& breach, std::string_view cause) {
  const bool is_fatal = wheel.is_broken_without(breach.files);
  Hazard hazard =
      wheel_hazard(wheel, "wheel-tag-mismatch", Conflict::proven, is_fatal ? Reach::at_load : Reach::unknown, cause);
  hazard.blame(*breach.worst);
  for (const File* file : breach.files) hazard.blame(*file);
  if (breach.files.size() > 1) hazard.detail("files", name_files(breach.files));
  return hazard;
}

bool has_module(const std::vector<const File*>& files) {
  return std::ranges::any_of(files, [](const File* file) { return facts::is_extension_module(*file); });
}

Hazard report_platform(const facts::Wheel& wheel, const Tag& tag, const Breach& breach) {
  Hazard hazard = start(wheel, breach, "platform");
  // Debuggers and toolchains carry libraries for other machines as data.
  if (hazard.reach != Reach::at_load && !has_module(breach.files)) hazard.reach = Reach::never;
  const std::string promised = facts::describe_platform(tag.platform);
  hazard.message = concat(wheel.package().name, " is tagged ", tag.platform_name, ", but ", breach.worst->label,
                          " is built for ", breach.needed);
  hazard.difference = concat("the tag promises ", promised, ", and ", breach.worst->label, " is for ", breach.needed);
  hazard.effect = concat("pip installs the wheel on ", promised, ", which the file was not built to load on");
  hazard.fix = concat("build the file for ", promised, ", or give the wheel the tag of the platform that it is for");
  return hazard;
}

Hazard report_macos(const facts::Wheel& wheel, const Tag& tag, const Breach& breach) {
  Hazard hazard = start(wheel, breach, "macOS");
  hazard.conflict = Conflict::indicated;  // dyld gives up only on a symbol or a load command that it lacks.
  // Compilers raise a file to their own oldest 10.x release unasked, whatever it uses.
  if (breach.needed.starts_with("10.")) hazard.reach = Reach::unknown;
  hazard.message = concat(wheel.package().name, " is tagged ", tag.platform_name, ", but ", breach.worst->label,
                          " is built for macOS ", breach.needed, " and later");
  hazard.effect = concat("pip installs the wheel on macOS ", tag.platform.version,
                         ", where the import fails on any newer system function that the file uses");
  hazard.fix = concat("build it with MACOSX_DEPLOYMENT_TARGET=", tag.platform.version, ", or tag the wheel for macOS ",
                      breach.needed);
  return hazard;
}

/// One finding, since every family that is too new has one cause: the system that the wheel was built on.
Hazard report_versions(const facts::Wheel& wheel, const Tag& tag, const std::map<std::string, Breach>& families) {
  Breach all = (families.contains("GLIBC") ? families.find("GLIBC") : families.begin())->second;
  std::vector<std::string> needed;
  for (const auto& [family, breach] : families) {
    for (const File* file : breach.files) add_once(all.files, file);
    needed.push_back(breach.version.str());
  }
  Hazard hazard = start(wheel, all, "symbol versions");
  hazard.message = concat(wheel.package().name, " is tagged ", tag.platform_name, ", but needs ", in_words(needed));
  hazard.effect =
      concat("on the older systems where pip installs it: ImportError: version `", all.version, "' not found");
  hazard.fix = concat("build in the ", tag.platform_name, " image, or let auditwheel repair choose a newer tag");
  for (const auto& [family, breach] : families) {
    hazard.detail(family, concat(breach.worst->label, " needs ", breach.needed, "; the tag allows ",
                                 facts::version_ceiling(tag.platform, family)));
    for (const binary::Symbol& symbol : breach.worst->object->symbols()) {
      if (!symbol.defined && symbol.version == breach.version) hazard.symbol(*breach.worst, symbol.name);
    }
  }
  return hazard;
}

void check_promise(const Context& context, const facts::Wheel& wheel, const Tag& tag, Hazards& hazards) {
  Breach foreign;
  Breach macos;
  std::map<std::string, Breach> families;
  for (const File* file : wheel.files()) {
    const binary::Header header = facts::header_for(context, *file, tag.platform.arch);
    if (!facts::runs_on(header, tag.platform)) {
      add(foreign, *file, facts::describe_platform(header));
    } else if (facts::is_for_macos(tag)) {
      if (is_newer_macos(header.minimum_os, tag.platform.version)) add(macos, *file, header.minimum_os);
    } else {
      for (const facts::NeededVersion& needed : facts::needed_versions(*file)) {
        const std::string_view ceiling = facts::version_ceiling(tag.platform, needed.family);
        if (ceiling.empty() || compare_versions(needed.number, ceiling) <= 0) continue;
        add(families[needed.family], *file, needed.number, needed.name);
      }
    }
  }
  if (foreign.worst != nullptr) hazards.push_back(report_platform(wheel, tag, foreign));
  if (macos.worst != nullptr) hazards.push_back(report_macos(wheel, tag, macos));
  if (!families.empty()) hazards.push_back(report_versions(wheel, tag, families));
}

/// Such a wheel may rightly hold a library for each of several platforms, and choose one when it runs.
void report_pure_tag(const facts::Wheel& wheel, Hazards& hazards) {
  Breach breach;
  std::set<std::string> platforms;
  for (const File* file : wheel.files()) {
    const binary::Header& header = file->object->header();
    add(breach, *file, facts::describe_platform(header));
    platforms.insert(facts::describe_platform(header));
  }
  Hazard hazard = start(wheel, breach, "any");
  if (!has_module(breach.files)) hazard.reach = Reach::unknown;
  if (platforms.size() > 1) hazard.conflict = Conflict::none;
  hazard.message = concat(wheel.package().name, " is tagged for any platform, but holds native code for ",
                          in_words({platforms.begin(), platforms.end()}));
  hazard.effect = "pip installs the wheel on every other platform too, where that code cannot load";
  hazard.fix = "have the build back end give the wheel a platform tag, and build one wheel for each platform";
  hazards.push_back(std::move(hazard));
}

void audit_wheel(const Context& context, const facts::Wheel& wheel, Hazards& hazards) {
  for (const Tag& tag : wheel.promises()) {
    if (tag.platform_name == "any") {
      report_pure_tag(wheel, hazards);
    } else if (tag.platform.arch != Arch::unknown && tag.platform.arch != Arch::other) {
      check_promise(context, wheel, tag, hazards);
    }
  }
}

}  // namespace

extern const Check wheel_tag_mismatch = {.audit = each_wheel<audit_wheel>};

}  // namespace linkclash::check

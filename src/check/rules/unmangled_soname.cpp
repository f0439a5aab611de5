// The loader keeps one library for each name, so PEP 600 asks a wheel to give those that it bundles unique names.
#include "../release/wheel.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/loader/platform_libraries.hpp"

namespace linkclash::check {
namespace {

using loader::File;

class UnmangledSoname final : public WheelCheck {
 public:
  using WheelCheck::WheelCheck;

 private:
  void audit_wheel(const Wheel& wheel, Drafts& drafts) override {
    std::set<Name> requested;
    for (const File* file : wheel.files()) {
      for (const binary::Need& need : file->object->header().needs) requested.insert(need.name);
    }
    std::vector<const File*> borrowed;
    std::vector<const File*> own;
    for (const File* file : wheel.files()) {
      const Name name = name_of(*file);
      if (wheel.promise_for(*file) == nullptr || has_hash_suffix(name) || is_extension_module(*file)) continue;
      // dyld reuses a library only for a request that equals its install name, which delocate makes unreachable.
      const bool is_macho = file->object->header().format == binary::Format::macho;
      if (is_macho && !name.view().starts_with("@rpath/")) continue;
      if (!requested.contains(name) && !is_common_name(*file)) continue;
      const bool is_own = is_named_after(name, wheel.package().name) &&
                          !loader::is_platform_library(wheel.promise_for(*file)->platform, name);
      (is_own ? own : borrowed).push_back(file);
    }
    const Severity grade = wheel.is_portable() ? Severity::warning : Severity::note;
    if (!borrowed.empty()) drafts.push_back(report(wheel, borrowed, grade, "bundled"));
    if (!own.empty()) drafts.push_back(report(wheel, own, Severity::note, "own"));
  }

  /// A library with no SONAME goes by the name that it was asked for.
  static Name name_of(const File& file) {
    const Name soname = file.object->header().soname;
    return soname.empty() ? Name(base_name(file.path)) : soname;
  }

  [[nodiscard]] bool is_common_name(const File& file) const {
    const Name soname = file.object->header().soname;
    const std::string stem = stable_file_name(soname);
    return !soname.empty() && std::ranges::any_of(context().rules.libraries, [&](const ruleset::Library& library) {
      return matches_any(library.files, stem);
    });
  }

  static Draft report(const Wheel& wheel, const std::vector<const File*>& files, Severity grade,
                      std::string_view cause) {
    Draft draft = wheel.draft("unmangled-soname", grade, cause);
    std::vector<std::string> names;
    for (const File* file : files) {
      add_once(names, name_of(*file).str());
      draft.blame(*file);
    }
    draft.message = concat(wheel.package().name, " ships ", in_words(names, 3),
                           names.size() == 1 ? " under a name" : " under names", " that another package may use too");
    draft.effect =
        "the first library of a name to load serves the whole process, so one of the two packages runs on "
        "the other's copy";
    return draft;
  }
};

}  // namespace

std::unique_ptr<Check> unmangled_soname(const Context& context) { return std::make_unique<UnmangledSoname>(context); }

}  // namespace linkclash::check

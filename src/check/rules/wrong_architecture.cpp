// A file was built for another processor or operating system than the process that would load it.
#include <map>

#include "../load_failures.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/python_module.hpp"

namespace linkclash::check {
namespace {

using loader::Failure;
using loader::File;

std::string platform_name(bool is_macos, Arch arch) { return concat(is_macos ? "macOS " : "Linux ", to_string(arch)); }

std::string platform_name(const File& file) {
  return platform_name(file.object->header().format == binary::Format::macho, file.object->header().arch);
}

/// A wheel's files are for wheel-tag-mismatch to judge.
bool is_in_wheel(const File& file) { return file.package != nullptr && file.package->archive.ends_with(".whl"); }

/// The package, or else the file on its own.
std::string cause_of(const File& file) {
  return file.package != nullptr ? normal_package_name(file.package->name) : identity(file);
}

class WrongArchitecture : public Check {
 public:
  using Check::Check;

  void inspect(const process::Process& process, Drafts& drafts) override {
    for_each_failure(process, Failure::Kind::wrong_architecture, [&](const auto& opening, const Failure& failure) {
      const File& file = *failure.refused;
      if (is_in_wheel(file)) return;
      Draft draft = describe_file(file, grade(demand_of(context(), opening)));
      draft.effect = effect_of(opening, failure.detail);
      show_failure(draft, context(), opening, failure, concat("needs ", failure.need.request));
      drafts.push_back(std::move(draft));
    });
  }

  /// Finds the foreign files that no simulated load meets.
  void audit(Drafts& drafts) override {
    std::map<const environment::Package*, bool> has_native_file;
    for (const File* file : context().catalog.files()) has_native_file[file->package] |= !is_foreign(*file);
    for (const File* file : context().catalog.files()) {
      if (!is_foreign(*file) || is_in_wheel(*file)) continue;
      // Python does not even see an extension whose suffix names another platform.
      const bool is_stranded = file->package != nullptr && !has_native_file[file->package] &&
                               binary::defines_module(*file->object, stable_file_name(file->path));
      const bool is_command = !context().environment.on_host && dir_name(file->path).ends_with("bin") &&
                              context().environment.kind == environment::Kind::programs;
      Draft draft = describe_file(*file, is_stranded || is_command ? Severity::warning : Severity::note);
      draft.effect = is_stranded  ? "none of the package's native code can be imported"
                     : is_command ? "running it fails with \"exec format error\", unless an emulator is set up"
                                  : "none, unless something loads or runs it";
      drafts.push_back(std::move(draft));
    }
  }

 private:
  static Severity grade(Demand demand) {
    if (demand == Demand::optional) return Severity::note;
    return demand == Demand::internal ? Severity::warning : Severity::error;
  }

  [[nodiscard]] bool is_foreign(const File& file) const {
    return !loader::platform_mismatch(file.object->header(), context().catalog.platform()).empty();
  }

  [[nodiscard]] Draft describe_file(const File& file, Severity severity) const {
    const Platform& platform = context().catalog.platform();
    Draft draft("wrong-architecture", severity, cause_of(file));
    draft.message = concat(file.label, " is built for ", platform_name(file), ", but the target is ",
                           platform_name(platform.loader == LoaderKind::dyld, platform.arch));
    draft.blame(file);
    return draft;
  }
};

}  // namespace

std::unique_ptr<Check> wrong_architecture(const Context& context) {
  return std::make_unique<WrongArchitecture>(context);
}

}  // namespace linkclash::check

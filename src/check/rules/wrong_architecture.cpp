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

constexpr std::string_view rule = "wrong-architecture";

std::string platform_name(const File& file) {
  const binary::Header& header = file.object->header();
  return concat(header.format == binary::Format::macho ? "macOS "
                : header.format == binary::Format::pe  ? "Windows "
                                                       : "Linux ",
                to_string(header.arch));
}

/// A wheel's files are for wheel-tag-mismatch to judge.
bool is_in_wheel(const File& file) { return file.package != nullptr && file.package->archive.ends_with(".whl"); }

/// The package, or else the file on its own.
std::string cause_of(const File& file) {
  return file.package != nullptr ? normal_package_name(file.package->name) : facts::identity(file);
}

bool is_foreign(const Context& context, const File& file) {
  return !loader::platform_mismatch(file.object->header(), context.catalog.platform()).empty();
}

void describe_file(const Context& context, Hazard& hazard, const File& file) {
  const std::string target = concat(context.loader.system, ' ', to_string(context.catalog.platform().arch));
  hazard.message = concat(file.label, " is built for ", platform_name(file), ", but the target is ", target);
  hazard.difference = concat(platform_name(file), " and ", target);
  hazard.blame(file);
}

/// Finds the foreign files that no simulated load meets.
void audit(const Context& context, Hazards& hazards) {
  std::map<const environment::Package*, bool> has_native_file;
  for (const File* file : context.catalog.files()) has_native_file[file->package] |= !is_foreign(context, *file);
  for (const File* file : context.catalog.files()) {
    if (!is_foreign(context, *file) || is_in_wheel(*file)) continue;
    // Python does not even see an extension whose suffix names another platform.
    const bool is_stranded = file->package != nullptr && !has_native_file[file->package] &&
                             binary::defines_module(*file->object, stable_file_name(file->path));
    const bool is_command = !context.environment.on_host && dir_name(file->path).ends_with("bin") &&
                            context.environment.kind == environment::Kind::programs;
    Hazard hazard(std::string(rule), Conflict::proven, is_stranded || is_command ? Reach::unknown : Reach::never,
                  cause_of(*file));
    describe_file(context, hazard, *file);
    hazard.effect = is_stranded  ? "none of the package's native code can be imported"
                    : is_command ? "running it fails with \"exec format error\", unless an emulator is set up"
                                 : "none, unless something loads or runs it";
    hazards.push_back(std::move(hazard));
  }
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  for_each_failure(process, Failure::Kind::wrong_architecture, [&](const auto& opening, const Failure& failure) {
    const File& file = *failure.refused;
    if (is_in_wheel(file)) return;
    Hazard hazard = failed_load(context, opening, std::string(rule), cause_of(file));
    // No host can open such a plug-in.
    if (demand_of(context, opening) != Demand::internal) hazard.reach = Reach::at_load;
    describe_file(context, hazard, file);
    hazard.effect = effect_of(opening, failure.detail);
    show_failure(hazard, context, opening, failure, concat("needs ", failure.need.request));
    hazards.push_back(std::move(hazard));
  });
}

}  // namespace

extern const Check wrong_architecture = {.audit = audit, .inspect = inspect};

}  // namespace linkclash::check

#include "linkclash/facts/owners.hpp"

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::facts {
namespace {

using loader::File;

std::string in_either_order(const std::string& one, std::string_view link, const std::string& other) {
  return concat(std::min(one, other), link, std::max(one, other));
}

std::string owner_identity(const File& file) {
  return file.package != nullptr ? normal_package_name(file.package->name) : stable_file_name(file.path);
}

}  // namespace

std::string owner_name(const File& file) {
  if (file.package != nullptr) return file.package->name;
  return contains(file.path, ".cpython-") ? stable_file_name(file.path) : std::string(base_name(file.path));
}

std::string both_named(const File& one, const File& other) {
  return same_owner(one, other) ? in_either_order(one.label, " and ", other.label)
                                : in_either_order(owner_name(one), " and ", owner_name(other));
}

std::string identity(const File& file) {
  return concat(file.package != nullptr ? normal_package_name(file.package->name) : "", ':',
                stable_file_name(file.path));
}

std::string identity(const File& one, const File& other) {
  return in_either_order(identity(one), " & ", identity(other));
}

std::string owner_identity(const File& one, const File& other) {
  return in_either_order(owner_identity(one), " & ", owner_identity(other));
}

bool same_owner(const File& one, const File& other) { return one.package != nullptr && one.package == other.package; }

bool is_installed(const File& file) {
  return file.package != nullptr && file.package->archive.empty() &&
         file.package->manager != environment::Manager::checkout;
}

bool is_up_for_release(const File& file) { return file.package != nullptr && !file.package->archive.empty(); }

std::string name_and_version(const environment::Package& package) {
  return package.version.empty() ? package.name : concat(package.name, ' ', package.version);
}

std::string describe(const environment::Environment& environment, const python::SourceLine& line) {
  const std::string path(environment.short_path(line.file));
  return line.line > 0 ? concat(path, ':', line.line) : path;  // An extension module has no lines.
}

}  // namespace linkclash::facts

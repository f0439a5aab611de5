#include "outputs.hpp"

#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "linkclash/base/error.hpp"
#include "linkclash/base/magic.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/report/formats.hpp"
#include "linkclash/source/file_names.hpp"
#include "linkclash/source/tree.hpp"

namespace linkclash::cli {
namespace {

namespace fs = std::filesystem;

/// Where writing to a path would land. Unlike a canonical path, that follows a link to a file which does not exist.
fs::path destination(const std::string& path) {
  constexpr int most_links = 40;
  std::error_code error;
  fs::path place = fs::absolute(path, error);
  for (int links = 0; links < most_links && fs::is_symlink(place, error); ++links) {
    place = place.parent_path() / fs::read_symlink(place, error);
  }
  const fs::path real = fs::weakly_canonical(place, error);
  return error ? place : real;
}

/// The errno value that opening the path to write would give, or 0.
int write_error(const std::string& path) {
  std::error_code error;
  if (fs::is_directory(path, error) || path.ends_with('/')) return EISDIR;
  if (::access(path.c_str(), W_OK) == 0) return 0;
  if (errno != ENOENT) return errno;
  return ::access(destination(path).parent_path().c_str(), W_OK | X_OK) == 0 ? 0 : errno;
}

/// Whether to write there could change what an audit of its folder sees, or lose something that is no report.
bool is_worth_keeping(const std::string& real) {
  if (source::is_source_or_metadata(real) || is_named_like_library(real) || real.ends_with(".ipynb")) return true;
  const auto host = source::host_tree();
  try {
    return host->status(real).size > 0 && !report::is_report(host->read(real).data);
  } catch (const Error&) {
    return true;
  }
}

/// By its place, or as the other end of a link in the folder.
bool is_file_of(const std::string& real, const fs::path& folder) {
  std::error_code error;
  if (is_within(real, fs::canonical(folder, error).string())) return true;
  if (!fs::exists(real, error)) return false;
  const bool has_other_names = fs::hard_link_count(real, error) > 1;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error), end;
       !error && entry != end; entry.increment(error)) {
    std::error_code ignored;
    const bool is_link = entry->is_symlink(ignored);
    if ((is_link || has_other_names) && fs::equivalent(*entry, real, ignored)) return true;
    if (is_link && entry->is_directory(ignored) && is_within(real, fs::canonical(*entry, ignored).string()))
      return true;
  }
  return false;
}

}  // namespace

void Outputs::add(const std::string& flag, const std::string& path) {
  if (const int code = write_error(path); code != 0) fail("cannot write ", path, ": ", system_message(code));
  std::error_code error;
  if (fs::is_other(path, error)) return;  // A pipe or a device holds nothing to lose.
  Output output{concat(flag, ' ', path), destination(path).string()};
  if (has(outputs_, output.real, &Output::real) && !path.starts_with("/dev/")) fail(output.shown, " is written twice");
  outputs_.push_back(std::move(output));
}

void Outputs::keep_out_of(const std::vector<std::string>& inputs) const {
  for (const Output& output : outputs_) {
    const bool matters = is_worth_keeping(output.real);
    for (const std::string& input : inputs) {
      std::error_code error;
      if (fs::equivalent(input, output.real, error))
        fail(output.shown, " would overwrite ", input, ", which is audited");
      if (matters && fs::is_directory(input, error) && is_file_of(output.real, input)) {
        fail(output.shown, " would change a file of ", input, ", which is audited");
      }
    }
  }
}

std::vector<std::string> paths_in_target(const std::string& target) {
  std::error_code error;
  if (fs::exists(target, error)) return {target};
  const std::size_t colon = target.find(':');
  const std::string rest = target.substr(colon + 1);
  return {target.substr(0, colon), rest, rest.substr(0, rest.find(':'))};
}

}  // namespace linkclash::cli

#include "engines.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "linkclash/base/error.hpp"
#include "linkclash/base/host_files.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/shell.hpp"
#include "linkclash/base/subprocess.hpp"
#include "linkclash/ruleset/regex.hpp"
#include "readers.hpp"

namespace linkclash::manifest {
namespace {

using ruleset::Regex;

std::string erase_matches(std::string_view text, const Regex& pattern, std::string_view replacement) {
  std::string result;
  const char* copied = text.data();
  for (const ruleset::Match& match : pattern.find_all(text)) {
    result.append(copied, match.whole.data()).append(replacement);
    copied = match.whole.data() + match.whole.size();
  }
  return result.append(copied, text.data() + text.size());
}

/// A URL may hold them as its user, its query, or conda's /t/TOKEN.
std::string tidy(std::string_view text) {
  static const Regex secret(R"((?<=://)[^/\s]*(?=@)|(?<=/t/)[^/\s]+|(?<=[^\s]\?)[^\s`'")]+)");
  static const Regex space(R"((?:\s|\xe2\x94[\x80-\xbf]|\xe2\x95[\x80-\xbf]|\xe2\x96\xb6|\xc3\x97)+)");
  constexpr std::size_t longest = 1000;
  std::string line(trim(erase_matches(erase_matches(text, secret, "****"), space, " ")));
  return line.substr(line.starts_with("error: ") ? 7 : 0, longest);
}

/// The extra installs uv beside the script that starts this program, which need not be on PATH.
std::string program_for(const std::string& name) {
  const char* given = std::getenv(name == "uv" ? "LINKCLASH_UV" : "MAMBA_EXE");
  return given != nullptr && *given != '\0' ? given : name;
}

}  // namespace

Scratch::Scratch(const std::string& parent) : folder_(join_path(parent, ".tmp-linkclash-XXXXXX")) {
  std::error_code ignored;
  std::filesystem::create_directories(parent, ignored);
  if (::mkdtemp(folder_.data()) == nullptr) fail("cannot make a folder in ", parent, ": ", system_message(errno));
  folder_ = std::filesystem::canonical(folder_).string();
  // The shell waits for the pipe to close, which happens even if this program is killed.
  const std::string script =
      concat("trap '' HUP INT TERM; exec >/dev/null 2>&1; read -r _; rm -rf ", quote_word(folder_));
  remover_ = ::popen(script.c_str(), "w");  // NOLINT(bugprone-command-processor)
  if (remover_ != nullptr) ::fcntl(::fileno(remover_), F_SETFD, FD_CLOEXEC);
}

Scratch::~Scratch() {
  if (remover_ != nullptr) ::pclose(remover_);
}

std::string Scratch::path(std::string_view name) const { return join_path(folder_, name); }

std::string Scratch::write(std::string_view name, const std::vector<std::string>& lines) const {
  write_host_file(path(name), join(lines, "\n") + '\n');
  return path(name);
}

std::shared_ptr<const Scratch> make_scratch(const std::string& temp_dir) {
  auto usual =
      std::make_shared<const Scratch>(temp_dir.empty() ? std::filesystem::temp_directory_path().string() : temp_dir);
  try {
    const Reply cache =
        temp_dir.empty() ? run_engine({"uv", "cache", "dir", "--color=never"}, *usual) : Reply{.status = 1};
    return cache.status == 0 ? std::make_shared<const Scratch>(std::string(trim(cache.output))) : usual;
  } catch (const Error&) {
    return usual;  // A conda environment needs no uv, and a cache may be read-only.
  }
}

bool Reply::is_unsolvable() const {
  // An index that refuses a request looks to uv like one without the package.
  return contains(complaint, "No solution found") && !contains(complaint, "could not be queried");
}

Reply run_engine(std::vector<std::string> command, const Scratch& scratch) {
  const std::string name = command.front();
  command.front() = program_for(name);
  const int output = ::open(scratch.path("output").c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  const int errors = ::open(scratch.path("errors").c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  const Ending ending = run_program(std::move(command), output, errors);
  ::close(output);
  ::close(errors);
  if (ending.status == not_found_status)
    fail(name == "uv" ? "this needs uv, which is not on PATH: pip install 'linkclash[uv]'"
                      : "this needs micromamba, which is not on PATH");
  return {ending.status, read_host_file(scratch.path("output")), tidy(read_host_file(scratch.path("errors")))};
}

std::vector<std::string> uv_pip(std::string_view command, const Manifest& manifest, const Machine& machine) {
  std::vector<std::string> words = {"uv",
                                    "pip",
                                    std::string(command),
                                    "--quiet",
                                    "--color=never",
                                    "--only-binary=:all:",
                                    concat("--directory=", beside(manifest.path, "."))};
  // uv takes "3.9" for 3.9.0, which many packages refuse. Users mean a late one.
  if (!machine.python.empty())
    words.push_back(
        concat("--python-version=", machine.python, std::ranges::count(machine.python, '.') == 1 ? ".99" : ""));
  if (!machine.platform.empty()) words.push_back(concat("--python-platform=", machine.platform));
  // A lock has settled which index each version comes from.
  if (manifest.is_complete || manifest.kind == Kind::uv_lock || manifest.kind == Kind::pylock)
    words.emplace_back("--index-strategy=unsafe-first-match");
  return words;
}

std::vector<std::string> any_python() { return {"--system", "--python=3"}; }

std::string about_lock(const std::string& complaint, const std::string& path) {
  static const Regex copy(R"([^\s`]*\.tmp-linkclash-\w+/pylock\.toml)");
  return erase_matches(complaint, copy, path);
}

std::string package_without_wheel(const std::string& complaint) {
  static const Regex named(
      R"(Wheels are required for `([\w.-]+)`|Wheels are available for `([\w.-]+)`|Package `([\w.-]+)` can't be installed|([\w.-]+)==\S+ has no (?:usable )?wheels)");
  const auto match = named.find(complaint);
  return match ? normal_package_name(concat(match->groups[0], match->groups[1], match->groups[2], match->groups[3]))
               : "";
}

std::vector<std::string> lines_of(const Manifest& manifest, const std::vector<Requirement>& requirements) {
  std::vector<std::string> lines = manifest.options;
  for (const Requirement& requirement : requirements) lines.push_back(requirement.text);
  return lines;
}

}  // namespace linkclash::manifest

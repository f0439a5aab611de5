#include "fetch.hpp"

#include "linkclash/base/subprocess.hpp"
#include "spool.hpp"

namespace linkclash::source {
namespace {

// skopeo needs a real folder. A shell owns it, and removes it however the copy ends, even if this program is killed.
// The arguments are the temporary folder and the command; none becomes part of the script.
constexpr const char* in_scratch_folder = R"(
command -v "$2" >/dev/null || exit 127
scratch=$(cd "$1" && mktemp -d "$PWD/linkclash.XXXXXX") || exit 1
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM
program=$2
shift 2
cd "$scratch" && "$program" --tmpdir "$scratch" "$@" >&2 && tar -cf - -C image .
)";

/// As Docker does, allow plain HTTP for a registry on this machine.
bool is_on_loopback(std::string_view reference) {
  const std::string_view host = reference.substr(0, reference.find_first_of(":/"));
  return contains(reference, "/") && (host == "localhost" || host == "127.0.0.1");
}

std::vector<std::string> skopeo_command(const std::string& reference, const ImageChoice& choice) {
  std::vector<std::string> command = {"/bin/sh", "-c", in_scratch_folder, "sh", temporary_folder(choice.temp_dir),
                                      "skopeo"};
  std::vector<std::string_view> platform = split(choice.platform, '/');
  if (platform.size() == 1) platform.insert(platform.begin(), "linux");
  const Arch arch = parse_arch(platform[1]);
  if (arch == Arch::x86_64 || arch == Arch::aarch64) platform[1] = arch == Arch::x86_64 ? "amd64" : "arm64";
  command.push_back(concat("--override-os=", platform[0]));
  if (!platform[1].empty()) command.push_back(concat("--override-arch=", platform[1]));
  if (platform.size() > 2) command.push_back(concat("--override-variant=", platform[2]));
  command.insert(command.end(), {"copy", "--quiet", "--remove-signatures"});
  if (is_on_loopback(reference)) command.emplace_back("--src-tls-verify=false");
  command.insert(command.end(), {"docker://" + reference, "oci:image:latest"});
  return command;
}

}  // namespace

Blob fetch_archive(Fetcher fetcher, const std::string& reference, const ImageChoice& choice) {
  if (reference.empty() || reference.starts_with('-')) fail("'", reference, "' is not the name of an image");
  const std::string engine = fetcher == Fetcher::docker ? "docker" : "podman";
  const bool is_engine = fetcher != Fetcher::skopeo;
  const std::string program = is_engine ? engine : "skopeo";
  const Spool output(choice.temp_dir);
  const Spool errors(choice.temp_dir);
  const std::vector<std::string> command =
      is_engine ? std::vector<std::string>{engine, "save", reference} : skopeo_command(reference, choice);
  const int status = run_program(command, output.descriptor(), errors.descriptor()).status;
  if (status == 0) return output.map();
  if (status == not_found_status)
    fail("this needs ", program, ", which is not on PATH; or save the image, and name its file");
  const Blob message = errors.map();
  const std::string_view text = trim(message.data);
  fail(program,
       " failed: ", text.empty() ? concat("exit status ", status) : std::string(text.substr(text.rfind('\n') + 1)));
}

}  // namespace linkclash::source

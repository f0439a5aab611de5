#include "linkclash/base/host_files.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>

#include "linkclash/base/error.hpp"
#include "linkclash/base/limits.hpp"

namespace linkclash {
namespace {

constexpr std::size_t largest_file = std::size_t{256} << 20;
constexpr mode_t new_file_mode = 0666;

/// Closes the file, and gives 0 or else the first errno value.
int write_and_close(int descriptor, std::string_view content, bool durably) {
  int code = write_all(descriptor, content);
  if (code == 0 && durably && fsync(descriptor) != 0) code = errno;
  if (close(descriptor) != 0 && code == 0) code = errno;
  return code;
}

}  // namespace

std::string current_folder() {
  std::array<char, PATH_MAX> buffer{};
  if (getcwd(buffer.data(), buffer.size()) == nullptr) fail("cannot find the current folder: ", system_message(errno));
  return buffer.data();
}

std::string read_host_file(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail("cannot read ", path, ": ", system_message(errno));
  std::string content;
  std::array<char, 16384> buffer{};
  int code = 0;
  while (code == 0 && content.size() <= largest_file) {
    const ssize_t size = read(descriptor, buffer.data(), buffer.size());
    if (size == 0) break;
    if (size > 0) content.append(buffer.data(), size);
    if (size < 0 && errno != EINTR) code = errno;
  }
  close(descriptor);
  if (code != 0) fail("cannot read ", path, ": ", system_message(code));
  if (content.size() > largest_file) fail("cannot read ", path, ": it is larger than ", size_in_words(largest_file));
  return content;
}

void write_host_file(const std::string& path, std::string_view content) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, new_file_mode);
  const int code = descriptor < 0 ? errno : write_and_close(descriptor, content, false);
  if (code != 0) fail("cannot write ", path, ": ", system_message(code));
}

void replace_host_file(const std::string& path, std::string_view content) {
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    write_host_file(path, content);
    return;
  }
  std::array<char, PATH_MAX> real{};
  const std::string destination = realpath(path.c_str(), real.data()) != nullptr ? real.data() : path;
  const std::string draft = concat(destination, '.', getpid(), ".tmp");
  const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, new_file_mode);
  if (descriptor < 0) fail("cannot write ", path, ": ", system_message(errno));
  if (exists) fchmod(descriptor, old.st_mode & 0777);
  int code = write_and_close(descriptor, content, true);
  if (code == 0 && rename(draft.c_str(), destination.c_str()) != 0) code = errno;
  if (code == 0) return;
  unlink(draft.c_str());
  fail("cannot write ", path, ": ", system_message(code));
}

bool host_file_exists(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && !S_ISDIR(status.st_mode);
}

int write_all(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t size = write(descriptor, content.data(), content.size());
    if (size >= 0) {
      content.remove_prefix(size);
    } else if (errno == EAGAIN) {  // Some CI runners hand over a pipe that does not block.
      pollfd writable{descriptor, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

}  // namespace linkclash

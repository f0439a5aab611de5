#include "linkclash/base/subprocess.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>

#include "linkclash/base/error.hpp"

extern "C" char** environ;  // NOLINT(readability-redundant-declaration): macOS declares it nowhere.

namespace linkclash {
namespace {

volatile std::sig_atomic_t interrupted = 0;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

/// A process group of its own does not get the terminal's signals, so this process must live to end it.
class InterruptGuard {
 public:
  InterruptGuard() {
    for (std::size_t at = 0; at < numbers.size(); ++at) {
      earlier_.at(at) = std::signal(numbers.at(at), [](int) { interrupted = 1; });
      if (earlier_.at(at) == SIG_IGN) std::signal(numbers.at(at), SIG_IGN);
    }
  }
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard() {
    for (std::size_t at = 0; at < numbers.size(); ++at) std::signal(numbers.at(at), earlier_.at(at));
  }

 private:
  static constexpr std::array numbers = {SIGINT, SIGTERM, SIGHUP};
  std::array<void (*)(int), numbers.size()> earlier_{};
};

/// Gives 0 when there is no such program.
pid_t start(std::vector<std::string>& command, int output, int errors, bool own_group) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  if (own_group) ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int failure = ::posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (failure == ENOENT) return 0;
  if (failure != 0) fail("cannot run ", command[0], ": ", system_message(failure));
  return child;
}

Ending reap(pid_t child) {
  int status = 0;
  while (::waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) fail("cannot wait for a program: ", system_message(errno));
  }
  if (WIFEXITED(status)) return {.status = WEXITSTATUS(status)};
  return {.status = 128 + WTERMSIG(status), .signal = WTERMSIG(status)};
}

/// Leaves the child unreaped, so that no other process can take its group's number.
bool ends_in_time(pid_t child, unsigned seconds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(seconds);
  while (interrupted == 0 && std::chrono::steady_clock::now() < deadline) {
    siginfo_t state{};
    if (::waitid(P_PID, child, &state, WEXITED | WNOHANG | WNOWAIT) < 0 || state.si_pid != 0) return true;
    ::usleep(10'000);
  }
  return false;
}

}  // namespace

Ending run_program(std::vector<std::string> command, int output, int errors, unsigned seconds) {
  std::optional<InterruptGuard> guard;
  if (seconds > 0) guard.emplace();
  const pid_t child = start(command, output, errors, seconds > 0);
  if (child == 0) return {.status = not_found_status};
  if (seconds == 0) return reap(child);
  const bool in_time = ends_in_time(child, seconds);
  ::kill(-child, SIGKILL);
  Ending ending = reap(child);
  if (interrupted != 0) fail("interrupted");
  ending.timed_out = !in_time;
  return ending;
}

}  // namespace linkclash

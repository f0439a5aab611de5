#include "linkclash/base/child_process.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>

#include "linkclash/base/error.hpp"
#include "linkclash/base/host_files.hpp"

namespace linkclash {
namespace {

// The last byte of a complete answer says what the rest is.
constexpr char result_mark = 'R';
constexpr char error_mark = 'E';

void send(int descriptor, std::string_view data) {
  if (write_all(descriptor, data) != 0) _exit(1);
}

std::string read_all(int descriptor) {
  std::string data;
  std::array<char, 65536> buffer{};
  for (;;) {
    const ssize_t count = read(descriptor, buffer.data(), buffer.size());
    if (count == 0 || (count < 0 && errno != EINTR)) return data;
    if (count > 0) data.append(buffer.data(), static_cast<std::size_t>(count));
  }
}

/// The child keeps its own time, so it ends even if the parent is killed first.
[[noreturn]] void be_child(int answer, unsigned seconds, const std::function<std::string()>& work) {
  for (const int signal : {SIGALRM, SIGBUS, SIGSEGV, SIGABRT}) static_cast<void>(std::signal(signal, SIG_DFL));
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  alarm(seconds);
  try {
    send(answer, work() + result_mark);
  } catch (const std::exception& error) {
    send(answer, concat(error.what(), error_mark));
  } catch (...) {
    _exit(1);
  }
  _exit(0);
}

}  // namespace

std::string run_in_child(std::string_view who, unsigned seconds, const std::function<std::string()>& work) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) fail("cannot start ", who, ": ", system_message(errno));
  static_cast<void>(std::fflush(stdout));  // Under ThreadSanitizer, even _exit writes the child's copy of the buffer.
  const pid_t child = fork();
  const int fork_error = errno;
  if (child == 0) {
    close(ends[0]);
    be_child(ends[1], seconds, work);
  }
  close(ends[1]);
  std::string answer = child > 0 ? read_all(ends[0]) : "";
  close(ends[0]);
  if (child < 0) fail("cannot start ", who, ": ", system_message(fork_error));

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) fail(who, " did not finish in ", counted(seconds, "second"));
  if (WIFSIGNALED(status)) fail(who, " crashed with signal ", WTERMSIG(status));
  if (status != 0 || answer.empty()) fail(who, " ended without an answer");
  const char mark = answer.back();
  answer.pop_back();
  if (mark != result_mark) fail(answer);
  return answer;
}

}  // namespace linkclash

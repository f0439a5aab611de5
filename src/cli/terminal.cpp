#include "terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstdlib>

#include "linkclash/base/error.hpp"
#include "linkclash/base/host_files.hpp"
#include "linkclash/base/severity.hpp"
#include "linkclash/base/timings.hpp"
#include "linkclash/report/escape.hpp"

namespace linkclash::cli {
namespace {

constexpr std::string_view erase_line = "\r\033[K";

std::atomic<bool> progress_shown = false;
std::string colour_choice = "auto";

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_capable_terminal(int descriptor) { return isatty(descriptor) != 0 && variable("TERM") != "dumb"; }

bool wants_colour(int descriptor) {
  if (colour_choice != "auto") return colour_choice == "always";
  if (!variable("NO_COLOR").empty()) return false;
  for (const char* force : {"FORCE_COLOR", "CLICOLOR_FORCE"}) {
    if (!variable(force).empty() && variable(force) != "0") return true;
  }
  return is_capable_terminal(descriptor);
}

std::size_t width_of(int descriptor) {
  winsize size{};
  constexpr std::size_t in_a_log = 120;
  // COLUMNS=0 keeps lines whole, for grep.
  if (const auto columns = parse_integer(variable("COLUMNS")); columns && *columns >= 0)
    return static_cast<std::size_t>(*columns);
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : in_a_log;
}

void print_error_stream(const report::Page& page) {
  clear_progress();
  write_all(STDERR_FILENO, page.text());
}

}  // namespace

void set_up_terminal() {
  // A handler, unlike SIG_IGN, is not passed on to the programs that linkclash starts.
  std::signal(SIGPIPE, [](int) {});
  if (!is_capable_terminal(STDERR_FILENO)) return;
  on_stage([](std::string_view stage) {
    progress_shown = true;
    write_all(STDERR_FILENO, concat(erase_line, "linkclash: ", report::printable(stage.substr(0, 60)), "..."));
  });
}

report::Style output_style(const GeneralFlags& flags) {
  colour_choice = flags.colour;
  return {wants_colour(STDOUT_FILENO), flags.verbose, width_of(STDOUT_FILENO)};
}

void clear_progress() {
  if (progress_shown.exchange(false)) write_all(STDERR_FILENO, erase_line);
}

void print(std::string_view text) {
  clear_progress();
  const int code = write_all(STDOUT_FILENO, text);
  if (code != 0 && code != EPIPE) fail("cannot write to standard output: ", system_message(code));
}

void tell(Severity severity, std::string_view message) {
  report::Page page({.colour = wants_colour(STDERR_FILENO)});
  print_error_stream(page.add(to_string(severity), report::tone_of(severity)).add(": ").line(message));
}

void print_timings(double total_seconds) {
  std::vector<Timing> stages = timings();
  stages.push_back({"total", total_seconds});
  std::vector<report::Row> rows;
  for (const Timing& timing : stages) {
    const long long milliseconds = std::llround(timing.seconds * 1000);
    rows.push_back(
        {{timing.stage}, {concat(milliseconds / 1000, '.', concat(1000 + milliseconds % 1000).substr(1), " s")}});
  }
  print_error_stream(report::Page({}).table(rows));
}

}  // namespace linkclash::cli

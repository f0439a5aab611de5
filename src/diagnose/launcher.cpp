#include "launcher.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "linkclash/base/host_files.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/shell.hpp"
#include "linkclash/loader/catalog.hpp"

namespace linkclash::diagnose {
namespace {

constexpr std::size_t most_output = 8 << 20;
constexpr std::size_t shown_lines = 4;

// The arguments are a folder, settings, "--" and the command; none becomes part of the script.
constexpr const char* start_script = R"(
ulimit -c 0
cd "$1" || exit 126
shift
while [ "$1" != -- ]; do export "$1"; shift; done
shift
exec "$@"
)";

#ifdef __APPLE__
constexpr bool host_is_macos = true;
#else
constexpr bool host_is_macos = false;
#endif
#if defined(__x86_64__)
constexpr Arch host_arch = Arch::x86_64;
#elif defined(__aarch64__)
constexpr Arch host_arch = Arch::aarch64;
#else
constexpr Arch host_arch = Arch::unknown;
#endif

class Scratch {
 public:
  explicit Scratch(const std::string& temp_dir) {
    const std::string parent = temp_dir.empty() ? std::filesystem::temp_directory_path().string() : temp_dir;
    path_ = join_path(join_path(current_folder(), parent), "linkclash.XXXXXX");
    if (::mkdtemp(path_.data()) == nullptr) fail("cannot make a folder in ", parent, ": ", system_message(errno));
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// A virtual environment works only through its own link to the interpreter.
std::string python_of(const environment::Environment& environment) {
  if (!environment.python || environment.python->executable.empty()) return {};
  const environment::Interpreter& python = *environment.python;
  if (python.prefix == python.base_prefix) return python.executable;
  for (const std::string_view name : {"bin/python", "bin/python3"}) {
    if (host_file_exists(join_path(python.prefix, name))) return join_path(python.prefix, name);
  }
  return python.executable;
}

std::string python_text(std::string_view text) {
  return concat('"', replace_all(replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n"), '"');
}

/// Module names come from the target's file names, and so may be anything.
std::string statement(const Step& step) {
  if (step.kind != Step::Kind::import_module) {
    return concat("import ctypes; ctypes.CDLL(", python_text(step.name), step.global ? ", ctypes.RTLD_GLOBAL)" : ")");
  }
  static const ruleset::Regex dotted(R"(\A[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*\z)");
  return dotted.find(step.name) ? "import " + step.name : concat("__import__(", python_text(step.name), ')');
}

std::string statements(const std::vector<Step>& steps) {
  std::vector<std::string> lines;
  for (const Step& step : steps) lines.push_back(statement(step));
  return join(lines, "; ");
}

std::string in_front_of(const char* variable, const std::string& folders) {
  const char* rest = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets one.
  return concat(variable, '=', folders, rest != nullptr && *rest != 0 ? concat(':', rest) : "");
}

/// The lines that signatures know, or else the last ones.
std::vector<std::string> excerpt(std::string_view output, const CrashLog& log, const std::string& closing_line) {
  std::vector<std::string> lines;
  for (const Clue& clue : log.clues) {
    if (clue.text != closing_line) add_once(lines, clue.text);
  }
  if (lines.empty()) {
    for (const std::string_view line : split_lines(trim(output))) lines.emplace_back(line);
  }
  lines.erase(lines.begin(), lines.end() - static_cast<std::ptrdiff_t>(std::min(lines.size(), shown_lines)));
  return lines;
}

}  // namespace

std::string describe(Ending ending) {
  if (ending.timed_out) return "ran out of time";
  static const std::map<int, std::string_view> names = {{SIGSEGV, "SIGSEGV"}, {SIGABRT, "SIGABRT"},
                                                        {SIGBUS, "SIGBUS"},   {SIGILL, "SIGILL"},
                                                        {SIGFPE, "SIGFPE"},   {SIGKILL, "SIGKILL"}};
  if (ending.signal == 0) return concat("exited with status ", ending.status);
  const auto name = names.find(ending.signal);
  return name != names.end() ? concat("was killed by ", name->second) : concat("was killed by signal ", ending.signal);
}

std::string why_not_runnable(const loader::Catalog& catalog) {
  const environment::Environment& environment = catalog.environment();
  const Platform& platform = catalog.platform();
  if (platform.loader == LoaderKind::windows) return "it is for Windows";
  if (platform.loader != LoaderKind::unknown && (platform.loader == LoaderKind::dyld) != host_is_macos) {
    return concat("it is for ", host_is_macos ? "Linux" : "macOS");
  }
  if (platform.arch != Arch::unknown && host_arch != Arch::unknown && platform.arch != host_arch) {
    return concat("it is for ", to_string(platform.arch));
  }
  const auto is_packed = [](const environment::Package& package) { return !package.archive.empty(); };
  if (!environment.on_host || std::ranges::any_of(environment.packages, is_packed)) {
    return "it is not installed here; install the wheels, or run linkclash inside the image";
  }
  if (environment.python && python_of(environment).empty()) return "it has no interpreter; name its environment";
  return {};
}

Launcher::Launcher(const loader::Catalog& catalog, const std::vector<Suspect>& suspects, const Patterns& patterns,
                   const Trial& trial)
    : patterns_(patterns),
      trial_(trial),
      python_(python_of(catalog.environment())),
      variables_(trial.options.variables) {
  std::vector<std::string> folders;
  for (const std::string& folder : trial.options.python_path) folders.push_back(join_path(current_folder(), folder));
  if (!folders.empty()) variables_.push_back(in_front_of("PYTHONPATH", join(folders, ":")));
  for (const Suspect& suspect : suspects)
    symbols_.insert(suspect.finding.symbols.begin(), suspect.finding.symbols.end());
}

Program Launcher::program_for(const std::vector<Step>& steps) const {
  if (steps.empty()) return {};
  if (steps.front().kind == Step::Kind::run_program) return {{steps.front().name}};
  return python_.empty() ? Program() : Program{{python_, "-c", statements(steps)}};
}

Program Launcher::users_program(const std::vector<Step>& first) const {
  if (trial_.script.empty()) return first.empty() ? Program{{"/bin/sh", "-c", trial_.command}, {}, true} : Program();
  if (python_.empty()) fail("--run names a Python file, but the target has no Python");
  if (first.empty()) return {{python_, trial_.script}, {}, true};
  const std::string code =
      concat("import sys; del sys.argv[0]; sys.path[0] = ", python_text(dir_name(trial_.script)), "; ",
             statements(first), "; import runpy; runpy.run_path(sys.argv[0], run_name=\"__main__\")");
  return {{python_, "-c", code, trial_.script}, {}, true};
}

std::string Launcher::command_line(const Program& program) const {
  std::vector<std::string> words;
  for (const auto* settings : {&variables_, &program.variables}) {
    for (const std::string& setting : *settings) words.push_back(quote_word(setting));
  }
  if (!words.empty()) words.insert(words.begin(), "env");
  if (program.is_users && trial_.script.empty() && !python_.empty()) {
    words.insert(words.begin(), concat("PATH=", quote_word(dir_name(python_)), ":\"$PATH\""));
  }
  for (const std::string& word : program.words) words.push_back(quote_word(word));
  return join(words, " ");
}

const Outcome& Launcher::run(const Program& program) {
  const std::string key = command_line(program);
  const auto found = outcomes_.find(key);
  return found != outcomes_.end() ? found->second : outcomes_.emplace(key, launch(program)).first->second;
}

Outcome Launcher::launch(const Program& program) const {
  const Scratch scratch(trial_.options.temp_dir);
  std::vector<std::string> command = {"/bin/sh", "-c", start_script, "sh", program.is_users ? "." : scratch.path()};
  if (!python_.empty()) command.push_back(in_front_of("PATH", std::string(dir_name(python_))));
  command.insert(command.end(), variables_.begin(), variables_.end());
  command.insert(command.end(), program.variables.begin(), program.variables.end());
  command.insert(command.end(), {"PYTHONFAULTHANDLER=1", "PYTHONDONTWRITEBYTECODE=1", "LD_DEBUG=files,bindings",
                                 concat("LD_DEBUG_OUTPUT=", scratch.path(), "/trace"), "--"});
  command.insert(command.end(), program.words.begin(), program.words.end());

  const std::string output_path = join_path(scratch.path(), "output");
  const int descriptor = ::open(output_path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (descriptor < 0) fail("cannot write ", output_path, ": ", system_message(errno));
  Outcome outcome{.run = {.command = command_line(program),
                          .ending = run_program(std::move(command), descriptor, descriptor, trial_.seconds)}};
  ::close(descriptor);

  const auto host = source::host_tree();
  const Blob output = host->read(output_path);
  const std::string_view tail = output.data.substr(output.data.size() - std::min(output.data.size(), most_output));
  const std::string closing_line = concat("The process ", describe(outcome.run.ending), '.');
  outcome.log = read_log(concat(tail, '\n', closing_line), patterns_);
  if (outcome.failed()) outcome.run.output = excerpt(tail, outcome.log, closing_line);
  // The loader writes one file for each program that starts.
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(scratch.path())) names.insert(entry.path().string());
  for (const std::string& name : names) {
    if (base_name(name).starts_with("trace.")) outcome.traces.push_back(read_trace(host->read(name).data, symbols_));
  }
  return outcome;
}

}  // namespace linkclash::diagnose

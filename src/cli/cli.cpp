#include "linkclash/cli/cli.hpp"

#include <chrono>
#include <new>

#include "help.hpp"
#include "linkclash/base/error.hpp"
#include "linkclash/base/parallel.hpp"
#include "linkclash/report/wording.hpp"
#include "linkclash/ruleset/table.hpp"
#include "parser.hpp"
#include "terminal.hpp"

namespace linkclash::cli {
namespace {

constexpr std::uint64_t most_jobs = 1024;

const Command& command_named(const std::vector<Command>& commands, const std::string& name) {
  const auto command = std::ranges::find(commands, name, &Command::name);
  if (command != commands.end()) return *command;
  if (name.starts_with('-')) fail("a command must come before ", name, ", as in: linkclash scan ", name);
  std::vector<std::string_view> names;
  for (const Command& known : commands) names.emplace_back(known.name);
  const std::string nearest = ruleset::did_you_mean(name, names);
  fail("unknown command '", name, "'", nearest.empty() ? concat("; to audit it, run: linkclash scan ", name) : nearest);
}

int execute(const Command& command, const GeneralFlags& general) {
  if (!general.jobs.empty()) set_jobs(std::min(parse_count("--jobs", general.jobs), most_jobs));
  const auto start = std::chrono::steady_clock::now();
  const int status = command.run(output_style(general));
  clear_progress();
  if (general.timings) print_timings(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  return status;
}

int dispatch(const std::vector<std::string>& words) {
  GeneralFlags general;
  const std::vector<Command> commands = all_commands(general);
  const std::string first = words.empty() ? "help" : words.front();
  if (first == "--version" || first == "-V") {
    print(concat("linkclash ", report::program_version(), '\n'));
    return passed;
  }
  if (first == "help" || first == "--help" || first == "-h") {
    const report::Style style = output_style(general);
    print(words.size() > 1 ? command_help(command_named(commands, words[1]), style) : program_help(commands, style));
    return words.empty() ? failed : passed;
  }
  const Command& command = command_named(commands, first);
  if (parse_arguments(command, {words.begin() + 1, words.end()})) return execute(command, general);
  print(command_help(command, output_style(general)));
  return passed;
}

}  // namespace

int run(int argc, const char* const* argv) {
  try {
    set_up_terminal();
    return dispatch({argv + std::min(argc, 1), argv + argc});
  } catch (const Error& error) {
    tell(Severity::error, error.what());
  } catch (const std::bad_alloc&) {
    tell(Severity::error, "out of memory");
  } catch (const std::exception& error) {
    tell(Severity::error, concat("a fault in linkclash itself: ", error.what()));
  }
  return failed;
}

}  // namespace linkclash::cli

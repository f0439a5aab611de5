#include "session.hpp"

#include "linkclash/base/host_files.hpp"
#include "linkclash/base/limits.hpp"
#include "linkclash/environment/targets.hpp"
#include "terminal.hpp"

namespace linkclash::cli {
namespace {

struct LimitFlag {
  const char* name;
  std::uint64_t Limits::* field;
  bool is_size;
  const char* help;
};

constexpr auto limit_flags = std::to_array<LimitFlag>({
    {"--max-file-size", &Limits::file_size, true, "The largest file to take from an archive"},
    {"--max-unpacked-size", &Limits::unpacked_size, true, "The most that one wheel, package or image may unpack to"},
    {"--max-expansion", &Limits::expansion, false, "How many times its own size an archive may unpack to"},
    {"--max-entries", &Limits::entries, false, "The most files in one wheel, package or image"},
    {"--max-depth", &Limits::depth, false, "The deepest nesting of folders"},
});

/// Stays reachable from a static pointer, so leak checkers say nothing.
template <typename Kept>
Kept& keep_until_exit(std::unique_ptr<Kept> kept) {
  static auto* const all = new std::vector<std::unique_ptr<Kept>>;
  return *all->emplace_back(std::move(kept));
}

void add_group(Command& command, const std::string& group, std::vector<Option> options) {
  for (Option& option : options) {
    option.group = group;
    command.options.push_back(std::move(option));
  }
}

}  // namespace

Option Session::targets_argument() {
  return {"TARGET", "",
          "An environment, interpreter, wheel, conda package, folder, build tree, binary or image. With none: the "
          "configuration's targets, the active environment, or that of python3",
          &flags_.targets};
}

Option Session::environment_option() {
  return {"--environment", "TEXT", "Where the targets hold several environments, use those with this in their name",
          &environment_};
}

void Session::add_rule_options(Command& command) {
  add_group(command, "Configuration",
            {
                {"--config", "FILE", "Use this file, not the nearest linkclash.toml or pyproject.toml", &config_file_},
                {"--no-config", "", "Use no configuration file", &no_config_},
                {"--rules", "DIR", "Add this folder's rules, library signatures and hints", &flags_.rule_folders},
            });
}

void Session::add_options(Command& command) {
  add_group(
      command, "Target",
      {
          {"--source", "PATH", "Your own scripts, tests or notebooks, whose imports are followed", &flags_.sources},
          {"--python-path", "DIR", "Put a folder first on sys.path, as PYTHONPATH does", &flags_.python_path},
          {"--env", "KEY=VALUE", "A variable that the process starts with, such as LD_LIBRARY_PATH", &flags_.variables},
          {"--mount", "HOST:INSIDE", "Put a folder into the image, as docker run -v does", &flags_.mounts},
          {"--provided", "NAME", "A library that arrives at run time; * and ? are wildcards", &flags_.provided},
          {"--exclude", "PATH", "Leave these files out; * and ? are wildcards", &flags_.exclude},
          {"--platform", "OS/ARCH", "Which image of a multi-platform index, as in linux/arm64", &flags_.platform},
      });
  add_rule_options(command);
  std::vector<Option> reading = {
      {"--reader", "READER", "What parses the binaries", &reader_, {"mapped", "lief"}},
      {"--temp-dir", "DIR", "Where to unpack archives (default: TMPDIR)", &flags_.temp_dir},
  };
  for (std::size_t at = 0; at < limit_flags.size(); ++at) {
    const LimitFlag& flag = limit_flags.at(at);
    const std::uint64_t preset = Limits().*flag.field;
    limits_.at(at) = flag.is_size ? replace_all(size_in_words(preset), " ", "") : concat(preset);
    reading.push_back({flag.name, flag.is_size ? "SIZE" : "N", flag.help, &limits_.at(at)});
  }
  add_group(command, "Reading", std::move(reading));
}

policy::Config& Session::config() {
  if (config_) return *config_;
  if (no_config_ && !config_file_.empty()) fail("--config and --no-config cannot both be given");
  if (no_config_) return config_.emplace();
  return config_.emplace(config_file_.empty() ? policy::find_config(current_folder())
                                              : policy::read_config(config_file_));
}

Options Session::options() { return policy::overlay(config().options, flags_); }

binary::Reader Session::prepare_reading() {
  for (std::size_t at = 0; at < limit_flags.size(); ++at) {
    const LimitFlag& flag = limit_flags.at(at);
    limits().*flag.field = flag.is_size ? parse_size(limits_.at(at)) : parse_count(flag.name, limits_.at(at));
  }
  return reader_ == "lief" ? binary::Reader::lief : binary::Reader::mapped;
}

audit::Audit& Session::audit(const Options& chosen) {
  return keep_until_exit(std::make_unique<audit::Audit>(chosen, prepare_reading()));
}

std::vector<audit::Subject*> Session::chosen(const std::vector<std::unique_ptr<audit::Subject>>& all) const {
  std::vector<audit::Subject*> result;
  std::vector<std::string> names;
  for (const auto& subject : all) {
    names.push_back(subject->environment().name);
    if (contains(names.back(), environment_)) result.push_back(subject.get());
  }
  if (result.empty()) fail("no environment has '", environment_, "' in its name; there are ", in_words(names, 8));
  return result;
}

std::vector<audit::Subject*> Session::subjects() { return chosen(audit().subjects()); }

std::vector<audit::Subject*> Session::subjects_without_rules() {
  struct Opened {
    Options options;
    ruleset::RuleSet rules;
    std::vector<std::unique_ptr<audit::Subject>> subjects;
  };
  const binary::Reader reader = prepare_reading();
  Opened& opened = keep_until_exit(std::make_unique<Opened>(Opened{options()}));
  for (environment::Environment& environment : environment::open_targets(opened.options)) {
    opened.subjects.push_back(
        std::make_unique<audit::Subject>(std::move(environment), opened.options, opened.rules, reader));
  }
  return chosen(opened.subjects);
}

audit::Subject& Session::subject_with(const std::vector<std::string>& modules) {
  std::vector<audit::Subject*> able;
  std::string refusal;
  for (audit::Subject* subject : subjects()) {
    try {
      for (const std::string& module : modules) subject->simulator().entry_named(module);
      able.push_back(subject);
    } catch (const Error& error) {
      if (refusal.empty()) refusal = error.what();
    }
  }
  if (able.empty()) fail(refusal);
  if (able.size() > 1) {
    tell(Severity::note, concat("using ", able.front()->environment().name, ", the first of ", able.size(),
                                " environments; --environment picks another"));
  }
  return *able.front();
}

std::vector<std::string> warn_of_unread(const std::vector<audit::Subject*>& subjects) {
  std::vector<std::string> unread;
  const auto warn = [&](const std::string& path, const std::string& cause) {
    if (cause.empty() || has(unread, path)) return;
    unread.push_back(path);
    tell(Severity::warning, concat("cannot read ", path, ": ", cause));
  };
  for (audit::Subject* subject : subjects) {
    const environment::Environment& environment = subject->environment();
    for (const Problem& problem : environment.problems) {
      if (problem.loadable) warn(problem.path, problem.cause);
    }
    const loader::Catalog& catalog = subject->catalog();
    if (catalog.files().size() == environment.binaries.size()) continue;
    for (const std::string& path : environment.binaries) {
      if (catalog.at(path) == nullptr)
        warn(environment.tree->display(path), subject->context().objects.get(path).problem);
    }
  }
  return unread;
}

}  // namespace linkclash::cli

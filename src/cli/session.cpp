#include "session.hpp"

#include "linkclash/base/host_files.hpp"
#include "linkclash/base/limits.hpp"
#include "linkclash/base/path.hpp"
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

std::vector<std::string> named_inputs(const Options& options) {
  std::vector<std::string> paths = options.sources;
  paths.insert(paths.end(), options.python_path.begin(), options.python_path.end());
  for (const std::string& mount : options.mounts) paths.push_back(mount.substr(0, mount.find(':')));
  for (const std::string& target : options.targets) {
    for (const std::string& path : paths_in_target(target)) paths.push_back(path);
  }
  return paths;
}

/// What an interpreter, or no target at all, stands for.
std::vector<std::string> found_inputs(const environment::Environment& environment) {
  if (!environment.on_host || !environment.python) return {};
  std::vector<std::string> paths = environment.python->module_path;
  paths.push_back(environment.python->executable);
  if (environment.python->prefix != environment.python->base_prefix) paths.push_back(environment.python->prefix);
  for (const std::string& binary : environment.binaries) {
    if (std::ranges::none_of(environment.python->module_path,
                             [&](const std::string& folder) { return is_within(binary, folder); }))
      paths.push_back(binary);
  }
  return paths;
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
          "An environment, interpreter, wheel, conda package, manifest, lock file, folder, build tree, binary or "
          "image. With none: the configuration's targets, the active environment, or that of python3",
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
  command.options.push_back(
      {"--allow-incomplete", "", "Pass although some files could not be read", &allow_incomplete_});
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
          {"--python-version", "X.Y", "Install a manifest for this Python (default: this machine's)",
           &flags_.python_versions},
          {"--python-platform", "NAME", "Install a manifest for linux, macos, windows or one of uv's triples",
           &flags_.python_platforms},
          {"--against", "REQUIREMENTS",
           "Install these beside each wheel, and report what involves it; @NAME is a stack", &flags_.against},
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
  policy::Config found;
  if (!no_config_)
    found = config_file_.empty() ? policy::find_config(current_folder()) : policy::read_config(config_file_);
  found.allow_incomplete = found.allow_incomplete || allow_incomplete_;
  return config_.emplace(std::move(found));
}

Options Session::options() { return policy::overlay(config().options, flags_); }

binary::Reader Session::prepare_reading() {
  for (std::size_t at = 0; at < limit_flags.size(); ++at) {
    const LimitFlag& flag = limit_flags.at(at);
    limits().*flag.field = flag.is_size ? parse_size(limits_.at(at)) : parse_count(flag.name, limits_.at(at));
  }
  return reader_ == "lief" ? binary::Reader::lief : binary::Reader::mapped;
}

audit::Audit& Session::audit() {
  if (audit_ == nullptr) audit_ = &audit(options());
  return *audit_;
}

audit::Audit& Session::start_audit(const Options& chosen) {
  outputs_.keep_out_of(named_inputs(chosen));
  outputs_.keep_out_of({config().file});
  return keep_until_exit(std::make_unique<audit::Audit>(chosen, prepare_reading()));
}

void Session::protect(const audit::Subject& subject) {
  if (!outputs_.empty()) outputs_.keep_out_of(found_inputs(subject.environment()));
}

audit::Audit& Session::audit(const Options& chosen) {
  audit::Audit& started = start_audit(chosen);
  started.run();
  for (const auto& subject : started.subjects()) protect(*subject);
  return started;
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
  const binary::Reader reader = prepare_reading();
  const Options given = options();
  const ruleset::RuleSet rules = given.against.empty() ? ruleset::RuleSet() : ruleset::load_rules(given.rule_folders);
  auto& opened = keep_until_exit(std::make_unique<std::vector<std::unique_ptr<audit::Subject>>>());
  audit::open_each(given, rules, reader, nullptr, [&](std::unique_ptr<audit::Subject> subject, bool /*is_last*/) {
    opened.push_back(std::move(subject));
  });
  return chosen(opened);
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

}  // namespace linkclash::cli

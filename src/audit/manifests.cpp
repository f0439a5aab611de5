#include "manifests.hpp"

#include <algorithm>
#include <filesystem>

#include "linkclash/base/path.hpp"
#include "linkclash/environment/tags.hpp"
#include "linkclash/environment/targets.hpp"
#include "linkclash/ruleset/table.hpp"

namespace linkclash::audit {
namespace {

using manifest::Installation;
using manifest::Machine;
using Words = std::vector<std::string>;

Words or_default(const Words& given) { return given.empty() ? Words{""} : given; }

Words overwriting_wheels(const std::vector<environment::Environment>& environments) {
  Words names;
  for (const environment::Environment& environment : environments) {
    for (const environment::Overlap& overlap : environment.overlaps) {
      for (const std::size_t index : overlap.packages) {
        const environment::Package& package = environment.packages[index];
        if (package.manager == environment::Manager::pip) add_once(names, normal_package_name(package.name));
      }
    }
  }
  return names;
}

void open_installed(Installation installed, const std::string& wheel, Options options, std::vector<Target>& all) {
  const auto installation = std::make_shared<const Installation>(std::move(installed));
  options.targets = {installation->folder};
  if (!wheel.empty()) options.targets.push_back(wheel);
  std::vector<environment::Environment> environments = environment::open_targets(options);
  if (const Words rivals = overwriting_wheels(environments); !rivals.empty()) {
    installation->install_in_order(rivals);
    environments = environment::open_targets(options);
  }
  for (environment::Environment& environment : environments) {
    environment.name = installation->name();
    if (installation->is_for_this_machine && environment.on_host && environment.platform.loader == LoaderKind::glibc)
      environment.has_system = true;
    const std::string focus = wheel.empty() ? "" : normal_package_name(split(base_name(wheel), '-').front());
    all.push_back({environment::opener_of(std::move(environment)), {installation, focus}});
  }
}

/// A comma also stands between the bounds of one requirement, and between its extras.
Words requirements_in(const Words& given, const ruleset::RuleSet& rules) {
  Words requirements;
  for (const std::string& list : given) {
    for (const std::string_view part : split(list, ',')) {
      const bool is_open = !requirements.empty() &&
                           std::ranges::count(requirements.back(), '[') > std::ranges::count(requirements.back(), ']');
      if (is_open || (!requirements.empty() && trim(part).find_first_of("<>=!~") == 0)) {
        requirements.back() += concat(',', part);
      } else if (trim(part).starts_with('@')) {
        const auto stack = std::ranges::find(rules.stacks, trim(part).substr(1), &ruleset::Stack::name);
        Words names;
        for (const ruleset::Stack& known : rules.stacks) names.push_back(concat('@', known.name));
        if (stack == rules.stacks.end())
          fail("--against has no stack ", part, "; there are ", in_words(names, names.size()));
        requirements.insert(requirements.end(), stack->requirements.begin(), stack->requirements.end());
      } else if (manifest::requirement_from(part).name.empty()) {
        fail("--against takes requirements such as 'torch>=2', not '", part, "'");
      } else {
        requirements.emplace_back(trim(part));
      }
    }
  }
  return requirements;
}

/// A wheel's name ends in its tags. One for this machine gets this machine's newest wheels beside it, as users do.
Machine machine_of(const std::string& wheel, const Options& options) {
  const std::vector<std::string_view> parts = split(base_name(wheel).substr(0, base_name(wheel).size() - 4), '-');
  const Words tags = parts.size() < 5
                         ? Words()
                         : environment::expand_tags(concat(parts.end()[-3], '-', parts.end()[-2], '-', parts.back()));
  const auto tag = tags.empty() ? std::nullopt : environment::parse_tag(tags.back());
  if (!tag) fail(wheel, ": its name has no wheel tags");
  Machine machine{or_default(options.python_versions).front(), or_default(options.python_platforms).front()};
  if (!tag->is_forward_compatible() && tag->minor != 0) machine.python = concat(tag->major, '.', tag->minor);
  const std::string_view arch = tag->platform.arch == Arch::x86_64 ? "x86_64"
                                : tag->platform.arch == Arch::x86  ? "i686"
                                                                   : "aarch64";
  if (tag->platform_name.starts_with("macosx")) machine.platform = concat(arch, "-apple-darwin");
  if (tag->platform_name.starts_with("win")) machine.platform = concat(arch, "-pc-windows-msvc");
  if (contains(tag->platform_name, "linux"))
    machine.platform =
        concat(arch, tag->platform.loader == LoaderKind::musl ? "-unknown-linux-musl" : "-unknown-linux-gnu");
  return machine;
}

Words wheels_among(const Words& targets) {
  Words wheels;
  for (const std::string& target : targets) {
    std::error_code error;
    const std::size_t known = wheels.size();
    if (target.ends_with(".whl")) wheels.push_back(target);
    for (const auto& entry : std::filesystem::directory_iterator(target, error)) {
      if (entry.path().extension() == ".whl") wheels.push_back(entry.path().string());
    }
    if (wheels.size() == known) fail(target, ": --against needs wheels, or a folder of them");
  }
  if (wheels.empty()) fail("--against needs wheels as the targets");
  std::ranges::sort(wheels);
  return wheels;
}

void open_against(const Options& options, const ruleset::RuleSet& rules, std::vector<Target>& all) {
  const Words requirements = requirements_in(options.against, rules);
  for (const std::string& wheel : wheels_among(options.targets)) {
    manifest::Manifest wanted{.path = wheel, .kind = manifest::Kind::requirements};
    const std::string name = normal_package_name(split(base_name(wheel), '-').front());
    for (const std::string& text : requirements) wanted.requirements.push_back(manifest::requirement_from(text));
    // uv installs the wheel for the sake of its own requirements.
    std::erase_if(wanted.requirements, [&](const manifest::Requirement& each) { return each.name == name; });
    wanted.requirements.push_back({name, std::filesystem::absolute(wheel).string()});
    open_installed(manifest::install(std::move(wanted), machine_of(wheel, options), options.temp_dir), wheel, options,
                   all);
  }
}

}  // namespace

std::vector<Target> find_installed(manifest::Installation installed, const Options& options) {
  std::vector<Target> all;
  open_installed(std::move(installed), "", options, all);
  return all;
}

std::vector<Target> find_all(const Options& options, const ruleset::RuleSet& rules) {
  std::vector<Target> all;
  if (!options.against.empty()) {
    open_against(options, rules, all);
    return all;
  }
  Options rest = options;
  Words manifests;
  std::erase_if(rest.targets, [&](const std::string& target) {
    const std::string path = manifest::manifest_in(target);
    if (!path.empty()) add_once(manifests, path);
    return !path.empty();
  });
  if (manifests.empty() && !(options.python_versions.empty() && options.python_platforms.empty()))
    fail("--python-version and --python-platform choose how to install a manifest, and no target is one");
  if (!rest.targets.empty() || manifests.empty()) {
    for (environment::Opener& open : environment::find_targets(rest)) all.push_back({std::move(open)});
  }
  for (const std::string& path : manifests) {
    const manifest::Manifest wanted = manifest::read_manifest(path);
    for (const std::string& python : or_default(options.python_versions)) {
      for (const std::string& platform : or_default(options.python_platforms))
        open_installed(manifest::install(wanted, {python, platform}, options.temp_dir), "", options, all);
    }
  }
  return all;
}

std::vector<environment::Gap> omissions_of(const Provenance& provenance) {
  std::vector<environment::Gap> gaps;
  if (provenance.installation == nullptr) return gaps;
  for (const manifest::Omission& omission : provenance.installation->manifest.omissions) {
    gaps.push_back({.kind = environment::Gap::Kind::skipped,
                    .path = omission.where.file,
                    .reason = concat("asks for ", omission.what, ", which ", omission.reason),
                    .line = omission.where.line,
                    .fix = "Audit an environment where it is installed, or pass --allow-incomplete."});
  }
  return gaps;
}

std::string shown_path(const Provenance& provenance, const std::string& path) {
  const Installation* installed = provenance.installation.get();
  return installed != nullptr ? replace_all(path, installed->folder + '/', installed->manifest.path + '!') : path;
}

void point_at_manifest(const Provenance& provenance, Finding& finding) {
  if (provenance.installation == nullptr) return;
  for (std::string& file : finding.files) file = shown_path(provenance, file);
  for (Detail& detail : finding.details) detail.text = shown_path(provenance, detail.text);
  for (const std::string& package : finding.packages) {
    const Location* place = provenance.installation->manifest.place_of(package);
    if (place != nullptr && !finding.location) finding.location = *place;
  }
}

}  // namespace linkclash::audit

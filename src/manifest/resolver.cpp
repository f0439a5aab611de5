#include <filesystem>
#include <toml.hpp>

#include "engines.hpp"
#include "linkclash/base/error.hpp"
#include "linkclash/base/host_files.hpp"
#include "linkclash/ruleset/regex.hpp"

namespace linkclash::manifest {
namespace {

std::vector<std::string> as_lines(const Versions& versions) {
  std::vector<std::string> lines;
  for (const auto& [name, version] : versions) lines.push_back(concat(name, "==", version));
  return lines;
}

}  // namespace

Resolver::Resolver(Manifest manifest, Machine machine, const std::string& temp_dir)
    : manifest_(std::move(manifest)), machine_(std::move(machine)), scratch_(make_scratch(temp_dir)) {}

/// uv prefers the versions that its output file holds already.
std::optional<Versions> Resolver::compile(const std::vector<std::string>& requirements,
                                          std::vector<std::string> arguments) {
  static const ruleset::Regex pin(R"((?m)^([\w.-]+)==([^\s;]+))");
  std::vector<std::string> lines = manifest_.options;
  lines.insert(lines.end(), requirements.begin(), requirements.end());
  std::vector<std::string> command = uv_pip("compile", manifest_, machine_);
  command.insert(command.end(), {"--no-header", "--no-annotate", "--output-file", scratch_->path("pins.txt"),
                                 scratch_->write("wanted.txt", lines)});
  for (const auto& more : {any_python(), std::move(arguments)}) command.insert(command.end(), more.begin(), more.end());
  const Reply reply = run_engine(command, *scratch_);
  if (reply.is_unsolvable()) return std::nullopt;
  if (reply.status != 0) fail("uv failed: ", reply.complaint);
  Versions versions;
  const std::string text = read_host_file(scratch_->path("pins.txt"));
  for (const ruleset::Match& match : pin.find_all(text)) versions.emplace(match.groups[0], match.groups[1]);
  return versions;
}

std::vector<std::string> Resolver::releases(const std::string& package, const std::string& version, bool later,
                                            std::size_t most) {
  std::vector<std::string> found;
  for (std::string last = version; found.size() < most; last = found.back()) {
    scratch_->write("pins.txt", {});
    const auto next =
        compile({concat(package, later ? '>' : '<', last.substr(0, last.find('+')))},
                {"--no-deps", "--prerelease=disallow", later ? "--resolution=lowest" : "--resolution=highest"});
    if (!next || !next->contains(package)) break;
    found.push_back(next->at(package));
  }
  return found;
}

std::vector<std::string> Resolver::lacking(const Versions& versions) {
  if (versions.empty() || compile(as_lines(versions), {"--no-deps"})) return {};
  if (versions.size() == 1) return {versions.begin()->first};
  const auto middle = std::next(versions.begin(), std::ssize(versions) / 2);
  std::vector<std::string> found = lacking({versions.begin(), middle});
  for (std::string& more : lacking({middle, versions.end()})) found.push_back(std::move(more));
  return found;
}

/// uv reads a project whose metadata is all static without building it.
std::string Resolver::stand_in(const std::string& package, const std::string& version,
                               const std::vector<std::string>& needs) const {
  const std::string folder = concat("project-", package);
  std::filesystem::create_directories(scratch_->path(folder));
  const toml::table project{
      {"name", package}, {"version", version}, {"dependencies", toml::array(needs.begin(), needs.end())}};
  scratch_->write(folder + "/pyproject.toml", {toml::format(toml::value(toml::table{{"project", project}}))});
  return concat(package, " @ file://", scratch_->path(folder));
}

std::optional<Versions> Resolver::resolve(const std::vector<std::string>& requirements, const Versions& current,
                                          const Versions& wanted) {
  scratch_->write("pins.txt", as_lines(current));
  std::vector<std::string> constraints = as_lines(wanted);
  for (const Requirement& constraint : manifest_.constraints) constraints.push_back(constraint.text);
  std::vector<std::string> left_out;
  for (const Omission& omission : manifest_.omissions) {
    if (requirement_from(omission.what).name == omission.what) left_out.push_back(omission.what);
  }
  return compile(requirements, {concat("--constraints=", scratch_->write("constraints.txt", constraints)),
                                concat("--excludes=", scratch_->write("excludes.txt", left_out))});
}

}  // namespace linkclash::manifest

// Whatever could not be read is reported, so that an incomplete audit never looks clean.
#include <set>

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

using Names = std::set<std::string, std::less<>>;

Hazard unreadable(Reach reach, const std::string& display, std::string_view label, std::string_view cause) {
  Hazard hazard("unreadable-object", Conflict::proven, reach, std::string(base_name(display)));
  hazard.message = concat(label, " cannot be read: ", cause);
  hazard.files.push_back(display);
  hazard.incomplete = reach != Reach::never;
  hazard.effect =
      hazard.incomplete ? "it was not audited, so clashes may be missing from this report" : "none: nothing loads it";
  return hazard;
}

bool is_package_archive(std::string_view path) {
  return path.ends_with(".whl") || path.ends_with(".conda") || path.ends_with(".tar.bz2");
}

/// Test suites of binary tools hold broken files on purpose. The folder's name can only lower a finding.
bool is_test_data(std::string_view short_path) {
  const std::string path = concat('/', short_path);
  return contains(path, "/tests/") || contains(path, "/test/") || contains(path, "/testdata/");
}

/// The names of the files that some import or program insists on loading.
Names required_names(const Context& context) {
  Names required;
  for (const process::Entry* entry : context.simulator.entries()) {
    for (const auto& opening : context.simulator.alone(*entry).openings()) {
      if (opening->guarded || entry->reach != process::Certainty::certain) continue;
      for (const loader::Failure& failure : opening->result.failures) {
        if (failure.kind != loader::Failure::Kind::unreadable) continue;
        required.emplace(base_name(failure.at == loader::none ? opening->request : failure.need.request.view()));
      }
    }
  }
  return required;
}

Hazard report(const Context& context, const std::string& path, std::string_view cause, const Names& required) {
  const environment::Environment& environment = context.environment;
  const std::string label = environment.short_path(path);
  const std::string_view name = base_name(path);
  const bool is_library = contains(name, ".so") || name.ends_with(".dylib");
  Reach reach = Reach::never;
  if (environment.kind == environment::Kind::files || required.contains(name)) {
    reach = Reach::at_load;
  } else if (environment.kind == environment::Kind::programs || (is_library && !is_test_data(label))) {
    reach = Reach::unknown;
  }
  Hazard hazard = unreadable(reach, environment.tree->display(path), label, cause);
  if (reach == Reach::at_load) hazard.effect = "loading it fails or crashes, and it was not audited";
  if (const environment::Package* package = environment.owner(path)) {
    hazard.blame(*package);
    hazard.cause = concat(normal_package_name(package->name), ':', stable_file_name(path));
  }
  return hazard;
}

void audit(const Context& context, Hazards& hazards) {
  for (const auto* problems : {&context.environment.problems, &context.build.problems}) {
    for (const Problem& problem : *problems) {
      const Reach reach = is_package_archive(problem.path) ? Reach::at_load : Reach::unknown;
      hazards.push_back(unreadable(problem.loadable ? reach : Reach::never, problem.path, problem.path, problem.cause));
    }
  }
  const Names required = required_names(context);
  for (const std::string& path : context.environment.binaries) {
    const binary::ReadResult& result = context.objects.get(path);
    const std::string_view cause = result.object ? result.object->symbol_problem() : result.problem;
    if (!cause.empty()) hazards.push_back(report(context, path, cause, required));
  }
}

}  // namespace

extern const Check unreadable_object = {.audit = audit};

}  // namespace linkclash::check

// Whatever could not be read is reported, so that an incomplete audit never looks clean.
#include <set>

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

Draft unreadable(Severity severity, const std::string& display, std::string_view label, std::string_view cause) {
  Draft draft("unreadable-object", severity, std::string(base_name(display)));
  draft.message = concat(label, " cannot be read: ", cause);
  draft.files.push_back(display);
  draft.incomplete = severity > Severity::note;
  draft.effect =
      draft.incomplete ? "it was not audited, so clashes may be missing from this report" : "none: nothing loads it";
  return draft;
}

bool is_package_archive(std::string_view path) {
  return path.ends_with(".whl") || path.ends_with(".conda") || path.ends_with(".tar.bz2");
}

/// Test suites of binary tools hold broken files on purpose.
bool is_test_data(std::string_view short_path) {
  const std::string path = concat('/', short_path);
  return contains(path, "/tests/") || contains(path, "/test/") || contains(path, "/testdata/");
}

class UnreadableObject : public Check {
 public:
  using Check::Check;

  void audit(Drafts& drafts) override {
    for (const auto* problems : {&context().environment.problems, &context().build.problems}) {
      for (const Problem& problem : *problems) {
        const Severity severity = is_package_archive(problem.path) ? Severity::error : Severity::warning;
        drafts.push_back(
            unreadable(problem.loadable ? severity : Severity::note, problem.path, problem.path, problem.cause));
      }
    }
    for (const std::string& path : context().environment.binaries) {
      const binary::ReadResult& result = context().objects.get(path);
      const std::string_view cause = result.object ? result.object->symbol_problem() : result.problem;
      if (!cause.empty()) drafts.push_back(report(path, cause));
    }
  }

 private:
  /// The names of the files that some import or program insists on loading.
  const std::set<std::string, std::less<>>& required() {
    if (required_) return *required_;
    required_.emplace();
    for (const process::Entry* entry : context().simulator.entries()) {
      for (const auto& opening : context().simulator.alone(*entry).openings()) {
        if (opening->guarded || entry->reach != process::Reach::certain) continue;
        for (const loader::Failure& failure : opening->result.failures) {
          if (failure.kind != loader::Failure::Kind::unreadable) continue;
          required_->emplace(base_name(failure.at == loader::none ? opening->request : failure.need.request.view()));
        }
      }
    }
    return *required_;
  }

  Draft report(const std::string& path, std::string_view cause) {
    const environment::Environment& environment = context().environment;
    const std::string label = environment.short_path(path);
    const std::string_view name = base_name(path);
    const bool is_library = contains(name, ".so") || name.ends_with(".dylib");
    Severity severity = Severity::note;
    if (environment.kind == environment::Kind::files || required().contains(name)) {
      severity = Severity::error;
    } else if (environment.kind == environment::Kind::programs || (is_library && !is_test_data(label))) {
      severity = Severity::warning;
    }
    Draft draft = unreadable(severity, environment.tree->display(path), label, cause);
    if (severity == Severity::error) draft.effect = "loading it fails or crashes, and it was not audited";
    if (const environment::Package* package = environment.owner(path)) {
      draft.blame(*package);
      draft.cause = concat(normal_package_name(package->name), ':', stable_file_name(path));
    }
    return draft;
  }

  std::optional<std::set<std::string, std::less<>>> required_;
};

}  // namespace

std::unique_ptr<Check> unreadable_object(const Context& context) { return std::make_unique<UnreadableObject>(context); }

}  // namespace linkclash::check

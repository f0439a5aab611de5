#include "coverage.hpp"

#include <map>

#include "terminal.hpp"

namespace linkclash::cli {
namespace {

/// The files whose headers could not be read, each with its cause.
std::map<std::string, std::string> header_problems(const std::vector<audit::Subject*>& subjects) {
  std::map<std::string, std::string> causes;
  for (audit::Subject* subject : subjects) {
    const environment::Environment& environment = subject->environment();
    for (const Problem& problem : environment.problems) {
      if (problem.loadable) causes.emplace(problem.path, problem.cause);
    }
    const loader::Catalog& catalog = subject->catalog();
    if (catalog.files().size() == environment.binaries.size()) continue;
    for (const std::string& path : environment.binaries) {
      if (catalog.at(path) != nullptr) continue;
      causes.emplace(environment.tree->display(path), subject->binaries->objects.get(path).problem);
    }
  }
  return causes;
}

void warn_of(const std::vector<std::string>& unread, const std::map<std::string, std::string>& causes) {
  for (const std::string& path : unread) {
    const auto cause = causes.find(path);
    tell(Severity::warning, concat("cannot read ", path, cause != causes.end() ? ": " + cause->second : ""));
  }
}

void keep_environments(Report& report, const std::vector<audit::Subject*>& subjects) {
  const auto is_chosen = [&](const std::string& name) {
    return has(subjects, name, [](const audit::Subject* subject) { return subject->environment().name; });
  };
  const auto is_elsewhere = [&](const Finding& finding) {
    return !is_chosen(finding.environment) && std::ranges::none_of(finding.details, [&](const Detail& detail) {
      return detail.label == "also in" && is_chosen(detail.text);
    });
  };
  std::map<std::string, bool> is_here;
  for (const Finding& finding : report.findings) {
    for (const std::string& file : finding.files) is_here[file] |= !is_elsewhere(finding);
  }
  std::erase_if(report.unread, [&](const std::string& file) { return is_here.contains(file) && !is_here[file]; });
  std::erase_if(report.findings, is_elsewhere);
}

}  // namespace

report::Unchecked unchecked_by(audit::Audit& audit, const std::vector<audit::Subject*>& subjects) {
  Report report = audit.report();
  if (subjects.size() < audit.subjects().size()) keep_environments(report, subjects);
  if (!report.complete()) warn_of(report.unread, header_problems(subjects));
  return report::unchecked_in(report);
}

report::Unchecked unread_headers(const std::vector<audit::Subject*>& subjects) {
  const std::map<std::string, std::string> causes = header_problems(subjects);
  report::Unchecked unchecked;
  for (const auto& [path, cause] : causes) unchecked.unread.push_back(path);
  for (const std::string& file : source::truncated_files()) add_once(unchecked.unread, file);
  warn_of(unchecked.unread, causes);
  return unchecked;
}

int exit_status(int outcome, const report::Unchecked& unchecked, bool allow_incomplete) {
  return outcome != passed || unchecked.complete() || allow_incomplete ? outcome : int{failed};
}

int conclude(Session& session, const Answer& answer, const report::Unchecked& unchecked, const report::Style& style) {
  print(answer.output);
  if (answer.format == "text" && !unchecked.empty()) {
    report::Page page(style);
    report::add_unchecked(page.line(), unchecked);
    print(page.text());
  } else if (answer.format != "json" && !unchecked.empty()) {
    tell(unchecked.complete() ? Severity::note : Severity::warning, report::shortfall(unchecked));
  }
  return exit_status(answer.outcome, unchecked, session.config().allow_incomplete);
}

}  // namespace linkclash::cli

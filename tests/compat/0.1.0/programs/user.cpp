// Names everything in the header of release 0.1.0, with its type.
#include <cstdio>
#include <cstdlib>
#include <linkclash/linkclash.hpp>
#include <stdexcept>
#include <type_traits>

namespace {

using namespace linkclash;
using Texts = std::vector<std::string>;

template <typename Type, typename... Members>
constexpr bool are = (std::is_same_v<Type, Members> && ...);

static_assert(Severity::note < Severity::warning && Severity::warning < Severity::error);
static_assert(Confidence::low < Confidence::medium && Confidence::medium < Confidence::high);
static_assert(are<std::string, decltype(Finding::rule), decltype(Finding::message), decltype(Finding::effect),
                  decltype(Finding::fix), decltype(Finding::fingerprint), decltype(Finding::environment)>);
static_assert(are<Texts, decltype(Finding::packages), decltype(Finding::files), decltype(Finding::symbols),
                  decltype(Finding::bad_order), decltype(Finding::safe_order), decltype(Report::unread)>);
static_assert(are<Severity, decltype(Finding::severity)> && are<Confidence, decltype(Finding::confidence)>);
static_assert(are<std::vector<Chain>, decltype(Finding::chains)> &&
              are<std::vector<Detail>, decltype(Finding::details)>);
static_assert(are<std::optional<Location>, decltype(Finding::location)> && are<int, decltype(Location::line)>);
static_assert(
    are<bool, decltype(Finding::every_order_fails), decltype(Component::is_static), decltype(Component::exported)>);
static_assert(are<std::size_t, decltype(Summary::packages), decltype(Summary::binaries), decltype(Report::suppressed)>);
static_assert(are<Texts, decltype(Options::targets), decltype(Options::python_path), decltype(Options::variables),
                  decltype(Options::mounts), decltype(Options::sources), decltype(Options::provided),
                  decltype(Options::exclude), decltype(Options::rule_folders), decltype(Chain::steps)>);
static_assert(are<std::string, decltype(Options::platform), decltype(Options::temp_dir), decltype(Chain::remark)>);

void expect(bool holds, const char* what) {
  if (holds) return;
  std::printf("failed: %s\n", what);
  std::exit(1);
}

/// Members may be given by position, so new ones go last.
void initialise_by_position() {
  const Finding finding{"rule",
                        Severity::error,
                        Confidence::low,
                        "message",
                        "effect",
                        "fix",
                        "print",
                        {"package"},
                        {"file"},
                        {"symbol"},
                        {"bad"},
                        {"safe"},
                        true,
                        {Chain{{"step"}, "remark"}},
                        {Detail{"label", "text"}},
                        Location{"main.py", 3},
                        "environment"};
  expect(finding.fix == "fix" && finding.safe_order == Texts{"safe"} && finding.environment == "environment",
         "Finding");
  expect(finding.details[0].label == "label" && finding.details[0].text == "text", "Detail");
  expect(finding.location->file == "main.py" && finding.location->line == 3, "Location");

  const Report report{{Summary{"name", "about", 1, 2}},
                      {finding},
                      {Component{"zlib", "1.3", true, false, "path", "owner"}},
                      {"unread"},
                      4};
  const Summary& summary = report.environments[0];
  const Component& component = report.components[0];
  expect(summary.name == "name" && summary.description == "about" && summary.binaries == 2, "Summary");
  expect(component.name == "zlib" && component.version == "1.3" && component.path == "path" &&
             component.package == "owner",
         "Component");
  expect(!report.complete() && report.suppressed == 4, "Report");
  expect(to_json(report).find("main.py") != std::string::npos, "to_json");

  const Options options{{"target"},   {"path"},    {"A=b"},   {"a:b"}, {"source"},
                        {"provided"}, {"exclude"}, {"rules"}, "os",    "tmp"};
  expect(options.rule_folders == Texts{"rules"} && options.temp_dir == "tmp", "Options");
}

bool is_refused(const std::string& target) {
  try {
    scan(Options{{target}});
    return false;
  } catch (const std::runtime_error&) {
    return true;
  }
}

}  // namespace

int main(int, char** arguments) {
  const std::string samples = arguments[1];
  initialise_by_position();

  const Report report = scan(Options{{samples + "/soname-collision"}});
  expect(report.complete() && report.environments.at(0).packages == 2, "the summary");
  const Finding& first = report.findings.at(0);
  expect(first.rule == "soname-collision" && first.severity == Severity::error, "the finding");
  expect(first.safe_order == Texts{"router", "planner"}, "the safe order");
  expect(is_refused(samples + "/absent"), "a missing target throws");
  std::puts("passed");
}

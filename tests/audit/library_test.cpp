// linkclash inside another program, which may call it many times and from several threads.
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <future>
#include <random>

#include "linkclash/audit/audit.hpp"
#include "linkclash/base/host_files.hpp"
#include "linkclash/base/parallel.hpp"
#include "linkclash/base/run.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/linkclash.hpp"
#include "linkclash/policy/saved.hpp"
#include "linkclash/source/tree.hpp"

namespace linkclash {
namespace {

namespace fs = std::filesystem;

Options sample(const char* name) {
  return {.targets = {(fs::path(__FILE__).parent_path() / "../../sample_wheels" / name).lexically_normal()}};
}

class Library : public testing::Test {
 protected:
  void SetUp() override {
    folder = testing::TempDir() + "linkclash.XXXXXX";
    ASSERT_NE(::mkdtemp(folder.data()), nullptr);
  }
  void TearDown() override { fs::remove_all(folder); }

  /// A system that the loader model can read only in part.
  [[nodiscard]] Options overgrown_root() const {
    fs::create_directories(folder + "/etc");
    std::string folders;
    for (int number = 0; number < 5000; ++number) folders += concat("/opt/", number, '\n');
    write_host_file(folder + "/etc/ld.so.conf", folders);
    write_host_file(folder + "/etc/os-release", "ID=debian\n");
    fs::copy_file("/bin/true", folder + "/program");
    return {.targets = {folder}};
  }

  /// A mapping whose file has lost its end.
  [[nodiscard]] Blob shrunken_file() const {
    write_host_file(folder + "/big", std::string(1 << 20, 'x'));
    Blob blob = source::host_tree()->read(folder + "/big");
    fs::resize_file(folder + "/big", 10);
    return blob;
  }

  std::string folder;
};

TEST_F(Library, OneScanLeavesNothingForTheNext) {
  const std::string before = to_json(scan(sample("healthy")));
  EXPECT_FALSE(scan(overgrown_root()).complete());
  EXPECT_EQ(shrunken_file().data.back(), '\0');
  const Report after = scan(sample("healthy"));
  EXPECT_TRUE(after.complete());
  EXPECT_EQ(to_json(after), before);
}

TEST_F(Library, ScansOnTwoThreadsGiveWhatEachGivesAlone) {
  const auto repeat = [](const Options& options, const std::string& expected) {
    for (int round = 0; round < 5; ++round) EXPECT_EQ(to_json(scan(options)), expected);
  };
  const Options clash = sample("soname-collision");
  const Options root = overgrown_root();
  const std::string of_clash = to_json(scan(clash));
  const std::string of_root = to_json(scan(root));
  auto other = std::async(std::launch::async, repeat, root, of_root);
  repeat(clash, of_clash);
  other.get();
}

TEST_F(Library, TheOrderOfTheChecksChangesNoByte) {
  std::vector<const check::Check*> checks(check::all_checks().begin(), check::all_checks().end());
  std::mt19937 chance(14);  // NOLINT(bugprone-random-generator-seed)
  for (const char* name : {".", "symbol-capture", "soname-collision", "double-free", "openmp-linux"}) {
    const std::string expected = to_json(scan(sample(name)));
    const RunScope run;
    std::ranges::shuffle(checks, chance);
    audit::Audit audit(sample(name));
    audit.run(checks);
    EXPECT_EQ(to_json(audit.report()), expected) << name;
  }
}

TEST_F(Library, LimitsBelongToOneRunAndReachItsWorkers) {
  const RunScope run;
  limits().entries = 1;
  parallel_for(64, [](std::size_t) { EXPECT_EQ(limits().entries, 1U); });
  EXPECT_TRUE(scan(sample("healthy")).complete());
}

volatile std::sig_atomic_t faults_seen = 0;

TEST_F(Library, TheHostKeepsItsHandlerOfBusErrors) {
  const auto handler = +[](int) { faults_seen = faults_seen + 1; };
  const auto original = std::signal(SIGBUS, handler);
  {
    const RunScope run;
    const Blob blob = shrunken_file();
    ASSERT_EQ(std::raise(SIGBUS), 0);
    EXPECT_EQ(blob.data.back(), '\0');
    EXPECT_EQ(faults_seen, 1);
  }
  scan(sample("healthy"));
  EXPECT_EQ(std::signal(SIGBUS, original), handler);
}

TEST_F(Library, ASavedReportReadsBackWhole) {
  const Finding finding{.rule = "symbol-capture",
                        .fingerprint = "new",
                        .versions = {{"alpha", "1.0"}},
                        .witness = Witness{"proven", "on use", {"main", "f"}, "8 bytes against 16"},
                        .former_fingerprints = {"old"}};
  const std::string json = to_json({.findings = {finding}});
  write_host_file(folder + "/report.json", json);
  EXPECT_EQ(to_json(policy::read_report(folder + "/report.json")), json);
  for (const char* part : {R"("alpha": "1.0")", "8 bytes against 16", R"("old")"}) EXPECT_TRUE(contains(json, part));
  policy::write_baseline(folder + "/baseline.json", {finding});
  EXPECT_EQ(policy::read_baseline(folder + "/baseline.json").at(0).former_fingerprints, finding.former_fingerprints);
}

}  // namespace
}  // namespace linkclash

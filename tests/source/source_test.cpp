#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <random>

#include "linkclash/base/error.hpp"
#include "linkclash/base/host_files.hpp"
#include "linkclash/base/limits.hpp"
#include "linkclash/base/magic.hpp"
#include "linkclash/source/overlay.hpp"

namespace linkclash::source {
namespace {

using namespace std::string_view_literals;

class HostTreeTest : public testing::Test {
 protected:
  void SetUp() override {
    root_ = testing::TempDir() + "linkclash.XXXXXX";
    ASSERT_NE(::mkdtemp(root_.data()), nullptr);
    root_ = std::filesystem::canonical(root_);
  }
  void TearDown() override { std::filesystem::remove_all(root_); }

  [[nodiscard]] std::string at(std::string_view name) const { return concat(root_, '/', name); }

 private:
  std::string root_;
};

TEST_F(HostTreeTest, AMappedFileThatShrinksReadsAsZerosAndIsReported) {
  write_host_file(at("big"), std::string(1 << 20, 'x'));
  const Blob blob = host_tree()->read(at("big"));
  EXPECT_FALSE(has(truncated_files(), at("big")));
  std::filesystem::resize_file(at("big"), 10);
  EXPECT_EQ(blob.data.back(), '\0');
  EXPECT_EQ(blob.data.front(), 'x');
  EXPECT_TRUE(has(truncated_files(), at("big")));
}

TEST_F(HostTreeTest, AFifoIsNeverOpened) {
  ASSERT_EQ(::mkfifo(at("libpipe.so").c_str(), S_IRWXU), 0);
  EXPECT_EQ(host_tree()->status(at("libpipe.so")).kind, FileKind::other);
  EXPECT_THROW(static_cast<void>(host_tree()->read(at("libpipe.so"))), Error);
  EXPECT_THROW(static_cast<void>(host_tree()->head(at("libpipe.so"), 4)), Error);
}

TEST_F(HostTreeTest, ResolvesRandomMazesOfLinksAsTheSystemDoes) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  const std::vector<std::string> names = {"a", "b", "file", "l0", "l1", "l2", ".", ".."};
  const auto random_path = [&] {
    std::string path = names[random() % names.size()];
    while (random() % 2 == 0) path += "/" + names[random() % names.size()];
    return path;
  };
  for (const char* folder : {"", "a/", "b/", "a/a/", "a/b/"}) {
    std::filesystem::create_directories(at(folder));
    write_host_file(at(concat(folder, "file")), "");
    for (const char* link : {"l0", "l1", "l2"}) {
      std::filesystem::create_symlink(random() % 3 == 0 ? at(random_path()) : random_path(), at(concat(folder, link)));
    }
  }
  const std::shared_ptr<const Tree> tree = host_tree();
  for (int trial = 0; trial < 3000; ++trial) {
    const std::string path = at(random_path());
    std::error_code missing;
    EXPECT_EQ(tree->real_path(path).value_or(""), std::filesystem::canonical(path, missing).string()) << path;
  }
}

TEST_F(HostTreeTest, AMountBringsTheFoldersThatLeadToIt) {
  write_host_file(at("file"), "text");
  const auto tree = overlay({{host_layer(), at("file"), "/deep/down/name"}});
  ASSERT_EQ(tree->list("/deep").size(), 1U);
  EXPECT_EQ(tree->list("/deep")[0].kind, FileKind::directory);
  EXPECT_EQ(tree->read("/deep/../deep/down/name").data, "text");
  EXPECT_FALSE(tree->real_path(at("file")));
}

TEST(Magic, AJavaClassIsNoFatFile) {
  EXPECT_EQ(recognise("\xCA\xFE\xBA\xBE\0\0\0\2"sv), Magic::fat);
  EXPECT_EQ(recognise("\xCA\xFE\xBA\xBE\0\0\0\x34"sv), Magic::unknown);
  EXPECT_EQ(recognise("\xCA\xFE\xBA\xBE\0\3\0\x2D"sv), Magic::unknown);
}

TEST(Limits, SizesTakeUnitsAndNeverOverflow) {
  EXPECT_EQ(parse_size("4096"), 4096U);
  EXPECT_EQ(size_in_words(parse_size("16 GiB")), "16 GiB");
  for (const char* text : {"", "G", "-1", "1.5G", "9999999999T"}) EXPECT_THROW(parse_size(text), Error) << text;
}

}  // namespace
}  // namespace linkclash::source

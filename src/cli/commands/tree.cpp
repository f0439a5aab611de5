#include "../coverage.hpp"
#include "linkclash/report/dependencies.hpp"

namespace linkclash::cli {
namespace {

struct Flags {
  Session session;
  std::string file;
};

int run_tree(Flags& flags, const report::Style& style) {
  const std::vector<audit::Subject*> subjects = flags.session.subjects_without_rules();
  const std::string pattern = concat('*', flags.file, '*');
  report::Page page(style);
  bool any = false;
  for (audit::Subject* subject : subjects) {
    for (const loader::File* file : subject->catalog().files()) {
      if (!matches_pattern(pattern, file->display)) continue;
      report::add_tree(page, subject->catalog(), *file);
      any = true;
    }
  }
  const report::Unchecked unchecked = unread_headers(subjects);
  if (!any && !flags.file.empty()) fail("no binary has '", flags.file, "' in its path");
  if (!any && unchecked.complete()) page.line("The target holds no binary.");
  return conclude(flags.session, {"text", page.text()}, unchecked, style);
}

}  // namespace

Command tree_command() {
  const auto flags = std::make_shared<Flags>();
  Command command{
      .name = "tree",
      .summary = "Show what a binary needs, and how each library is found",
      .description = {"Like ldd, but it runs nothing, and works for other platforms and inside wheels and images. A "
                      "library that is not found lists the places tried, and (*) marks one whose own needs are shown "
                      "elsewhere in the tree. Libraries that every system has, such as libc, are shown only as direct "
                      "needs, unless --verbose is given. The exit status is 2 when a file could not be read."},
      .options = {flags->session.targets_argument(),
                  {"--file", "TEXT", "Show only the binaries with this in their path", &flags->file},
                  flags->session.environment_option()},
      .examples = {{"tree build/libengine.so", "Show one library's tree"},
                   {"tree .venv --file torch/_C", "Show that of a file in an environment"}},
      .run = [flags](const report::Style& style) { return run_tree(*flags, style); },
  };
  flags->session.add_options(command);
  return command;
}

}  // namespace linkclash::cli

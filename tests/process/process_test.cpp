#include "linkclash/process/process.hpp"

#include <gtest/gtest.h>

#include <deque>

#include "linkclash/source/archive_tree.hpp"

namespace linkclash::process {
namespace {

using python::Module;
using python::Operation;
using Kind = Operation::Kind;

Operation sets(std::string name, std::string value = "1") {
  return {.kind = Kind::set_variable, .text = std::move(name), .value = std::move(value)};
}

Operation imports(const Module& module) { return {.kind = Kind::import_module, .module = &module}; }
Operation opens_absent() { return {.kind = Kind::open_library, .text = "/absent.so"}; }

/// A process in an empty file system, where every load fails.
class Operations : public testing::Test {
 protected:
  Module& module(std::vector<Operation> at_import, const Module* parent = nullptr) {
    const auto id = static_cast<std::uint32_t>(modules_.size());
    return modules_.emplace_back(
        Module{.id = id, .kind = Module::Kind::source, .parent = parent, .at_import = std::move(at_import)});
  }

  void enter(const Module& imported) { process_.enter(entries_.emplace_back(Entry{.module = &imported})); }
  void enter_later(const Module& imported) {
    process_.enter(entries_.emplace_back(
        Entry{.kind = Entry::Kind::later, .module = &imported, .operation = &imported.later.front()}));
  }

  [[nodiscard]] std::string variable(const std::string& name) const {
    const Variable* found = process_.variable(name);
    return found != nullptr ? found->value : "unset";
  }
  [[nodiscard]] const Process& process() const { return process_; }

 private:
  environment::Environment environment_{.kind = environment::Kind::files,
                                        .root = "/",
                                        .tree = std::make_shared<source::ArchiveTree>(),
                                        .platform = {LoaderKind::glibc, Arch::x86_64, "2.39"},
                                        .variables = {{"GIVEN", "at start"}}};
  binary::ObjectCache objects_{environment_.tree, Arch::x86_64, binary::Reader::mapped};
  loader::Catalog catalog_{environment_, environment_.platform, objects_, {}};
  NativeLoads native_{catalog_, {}};
  Process process_{catalog_, native_, nullptr};
  std::deque<Module> modules_;
  std::deque<Entry> entries_;
};

TEST_F(Operations, AParentRunsFirstAndOnlyOnce) {
  const Module& parent = module({sets("LAST", "parent")});
  enter(module({sets("LAST", "child")}, &parent));
  enter(parent);

  EXPECT_EQ(variable("LAST"), "child");
}

TEST_F(Operations, ACycleOfImportsEnds) {
  Module& first = module({});
  first.at_import = {imports(module({imports(first), sets("LAST", "second")})), sets("LAST", "first")};
  enter(first);

  EXPECT_EQ(variable("LAST"), "first");
}

TEST_F(Operations, ADefaultYieldsToWhatTheProcessBeganWith) {
  std::vector<Operation> defaults = {sets("GIVEN"), sets("NEW")};
  for (Operation& each : defaults) each.only_if_unset = true;
  enter(module(defaults));

  EXPECT_EQ(variable("GIVEN"), "at start");
  EXPECT_EQ(variable("NEW"), "1");
}

TEST_F(Operations, ACaughtFailureUnwindsTheImportAndRestoresItsFlags) {
  const Module& failing = module({{.kind = Kind::set_flags, .flags = {.global = true}}, opens_absent(), sets("REST")});
  enter(module({{.kind = Kind::attempt, .body = {imports(failing)}, .fallback = {sets("FALLBACK")}}}));

  EXPECT_EQ(variable("REST"), "unset");
  EXPECT_EQ(variable("FALLBACK"), "1");
  EXPECT_FALSE(process().has_imported(failing));
  EXPECT_FALSE(process().import_flags().global);
  EXPECT_TRUE(process().openings().back()->guarded);
}

TEST_F(Operations, AFailureThatNothingCatchesHidesNoLaterLoad) {
  enter(module({opens_absent(), sets("REST")}));

  EXPECT_EQ(process().openings().back()->result.root, loader::none);
  EXPECT_EQ(variable("REST"), "1");
}

TEST_F(Operations, SavedFlagsAreThoseThatTheModuleBeganWith) {
  enter(module({{.kind = Kind::set_flags, .flags = {.lazy = true}}}));
  enter(module({{.kind = Kind::set_flags, .flags = {.global = true}}, {.kind = Kind::set_flags, .relative = true}}));

  EXPECT_EQ(process().import_flags(), OpenFlags{.lazy = true});
}

TEST_F(Operations, AProcessGoesOneWayAtAChoice) {
  const auto undecided = [this](const std::string& name, std::uint32_t choice) -> const Module& {
    Module& made = module({sets(name + "_USUAL")});
    made.later = {sets(name + "_OTHER")};
    made.at_import.front().choice = made.later.front().choice = choice;
    return made;
  };
  const Module& imported_first = undecided("A", 1);
  enter(imported_first);
  enter_later(imported_first);
  enter_later(undecided("B", 2));

  EXPECT_EQ(variable("A_USUAL") + variable("A_OTHER"), "1unset");
  EXPECT_EQ(variable("B_USUAL") + variable("B_OTHER"), "unset1");
}

}  // namespace
}  // namespace linkclash::process

#include "../../src/check/load_failures.hpp"

#include <gtest/gtest.h>

namespace linkclash::check {
namespace {

using process::Entry;
using process::Opening;

TEST(LoadFailures, AFailedStartStopsTheProgram) {
  EXPECT_EQ(effect_of(Opening{.first_new = 0}, "no"), "the program does not start: no");
}

TEST(LoadFailures, AnImportIsNamedUnlessALaterCallMakesTheLoad) {
  const Entry entry{.kind = Entry::Kind::module, .name = "alpha"};
  EXPECT_EQ(effect_of(Opening{.entry = &entry, .first_new = 1}, "no"), "import alpha fails: no");
  EXPECT_EQ(effect_of(Opening{.entry = &entry, .on_use = true, .first_new = 1}, "no"), "the load fails: no");
}

TEST(LoadFailures, ACaughtFailureIsSaidToBeSurvived) {
  EXPECT_EQ(effect_of(Opening{.guarded = true, .first_new = 1}, "no"),
            "the load fails (no); the code catches that, and goes on without it");
}

TEST(LoadFailures, NativeCodeThatOpensTheLibraryIsNamed) {
  const loader::File opener{.label = "libhost.so"};
  EXPECT_EQ(effect_of(Opening{.guarded = true, .opener = &opener, .first_new = 1}, "no"),
            "dlopen fails in libhost.so: no");
}

TEST(LoadFailures, NoFileFailsWhenTheRequestItselfIsRefused) { EXPECT_EQ(failing_file(loader::Failure()), nullptr); }

}  // namespace
}  // namespace linkclash::check

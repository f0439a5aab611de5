#include "linkclash/process/entry.hpp"

#include <gtest/gtest.h>

namespace linkclash::process {
namespace {

TEST(Entry, OnlyASubmoduleIsPrivateByItsName) {
  const python::Module module;

  EXPECT_TRUE((Entry{.name = "a._b.c", .module = &module}.is_private()));
  EXPECT_FALSE((Entry{.name = "_a.b", .module = &module}.is_private()));
  EXPECT_FALSE((Entry{.kind = Entry::Kind::library, .name = "lib._a.so"}.is_private()));
}

}  // namespace
}  // namespace linkclash::process

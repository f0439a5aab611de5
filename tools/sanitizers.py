"""The builds that run under a sanitizer, each in a folder of its own."""

from __future__ import annotations

import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from tools.commands import ROOT, Failure
from tools.toolchain import Toolchain

ADDRESS_FLAGS = (
    "-gline-tables-only -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS"
    " -fsanitize=address,undefined -fno-sanitize-recover=all"
)
# One build serves the whole suite and the fuzzers alike. The unit tests are so quick that only the compile time counts.
FUZZER_FLAGS = "-O1 -fsanitize=fuzzer-no-link"
UNIT_TEST_FLAGS = "-O0"
THREAD_FLAGS = "-O0 -g1 -fsanitize=thread"


@dataclass(frozen=True)
class Sanitizer:
    name: str
    unit_tests_only: bool = False

    def __post_init__(self) -> None:
        if self.name not in ("address", "thread"):
            raise Failure("--sanitize takes address or thread")
        if sys.platform != "linux":
            raise Failure("sanitizer builds need Linux")

    @property
    def folder(self) -> Path:
        return ROOT / (f"build-{self.name}-unit" if self.unit_tests_only else f"build-{self.name}")

    def cmake_arguments(self, toolchain: Toolchain) -> list[str]:
        """To follow the toolchain's own. libFuzzer comes with Clang, which borrows GCC's C++ library and sysroot."""
        if self.name == "thread":
            return [f"-DCMAKE_CXX_FLAGS={THREAD_FLAGS}", "-DCMAKE_CXX_FLAGS_RELEASE="]
        prefix = toolchain.prefix
        triple = toolchain.tool("*-conda-linux-gnu-g++").name[: -len("-g++")]
        places = [f"--target={triple}", f"--sysroot={prefix / triple / 'sysroot'}", f"--gcc-toolchain={prefix}"]
        flags = UNIT_TEST_FLAGS if self.unit_tests_only else FUZZER_FLAGS
        return [
            f"-DCMAKE_CXX_COMPILER={toolchain.tool('clang++-*')}",
            f"-DCMAKE_CXX_FLAGS={shlex.join(places)} {ADDRESS_FLAGS} {flags}",
            "-DCMAKE_CXX_FLAGS_RELEASE=",
            f"-DLINKCLASH_LIBFUZZER={'OFF' if self.unit_tests_only else 'ON'}",
        ]

    def variables(self) -> dict[str, str]:
        """A sanitizer's usual exit status is one that tests expect of a scan, so each aborts instead."""
        options = "halt_on_error=1:abort_on_error=1"
        return {
            "LINKCLASH": str(self.folder / "linkclash"),
            "LINKCLASH_SANITIZER": self.name,
            "ASAN_OPTIONS": options,
            "UBSAN_OPTIONS": f"{options}:print_stacktrace=1",
            "TSAN_OPTIONS": options,
        }

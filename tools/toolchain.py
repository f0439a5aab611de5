"""How CMake is to use a provisioned toolchain."""

from __future__ import annotations

import os
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from tools.commands import ROOT, Failure, call

# Everything is compiled as position-independent for the shared library's sake, which would otherwise stop inlining.
LINUX_FLAGS = "-fno-semantic-interposition"
# The C++ library is the toolchain's, so what the system's lacks does not matter.
MACOS_FLAGS = "-D_LIBCPP_DISABLE_AVAILABILITY"


@dataclass(frozen=True)
class Toolchain:
    prefix: Path

    def tool(self, name: str) -> Path:
        """`name` may be a pattern."""
        found = sorted((self.prefix / "bin").glob(name))
        if not found:
            raise Failure(f"{self.prefix} has no bin/{name}")
        return found[0]

    def variables(self) -> dict[str, str]:
        """The environment of a build. With it, ccache serves every checkout and pip's temporary copies alike."""
        defaults = {"CCACHE_BASEDIR": str(ROOT), "CCACHE_NOHASHDIR": "1"}
        if sys.platform == "darwin":
            defaults["MACOSX_DEPLOYMENT_TARGET"] = "11.0"
        if ROOT in self.prefix.parents:
            defaults["CCACHE_COMPILERCHECK"] = "%compiler% --version"  # Each copy of the compiler has its own date.
        chosen = {key: os.environ.get(key, value) for key, value in defaults.items()}
        return {**chosen, "PKG_CONFIG_PATH": str(self.prefix / "lib/pkgconfig")}

    def cmake_arguments(self) -> list[str]:
        """Those in CMAKE_ARGS come last, and so win."""
        lib = self.prefix / "lib"
        linux = sys.platform == "linux"
        link_flags = shlex.join([f"-Wl,-rpath,{lib}", f"-Wl,-rpath-link,{lib}" if linux else f"-L{lib}"])
        settings: dict[str, str | Path] = {
            "CMAKE_BUILD_TYPE": "Release",
            "CMAKE_CXX_COMPILER": self.tool("*-conda-linux-gnu-g++" if linux else "*-apple-darwin*-clang++"),
            "CMAKE_CXX_FLAGS_RELEASE": f"-O2 -DNDEBUG {LINUX_FLAGS if linux else MACOS_FLAGS}",
            "CMAKE_EXE_LINKER_FLAGS": link_flags,
            "CMAKE_SHARED_LINKER_FLAGS": link_flags,
            "CMAKE_MAKE_PROGRAM": self.tool("ninja"),
            "CMAKE_PREFIX_PATH": self.prefix,
            "PKG_CONFIG_EXECUTABLE": self.tool("pkg-config"),
        }
        ccache = self.prefix / "bin/ccache"
        if ccache.exists() and "CMAKE_CXX_COMPILER_LAUNCHER" not in os.environ:
            settings["CMAKE_CXX_COMPILER_LAUNCHER"] = ccache
        return [*(f"-D{key}={value}" for key, value in settings.items()), *shlex.split(os.getenv("CMAKE_ARGS", ""))]

    def call(self, name: str, *arguments: str | Path, to_stderr: bool = False) -> None:
        call(self.tool(name), *arguments, env=self.variables(), to_stderr=to_stderr)

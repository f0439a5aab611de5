"""The build backend: scikit-build-core, working with the toolchain that ./dev would install."""

from __future__ import annotations

import os
import platform
import sys
from typing import Any

from scikit_build_core import build

from tools.commands import Failure
from tools.provision import provision
from tools.toolchain import Toolchain

build_sdist = build.build_sdist


def _with_toolchain(config_settings: dict[str, Any] | None) -> dict[str, Any]:
    """Points this process and the returned settings at the toolchain."""
    try:
        toolchain = Toolchain(provision(development=False))
        settings = {"cmake.args": [f"-DLINKCLASH_TOOLCHAIN={toolchain.prefix}", *toolchain.cmake_arguments()]}
    except Failure as failure:
        raise SystemExit(f"linkclash: {failure}") from None
    if sys.platform == "linux":
        settings["wheel.tags"] = [f"py3-none-manylinux_2_28_{platform.machine()}"]  # The sysroot of environment.yml.
    os.environ.update(toolchain.variables())
    os.environ["CMAKE_EXECUTABLE"] = str(toolchain.tool("cmake"))
    os.environ["PATH"] = f"{toolchain.prefix / 'bin'}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
    os.environ.setdefault("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count() or 1))
    return {**settings, **(config_settings or {})}


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: dict[str, Any] | None = None) -> str:
    return str(build.prepare_metadata_for_build_wheel(metadata_directory, _with_toolchain(config_settings)))


def build_wheel(
    wheel_directory: str, config_settings: dict[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    return str(build.build_wheel(wheel_directory, _with_toolchain(config_settings), metadata_directory))

"""Finding and running other programs."""

import json
import os
import platform
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

type Argument = str | os.PathLike[str]
type Variables = Mapping[str, Argument]

# The environment that runs the tests. Its lib/ has a real libgomp.so.1 and LLVM's libomp.so.
TOOLCHAIN = Path(sys.base_prefix)

# These come from the toolchain even where the system has them, so that every machine has the same fixtures.
PINNED_TOOLS = {
    "aarch64-linux-gnu-gcc": "aarch64-conda-linux-gnu-gcc",
    **{name: f"{name}-[0-9]*" for name in ("llvm-ar", "llvm-lipo", "llvm-objdump", "llvm-rc")},
    **{name: name for name in ("ld.lld", "ld64.lld", "lld-link", "uv")},
}

# The developer's shell must not change what a fixture loads or what a report looks like.
HIDDEN_VARIABLES = (
    *("LD_", "DYLD_", "KMP_", "OMP_", "PYTHON", "VIRTUAL_ENV", "CONDA_PREFIX", "CCACHE_BASEDIR"),
    *("NO_COLOR", "FORCE_COLOR", "CLICOLOR", "COLUMNS", "GITHUB_"),
)


@dataclass
class Result:
    command: list[str]
    status: int  # Negative when a signal ended the program.
    stdout: str
    stderr: str

    @property
    def json(self) -> Any:
        assert self.stdout, self
        return json.loads(self.stdout)

    def __repr__(self) -> str:
        return f"{shlex.join(self.command)} exited with {self.status}\n{self.stdout}{self.stderr}"


def _find(name: str) -> str | None:
    def in_toolchain(pattern: str) -> str | None:
        return next((str(path) for path in sorted((TOOLCHAIN / "bin").glob(pattern))), None)

    if name in PINNED_TOOLS and (pinned := in_toolchain(PINNED_TOOLS[name])):
        return pinned
    # The toolchain calls its Clang clang-22, and its GCC and binutils by their triple.
    other_name = f"{name}-[0-9]*" if name.startswith("clang") else f"{platform.machine()}-conda-linux-gnu-{name}"
    return shutil.which(name, path=search_path()) or in_toolchain(other_name)


def search_path() -> str:
    """The system's programs, and then the toolchain's."""
    return os.pathsep.join([*os.get_exec_path(), str(TOOLCHAIN / "bin")])


def needs(*names: str) -> str:
    """The path of the first of these programs that is installed. Without any, the test is skipped."""
    for name in names:
        if found := _find(name):
            return found
    pytest.skip(f"needs {' or '.join(names)}, which is not installed", allow_module_level=True)


def run(
    *command: Argument, cwd: Path | None = None, env: Variables | None = None, stdin: str = "", timeout: float = 300
) -> Result:
    """Runs a program to its end, whatever its status. `env` adds to the environment."""
    words = [os.fspath(word) for word in command]
    variables = {key: value for key, value in os.environ.items() if not key.startswith(HIDDEN_VARIABLES)}
    variables["PATH"] = search_path()
    variables.update({key: os.fspath(value) for key, value in (env or {}).items()})
    done = subprocess.run(words, cwd=cwd, env=variables, input=stdin.encode(), capture_output=True, timeout=timeout)
    return Result(words, done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace"))


def call(tool: Argument, *arguments: Argument, **options: Any) -> str:
    """The output of a tool that must succeed. Takes the options of `run`."""
    result = run(needs(tool) if isinstance(tool, str) else tool, *arguments, **options)
    assert result.status == 0, result
    return result.stdout

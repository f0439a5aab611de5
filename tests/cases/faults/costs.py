"""Inputs whose time or memory was out of proportion. Times are compared with each other, and count only the CPU."""

import os
import resource
import subprocess
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path

from cases.case import Bench, Miss
from cases.faults.kit import SAMPLES, Faults
from support import program, wheel
from tools.bench import growth

FAULTS = Faults("Inputs that once took too much time or memory", quick=False)
TAG = "cp39-abi3-manylinux_2_17_x86_64"
SHADER = SAMPLES / f"symbol-capture/shader-1.0-{TAG}.whl"
MOST_CPU_SECONDS = 60
NOISE_SECONDS = 0.01
MOST_MEGABYTES = 700


def _usage(arguments: Sequence[str | Path]) -> resource.struct_rusage:
    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (MOST_CPU_SECONDS, MOST_CPU_SECONDS))

    quiet = subprocess.DEVNULL
    child = subprocess.Popen([program(), *arguments, "--no-config"], stdout=quiet, stderr=quiet, preexec_fn=limit)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode < 0:
        raise Miss(f"it crashes, or takes more than {MOST_CPU_SECONDS} s")
    return usage


def _expect_linear(bench: Bench, make: Callable[[Path, int], Sequence[str | Path]], size: int, most: int) -> None:
    """Ten times the size may take less than `most` times as long."""
    usages = [_usage(make(bench.folder / str(count), count)) for count in (size, 10 * size)]
    small, large = (usage.ru_utime + usage.ru_stime + NOISE_SECONDS for usage in usages)
    if large >= most * small:
        raise Miss("the time grows faster than the input", f"{small:.2f} s for {size}, {large:.2f} s for {10 * size}")


def _shader_files() -> dict[str, bytes]:
    with zipfile.ZipFile(SHADER) as archive:
        return {name: archive.read(name) for name in archive.namelist() if ".dist-info/" not in name}


@FAULTS.add
def order_quadratic(bench: Bench) -> None:
    _expect_linear(bench, growth.rivals, 50, most=20)


@FAULTS.add
def wheelhouse_quadratic(bench: Bench) -> None:
    _expect_linear(bench, growth.wheelhouse, 30, most=25)


@FAULTS.add
def shared_variables_quadratic(bench: Bench) -> None:
    _expect_linear(bench, growth.shared_variables, 5000, most=25)


@FAULTS.add
def python_source_memory(bench: Bench) -> None:
    """A small wheel, within every limit, that holds 60 MB of Python."""
    files = _shader_files()
    files["shader/__init__.py"] += b"x=1\n" * (15 << 20)
    built = wheel(bench.folder, "shader", files, tag=TAG)
    del files  # A child starts with its parent's resident size.
    megabytes = _usage(["scan", built]).ru_maxrss // 1024
    if megabytes >= MOST_MEGABYTES:
        raise Miss(f"it takes more than {MOST_MEGABYTES} MB", f"{megabytes} MB")

"""Inputs whose time or memory was out of proportion. Times are compared with each other, and count only the CPU."""

import os
import resource
import shutil
import subprocess
import zipfile
from collections.abc import Callable
from pathlib import Path

from cases.case import Bench, Miss
from cases.faults.kit import SAMPLES, Faults, opener
from support import elf, install, program, wheel

FAULTS = Faults("Inputs that once took too much time or memory", quick=False)
TAG = "cp39-abi3-manylinux_2_17_x86_64"
JITTER, SHADER = (SAMPLES / f"symbol-capture/{name}-1.0-{TAG}.whl" for name in ("jitter", "shader"))
MOST_CPU_SECONDS = 60
NOISE_SECONDS = 0.01
MOST_MEGABYTES = 700


def _usage(command: str, target: Path) -> resource.struct_rusage:
    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (MOST_CPU_SECONDS, MOST_CPU_SECONDS))

    quiet = subprocess.DEVNULL
    child = subprocess.Popen([program(), command, "--no-config", target], stdout=quiet, stderr=quiet, preexec_fn=limit)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode < 0:
        raise Miss(f"it crashes, or takes more than {MOST_CPU_SECONDS} s")
    return usage


def _expect_linear(command: str, make: Callable[[int], Path], size: int, most: int) -> None:
    """Ten times the size may take less than `most` times as long."""
    usages = [_usage(command, make(count)) for count in (size, 10 * size)]
    small, large = (usage.ru_utime + usage.ru_stime + NOISE_SECONDS for usage in usages)
    if large >= most * small:
        raise Miss("the time grows faster than the input", f"{small:.2f} s for {size}, {large:.2f} s for {10 * size}")


def _shader_files() -> dict[str, bytes]:
    with zipfile.ZipFile(SHADER) as archive:
        return {name: archive.read(name) for name in archive.namelist() if ".dist-info/" not in name}


def _clones(folder: Path, projects: list[int]) -> Path:
    """A renamed release of shader for each number."""
    original = _shader_files()
    for release, project in enumerate(projects):
        name, digest = f"p{project:05}", f"{project:08x}"  # As long as what they replace.
        files = {
            path.replace("shader", name).replace("5e6f7a8b", digest): content.replace(b"shader", name.encode()).replace(
                b"5e6f7a8b", digest.encode()
            )
            for path, content in original.items()
        }
        wheel(folder, name, files, version=f"1.{release}", tag=TAG)
    return folder


@FAULTS.add
def order_quadratic(bench: Bench) -> None:
    """One package clashes with all the others."""

    def make(count: int) -> Path:
        return Path(shutil.copy(JITTER, _clones(bench.folder / str(count), list(range(count))))).parent

    _expect_linear("order", make, 50, most=20)


@FAULTS.add
def wheelhouse_quadratic(bench: Bench) -> None:
    """Half of the wheels are releases of one project."""

    def make(count: int) -> Path:
        return _clones(bench.folder / str(count), [min(number, count // 2) for number in range(count)])

    _expect_linear("scan", make, 30, most=25)


@FAULTS.add
def shared_variables_quadratic(bench: Bench) -> None:
    """Two global libraries disagree on the size of every variable. Assembly is much quicker to build than C."""

    def pair(number: int, following: int, size: int) -> str:
        function, variable = f"f{number}", f"v{number}"
        code = f"{function}: mov {variable}@GOTPCREL(%rip), %rax; jmp f{following}@PLT; .size {function}, .-{function}"
        data = f"{variable}: .zero {size}; .size {variable}, {size}"
        types = f".globl {function}, {variable}; .type {function}, @function; .type {variable}, @object"
        return f'asm("{types}; .data; {data}; .text; {code}");\n'

    def make(count: int) -> Path:
        site = bench.folder / f"{count}/site-packages"
        for name, size in (("alpha", 8), ("beta", 16)):
            source = "".join(pair(number, (number + 1) % count, size) for number in range(count))
            library = elf.shared(bench.folder / f"lib{name}.so", source)
            install(
                site, name, {f"{name}/__init__.py": opener(library.name, "GLOBAL"), f"{name}/lib{name}.so": library}
            )
        return site

    _expect_linear("scan", make, 5000, most=25)


@FAULTS.add
def python_source_memory(bench: Bench) -> None:
    """A small wheel, within every limit, that holds 60 MB of Python."""
    files = _shader_files()
    files["shader/__init__.py"] += b"x=1\n" * (15 << 20)
    built = wheel(bench.folder, "shader", files, tag=TAG)
    del files  # A child starts with its parent's resident size.
    megabytes = _usage("scan", built).ru_maxrss // 1024
    if megabytes >= MOST_MEGABYTES:
        raise Miss(f"it takes more than {MOST_MEGABYTES} MB", f"{megabytes} MB")

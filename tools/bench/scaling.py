"""Environments of any size. One package is compiled, and the others are copies of it with every name changed."""

from __future__ import annotations

import itertools
import venv
from pathlib import Path

from tools.commands import output_of

# These have one GNU hash, so swapping them in a symbol's name leaves a file's hash table right.
SYLLABLES = ("az", "bY", "c8")
NAMES = ["pkg" + "".join(parts) for parts in itertools.product(SYLLABLES, repeat=9)]
TEMPLATE = NAMES[0]

OWN_FUNCTIONS = 300
COMMON_FUNCTIONS = 50  # Weak, and in every package, as C++ template instances are.
MODULES = 10
FOUNDATIONS = 5  # Every other package imports one of these, as real ones import numpy.
OPENMP_EVERY = 10
GLOBAL_EVERY = 50

OPENMP_CALLS = ("GOMP_parallel", "GOMP_barrier", "GOMP_parallel_start", "omp_get_thread_num", "omp_get_num_threads")


def compile_library(path: Path, source: str, *needs: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    source_file = path.with_suffix(".c")
    source_file.write_text(source)
    options = f"-Wl,--hash-style=gnu,-soname,{path.name},-rpath,$ORIGIN/../{TEMPLATE}.libs"
    output_of("cc", "-shared", "-fPIC", "-o", path, source_file, *needs, options)
    source_file.unlink()
    return path


def calling(function: str, callees: list[str]) -> str:
    declarations = "".join(f"int {callee}(void);\n" for callee in callees)
    return f"{declarations}int {function}(void) {{ return {' + '.join(f'{callee}()' for callee in callees)}; }}\n"


def defining(names: list[str], attribute: str = "") -> str:
    return "".join(f"{attribute} int {name}(void) {{ return 1; }}\n" for name in names)


def template(folder: Path, with_openmp: bool) -> dict[str, bytes]:
    own = [f"{TEMPLATE}_function_{number}" for number in range(OWN_FUNCTIONS)]
    common = [f"_ZNSt6vectorI6Type{number:02}SaIS0_EE5clearEv" for number in range(COMMON_FUNCTIONS)]
    source = defining(own) + defining(common, "__attribute__((weak))") + calling(f"{TEMPLATE}_all", own + common)
    libraries = folder / f"{TEMPLATE}.libs"
    needs = [compile_library(libraries / f"lib{TEMPLATE}.so", source)]
    calls = own[::3]
    if with_openmp:
        needs.append(compile_library(libraries / f"libgomp-{TEMPLATE}.so.1", defining([*OPENMP_CALLS])))
        calls += OPENMP_CALLS
    compile_library(folder / TEMPLATE / "_core.abi3.so", calling("PyInit__core", calls), *needs)

    files = {str(path.relative_to(folder)): path.read_bytes() for path in folder.glob("*/*")}
    functions = "".join(f"\n\ndef function_{number}(value):\n    return value + {number}\n" for number in range(50))
    for number in range(MODULES):
        files[f"{TEMPLATE}/part_{number}.py"] = f"import os\nfrom {TEMPLATE} import _core\n{functions}".encode()
    return files


def package_source(index: int) -> str:
    lines = [f"import {NAMES[index % FOUNDATIONS]}"] if index >= FOUNDATIONS else []
    if index % GLOBAL_EVERY == GLOBAL_EVERY - 1:
        library = f"os.path.join(os.path.dirname(__file__), '../{NAMES[index]}.libs/lib{NAMES[index]}.so')"
        lines += ["import ctypes, os", f"ctypes.CDLL({library}, ctypes.RTLD_GLOBAL)"]
    lines += [f"from . import part_{number}" for number in range(MODULES)]
    return "\n".join([*lines, ""])


def install(site: Path, index: int, binaries_and_parts: dict[str, bytes]) -> None:
    name = NAMES[index]
    files = {
        path.replace(TEMPLATE, name): content.replace(TEMPLATE.encode(), name.encode())
        for path, content in binaries_and_parts.items()
    }
    files[f"{name}/__init__.py"] = package_source(index).encode()
    info = f"{name}-1.0.dist-info"
    files[f"{info}/METADATA"] = f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n".encode()
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"]).encode()
    for path, content in files.items():
        (site / path).parent.mkdir(exist_ok=True)
        (site / path).write_bytes(content)


def generate(folder: Path, sizes: list[int]) -> list[Path]:
    """Makes a virtual environment with each number of packages."""
    plain, with_openmp = template(folder / "plain", False), template(folder / "openmp", True)
    environments = [folder / f"packages-{size}" for size in sizes]
    for environment, size in zip(environments, sizes):
        venv.create(environment, symlinks=True)
        (site,) = {path.resolve() for path in environment.glob("lib/python*/site-packages")}
        for index in range(size):
            install(site, index, with_openmp if index % OPENMP_EVERY == 1 else plain)
    return environments

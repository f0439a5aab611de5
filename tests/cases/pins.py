"""The files of wheels/: pinned sets of real wheels, and what is known to happen in each."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

COPIES = {"duplicate-static-library", "duplicate-registration", "double-initialization", "leaked-cxx-runtime"}
# The rules that may report each mechanism.
MECHANISMS = {
    "abi": {"abi-mismatch"},
    "api": {"split-library-state"},
    "coalescing": {"weak-coalescing", "duplicate-objc-class", *COPIES},
    "environment": {"leaked-environment"},
    "fork": {"openmp-fork-hazard"},
    "heap": {"allocator-replaced", "symbol-capture"},
    "install": {"overwritten-file", "shadowed-module"},
    "interposition": {"symbol-capture", *COPIES},
    "missing": {"missing-library", "missing-symbol"},
    "openmp": {"openmp-duplicate-runtime", "openmp-split-binding"},
    "process": {"floating-point-mode", "allocator-replaced"},
    "registry": {"duplicate-registration"},
    "soname": {"soname-collision", "missing-symbol"},
    "static": {"symbol-capture", *COPIES},
}


@dataclass(frozen=True, kw_only=True)
class PinnedSet:
    """A [broken], [fixed] or [healthy] table. A key at the top of the file applies to each."""

    name: str
    platform: str  # linux-x86_64, macos-arm64, macos-x86_64 or windows-x86_64
    why: str  # What the loader does, or why it only looks harmful.
    python: str
    pins: Sequence[str]  # Every wheel, installed without dependencies.
    report: str = ""  # The public report, as owner/repo#number.
    quick: bool = False  # CI runs it.
    layout: str = ""  # For Windows: "conda" has the Visual C++ runtime beside python.exe, and "python.org" does not.
    in_order: bool = False  # One at a time, since later wheels overwrite earlier ones.
    scan_program: bool = False  # The scan gets the program as --source.
    display: bool = False  # The program runs under Xvfb.
    modules: Sequence[str] = ()  # They must import, forwards and backwards.
    works: str = ""  # A program that must succeed.

    @property
    def system(self) -> str:
        return self.platform.partition("-")[0]


@dataclass(frozen=True, kw_only=True)
class Broken(PinnedSet):
    mechanism: str
    packages: Sequence[str]  # Those that must be named.
    least: str = "error"  # "warning" if that is enough.
    bad_order: Sequence[str] = ()
    safe_order: Sequence[str] = ()  # The order that must be advised.
    every_order_fails: bool = False
    fails: str = ""  # A program that must fail.
    symptom: str = ""  # A regular expression for a line such as "status -6" or "status hang", and then its output.


@dataclass(frozen=True, kw_only=True)
class Healthy(PinnedSet):
    repairs: Broken | None = None


def pinned_sets() -> Iterator[Broken | Healthy]:
    for file in sorted(Path(__file__).with_name("wheels").glob("*.toml"), key=lambda path: path.stem):
        common = tomllib.loads(file.read_text(encoding="utf-8"))
        broken, fixed, healthy = (common.pop(table, None) for table in ("broken", "fixed", "healthy"))
        if healthy:
            yield Healthy(name=file.stem, **common | healthy)
        if broken:
            yield (clash := Broken(name=file.stem, **common | broken))
            if fixed:
                yield Healthy(name=f"{file.stem}-fixed", repairs=clash, **common | fixed)

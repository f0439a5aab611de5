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
    """docs/contributing.md describes the keys."""

    name: str
    platform: str
    why: str
    python: str
    pins: Sequence[str]
    report: str = ""
    quick: bool = False
    layout: str = ""
    in_order: bool = False
    scan_program: bool = False
    display: bool = False
    modules: Sequence[str] = ()
    works: str = ""

    @property
    def system(self) -> str:
        return self.platform.partition("-")[0]


@dataclass(frozen=True, kw_only=True)
class Broken(PinnedSet):
    mechanism: str
    packages: Sequence[str]
    least: str = "error"
    bad_order: Sequence[str] = ()
    safe_order: Sequence[str] = ()
    every_order_fails: bool = False
    fails: str = ""
    symptom: str = ""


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

"""Builds the wheels of sample_wheels/ from sources/. The same compilers always give the same bytes."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import ROOT, elf, macho, wheel
from support.files import Files

LINUX = "cp39-abi3-manylinux_2_17_x86_64"
MACOS = "cp39-abi3-macosx_11_0_arm64"
CC = "x86_64-linux-gnu-gcc"
CXX = "x86_64-linux-gnu-g++"
SMALL = ["-s", "-fno-exceptions", "-Wl,--as-needed,-z,noseparate-code"]
INIT = "from ._core import work\n\nwork()\n"


def source(name: str, version: int = 1) -> str:
    return f"#define VERSION {version}\n" + (Path(__file__).parent / "sources" / name).read_text()


@dataclass
class Sample:
    """One subfolder of sample_wheels/. Each package has an extension module `_core`, and calls its `work()`."""

    folder: Path
    scratch: Path

    def library(self, name: str, code: str, cc: str = CC, needs: Sequence[Path] = ()) -> Path:
        return elf.shared(self.scratch / name, code, cc=cc, needs=needs, flags=SMALL)

    def add(self, name: str, tag: str, core: Path, files: Files, requires: Sequence[str] = ()) -> None:
        members = {f"{name}/__init__.py": INIT, f"{name}/_core.abi3.so": core, **files}
        wheel(self.folder, name, members, tag=tag, requires=requires, summary="A sample for linkclash, of no other use")

    def linux(self, name: str, code: str, library: Path, init: str = INIT) -> None:
        """A wheel that bundles `library` where auditwheel would."""
        core = self.linux_core(code, [library], f"$ORIGIN/../{name}.libs")
        self.add(name, LINUX, core, {f"{name}.libs/{library.name}": library, f"{name}/__init__.py": init})

    def linux_core(self, code: str, needs: Sequence[Path], rpath: str) -> Path:
        path = self.scratch / "_core.abi3.so"
        return elf.extension(path, code, functions=["work"], needs=needs, rpath=rpath, cc=CC, flags=SMALL)

    def macos_core(self, code: str, language: str, needs: Sequence[Path] = ()) -> Path:
        return macho.extension(self.scratch / "_core.abi3.so", code, functions=["work"], language=language, needs=needs)


def calling(*functions: str) -> str:
    declarations = "".join(f"int {function}(void);\n" for function in functions)
    return f"{declarations}static int work(void) {{ return {' + '.join(f'{f}()' for f in functions)}; }}\n"


def openmp_linux(sample: Sample) -> None:
    for name, runtime in (("fastdot", "libomp-1a2b3c4d.so"), ("fastsum", "libomp-5e6f7a8b.so")):
        sample.linux(name, source("openmp_user.c"), sample.library(runtime, source("openmp_stand_in.cpp"), CXX))


def openmp_macos(sample: Sample) -> None:
    def runtime(install_name: str) -> Path:
        code = source("openmp_stand_in.cpp")
        return macho.dylib(sample.scratch / "libomp.dylib", code, language="c++", install_name=install_name)

    for name in ("fastfft", "fastsort"):
        # As delocate leaves them: the module names the library by a relative path, which is not its install name.
        core = sample.macos_core(source("openmp_user.c"), "c", [runtime("@loader_path/.dylibs/libomp.dylib")])
        sample.add(name, MACOS, core, {f"{name}/.dylibs/libomp.dylib": runtime(f"/DLC/{name}/.dylibs/libomp.dylib")})


def soname_collision(sample: Sample) -> None:
    for name, version in (("planner", 1), ("router", 2)):
        library = sample.library("libsolver.so.1", source("solver.c", version))
        sample.linux(name, source("solver_user.c", version), library)


def symbol_capture(sample: Sample) -> None:
    loads_globally = (
        "import ctypes\nimport os\n\n"
        'engine = os.path.join(os.path.dirname(__file__), "..", "jitter.libs", "libengine-1a2b3c4d.so.1")\n'
        "ctypes.CDLL(engine, mode=ctypes.RTLD_GLOBAL)\n\n"
    )
    code = calling("engine_compile")
    sample.linux("jitter", code, sample.library("libengine-1a2b3c4d.so.1", source("engine.c")), loads_globally + INIT)
    sample.linux("shader", code, sample.library("libengine-5e6f7a8b.so.2", source("engine.c", 2)))


def double_free(sample: Sample) -> None:
    settings = elf.archive(sample.scratch / "libsettings.a", source("settings.cpp"), cc=CXX, flags=["-fno-exceptions"])
    opens = "int settings_ready(void); int store_open(void) { return settings_ready(); }"
    store = sample.library("libstore-1a2b3c4d.so", opens, needs=[settings])
    sample.linux("store", calling("store_open"), store)
    core = sample.linux_core(calling("settings_ready", "store_open"), [settings, store], "$ORIGIN/../store.libs")
    sample.add("indexer", LINUX, core, {}, requires=["store"])


def weak_coalescing_macos(sample: Sample) -> None:
    for name, version in (("ledger", 1), ("tracer", 2)):
        sample.add(name, MACOS, sample.macos_core(source("schema.cpp", version), "c++"), {})


def objc_class_macos(sample: Sample) -> None:
    for name in ("camera", "player"):
        sample.add(name, MACOS, sample.macos_core(source("window.m"), "objective-c"), {})


def healthy(sample: Sample) -> None:
    for name, version, library in (("planner", 1, "libsolver-1a2b3c4d.so.1"), ("router", 2, "libsolver-5e6f7a8b.so.1")):
        sample.linux(name, source("solver_user.c", version), sample.library(library, source("solver.c", version)))


SAMPLES: list[Callable[[Sample], None]] = [
    double_free,
    healthy,
    objc_class_macos,
    openmp_linux,
    openmp_macos,
    soname_collision,
    symbol_capture,
    weak_coalescing_macos,
]


def build_samples(folder: Path) -> None:
    for build in SAMPLES:
        with tempfile.TemporaryDirectory() as scratch:
            sample = Sample(folder / build.__name__.replace("_", "-"), Path(scratch))
            shutil.rmtree(sample.folder, ignore_errors=True)
            build(sample)


if __name__ == "__main__":
    try:
        build_samples(ROOT / "sample_wheels")
    except pytest.skip.Exception as missing:
        sys.exit(f"Building the samples {missing}. .ci/debian-packages.txt lists the compilers.")

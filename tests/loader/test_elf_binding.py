"""Bindings that the random graphs do not reach: programs, musl, hard links, lazy opens, and unseen systems."""

import os

import pytest

from loader.predictions import Simulation
from support import call, elf, scan, wheel
from tools.real_loader import trace

OPEN = "import ctypes, os\nhere = os.path.dirname(__file__)\n"


def opens(name, mode="os.RTLD_LOCAL"):
    return f"ctypes.CDLL(os.path.join(here, '{name}'), {mode})\n"


def test_copy_relocations_and_preloads_bind_as_on_glibc(tmp_path):
    library = elf.shared(tmp_path / "libx.so", "int count = 1; int get(void) { return count; }")
    preload = elf.shared(tmp_path / "libfirst.so", "int get(void) { return 1; }")
    source = "extern int count; int get(void); int main(void) { return count - get(); }"
    program = elf.executable(
        tmp_path / "program", source, needs=[library], runpath="$ORIGIN", flags=["-fno-pic", "-no-pie"]
    )

    simulated = Simulation(tmp_path, "program", "--env", f"LD_PRELOAD={preload}")
    real = trace(program, LD_PRELOAD=str(preload))

    assert {b for b in simulated.bindings if b[1] in ("count", "get")} == {
        b for b in real.bindings if b.symbol in ("count", "get")
    }
    assert simulated.target("program", "count") == "libx.so"
    assert simulated.target("libx.so", "count") == "program"
    assert simulated.target("program", "get") == "libfirst.so"


@pytest.mark.parametrize(("cc", "winner"), [("gcc", "libb.so"), ("musl-gcc", "liba.so")])
def test_only_glibc_heeds_versions(tmp_path, cc, winner):
    def versioned(name, source):
        return elf.shared(tmp_path / name, source, cc=cc, flags=["-Wl,--default-symver"])

    libraries = [versioned("liba.so", ""), versioned("libb.so", 'const char *who(void) { return "libb.so"; }')]
    source = "int puts(const char *); const char *who(void); int main(void) { puts(who()); return 0; }"
    program = elf.executable(tmp_path / "program", source, cc=cc, needs=libraries, runpath="$ORIGIN")
    versioned("liba.so", 'const char *who(void) { return "liba.so"; }')

    assert call(program).strip() == Simulation(tmp_path, "program").target("program", "who") == winner


def test_hard_links_are_one_object_and_copies_are_two(venv, tmp_path):
    library = elf.shared(tmp_path / "libx.so")
    source = OPEN + opens("one.so") + opens("link.so") + opens("copy.so")
    site = venv.install("alpha", {"alpha/__init__.py": source, "alpha/one.so": library, "alpha/copy.so": library})
    os.link(site / "alpha/one.so", site / "alpha/link.so")

    real = trace(venv.python, "-B", "-c", "import alpha")
    simulated = Simulation(venv, "alpha")

    expected = {str(site / "alpha/one.so"), str(site / "alpha/copy.so")}
    assert {path for path in simulated.objects if "/alpha/" in path} == expected
    assert {path for path in real.objects if "/alpha/" in path} == expected


@pytest.mark.parametrize(("mode", "loads"), [("os.RTLD_LAZY", True), ("os.RTLD_NOW", False)])
def test_a_lazy_open_waits_for_a_later_global_library(venv, tmp_path, mode, loads):
    user = elf.shared(
        tmp_path / "libuser.so", "int late(void); int use(void) { return late(); }", flags=["-Wl,-z,lazy"]
    )
    late = elf.shared(tmp_path / "liblate.so", "int late(void) { return 1; }")
    source = OPEN + opens("libuser.so", mode) + opens("liblate.so", "os.RTLD_GLOBAL")
    venv.install("alpha", {"alpha/__init__.py": source, "alpha/libuser.so": user, "alpha/liblate.so": late})

    assert (venv.imports("alpha").status == 0) == loads
    assert Simulation(venv, "alpha").target("libuser.so", "late") == ("liblate.so" if loads else None)


@pytest.mark.parametrize(
    ("cc", "tag", "declaration", "use", "missing"),
    [
        ("g++", "manylinux_2_28", "#include <string>", "static std::string text(100, 'x');", []),
        ("g++", "manylinux_2_28", "namespace own { void gone(); }", "own::gone();", ["_ZN3own4goneEv"]),
        ("gcc", "manylinux_2_28", "void gone(void);", "gone();", ["gone"]),
        ("gcc", "manylinux_2_28", "double cbrt(double); volatile double x;", "x = cbrt(x);", []),
        ("musl-gcc", "musllinux_1_2", "int getloadavg(double *, int);", "getloadavg(0, 0);", []),
    ],
)
def test_an_unseen_system_defines_only_what_it_plausibly_can(tmp_path, cc, tag, declaration, use, missing):
    core = elf.extension(tmp_path / "_core.so", declaration, init=use, cc=cc)
    files = {"alpha/__init__.py": "from . import _core", "alpha/_core.so": core}
    report = scan(wheel(tmp_path / "dist", "alpha", files, tag=f"cp38-abi3-{tag}_{os.uname().machine}"))
    assert [symbol for finding in report.of("missing-symbol") for symbol in finding["symbols"]] == missing

import platform

import pytest

from support import elf, scan, wheel

GLIBC_REFUSES = tuple(map(int, platform.libc_ver()[1].split("."))) >= (2, 41)


def package(tmp_path, stack):
    core = elf.extension(tmp_path / "_core.so", flags=[f"-Wl,-z,{stack}"])
    return {"alpha/__init__.py": "from . import _core", "alpha/_core.so": core}


def test_the_grade_follows_this_machines_glibc(venv, tmp_path):
    venv.install("alpha", package(tmp_path, "execstack"))
    finding = scan(venv).one("executable-stack")

    assert ("executable stack" in venv.imports("alpha").stderr) == GLIBC_REFUSES
    assert (finding["severity"], finding["packages"]) == ("error" if GLIBC_REFUSES else "note", ["alpha"])


@pytest.mark.parametrize(("stack", "expected"), [("execstack", ["warning"]), ("noexecstack", [])])
def test_a_wheel_may_meet_any_glibc(tmp_path, stack, expected):
    report = scan(wheel(tmp_path, "alpha", package(tmp_path, stack)))
    assert [finding["severity"] for finding in report.of("executable-stack")] == expected


def test_a_library_that_a_program_starts_with_is_accepted(tmp_path):
    library = elf.shared(tmp_path / "liba.so", flags=["-Wl,-z,execstack"])
    assert not scan(elf.executable(tmp_path / "main", needs=[library], rpath="$ORIGIN")).of("executable-stack")

import re
from pathlib import Path

import pytest

from support import call, elf, install, scan, wheel, write


def package(tmp_path, stack):
    core = elf.extension(tmp_path / "_core.so", flags=[f"-Wl,-z,{stack}"])
    return {"alpha/__init__.py": "from . import _core", "alpha/_core.so": core}


def system_with_glibc(root, version):
    """A root with a stand-in for Python, and this machine's C library under another version number."""
    source = "void PyModule_Create2(void) {} int main(void) { return 0; }"
    python = elf.executable(root / "usr/bin/python3.12", source, flags=["-rdynamic"])
    for path in (Path(word) for word in call("ldd", python).split() if word.startswith("/")):
        content = re.sub(rb"(?<= release version )2\.\d\d", version.encode(), path.read_bytes())
        write(root / path.relative_to("/"), content)
    write(root / "etc/os-release", "ID=debian\n")
    write(root / "etc/ld.so.conf", "/lib64\n")
    write(root / "usr/lib/python3.12/os.py", "")
    return root


@pytest.mark.parametrize(("version", "severity"), [("2.40", "note"), ("2.41", "error")])
def test_the_grade_follows_the_systems_glibc(tmp_path, version, severity):
    root = system_with_glibc(tmp_path / "root", version)
    install(root / "usr/lib/python3.12/site-packages", "alpha", package(tmp_path, "execstack"))
    finding = scan(root).one("executable-stack")
    assert (finding["severity"], finding["packages"]) == (severity, ["alpha"])


def test_it_is_an_error_only_if_this_machine_refuses_it(venv, tmp_path):
    venv.install("alpha", package(tmp_path, "execstack"))
    is_refused = "executable stack" in venv.imports("alpha").stderr
    assert scan(venv).one("executable-stack")["severity"] == ("error" if is_refused else "note")


@pytest.mark.parametrize(("stack", "expected"), [("execstack", ["warning"]), ("noexecstack", [])])
def test_a_wheel_may_meet_any_glibc(tmp_path, stack, expected):
    report = scan(wheel(tmp_path, "alpha", package(tmp_path, stack)))
    assert [finding["severity"] for finding in report.of("executable-stack")] == expected


def test_a_library_that_a_program_starts_with_is_accepted(tmp_path):
    library = elf.shared(tmp_path / "liba.so", flags=["-Wl,-z,execstack"])
    assert not scan(elf.executable(tmp_path / "main", needs=[library], rpath="$ORIGIN")).of("executable-stack")

"""Builds real fixtures and runs the real program on them.

    def test_a_library_that_is_gone(venv, tmp_path):
        gone = elf.shared(tmp_path / "libgone.so", "int gone(void) { return 1; }")
        core = elf.extension(tmp_path / "_core.so", "int gone(void);", init="gone();", needs=[gone])
        venv.install("alpha", {"alpha/__init__.py": "from . import _core", "alpha/_core.so": core})

        assert "libgone.so" in venv.imports("alpha").stderr
        assert scan(venv).one("missing-library")["packages"] == ["alpha"]

A function that needs a tool which is not installed skips the test, and says which.
"""

from support import elf, macho, pe
from support.distributions import Venv, install, wheel
from support.files import ROOT, write, write_files
from support.program import Finding, Report, linkclash, program, scan
from support.tools import TOOLCHAIN, Result, call, needs, run

__all__ = [
    "ROOT",
    "TOOLCHAIN",
    "Finding",
    "Report",
    "Result",
    "Venv",
    "call",
    "elf",
    "install",
    "linkclash",
    "macho",
    "needs",
    "pe",
    "program",
    "run",
    "scan",
    "wheel",
    "write",
    "write_files",
]

"""A package whose import really fails, to lay out in many ways. An audit that saw it reports a missing symbol."""

import functools
import os
import tempfile
from pathlib import Path

from support import Report, Result, elf, needs, program, run


@functools.cache
def core() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        return elf.extension(Path(folder) / "_core.so", "int gone(void);", init="gone();").read_bytes()


def files(folder="", suffix=".so"):
    return {f"{folder}alpha/__init__.py": "from . import _core", f"{folder}alpha/_core{suffix}": core()}


def fails(result: Result) -> bool:
    return "undefined symbol: gone" in result.stderr


def is_caught(report: Report) -> bool:
    return report.status == 1 and report.one("missing-symbol")["packages"] == ["alpha"]


def scan_unprivileged(*arguments) -> Report:
    """Permissions hold even when the tests run as root."""
    as_user = [needs("setpriv"), "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    result = run(*as_user, program(), "scan", "--format", "json", *arguments)
    return Report(result.status, result.json)

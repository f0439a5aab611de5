"""Small packages whose import loads native code in a chosen way."""

from pathlib import Path

from support import elf

LOADS_LOCALLY = "from ._core import *\n"
LOADS_GLOBALLY = """\
import os
import sys

flags = sys.getdlopenflags()
sys.setdlopenflags(flags | os.RTLD_GLOBAL)
from ._core import *

sys.setdlopenflags(flags)
"""


def native_package(venv, name, source="", *, python=LOADS_LOCALLY, bundles=(), **options) -> Path:
    """Installs `name`, whose extension module is built from `source` and finds `bundles` in its own folder."""
    needs = [*options.pop("needs", bundles)]
    core = elf.extension(venv.site / name / "_core.so", source, needs=needs, rpath="$ORIGIN", **options)
    files = {f"{name}/{library.name}": library for library in bundles}
    venv.install(name, {f"{name}/__init__.py": python, f"{name}/_core.so": core, **files})
    return core

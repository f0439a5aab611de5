"""Programs written against the C++ and Python interfaces of each release still build and run."""

import re
import shlex
import sys
from pathlib import Path

import pytest

from support import ROOT, call, program

HERE = Path(__file__).parent
SAMPLES = ROOT / "sample_wheels"


def each(pattern):
    return pytest.mark.parametrize("source", sorted(HERE.glob(pattern)), ids=lambda path: path.parts[-3])


@each("*/programs/*.cpp")
def test_a_cxx_program(source, tmp_path):
    build = program().parent
    if not any(build.glob("liblinkclash.*")):
        pytest.skip("needs the library, which ./dev build all makes")
    cache = dict(re.findall(r"(?m)^CMAKE_(\w+):\w+=(.*)", (build / "CMakeCache.txt").read_text()))
    flags = [*shlex.split(f"{cache['CXX_FLAGS']} {cache['EXE_LINKER_FLAGS']}"), "-std=c++17", f"-I{ROOT / 'include'}"]
    library = [f"-L{build}", f"-Wl,-rpath,{build}", "-llinkclash"]
    call(Path(cache["CXX_COMPILER"]), *flags, source, "-o", tmp_path / "user", *library)

    assert call(tmp_path / "user", SAMPLES) == "passed\n"


@each("*/programs/*.py")
def test_a_python_program(source, tmp_path):
    variables = {"PYTHONPATH": ROOT / "python", "LINKCLASH": program()}
    assert call(Path(sys.executable), source, SAMPLES, env=variables, cwd=tmp_path) == "passed\n"

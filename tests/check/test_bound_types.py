"""Two pybind11 modules that bind one C++ type."""

import sysconfig

import pytest

from support import TOOLCHAIN, elf, scan

MODULE = """
#include <pybind11/pybind11.h>
struct Point {{ int x; }};
PYBIND11_MODULE(_core, module) {{ pybind11::class_<Point>(module, "Point"{extra}); }}
"""


@pytest.fixture(scope="module")
def modules(tmp_path_factory):
    folder = tmp_path_factory.mktemp("modules")
    headers = next(TOOLCHAIN.glob("lib/python3.*/site-packages/pybind11/include"))
    flags = ["-O1", "-s", "-fvisibility=hidden", f"-I{headers}", f"-I{sysconfig.get_path('include')}"]
    kinds = {"shared": "", "local": ", pybind11::module_local()"}
    return {
        kind: elf.shared(folder / kind / "_core.so", MODULE.format(extra=extra), soname="", cc="g++", flags=flags)
        for kind, extra in kinds.items()
    }


@pytest.mark.parametrize(("second", "fails"), [("shared", True), ("local", False)])
def test_the_second_binding_is_refused_unless_it_is_local(venv, modules, second, fails):
    for name, kind in (("alpha", "shared"), ("beta", second)):
        venv.install(name, {f"{name}/__init__.py": "from . import _core", f"{name}/_core.so": modules[kind]})

    assert ("already registered" in venv.imports("alpha", "beta").stderr) == fails
    assert [finding["rule"] for finding in scan(venv).problems] == fails * ["duplicate-registration"]

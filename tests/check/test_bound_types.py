"""Two modules that bind one C++ type."""

import sysconfig

import pytest

from support import TOOLCHAIN, call, elf, scan, write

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


INTERFACE = """
%module {name}
%inline %{{
struct Node {{ int kind() {{ return 1; }} }};
Node* parse() {{ return new Node; }}
%}}
"""


@pytest.mark.parametrize(("flags", "is_shared"), [([], True), (["-DSWIG_TYPE_TABLE=beta"], False)])
def test_swig_modules_that_wrap_one_class(venv, tmp_path, flags, is_shared):
    for name, own in (("alpha", []), ("beta", flags)):
        call("swig", "-python", "-c++", write(tmp_path / f"{name}.i", INTERFACE.format(name=name)))
        options = {
            "soname": "",
            "cc": "g++",
            "flags": [f"-I{sysconfig.get_path('include')}", "-fvisibility=hidden", *own],
        }
        core = elf.shared(tmp_path / f"_{name}.so", (tmp_path / f"{name}_wrap.cxx").read_text(), **options)
        venv.install(name, {f"{name}.py": tmp_path / f"{name}.py", core.name: core})

    result = venv.run("import alpha, beta; print(type(alpha.parse()).__module__, type(beta.parse()).__module__)")

    assert (result.stdout != "alpha beta\n") == is_shared, result
    assert [finding["rule"] for finding in scan(venv).problems] == is_shared * ["duplicate-registration"]

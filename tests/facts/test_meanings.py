"""One name for two things that were never meant to be one."""

import pytest

from check.packages import LOADS_GLOBALLY, native_package
from support import elf, run, scan, write

# The rehearsal gives up at this call, so the verdict comes from comparing the definitions.
WORK = "int getppid(void); static int work(void) { return getppid() > -1 ? run() : 0; }"


def verdict(venv, tmp_path, library, source):
    """alpha makes `library` global, and beta is built from `source`."""
    native_package(venv, "alpha", python=LOADS_GLOBALLY, bundles=[elf.shared(tmp_path / "libother.so", library)])
    native_package(venv, "beta", source + WORK, functions=["work"])
    assert venv.run("import beta, alpha; assert beta.work() == 1").status == 0
    fails = venv.run("import alpha, beta; assert beta.work() == 1").status != 0
    return fails, [finding["severity"] for finding in scan(venv).problems]


def test_a_variable_that_gets_a_function(venv, tmp_path):
    source = "void* shape_text; static int run(void) { shape_text = &shape_text; return 1; }"

    assert verdict(venv, tmp_path, "int shape_text(void) { return 0; }", source) == (True, ["error"])


def test_a_function_of_python_objects_that_gets_one_without(venv, tmp_path):
    source = (
        "int Py_IsInitialized(void); int ready(void) { return Py_IsInitialized(); "
        "} static int run(void) { return ready(); }"
    )

    assert verdict(venv, tmp_path, "int ready(void) { return 0; }", source) == (True, ["error"])


@pytest.mark.parametrize(
    ("other", "expected"), [("getuid() > 1 << 30", (True, ["warning"])), ("getpid() >= 1", (False, []))]
)
def test_functions_that_call_nothing_in_common(venv, tmp_path, other, expected):
    declared = "int getuid(void), getpid(void);"
    source = declared + "int ready(void) { return getpid() > 0; } static int run(void) { return ready(); }"

    assert verdict(venv, tmp_path, f"{declared} int ready(void) {{ return {other}; }}", source) == expected


@pytest.mark.parametrize(("name", "fails"), [("error", True), ("complain", False)])
def test_a_name_that_the_c_library_has_too(tmp_path, name, fails):
    source = (
        f"int count; void {name}(const char* text, ...) {{ ++count; "
        f'}} int start(void) {{ {name}("a", 3, 9); return count; }}'
    )
    inner = elf.shared(tmp_path / "build/libinner.so", source)
    outer = elf.shared(
        inner.with_name("libouter.so"),
        "int start(void); int go(void) { return start(); }",
        needs=[inner],
        rpath="$ORIGIN",
    )
    app = elf.executable(
        inner.with_name("app"), "int go(void); int main(void) { return go() != 1; }", needs=[outer], rpath="$ORIGIN"
    )

    assert (run(app).status != 0) == bool(scan(app.parent).errors) == fails


@pytest.mark.parametrize(("entry", "fails"), [("start_core", True), ("start_beta", False)])
def test_a_module_whose_whole_set_up_is_in_a_library(venv, tmp_path, entry, fails):
    for name, function, python in (("alpha", "start_core", LOADS_GLOBALLY), ("beta", entry, "from ._core import *")):
        source = f"int getppid(void); static int {name}(void) {{ return 1; }}"
        flags = [f"-DPyInit__core={function}"]
        library = elf.extension(tmp_path / name / "_core.so", source, functions=[name], init="getppid();", flags=flags)
        library = write(library.with_name(f"lib{name}.so"), library)
        stub = f"void* {function}(void); void* PyInit__core(void) {{ return {function}(); }}"
        link = [f"-L{library.parent}", "-Wl,--no-as-needed", f"-l{name}"]
        core = elf.shared(tmp_path / name / "stub.so", stub, soname="", rpath="$ORIGIN", flags=link)
        venv.install(name, {f"{name}/__init__.py": python, f"{name}/_core.so": core, f"{name}/{library.name}": library})

    assert (venv.run("import alpha, beta; beta.beta()").status != 0) == bool(scan(venv).errors) == fails

"""Every symbol resolves, but a file was built for another ABI than it gets."""

import pytest

from check.packages import native_package
from support import call, elf, run, scan, write_files

WIDGET = """
#include <stdlib.h>
const char* widget_version(void) { return "2.1.0"; }
void widget_check(int major, int minor) { if (major != 2 || minor != 1) abort(); }
"""
WIDGET_RULES = {
    "libraries/widget.toml": """
        name = "widget"
        files = ["libwidget"]
        markers = ["widget_check"]
        [[version]]
        symbol = "widget_version"
        pattern = '^([0-9.]+)'
        """,
    "abi/widget.toml": """
        [[version_check]]
        library = "widget"
        calls = ["widget_check"]
        arguments = [0, 1]
        equal_parts = 2
        effect = "widget aborts"
        """,
}


@pytest.mark.parametrize("optimise", ["-O0", "-O2"])
@pytest.mark.parametrize(("headers", "fails"), [("2, 0", True), ("2, 1", False)])
def test_a_library_that_checks_the_version_of_its_callers_headers(tmp_path, headers, fails, optimise):
    library = elf.shared(tmp_path / "build/libwidget.so", WIDGET)
    source = f"void widget_check(int, int); int main(void) {{ widget_check({headers}); }}"
    program = elf.executable(tmp_path / "build/app", source, needs=[library], rpath="$ORIGIN", flags=[optimise])
    report = scan(program.parent, "--rules", write_files(tmp_path / "rules", WIDGET_RULES))

    assert (run(program).status != 0) == fails
    assert [finding["message"] for finding in report.errors] == fails * [
        "app was built for widget 2.0, and gets widget 2.1.0"
    ]


# What import_array() does, in the headers of each generation.
FETCHES_API = """
void* PyImport_ImportModule(const char*);
void* PyCapsule_GetPointer(void*, const char*);
void PyErr_SetString(void*, const char*);
extern void* PyExc_ImportError;
int fetch(void) {{
  void* module = PyImport_ImportModule("{module}");
  if (module && PyExc_ImportError) return 1;
  PyErr_SetString(PyExc_ImportError, "_ARRAY_API is not PyCapsule object");
  return module && PyCapsule_GetPointer(module, 0);
}}
"""


@pytest.mark.parametrize(("core", "fails"), [("core", True), ("_core", False)])
def test_a_module_built_for_the_earlier_generation_of_an_interface(venv, tmp_path, core, fails):
    provider = elf.extension(tmp_path / "_multiarray_umath.so")
    files = {"numpy/__init__.py": "", "numpy/_core/__init__.py": "", "numpy/_core/_multiarray_umath.so": provider}
    venv.install("numpy", files, version="2.0")
    source = FETCHES_API.format(module=f"numpy.{core}._multiarray_umath")
    native_package(venv, "alpha", source, init="if (!fetch()) return 0;")

    assert (venv.imports("alpha").status != 0) == fails
    assert [(f["rule"], f["packages"]) for f in scan(venv).errors] == fails * [("abi-mismatch", ["alpha", "numpy"])]


@pytest.mark.parametrize(("asks", "severities"), [("", ["warning"]), ("NumpyVersion", [])])
def test_a_binding_that_takes_a_matrix_and_never_asks_for_the_version(venv, tmp_path, asks, severities):
    provider = elf.extension(tmp_path / "_multiarray_umath.so")
    files = {"numpy/__init__.py": "", "numpy/_core/__init__.py": "", "numpy/_core/_multiarray_umath.so": provider}
    venv.install("numpy", files, version="2.0")
    source = f"""
        void* PyCapsule_GetPointer(void*, const char*);
        const char signature[] = "({{numpy.ndarray[numpy.float64[m, n]]}}) -> None";
        void* table(void* capsule) {{ return PyCapsule_GetPointer(capsule, "{asks}"); }}"""
    native_package(venv, "alpha", source)

    assert [finding["severity"] for finding in scan(venv).of("abi-mismatch")] == severities


@pytest.mark.parametrize(("scope", "fails"), [("PRIVATE", True), ("PUBLIC", False)])
def test_targets_that_disagree_on_a_layout_option(tmp_path, scope, fails):
    files = {
        "kinds.h": "enum kind { small, large }; struct item { enum kind a, b; }; int second(struct item*);",
        "kinds.c": '#include "kinds.h"\nint second(struct item* item) { return item->b; }',
        "main.c": (
            '#include "kinds.h"\nint main(void) { struct item it = {small, large}; return second(&it) != large; }'
        ),
        "CMakeLists.txt": f"""
            cmake_minimum_required(VERSION 3.20)
            project(kinds C)
            add_library(kinds SHARED kinds.c)
            target_compile_options(kinds {scope} -fshort-enums)
            add_executable(app main.c)
            target_link_libraries(app kinds)
            """,
    }
    build = tmp_path / "build"
    call("cmake", "-G", "Ninja", "-S", write_files(tmp_path / "project", files), "-B", build)
    call("ninja", "-C", build)

    assert (run(build / "app").status != 0) == fails
    assert ["-fshort-enums" in finding["fix"] for finding in scan(build).of("abi-mismatch")] == fails * [True]


def test_a_missing_symbol_with_a_twin_of_the_other_string_abi(tmp_path):
    declaration = "#include <string>\nint length(const std::string& text)"
    path, definition = tmp_path / "build/libtext.so", declaration + "{ return text.size(); }"
    library = elf.shared(path, definition, cc="g++")
    source = declaration + '; int main() { return length(""); }'
    program = elf.executable(tmp_path / "build/app", source, cc="g++", needs=[library], rpath="$ORIGIN")
    assert (run(program).status, scan(program.parent).problems) == (0, [])

    elf.shared(path, definition, cc="g++", flags=["-D_GLIBCXX_USE_CXX11_ABI=0"])
    [finding] = scan(program.parent).errors
    assert "undefined symbol" in run(program).stderr
    assert "_GLIBCXX_USE_CXX11_ABI" in finding["fix"]

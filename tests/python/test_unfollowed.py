"""What the report says of the loads that analysis cannot follow, or can only guess."""

import pytest

from python.facts import Analysis
from support import elf, linkclash, scan, write_files

OPAQUE = "import ctypes, importlib, os\nNAME = os.popen('echo').read()\n"


def notes(venv, native, source):
    venv.install("pkg", {"pkg/__init__.py": OPAQUE + source, **native})
    return scan(venv).of("unresolved-load")


@pytest.mark.parametrize(
    ("source", "severity"),
    [
        ("ctypes.CDLL(NAME)", "note"),
        ("ctypes.CDLL(NAME, ctypes.RTLD_GLOBAL)", "warning"),
        ("def use(): ctypes.CDLL(NAME)", "note"),
        ("importlib.import_module(NAME)", "note"),
        ("exec(NAME)", "note"),
        ("import sys; sys.setdlopenflags(int(NAME))", "warning"),
        ("from ._core import load; load(__path__[0] + '/lib/liba.so')", "note"),
    ],
)
def test_the_place_is_named(venv, native, source, severity):
    (finding,) = notes(venv, native, source)
    assert finding["severity"] == severity
    assert "pkg/__init__.py:3" in str(finding)


@pytest.mark.parametrize(
    "source",
    [
        "if os.name == 'nt':\n    ctypes.CDLL(NAME, ctypes.RTLD_GLOBAL)",
        "def use():\n    if os.name != 'nt':\n        return\n    ctypes.CDLL(NAME)",
        "def load(path): ctypes.CDLL(path)\nload(__path__[0] + '/lib/liba.so')",
        "ctypes.CDLL(None)  # Not ctypes.CDLL(NAME)",
    ],
)
def test_what_is_decided_is_not_named(venv, native, source):
    assert notes(venv, native, source) == []


def test_a_package_has_one_note(venv, native):
    (note,) = notes(venv, native, "exec(NAME)\nimportlib.import_module(NAME)\ndef use(): ctypes.CDLL(NAME)")
    assert "3 places" in note["message"]


def test_an_unknown_load_of_the_user_is_a_warning(venv, native, tmp_path):
    venv.install("pkg", {"pkg/__init__.py": "", **native})
    script = write_files(tmp_path / "app", {"main.py": OPAQUE + "ctypes.CDLL(NAME)"}) / "main.py"
    finding = scan(venv, "--source", script).one("unresolved-load")
    assert finding["severity"] == "warning"
    assert "main.py:3" in finding["message"]


def test_native_code_that_calls_dlopen_is_named(venv, native, tmp_path):
    source = "void* dlopen(const char*, int); void* plug_in(const char* name) { return dlopen(name, 2); }"
    venv.install("pkg", {"pkg/__init__.py": "", **native, "pkg/_core.so": elf.extension(tmp_path / "_core.so", source)})
    note = scan(venv).one("unresolved-load")
    assert (note["severity"], [file.rpartition("/")[2] for file in note["files"]]) == ("note", ["_core.so"])


@pytest.mark.parametrize(
    "choice",
    [
        "if os.getpid():\n    ctypes.CDLL(HERE + '/fast/libtop.so')\nelse:\n    ctypes.CDLL(HERE + '/plain/libtop.so')",
        "ctypes.CDLL(HERE + ('/fast' if os.getpid() else '/plain') + '/libtop.so')",
    ],
)
def test_builds_of_which_one_is_opened_never_meet(venv, tmp_path, choice):
    files = {"pkg/__init__.py": "import ctypes, os\nHERE = __path__[0]\n" + choice}
    for build in ("fast", "plain"):
        base = elf.shared(tmp_path / build / "libbase.so", f"int {build}(void) {{ return 1; }}")
        source = f"int {build}(void); int top(void) {{ return {build}(); }}"
        top = elf.shared(tmp_path / build / "libtop.so", source, needs=[base], rpath="$ORIGIN")
        files |= {f"pkg/{build}/libbase.so": base, f"pkg/{build}/libtop.so": top}
    venv.install("pkg", files)
    assert venv.imports("pkg").status == 0
    assert scan(venv).problems == []
    assert "pkg/fast/libtop.so" in linkclash("simulate", venv, "--import", "pkg").stdout


@pytest.mark.parametrize(
    ("source", "loads"),
    [
        ("lazy import pkg._core", []),
        ("lazy from . import _core, _extra\n_extra.__name__", ["_extra"]),
        ("lazy import pkg._core as core\ndef use(): return core\nuse()", ["_core"]),
        ("lazy = 1\nfrom . import _core", ["_core"]),
    ],
)
def test_a_lazy_import_waits_until_its_name_is_read(venv, native, source, loads):
    venv.install("pkg", {"pkg/__init__.py": source, **native})
    analysis = Analysis(venv, "find", "pkg")
    assert (analysis.loads("pkg"), analysis.module("pkg")["problem"]) == (loads, "")


def test_find_library_gives_what_the_real_one_does(venv, native):
    source = "import ctypes.util\nprint(name := ctypes.util.find_library('z'))\nctypes.CDLL(name)"
    venv.install("pkg", {"pkg/__init__.py": source, **native})
    opened = Analysis(venv, "find", "pkg").module("pkg")["at_import"][-1]
    assert opened["text"] == venv.imports("pkg").stdout.strip()


def test_a_source_file_past_the_limit_is_unread(venv, native):
    venv.install("pkg", {"pkg/__init__.py": b"x=1\n" * (4 << 20) + b"\n", **native})
    report = scan(venv)
    assert not report.complete
    assert "16 MiB" in report.one("unparsed-source")["message"]

"""What cannot be read or followed is said, and the rest is still audited."""

from check.packages import native_package
from support import elf, linkclash, scan


def truncated(tmp_path):
    return elf.shared(tmp_path / "libwhole.so").read_bytes()[:700]


def test_a_truncated_extension_is_an_error_and_the_rest_is_audited(venv, tmp_path):
    venv.install("alpha", {"alpha/__init__.py": "from . import _core", "alpha/_core.so": truncated(tmp_path)})
    native_package(venv, "beta", "int gone(void);", init="gone();")

    report = scan(venv)
    assert (report.status, report.complete) == (1, False)
    assert [(finding["rule"], finding["packages"]) for finding in report.errors] == [
        ("missing-symbol", ["beta"]),
        ("unreadable-object", ["alpha"]),
    ]


def test_a_library_that_could_be_loaded_leaves_the_audit_incomplete(venv, tmp_path):
    venv.install("alpha", {"alpha/__init__.py": "", "alpha/libextra.so.1": truncated(tmp_path)})

    assert (scan(venv).status, scan(venv).complete) == (2, False)
    assert linkclash("scan", venv, "--allow-incomplete").status == 0


def test_a_broken_file_among_test_data_is_a_note(venv, tmp_path):
    venv.install("alpha", {"alpha/__init__.py": "", "alpha/tests/bad.so": truncated(tmp_path)})

    report = scan(venv)
    assert (report.status, report.complete, report.one("unreadable-object")["severity"]) == (0, True, "note")


def test_a_load_that_cannot_be_named(venv):
    python = "import ctypes, subprocess\nfrom . import _core\nctypes.CDLL(subprocess.getoutput('where'))\n"
    native_package(venv, "alpha", python=python)
    native_package(venv, "beta", python="import ctypes\nfrom . import _core\nctypes.CDLL('libm.so.6')\n")

    assert "alpha/__init__.py:3" in scan(venv).one("unresolved-load")["message"]


def test_a_syntax_error_does_not_hide_the_imports_around_it(venv):
    native_package(venv, "alpha", "int gone(void);", init="gone();", python="x = = 1\nfrom . import _core\n")
    native_package(venv, "beta")

    report = scan(venv)
    assert report.one("unparsed-source")["packages"] == report.one("missing-symbol")["packages"] == ["alpha"]

"""What was not audited is said, and what needs no audit is not."""

import py_compile
import re
import zipfile

import pytest

from environment import broken
from source.images import image
from support import elf, install, linkclash, run, scan, wheel, write, write_files

WINDOWS = b"MZ" + bytes(62)
SIDE_FILE = b"\0\5\26\7\0\2\0\0Mac OS X        "


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    core = elf.extension(tmp_path_factory.mktemp("built") / "_core.so")
    return {"alpha/__init__.py": "from . import _core", "alpha/_core.so": core}


@pytest.mark.parametrize(
    "name",
    [
        "alpha/__init__.py",
        "a.pth",
        "../../../pyvenv.cfg",
        *(f"alpha-1.0.dist-info/{name}" for name in ("RECORD", "WHEEL")),
    ],
)
def test_an_unreadable_file_makes_the_audit_incomplete(venv, healthy, name):
    path = venv.install("alpha", healthy | {"a.pth": ""}) / name
    assert broken.scan_unprivileged(venv).status == 0
    path.chmod(0)
    report = broken.scan_unprivileged(venv)
    assert (report.status, report.complete) == (2, False) and "Permission denied" in repr(report)


@pytest.mark.parametrize("name", ["main.py", "main.ipynb"])
def test_an_unreadable_script(tmp_path, venv, name):
    write(tmp_path / "code" / name, "{}").chmod(0)
    assert broken.scan_unprivileged(venv, "--source", tmp_path / "code").status == 2


@pytest.mark.parametrize(
    "name", ["alpha", "alpha/__init__.py", "alpha/_core.so", "alpha-1.0.dist-info/RECORD", "a.pth"]
)
def test_a_dangling_link_makes_the_audit_incomplete(tmp_path, venv, healthy, name):
    path = venv.install("alpha", healthy | {"a.pth": ""}) / name
    path.rename(tmp_path / "moved")
    path.symlink_to(tmp_path / "gone")
    report = scan(venv)
    assert not report.complete and f"{name} cannot be read: it is a link that leads nowhere" in repr(report)


def test_a_dangling_link_to_a_document_does_not(tmp_path, venv, healthy):
    (venv.install("alpha", healthy) / "alpha/LICENSE.txt").symlink_to(tmp_path / "gone")
    assert scan(venv).findings == []


def test_a_link_to_a_folder_outside_the_target_is_named(tmp_path):
    elf.shared(tmp_path / "build/lib/liba.so")
    elf.shared(tmp_path / "elsewhere/libb.so")
    (tmp_path / "build/lib64").symlink_to("lib")
    (tmp_path / "build/plugins").symlink_to(tmp_path / "elsewhere")
    assert scan(tmp_path / "build").one("unresolved-load")["message"].startswith("plugins is a link")


def test_bytecode_without_source_is_named(tmp_path, venv):
    library = elf.shared(tmp_path / "libneedy.so", "int gone(void); int needy(void) { return gone(); }")
    source = write(tmp_path / "source.py", f"import ctypes\nctypes.CDLL({str(library)!r})")
    venv.install("alpha", {"alpha/__init__.pyc": b"", "beta.py": "", "beta.pyc": b""})
    py_compile.compile(str(source), str(venv.site / "alpha/__init__.pyc"))
    assert broken.fails(venv.imports("alpha"))
    assert scan(venv).one("unresolved-load")["message"].startswith("alpha has modules that are installed as bytecode")


@pytest.mark.parametrize(
    ("code", "severity"),
    [
        ("import os\nimport torch.nn", "warning"),
        ("import os\nfrom torch import nn", "warning"),
        ("if __name__ == '__main__':\n    import torch", "warning"),
        ("def train():\n    import torch", "note"),
        ("try:\n    import torch\nexcept KeyError:\n    pass", "warning"),
        ("try:\n    import torch\nexcept (OSError, ImportError):\n    pass", None),
        ("import contextlib\nwith contextlib.suppress(ImportError):\n    import torch", None),
        ("import typing\nif typing.TYPE_CHECKING:\n    import torch", None),
        ("import sys\nimport neighbour, json", None),
        ("import os, sys\nsys.path.append(os.path.dirname(__file__) + '/lib')\nimport inner", None),
    ],
)
def test_a_script_that_imports_what_is_not_installed(tmp_path, venv, code, severity):
    script = write_files(tmp_path / "code", {"main.py": code, "neighbour.py": "", "lib/inner.py": ""}) / "main.py"
    assert ("No module named" in run(venv.python, script).stderr) == (severity == "warning")
    found = scan(venv, "--source", script).of("unresolved-load")
    assert [finding["severity"] for finding in found] == [severity] * bool(severity)
    assert all("main.py:2 imports torch, which is not installed" in finding["message"] for finding in found)


def test_a_damaged_windows_file_is_named_in_every_kind_of_target(tmp_path):
    write(tmp_path / "bin/a.dll", WINDOWS)
    wheel(tmp_path / "dist", "alpha", {"alpha/a.pyd": WINDOWS}, tag="cp312-cp312-win_amd64")
    for target in (tmp_path / "bin", tmp_path / "bin/a.dll", tmp_path / "dist"):
        result = linkclash("scan", target)
        assert result.status != 0 and re.search(r"a\.(dll|pyd)", result.stdout + result.stderr), result


@pytest.mark.parametrize("tag", ["cp312-cp312-win_amd64", "py3-none-any"])
def test_a_windows_site_folder_is_not_pure_python(tmp_path, tag):
    site = install(tmp_path / "site-packages", "alpha", {"alpha/_core.cp312-win_amd64.pyd": WINDOWS}, tag=tag)
    result = linkclash("scan", site)
    assert result.status != 0 and "The audit is incomplete" in result.stdout and "pure Python" not in result.stdout


def test_stray_windows_files_are_no_omission(tmp_path, venv, healthy):
    packages = {
        "alpha": (healthy | {"alpha/attach.pyd": WINDOWS, "alpha/attach.dll": WINDOWS}, {}),
        "beta": ({"beta/t64.exe": WINDOWS, "beta/Runtime.dll": WINDOWS}, {"tag": "py3-none-any"}),
    }
    for name, (files, metadata) in packages.items():
        venv.install(name, files, **metadata)
        wheel(tmp_path / "dist", name, files, **metadata)
    for target in (venv, tmp_path / "dist"):
        assert (scan(target).status, scan(target).complete) == (0, True)


def test_apple_double_files_are_ignored(tmp_path, venv, healthy):
    path = wheel(tmp_path / "dist", "alpha", healthy | {"alpha/.__core.so": SIDE_FILE, "._alpha.pth": SIDE_FILE})
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("._alpha-1.0.dist-info", SIDE_FILE)
    venv.install_wheels(path)
    library = elf.shared(tmp_path / "build/liba.so")
    names = [f"dist/._{path.name}", "build/._liba.so", "build/._liba.a", "code/._main.py"]
    write_files(tmp_path, dict.fromkeys(names, SIDE_FILE) | {"code/main.py": "import alpha"})
    layer = {"opt/liba.so": library, "opt/._liba.so": SIDE_FILE}
    for arguments in ([tmp_path / "dist"], [tmp_path / "build"], [venv, "--source", tmp_path / "code"]):
        assert scan(*arguments).findings == []
    assert scan(image(tmp_path / "image", layer)).of("unreadable-object") == []
    assert scan(venv).json["environments"][0]["packages"] == 1


@pytest.mark.parametrize(("version", "notes"), [("3.15", 0), ("3.16", 1)])
def test_a_python_that_is_newer_than_any_known(tmp_path, healthy, version, notes):
    report = scan(install(tmp_path / f"lib/python{version}/site-packages", "alpha", healthy))
    assert report.status == 0 and repr(report).count(f"is for Python {version}") == notes


def test_wheels_that_were_not_tried_together_are_named(tmp_path):
    for name in ("alpha", "beta"):
        for version in range(6):
            wheel(tmp_path, name, {f"{name}.py": ""}, version=str(version))
    assert "was not tried with" in scan(tmp_path).one("unresolved-load")["message"]

"""The sample clashes, rewritten in ordinary ways and really run. A failure is never met with silence."""

import os
import platform
import random
import re
import signal
import textwrap
import zipfile

import pytest

from python import rewrites
from python.rewrites import OPENS, OPENS_UNKNOWN, PATHS, PATHS_UNKNOWN, PLACES, PLACES_UNKNOWN
from support import ROOT, install, scan, write_files

pytestmark = pytest.mark.skipif(
    (platform.system(), platform.machine()) != ("Linux", "x86_64"), reason="the samples are for Linux on x86-64"
)

ALL_PATHS, ALL_OPENS, ALL_PLACES = PATHS | PATHS_UNKNOWN, OPENS | OPENS_UNKNOWN, PLACES | PLACES_UNKNOWN
SEED = int(os.environ.get("REWRITES_SEED", "1"))
MIXTURES = 60
LAYOUTS = ["site-packages", "path file", "no metadata", "CRLF and a mark"]
PLAIN = ("join", "CDLL", "top level", "site-packages")


def choose_rewrites(seed, mixtures):
    """Each ingredient with the plainest of the others, and then random mixtures."""
    tables = [list(ALL_PATHS), list(ALL_OPENS), list(ALL_PLACES), LAYOUTS]
    alone = [(*PLAIN[:at], name, *PLAIN[at + 1 :]) for at, table in enumerate(tables) for name in table]
    chance = random.Random(seed)
    return list(dict.fromkeys(alone + [tuple(map(chance.choice, tables)) for _ in range(mixtures)]))


def members(sample, name):
    with zipfile.ZipFile(next((ROOT / "sample_wheels" / sample).glob(f"{name}-*.whl"))) as archive:
        return {path: archive.read(path) for path in archive.namelist() if ".dist-info/" not in path}


def package_with(path, opening, place):
    """The files of `jitter`, and the program that fails."""
    body = "\n".join(textwrap.dedent(code).strip() for code in (ALL_PATHS[path], ALL_OPENS[opening]))
    text = textwrap.dedent(ALL_PLACES[place])
    text = re.sub(r"^( *)BODY", lambda found: textwrap.indent(body, found[1]), text, flags=re.MULTILINE)
    first, *rest = re.split(r"^--- (.*)\n", text, flags=re.MULTILINE)
    sources = {"__init__.py": first + "\nfrom . import _core\n", **dict(zip(rest[::2], rest[1::2], strict=True))}
    program = sources.pop("run", "import jitter, shader")
    files = {f"jitter/{name}": (code and rewrites.PRELUDE + code) for name, code in sources.items()}
    return members("symbol-capture", "jitter") | rewrites.FILES | files, program


def lay_out(venv, tmp_path, files, layout):
    if layout == "CRLF and a mark":
        files |= {n: ("\ufeff" + t.replace("\n", "\r\n")).encode() for n, t in files.items() if n.endswith(".py")}
    if layout == "path file":
        write_files(venv.site, {"extra.pth": str(install(tmp_path / "extra", "jitter", files))})
    elif layout == "no metadata":
        write_files(venv.site, files)
    else:
        venv.install("jitter", files)


def names_place_in(report, package):
    files = [file for finding in report.of("unresolved-load") for file in finding["files"]]
    return any(f"/{package}/" in file and file.endswith(".py") for file in files)


@pytest.mark.parametrize(("path", "opening", "place", "layout"), choose_rewrites(SEED, MIXTURES))
def test_a_global_load(venv, tmp_path, path, opening, place, layout):
    if (path, layout) in [("metadata", "no metadata"), ("sysconfig", "path file")]:
        layout = "site-packages"  # The package would not find its own library.
    files, program = package_with(path, opening, place)
    lay_out(venv, tmp_path, files, layout)
    venv.install("shader", members("symbol-capture", "shader"))
    result = venv.run(program)
    if "flags" in opening and "--- run" in ALL_PLACES[place]:
        # The extension module is loaded by then, so the flags change nothing.
        assert result.status in (0, -signal.SIGABRT), result
        return
    assert result.status == -signal.SIGABRT, result

    report = scan(venv)
    found = [finding for finding in report.problems if "shader" in finding["packages"]]
    if path in PATHS and opening in OPENS and place in PLACES:
        assert "error" in [finding["severity"] for finding in found], report
    else:
        assert found or names_place_in(report, "jitter"), report


@pytest.mark.parametrize("style", rewrites.IMPORTS)
def test_an_import(venv, style):
    for name in ("planner", "router"):
        source = textwrap.dedent(rewrites.IMPORTS[style]).format(name=name)
        venv.install(name, members("soname-collision", name) | {f"{name}/__init__.py": source})
    assert "undefined symbol: solver_presolve" in venv.imports("planner", "router").stderr

    report = scan(venv)
    (error,) = report.errors
    assert error["bad_order"] == ["planner", "router"] or names_place_in(report, "planner"), report

"""Which environment is meant, and packages that lie where no interpreter is."""

import shutil
import sys

import pytest

from environment import broken
from source.images import Link, image
from support import Venv, call, elf, install, linkclash, needs, program, run, scan, wheel, write, write_files

VERSION = f"python3.{sys.version_info.minor}"


@pytest.fixture
def project(tmp_path):
    Venv(tmp_path / "project/.venv").install("alpha", broken.files())
    write(tmp_path / "project/src/main.py", "")
    return tmp_path / "project"


@pytest.fixture
def tool(tmp_path):
    """As uvx starts it: first on PATH, with nothing activated."""
    own = Venv(tmp_path / "tool")
    own.install("linkclash", {"linkclash/__init__.py": ""})
    return own


def test_a_bare_scan_finds_the_projects_environment(project, tool):
    assert broken.is_caught(scan(cwd=project))
    assert broken.is_caught(scan(cwd=project / "src", env={"PATH": tool.python.parent}))
    assert broken.is_caught(scan(cwd=project, env={"CONDA_PREFIX": tool.path, "CONDA_DEFAULT_ENV": "base"}))


def test_an_active_environment_outranks_the_projects(project, venv):
    venv.install("beta", {"beta.py": ""})
    assert scan(cwd=project, env={"VIRTUAL_ENV": venv.path}).status == 0
    assert scan(cwd=project, env={"PATH": venv.python.parent}).status == 0


def test_an_unnamed_target_with_nothing_but_linkclash(tmp_path, tool):
    for variables in ({"PATH": tool.python.parent}, {"VIRTUAL_ENV": tool.path}):
        report = scan(cwd=tmp_path, env=variables)
        assert report.status == 2 and "holds no package of yours" in report.one("unreadable-object")["message"]
    assert scan(tool).status == 0


def test_uv_run_with_a_package_of_its_own(tmp_path, project):
    write(project / "pyproject.toml", '[project]\nname = "project"\nversion = "1"\nrequires-python = ">=3.8"\n')
    extra = wheel(tmp_path, "linkclash", {"linkclash/__init__.py": ""}, tag="py3-none-any")
    uv = ["run", "--offline", "--no-sync", "--no-config", "--cache-dir", tmp_path / "cache", "--with", extra]
    script = write(tmp_path / "env.py", "import os\nprint(os.environ['VIRTUAL_ENV'])")
    assert call("uv", *uv, script, cwd=project).strip() != str(project / ".venv")
    assert broken.fails(run(needs("uv"), *uv, "python", "-c", "import alpha", cwd=project))
    assert "missing-symbol" in run(needs("uv"), *uv, program(), "scan", cwd=project).stdout


LAYOUTS = {
    "prefix": f"lib/{VERSION}/site-packages",
    "root": f"usr/local/lib/{VERSION}/site-packages",
    "debian-prefix": f"local/lib/{VERSION}/dist-packages",
    "target": ".",
    "layer": "python",
    "versioned-layer": f"python/lib/{VERSION}/site-packages",
    "vendored": "app/vendor",
    "environment": f".tox/py/lib/{VERSION}/site-packages",
}


@pytest.mark.parametrize("place", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("with_program", [False, True])
def test_packages_with_no_interpreter(tmp_path, venv, place, with_program):
    target = tmp_path / "target"
    if place.startswith(".tox"):
        Venv(target / ".tox/py")
    site = install(target / place, "alpha", broken.files())
    if with_program:
        elf.executable(target / "bin/tool")
    assert broken.fails(venv.imports("alpha", env={"PYTHONPATH": site}))
    assert broken.is_caught(scan(target))


def test_a_prefix_with_packages_for_two_pythons(tmp_path):
    install(tmp_path / "lib/python3.9/site-packages", "alpha", broken.files())
    install(tmp_path / "lib/python3.11/site-packages", "beta", {"beta.py": ""})
    report = scan(tmp_path)
    assert broken.is_caught(report) and len(report.json["environments"]) == 2


def test_a_prefix_with_programs_of_its_own(tmp_path):
    gone = elf.shared(tmp_path / "libgone.so")
    elf.executable(tmp_path / "prefix/bin/tool", needs=[gone])
    install(tmp_path / f"prefix/lib/{VERSION}/site-packages", "beta", {"beta.py": ""})
    assert "libgone.so" in run(tmp_path / "prefix/bin/tool").stderr
    assert "libgone.so" in scan(tmp_path / "prefix").one("missing-library")["message"]


def test_a_prefix_that_links_to_a_python_elsewhere(tmp_path):
    install(tmp_path / f"lib/{VERSION}/site-packages", "alpha", broken.files())
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python3").symlink_to(sys.executable)
    assert "alpha" in {name for finding in scan(tmp_path).errors for name in finding["packages"]}


@pytest.mark.parametrize(
    "place", ["opt/python", "app/site-packages", "root/.cache/pypoetry/virtualenvs/a/site-packages"]
)
def test_an_images_site_folder_that_no_interpreter_claims(tmp_path, place):
    gone = elf.shared(tmp_path / "libgone.so", "int gone(void) { return 1; }")
    core = elf.extension(tmp_path / "_core.so", "int gone(void);", init="gone();", needs=[gone])
    root = tmp_path / "root"
    install(root / place, "alpha", {"alpha/__init__.py": "from . import _core", "alpha/_core.so": core})
    write(root / f"usr/local/lib/{VERSION}/os.py", "")
    elf.executable(root / f"usr/local/bin/{VERSION}")
    files = {str(path.relative_to(root)): path for path in root.rglob("*") if path.is_file()}
    report = scan(image(tmp_path / "image", files | {"usr/local/bin/python3": Link(VERSION)}))
    (finding,) = [finding for finding in report.errors if "libgone.so" in finding["message"]]
    assert finding["packages"] == ["alpha"] and place in finding["environment"]


def test_a_package_that_was_copied_into_place(tmp_path, venv):
    library = elf.shared(tmp_path / "libneedy.so", "int gone(void); int needy(void) { return gone(); }")
    code = "import ctypes, os\nctypes.CDLL(os.path.dirname(__file__) + '/libneedy.so')"
    write_files(venv.site, {"alpha/__init__.py": code, "alpha/libneedy.so": library})
    assert broken.fails(venv.imports("alpha"))
    assert broken.is_caught(scan(venv))


def test_a_package_that_is_a_link_below_the_top(tmp_path, venv):
    venv.install("alpha", broken.files("space/"))
    shutil.move(venv.site / "space/alpha", tmp_path / "store")
    (venv.site / "space/alpha").symlink_to(tmp_path / "store")
    assert broken.fails(venv.imports("space.alpha"))
    assert broken.is_caught(scan(venv))


@pytest.mark.parametrize("suffix", [".abi3t.so", ".abi3-x86_64-linux-gnu.so", ".abi3t-x86_64-linux-gnu.so"])
@pytest.mark.parametrize("entry_point", ["PyInit__core", "PyModExport__core"])
def test_the_modules_of_python_3_15(tmp_path, suffix, entry_point):
    core = elf.shared(tmp_path / "core.so", f"int gone(void); int {entry_point}(void) {{ return gone(); }}", soname="")
    files = {"alpha/__init__.py": "", f"alpha/_core{suffix}": core}
    install(tmp_path / "new/lib/python3.15/site-packages", "alpha", files)
    install(tmp_path / "old/lib/python3.14/site-packages", "alpha", files)
    assert scan(tmp_path / "new").one("missing-symbol")["packages"] == ["alpha"]
    assert "no module" in linkclash("simulate", tmp_path / "old", "--import", "alpha._core").stderr


@pytest.mark.parametrize(
    ("stable", "exact", "groups"),
    [("abi3t", "cp315t", 1), ("abi3.abi3t", "cp315t", 1), ("abi3.abi3t", "cp315", 1), ("abi3", "cp315t", 2)],
)
def test_wheels_for_the_stable_abis_meet_those_that_fit(tmp_path, stable, exact, groups):
    wheel(tmp_path, "alpha", {"alpha.py": ""}, tag=f"cp315-{stable}-manylinux_2_28_x86_64")
    wheel(tmp_path, "beta", {"beta.py": ""}, tag=f"cp315-{exact}-manylinux_2_28_x86_64")
    assert len(scan(tmp_path).json["environments"]) == groups

"""A configuration and a rule folder that use every key of release 0.1.0 keep their effect."""

import shutil
from pathlib import Path

import pytest

from compat.clashes import GLOBAL, package
from compat.interface import make_project
from support import Venv, elf, linkclash, scan, write

STORED = Path(__file__).parent / "0.1.0/project"
WIDGET = """
const char* widget_version(void) { return "VERSION"; }
int widget_open(void) { return 0; }
const char* widget_messages[] = {"widget: corrupt page table", "WIDGET_CACHE_SIZE"};
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = make_project(shutil.copytree(STORED, tmp_path_factory.mktemp("user") / "project"))
    venv = Venv(folder / ".venv")
    threads = elf.shared(folder / "built/libwidget_threads.so", "int widget_spawn(void) { return 0; }")
    for name, version in (("old", "1.9.0"), ("new", "2.7.1")):
        widget = elf.shared(folder / f"built/libwidget.so.{version[0]}", WIDGET.replace("VERSION", version))
        package(venv, name, bundles=[widget, threads], needs=[widget])
    package(venv, "hidden", python="")
    package(venv, "outside", needs=[elf.shared(folder / "built/libdriver.so.1")], python=GLOBAL)
    venv.install("junk", {"junk/__init__.py": "from . import _core", "junk/_core.so": threads.read_bytes()[:700]})
    return folder


@pytest.mark.parametrize("file", ["linkclash.toml", "pyproject.toml"])
def test_the_configuration(project, file):
    report = scan("--config", file, cwd=project)

    assert (report.status, report.complete) == (1, True)
    assert {(finding["rule"], finding["severity"]) for finding in report.problems} == {
        ("symbol-capture", "warning"),
        ("forbidden-library", "error"),
        ("multiple-copies", "warning"),
        ("library-version", "error"),
        ("forbidden-export", "error"),
        ("incompatible-libraries", "error"),
        ("expired-ignore", "warning"),
    }
    assert report.one("symbol-capture")["location"]["file"].endswith("test_shader.py")


def test_the_configuration_of_an_image(project):
    assert linkclash("scan", "--config", "image.toml", cwd=project).status == 0


def test_a_library(project):
    components = linkclash("inventory", "--format", "json", cwd=project).json["components"]
    found = {(item["package"], item["version"]) for item in components if item["name"] == "widget"}
    assert found >= {("old", "1.9.0"), ("new", "2.7.1")}


def test_the_hints(project):
    def simulated(module):
        return linkclash("simulate", "--import", module, "--format", "json", cwd=project).stdout

    assert "hidden/_core.so" in simulated("hidden")
    assert "new/libwidget_threads.so" in simulated("new")


def test_a_rules_manual(project):
    assert "Ask the build team" in linkclash("explain", "soname-collision", "--rules", "rules", cwd=project).stdout


def test_a_crash_pattern(project):
    log = write(project / "own.log", "worker-3> solver entry solver_presolve is unknown\n")

    def status(*options):
        return linkclash("triage", log, "wheels/soname-collision", "--no-config", *options, cwd=project).status

    assert (status(), status("--rules", "rules")) == (0, 1)

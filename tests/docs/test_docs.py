"""Runs the commands that the manual shows, in a small project that has what they name."""

import re
import shlex
import shutil

import pytest

from check.packages import native_package
from support import ROOT, Venv, elf, linkclash, wheel, write, write_files

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEEDS_AN_ENGINE = re.compile(r"\b(docker|podman|registry):")
NEEDS_UV = re.compile(r"requirements\.txt|uv\.lock|--against")
UV_LOCK = 'version = 1\n[[package]]\nname = "torch"\nversion = "2"\nsource = { registry = "index" }\n'
MINE = "cp312-cp312-manylinux_2_28_x86_64"


def commands_in(page):
    for block in re.findall(r"^```(?:sh|console)\n(.*?)^```", page.read_text(), re.M | re.S):
        yield from re.findall(r"^(?:\$ )?linkclash (.*?)(?: [|<>#].*)?$", block, re.M)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    venv = Venv(folder / ".venv")
    gomp = elf.shared(folder / "scratch/libgomp.so.1")
    for name in ("onnx", "sklearn"):
        native_package(venv, name, bundles=[gomp])
    core = elf.extension(folder / "scratch/_C.so")
    venv.install("torch", {"torch/__init__.py": "from . import _C", "torch/_C.so": core})
    wheel(folder / "dist", "mine", {"mine/__init__.py": "from . import _C", "mine/_C.so": core}, tag=MINE)
    elf.shared(folder / "build/libengine.so")
    files = {"tests/test_a.py": "import torch", "src/app.py": "", "job.log": "Segmentation fault\n", "train.py": ""}
    write_files(folder, files)
    shutil.copytree(ROOT / "docs/example-rules", folder / "my-rules")
    write_files(folder, {"requirements.txt": "torch\n", "main.txt": "torch\n", "uv.lock": UV_LOCK})
    write(folder / "main.json", linkclash("scan", "build", "--format", "json", cwd=folder).stdout)
    linkclash("scan", ".venv", "--write-baseline", "linkclash-baseline.json", cwd=folder)
    return folder


@pytest.mark.parametrize("command", sorted({command for page in PAGES for command in commands_in(page)}))
def test_a_command_of_the_manual_works(project, command):
    # With nothing on PATH, no command can reach an engine or a registry.
    env = {"VIRTUAL_ENV": project / ".venv", "PATH": project / "nothing"}
    words = shlex.split(re.sub("sample_wheels|docs/example-rules", rf"{ROOT}/\g<0>", command))
    result = linkclash(*words, cwd=project, env=env)

    if NEEDS_AN_ENGINE.search(command):
        assert re.search("docker|podman|skopeo", result.stderr), result
    elif NEEDS_UV.search(command):
        assert "linkclash[uv]" in result.stderr, result
    elif "image.tar" in command:
        assert "image.tar" in result.stderr, result
    else:
        assert result.status in (0, 1), result


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())

    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []

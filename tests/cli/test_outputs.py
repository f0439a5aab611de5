"""The files that a command writes are checked first, and are never its input."""

import shutil

import pytest

from report.targets import CLASH, HEALTHY
from source.images import image
from support import elf, linkclash, write

FORMATS = ["text", "concise", "json", "sarif", "github", "gitlab", "junit", "markdown", "html"]


def refuses(victim, *arguments, **options):
    before = victim.read_bytes()
    result = linkclash(*arguments, **options)
    return (result.status, result.stdout, victim.read_bytes()) == (2, "", before) and "is audited" in result.stderr


@pytest.mark.parametrize("flag", ["--output=json=", "--write-baseline="])
@pytest.mark.parametrize("named", ["file", "folder", "folder of links"])
@pytest.mark.parametrize("link", [None, "symlink_to", "hardlink_to"])
def test_a_target_is_never_overwritten(tmp_path, flag, named, link):
    output = victim = next(shutil.copytree(HEALTHY, tmp_path / "dist").glob("*.whl"))
    if link:
        output = tmp_path / "report.json"
        getattr(output, link)(victim)
    (tmp_path / "links").mkdir()
    (tmp_path / "links" / victim.name).symlink_to(victim)
    target = {"file": victim, "folder": victim.parent, "folder of links": tmp_path / "links"}[named]
    assert refuses(victim, "scan", target, f"{flag}{output}")


def test_nor_is_any_other_input(tmp_path, venv):
    script, notes = write(tmp_path / "src/main.py", ""), write(tmp_path / "src/notes.txt", "mine")
    for victim in script, notes:
        assert refuses(victim, "scan", HEALTHY, "--source", script.parent, f"--output=text={victim}")
    data = venv.install("alpha", {"alpha/data.json": "{}"}) / "alpha/data.json"
    assert refuses(data, "scan", venv.python, f"--output=json={data}")
    assert refuses(data, "scan", f"--output=json={data}", env={"VIRTUAL_ENV": venv.path})
    index = image(tmp_path / "image", {"app": elf.executable(tmp_path / "app")}) / "index.json"
    assert refuses(index, "scan", f"oci-dir:{index.parent}", f"--output=json={index}")
    saved = write(tmp_path / "old.json", linkclash("scan", HEALTHY, "--format=json").stdout)
    assert refuses(saved, "diff", saved, HEALTHY, f"--output=json={saved}")


@pytest.mark.parametrize("sample", [CLASH, HEALTHY])
def test_reports_may_be_kept_in_the_audited_folder(tmp_path, sample):
    folder = shutil.copytree(sample, tmp_path / "dist")
    for flags in [f"--output={name}={name}.out" for name in FORMATS], ["--write-baseline=baseline.json"]:
        first, second = (linkclash("scan", ".", *flags, cwd=folder) for _ in range(2))
        assert first.status == second.status != 2, second


@pytest.mark.parametrize("flag", ["--output=json=", "--write-baseline="])
@pytest.mark.parametrize("path", ["absent/report.json", ".", "file/report.json"])
def test_a_path_that_cannot_be_written_stops_the_run_before_the_audit(tmp_path, flag, path):
    write(tmp_path / "file", "")
    result = linkclash("scan", "no-such-target", f"{flag}{path}", cwd=tmp_path)
    assert result.status == 2 and result.stderr.startswith(f"error: cannot write {path}: ")


def test_two_reports_cannot_share_a_file(tmp_path):
    result = linkclash("scan", HEALTHY, "--output=json=out", "--output=html=./out", cwd=tmp_path)
    assert result.status == 2 and "written twice" in result.stderr

"""`scan --source --fix` on the sample in which `import jitter, shader` aborts."""

import pytest

from support import ROOT, call, linkclash, run, write

SCRIPT = '"""Draws."""\n\nfrom __future__ import annotations\n\nimport jitter\nimport shader\n\nprint(jitter, shader)\n'


@pytest.fixture
def fix(venv, tmp_path):
    for folder in ("symbol-capture", "openmp-linux"):
        venv.install_wheels(*(ROOT / "sample_wheels" / folder).glob("*.whl"))
    return lambda *more: linkclash("scan", venv, "--source", "app", "--fix", *more, cwd=tmp_path)


def test_the_fixed_program_runs_and_survives_ruff(venv, tmp_path, fix):
    script = write(tmp_path / "app/main.py", SCRIPT)
    assert run(venv.python, script).status == -6

    assert fix().status == 0
    call("ruff", "check", "--isolated", "--no-cache", "--select", "I,F401", "--fix", "--exit-zero", script)
    assert run(venv.python, script).status == 0

    fixed = script.read_bytes()
    assert (fix().status, script.read_bytes()) == (0, fixed)


@pytest.mark.parametrize(
    "saved",
    [
        SCRIPT.replace("\n", "\r\n").encode(),
        b"\xef\xbb\xbf" + b"import jitter\nimport shader",
        "# coding: latin-1\nimport jitter  # caf\xe9\nimport shader\n".encode("latin-1"),
    ],
    ids=["CRLF", "BOM", "Latin-1"],
)
def test_the_file_stays_as_it_was_saved(venv, tmp_path, fix, saved):
    script = write(tmp_path / "app/main.py", saved)
    script.chmod(0o750)
    fix()
    fixed = script.read_bytes()

    assert run(venv.python, script).status == 0
    assert all(line in fixed for line in saved.removeprefix(b"\xef\xbb\xbf").splitlines(keepends=True))
    assert fixed.startswith(saved[:3])
    assert fixed.count(b"\r\n") == (fixed.count(b"\n") if b"\r" in saved else 0)
    assert script.stat().st_mode & 0o777 == 0o750


def test_diff_changes_nothing_and_applies(venv, tmp_path, fix):
    script = write(tmp_path / "app/main.py", SCRIPT)
    result = fix("--diff")
    assert (result.status, script.read_text()) == (1, SCRIPT)

    call("git", "apply", "-p0", "--unidiff-zero", cwd=tmp_path, stdin=result.stdout)
    assert run(venv.python, script).status == 0


def test_a_clash_that_no_order_cures_is_left(tmp_path, fix):
    script = write(tmp_path / "app/main.py", "import fastdot\nimport fastsum\n")
    result = fix()

    assert (result.status, script.read_text()) == (1, "import fastdot\nimport fastsum\n")
    assert "no order of imports cures this" in result.stderr

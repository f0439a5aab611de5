"""`scan --source`: a hazard counts where the user's own code triggers it."""

import json
import re

import pytest

from support import ROOT, call, scan, write, write_files


@pytest.fixture
def clashing(venv):
    """`import jitter, shader` aborts."""
    venv.install_wheels(*(ROOT / "sample_wheels/symbol-capture").glob("*.whl"))
    return venv


def test_the_line_that_completes_the_bad_order_is_reported(clashing, tmp_path):
    files = {"main.py": "import os\nimport jitter\nimport helper\n", "helper.py": "import os\n\nimport shader\n"}
    project = write_files(tmp_path / "project", files)

    finding = scan(clashing, "--source", project / "main.py").one("symbol-capture")
    assert (finding["severity"], finding["location"]) == ("error", {"file": str(project / "helper.py"), "line": 3})


@pytest.mark.parametrize("code", ["import shader\nimport jitter\n", "import jitter\n"], ids=["avoided", "unreached"])
def test_a_hazard_that_the_code_does_not_meet_is_a_note(clashing, tmp_path, code):
    report = scan(clashing, "--source", write(tmp_path / "main.py", code))

    assert (report.status, report.one("symbol-capture")["severity"]) == (0, "note")


def test_the_advised_fix_survives_ruff(clashing, tmp_path):
    script = write(tmp_path / "main.py", "import jitter\nimport shader\n\nprint(jitter)\n")
    fix = scan(clashing, "--source", script).one("symbol-capture")["fix"]
    script.write_text("\n".join([*re.findall("`(.*?)`", fix), script.read_text()]))
    call("ruff", "check", "--isolated", "--no-cache", "--select", "I,F401", "--fix", "--exit-zero", script)

    assert clashing.run(script.read_text()).status == 0
    assert scan(clashing, "--source", script).status == 0


def test_test_files_share_a_process_and_scripts_do_not(clashing, tmp_path):
    scripts = write_files(tmp_path / "scripts", {"a.py": "import jitter", "b.py": "import shader"})
    tests = write_files(tmp_path / "tests", {"test_a.py": "import jitter", "test_b.py": "import shader"})

    assert scan(clashing, "--source", scripts).status == 0
    assert scan(clashing, "--source", tests).errors[0]["location"]["file"] == str(tests / "test_b.py")


def test_a_notebook(clashing, tmp_path):
    cells = [{"cell_type": "code", "source": ["%time\n", f"import {name}\n"]} for name in ("jitter", "shader")]
    notebook = write(tmp_path / "study.ipynb", json.dumps({"cells": cells, "nbformat": 4}))

    assert scan(clashing, "--source", notebook).errors[0]["location"]["file"] == str(notebook)


def test_a_notebook_finding_names_the_line_of_its_file(clashing, tmp_path):
    cells = [{"cell_type": "code", "source": ["x = 1\n", f"import {name}\n"]} for name in ("jitter", "os", "shader")]
    text = json.dumps({"cells": cells, "nbformat": 4}, indent=1)
    line = scan(clashing, "--source", write(tmp_path / "study.ipynb", text)).errors[0]["location"]["line"]

    assert "import shader" in text.splitlines()[line - 1]

import json
import shlex

import pytest

from support import ROOT, linkclash, write_files


@pytest.fixture
def isolate(venv, tmp_path):
    """`import jitter, shader` aborts, and so do fastdot and fastsum in either order."""
    for folder in ("symbol-capture", "openmp-linux"):
        venv.install_wheels(*(ROOT / "sample_wheels" / folder).glob("*.whl"))

    def run(files, output="json"):
        project = write_files(tmp_path / "project", files)
        return linkclash("isolate", venv, "--source", ".", "--format", output, cwd=project)

    return run


def test_files_with_no_conflict_share_one_process(isolate):
    result = isolate({"test_a.py": "import jitter", "test_b.py": "import fastdot", "helper.py": "import fastsum"})

    assert (result.status, result.json["groups"]) == (0, [["test_a.py", "test_b.py"]])


def test_an_order_is_preferred_to_a_process(isolate):
    answer = isolate({"test_a.py": "import jitter", "test_b.py": "import shader"}).json

    assert (answer["groups"], answer["import_first"]) == ([["test_b.py", "test_a.py"]], [["shader"]])


def test_an_import_inside_a_test_comes_after_all_collection(isolate):
    answer = isolate({"test_a.py": "import jitter", "test_b.py": "def test():\n    import shader"}).json

    assert answer["groups"] == [["test_a.py"], ["test_b.py"]]


def test_a_conftest_comes_before_every_test_file(isolate):
    answer = isolate({"sub/conftest.py": "import jitter", "sub/test_a.py": "", "test_b.py": "import shader"}).json

    assert answer["groups"] == [["sub/test_a.py"], ["test_b.py"]]


def test_loads_are_followed_through_conftest_helpers_and_importorskip(isolate, venv, tmp_path):
    files = {
        "dots/conftest.py": "import fastdot",
        "dots/test_a.py": "",
        "helper.py": "import fastsum",
        "test_b.py": "import helper",
        "test_c.py": "import pytest\npytest.importorskip('fastdot')",
        "test_d.py": "import jitter",
        "test_e.py": "import shader",
    }
    groups = isolate(files).json["groups"]

    assert len(groups) == 2
    [with_sums] = [group for group in groups if "test_b.py" in group]
    assert not {"dots/test_a.py", "test_c.py"} & set(with_sums)


def test_a_file_that_conflicts_with_itself_is_reported_and_kept_apart(isolate):
    result = isolate({"test_a.py": "import fastdot\nimport fastsum", "test_b.py": ""})

    assert (result.status, result.json["groups"]) == (1, [["test_a.py"], ["test_b.py"]])
    [conflict] = result.json["conflicts"]
    assert (conflict["remedy"], conflict["finding"]["location"]["line"]) == ("none", 2)


def test_command_lines_and_the_matrix_quote_file_names(isolate):
    files = {"test_$a b.py": "import fastdot", "test_c.py": "import fastsum"}

    commands = isolate(files, "pytest").stdout.splitlines()
    assert commands == ["pytest 'test_$a b.py'", "pytest test_c.py"]
    [matrix] = isolate(files, "matrix").stdout.splitlines()
    assert [shlex.split(job["files"]) for job in json.loads(matrix)["include"]] == [["test_$a b.py"], ["test_c.py"]]
    assert "test_$a b.py cannot share a process with test_c.py" in isolate(files, "text").stdout


def test_a_folder_with_no_tests_is_refused(isolate):
    result = isolate({"helper.py": ""})

    assert (result.status, "holds no file named test_*.py" in result.stderr) == (2, True)

"""`pytest --linkclash` on the sample wheels, which really crash."""

import importlib.util
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

from report.targets import incomplete, unfollowed
from support import ROOT, program, run, write, write_files

BORROWED = [
    "pytest",
    "_pytest",
    "py",
    "pluggy",
    "iniconfig",
    "packaging",
    "pygments",
    "xdist",
    "execnet",
    "pytest_cov",
    "coverage",
]
LOGS_PID = "import os\n\ndef note():\n    with open('pids', 'a') as file:\n        print(os.getpid(), file=file)\n"


def uses(module, *tests):
    bodies = "".join(f"def test_{name}():\n    pids.note()\n    assert {name != 'fails'}\n" for name in tests)
    return f"import pids\nimport {module}\n{bodies}"


CLASHING = {"test_a.py": uses("fastdot", "one", "two"), "test_b.py": uses("fastsum", "three")}


@pytest.fixture
def suite(venv, tmp_path):
    for folder in ("symbol-capture", "openmp-linux", "double-free"):
        venv.install_wheels(*(ROOT / "sample_wheels" / folder).glob("*.whl"))
    borrowed = tmp_path / "borrowed"
    borrowed.mkdir()
    (borrowed / "linkclash").symlink_to(ROOT / "python/linkclash")
    for name in BORROWED:
        origin = Path(importlib.util.find_spec(name).origin)
        place = origin.parent if origin.name == "__init__.py" else origin
        (borrowed / place.name).symlink_to(place)
    write(borrowed / "pluggy-1.dist-info/METADATA", "Name: pluggy\nVersion: 1\n")
    write(venv.site / "borrowed.pth", f"{borrowed}\n")
    write(venv.site / "pids.py", LOGS_PID)
    project = tmp_path / "project"

    def pytest_on(files, *arguments, plugin=True):
        write_files(project, {"pytest.ini": "", **files})
        env = {
            "LINKCLASH": program(),
            "PYTEST_PLUGINS": "linkclash.pytest_plugin",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        options = ["--linkclash"] if plugin else []
        return run(venv.python, "-m", "pytest", *options, *arguments, cwd=project, env=env)

    pytest_on.processes = lambda: len(set((project / "pids").read_text().split()))
    pytest_on.project = project
    return pytest_on


def test_a_suite_that_dies_passes_in_two_processes_with_one_report(suite):
    files = {**CLASHING, "test_c.py": uses("os", "four")}
    assert suite(files, plugin=False).status == -6

    result = suite(files, "--junitxml=out.xml")
    assert (result.status, suite.processes()) == (0, 2)
    assert "4 passed" in result.stdout
    names = {case.get("name") for case in ElementTree.parse(suite.project / "out.xml").iter("testcase")}
    assert names == {"test_one", "test_two", "test_three", "test_four"}


@pytest.mark.parametrize("second", ["os", "shader"], ids=["no conflict", "an order is enough"])
def test_no_process_is_added_unless_one_is_needed(suite, second):
    parent = f"import os\ndef test_parent():\n    assert os.getppid() == {os.getpid()}\n"
    result = suite({"test_a.py": uses("jitter", "one"), "test_b.py": uses(second, "two"), "test_c.py": parent})

    assert (result.status, "3 passed" in result.stdout) == (0, True)


def test_conftest_files_that_clash_are_kept_apart(suite):
    files = {
        "test_dots/conftest.py": "import fastdot",
        "test_dots/test_a.py": uses("os", "one"),
        "test_sums/conftest.py": "import fastsum",
        "test_sums/test_b.py": uses("os", "two"),
    }

    assert suite(files, plugin=False).status == -6
    assert "2 passed" in suite(files).stdout


def test_selection_works_as_usual(suite):
    marked = "import pytest\n@pytest.mark.skip\ndef test_skipped(): pass\n"
    files = {**CLASHING, "test_c.py": marked}

    assert "1 passed, 3 deselected" in suite(files, "-k", "three").stdout
    assert "1 skipped, 3 deselected" in suite(files, "-m", "skip").stdout
    assert "2 passed in" in suite(files, "test_a.py::test_two", "test_b.py").stdout
    assert suite(files, "-k", "nothing").status == pytest.ExitCode.NO_TESTS_COLLECTED
    assert "test_b.py::test_three" in suite(files, "--collect-only", "-q").stdout


def test_x_stops_every_group(suite):
    result = suite({**CLASHING, "test_a.py": uses("fastdot", "fails", "two")}, "-x")

    assert (result.status, "1 failed in" in result.stdout, "assert False" in result.stdout) == (1, True, True)


def test_an_error_in_collection_stops_the_run_as_usual(suite):
    result = suite({**CLASHING, "test_c.py": "import absent"})

    assert (result.status, "No module named 'absent'" in result.stdout) == (pytest.ExitCode.INTERRUPTED, True)


def test_a_crash_fails_the_running_test_and_the_others_still_run(suite):
    crashes = "import fastdot\ndef test_crash():\n    import fastsum\ndef test_after(): pass\n"
    result = suite({"test_a.py": crashes, "test_b.py": uses("os", "one")})

    assert result.status == 1
    for expected in ("FAILED test_a.py::test_crash", "SIGABRT", "OMP: Error #15", "openmp-duplicate-runtime"):
        assert expected in result.stdout
    assert "1 failed, 2 passed" in result.stdout


def test_a_crash_on_import_fails_that_file_alone(suite):
    result = suite({"test_a.py": "import fastdot, fastsum", "test_b.py": uses("os", "one")})

    assert (result.status, "1 passed, 1 error" in result.stdout, "OMP: Error #15" in result.stdout) == (1, True, True)


def test_a_crash_at_exit_fails_the_run(suite):
    result = suite({"test_a.py": uses("indexer, store", "one")})

    assert (result.status, "1 failed, 1 passed" in result.stdout) == (1, True)
    assert "at exit" in result.stdout
    assert "double-initialization" in result.stdout


def test_xdist_workers_stay_within_one_group(suite):
    files = {**CLASHING, "test_d.py": uses("jitter", "four"), "test_e.py": uses("shader", "five")}
    result = suite(files, "-p", "xdist.plugin", "-n", "2")

    assert (result.status, "5 passed" in result.stdout) == (0, True)


def test_lf_reruns_only_what_failed(suite):
    files = {**CLASHING, "test_b.py": uses("fastsum", "three", "fails")}

    assert "1 failed, 3 passed" in suite(files).stdout
    assert "= 1 failed in" in suite(files, "--lf").stdout


def test_sw_goes_on_from_the_failure(suite):
    files = {**CLASHING, "test_a.py": uses("fastdot", "one", "fails")}
    assert "1 failed, 1 passed" in suite(files, "--sw").stdout

    mended = files["test_a.py"].replace("False", "True")  # Of another size, or the cached code is used.
    assert "= 2 passed in" in suite({"test_a.py": mended}, "--sw").stdout


def test_coverage_is_merged(suite):
    files = {
        "app.py": "def one():\n    return 1\ndef two():\n    return 2\n",
        "test_a.py": "import fastdot, app\ndef test_one(): app.one()",
        "test_b.py": "import fastsum, app\ndef test_two(): app.two()",
    }
    result = suite(files, "-p", "pytest_cov.plugin", "--cov=app", "--cov-fail-under=100")

    assert (result.status, result.stdout.count("TOTAL"), "100%" in result.stdout) == (0, 1, True)


def test_what_was_not_checked_is_said_and_an_unread_file_fails_the_run(suite, venv, tmp_path):
    files = {"test_a.py": uses("os", "one")}
    venv.install_wheels(unfollowed(tmp_path))
    result = suite(files)
    assert result.status == 0 and "0 files unread, 1 place not followed" in result.stdout

    venv.install_wheels(incomplete(tmp_path))
    result = suite(files)
    assert result.status == 2 and "1 passed" in result.stdout and "torn/_core.so" in result.stdout
    assert suite(files, "--linkclash-allow-incomplete").status == 0
    assert suite({"test_a.py": uses("os", "fails")}).status == 1

"""The user's own scripts, tests and notebooks."""

import json

import pytest

from python.facts import Analysis
from support import write, write_files


@pytest.fixture
def analyse(venv, native):
    venv.install("pkg", {"pkg/__init__.py": "", **native})
    return lambda *paths: Analysis(venv, *(word for path in paths for word in ("script", path)))


def test_a_script_is_main_and_sees_its_folder(analyse, tmp_path):
    files = {
        "run.py": "import helper\nif __name__ == '__main__':\n    import pkg._extra",
        "helper.py": "import pkg._core",
    }
    script = write_files(tmp_path / "project", files) / "run.py"
    assert analyse(script).loads(script) == ["_core", "_extra"]


def test_conftest_files_run_first_from_the_root_down(analyse, tmp_path):
    opens = "import ctypes, pkg\nctypes.CDLL(pkg.__path__[0] + '/lib/{}')"
    files = {
        "conftest.py": opens.format("libb.so.1"),
        "project/pyproject.toml": "",
        "project/conftest.py": "import pkg._extra",
        "project/tests/conftest.py": opens.format("liba.so"),
        "project/tests/test_a.py": "import pkg._core\nif __name__ == '__main__':\n    "
        + opens.format("libb.so.1").replace("\n", ";"),
    }
    test = write_files(tmp_path / "outer", files) / "project/tests/test_a.py"
    assert analyse(test).loads(test) == ["_extra", "liba", "_core"]


def test_each_folder_has_its_own_helpers(analyse, tmp_path):
    files = {
        "setup.cfg": "",
        "one/test_a.py": "import helper",
        "one/helper.py": "import pkg._core",
        "two/test_b.py": "import helper",
        "two/helper.py": "import pkg._extra",
        "three/__init__.py": "",
        "three/test_c.py": "from .helper import x",
        "three/helper.py": "import pkg._extra, pkg._core",
    }
    root = write_files(tmp_path / "project", files)
    tests = [root / name for name in files if "test_" in name]
    analysis = analyse(*tests)
    assert [analysis.loads(test) for test in tests] == [["_core"], ["_extra"], ["_extra", "_core"]]


def test_imports_in_functions_are_later(analyse, tmp_path):
    source = """
        import pytest, helper
        pytest.importorskip("pkg")
        class TestThings:
            async def test_one(self, flag):
                if flag:
                    pytest.importorskip("pkg._core")
                else:
                    def inner():
                        import json
    """
    test = (
        write_files(tmp_path / "project", {"test_a.py": source, "helper.py": "def f():\n    import pkg._extra"})
        / "test_a.py"
    )
    analysis = analyse(test)
    assert analysis.loads(test) == []
    assert analysis.later(test) == ["pkg._core", "json", "pkg._extra"]
    assert analysis.module(test)["later"][0]["line"] == 6


@pytest.mark.parametrize(
    ("code", "forks"),
    [
        ("os.fork()", True),
        ("mp.get_context('fork').Pool()", True),
        ("mp.get_context('spawn').Pool()", False),
        ("mp.set_start_method('fork'); mp.Process()", True),
        ("mp.set_start_method('spawn'); mp.Process()", False),
        ("futures.ProcessPoolExecutor(mp_context=mp.get_context('fork'))", True),
        ("futures.ThreadPoolExecutor()", False),
    ],
)
def test_forks(analyse, tmp_path, code, forks):
    script = write(
        tmp_path / "run.py", f"import os, multiprocessing as mp\nfrom concurrent import futures\ndef f(): {code}"
    )
    assert ("fork" in analyse(script).later(script)) == forks


def test_a_notebook_with_magics(analyse, tmp_path):
    cells = [
        ("markdown", ["import pkg._extra"]),
        ("code", ["%%bash\n", "import pkg._extra"]),
        ("code", ["!pip install pkg\n", "files = !ls\n", "len?\n", "%env A=1\n", "def f():\n", "    import json"]),
        ("code", ["%%time\n", "if True:\n", "    %time import pkg._core"]),
    ]
    notebook = {"cells": [{"cell_type": kind, "outputs": [], "source": lines} for kind, lines in cells]}
    path = write(tmp_path / "study.ipynb", json.dumps(notebook, indent=1))
    analysis = analyse(path)
    module = analysis.module(path)
    assert (analysis.loads(path), analysis.later(path), module["problem"]) == (["_core"], ["json"], "")
    assert "pkg._core" in path.read_text().splitlines()[module["at_import"][-1]["line"] - 1]
    assert [each["value"] for each in module["at_import"] if each["kind"] == "variable"] == ["1"]


def test_a_damaged_notebook_is_noted(analyse, tmp_path):
    path = write(tmp_path / "study.ipynb", '{"cells": [')
    assert "not a notebook" in analyse(path).module(path)["problem"]

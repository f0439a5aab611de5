"""The Python package, on the program that was just built."""

import sys

import pytest

import linkclash
from report.targets import incomplete, unfollowed
from support import ROOT, program, run, wheel

SAMPLES = ROOT / "sample_wheels"
COLLISION = SAMPLES / "soname-collision"


@pytest.fixture(autouse=True)
def built_program(monkeypatch):
    monkeypatch.setenv("LINKCLASH", str(program()))


def test_a_clash_is_a_typed_finding():
    report = linkclash.scan(COLLISION)
    (finding,) = report.errors
    assert (report.passed, report.complete) == (False, True)
    assert str(finding).startswith("error[soname-collision]: ")
    assert sorted(finding.packages) == ["planner", "router"]
    assert (finding.bad_order, finding.safe_order) == (("planner", "router"), ("router", "planner"))


def test_a_healthy_pair_passes():
    report = linkclash.scan(*(SAMPLES / "healthy").glob("*.whl"), fail_on="warning")
    assert report.passed
    assert report.errors == report.warnings == ()


def test_one_string_counts_as_a_list_of_one():
    assert linkclash.scan(COLLISION, ignore="soname-collision").passed
    assert not linkclash.scan(COLLISION, select=["soname-collision"]).passed


def test_every_keyword_is_an_option_of_the_program(venv, tmp_path):
    venv.install_wheels(*COLLISION.glob("*.whl"))
    script = tmp_path / "project/main.py"
    script.parent.mkdir()
    script.write_text("import planner, router")
    options = {"sources": script, "python_path": [script.parent], "env": {"A": "b=c"}, "provided": ["libx.so*"]}
    baseline = tmp_path / "baseline.json"
    assert linkclash.scan(venv, **options, exclude=["*/x"], arguments=["--write-baseline", baseline]).raw["schema"] == 1
    assert not linkclash.scan(venv, **options).passed
    assert linkclash.scan(venv, **options, baseline=baseline).passed


def test_no_target_means_this_interpreter(venv):
    venv.install_wheels(*COLLISION.glob("*.whl"))
    result = venv.run("import linkclash; print(linkclash.scan().errors[0].rule)", env={"PYTHONPATH": ROOT / "python"})
    assert result.stdout == "soname-collision\n", result


def test_an_incomplete_audit_does_not_pass(tmp_path):
    truncated = program().read_bytes()[:200]
    report = linkclash.scan(wheel(tmp_path, "cut", {"cut/__init__.py": "from . import _a", "cut/_a.so": truncated}))
    assert (report.passed, report.complete) == (False, False)


def test_what_was_not_checked_is_named(tmp_path):
    torn = incomplete(tmp_path)
    report = linkclash.scan(torn, unfollowed(tmp_path), select="soname-collision")
    assert [len(report.unread), len(report.not_followed)] == [1, 1]
    with pytest.raises(linkclash.Error, match=r"torn/_core\.so"):
        linkclash.inventory(torn)
    assert linkclash.inventory(torn, allow_incomplete=True) == ()


def test_a_missing_target_raises_with_the_cause():
    with pytest.raises(linkclash.Error, match="--not-an-option"):
        linkclash.scan("--not-an-option")


def test_a_missing_program_raises(monkeypatch, tmp_path):
    monkeypatch.setenv("LINKCLASH", str(tmp_path / "absent"))
    with pytest.raises(linkclash.Error, match="absent does not exist"):
        linkclash.scan(COLLISION)


def test_the_inventory_has_both_runtimes():
    components = linkclash.inventory(SAMPLES / "openmp-linux")
    assert sorted((c.package, c.linkage) for c in components) == [("fastdot", "shared"), ("fastsum", "shared")]


def test_the_module_is_the_program():
    result = run(sys.executable, "-m", "linkclash", "scan", COLLISION, env={"PYTHONPATH": ROOT / "python"})
    assert (result.status, result.stdout) == (1, run(program(), "scan", COLLISION).stdout)

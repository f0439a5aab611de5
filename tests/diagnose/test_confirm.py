"""`confirm` against the real loader."""

import pytest

from report.test_schema import validate
from support import ROOT, linkclash, run, write


def confirm(*arguments, **options):
    """Each rule's confirmation."""
    result = linkclash("confirm", *arguments, "--format=json", **options)
    validate(result.json, "confirm")
    found = {finding["rule"]: finding["confirmation"] for finding in result.json["findings"]}
    assert result.status == any(one["verdict"] == "reproduced" for one in found.values()), result
    return found


@pytest.mark.parametrize(
    ("folder", "rule", "statuses"),
    [
        ("openmp-linux", "openmp-duplicate-runtime", [-6]),
        ("soname-collision", "soname-collision", [1, 0]),
        ("symbol-capture", "symbol-capture", [-6, 0]),
        ("double-free", "double-initialization", [-6, 0]),
    ],
)
def test_the_bad_order_fails_and_the_safe_one_works(sample, folder, rule, statuses):
    confirmation = confirm(sample(folder))[rule]
    assert confirmation["verdict"] == "reproduced"
    assert [one["status"] for one in confirmation["runs"]] == statuses
    assert run("sh", "-c", confirmation["reproducer"]).status != 0


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ("import indexer, store", "reproduced"),
        ("import store, indexer", "not-reproduced"),
        ("raise SystemExit(1)", "not-reproduced"),
        ("import os; os.abort()", "not-reproduced"),
        ("import os, indexer, store; os._exit(0)", "bound"),
        ("import os, indexer, store; os._exit(1)", "bound"),
        ("import os, indexer, store; os.abort()", "bound"),
    ],
)
def test_only_a_failure_that_the_clash_causes_is_reproduced(sample, tmp_path, code, verdict):
    script = write(tmp_path / "it's mine.py", code)
    confirmation = confirm(sample("double-free"), "--run", script)["double-initialization"]
    assert confirmation["verdict"] == verdict
    if verdict == "reproduced":
        assert "double free" in run("sh", "-c", confirmation["reproducer"]).stderr


def test_a_command_line_reproduces_only_the_finding_that_it_sets_off(sample):
    found = confirm(sample("openmp-linux", "symbol-capture"), "--run", "python -c 'import jitter, shader'")
    assert found["symbol-capture"]["verdict"] == "reproduced"
    assert "registered twice" in run("sh", "-c", found["symbol-capture"]["reproducer"]).stderr
    assert found["openmp-duplicate-runtime"]["verdict"] == "not-reproduced"


def test_the_time_limit_ends_a_program_and_nothing_is_left(sample, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    found = confirm(sample("openmp-linux"), "--run", "sleep 600; true", "--timeout=1", "--temp-dir", scratch)
    assert found["openmp-duplicate-runtime"]["runs"][0]["timed_out"]
    assert found["openmp-duplicate-runtime"]["verdict"] == "not-reproduced"
    assert list(scratch.iterdir()) == []


def test_the_text_has_a_reproducer(sample):
    text = linkclash("confirm", sample("soname-collision")).stdout
    for expected in ("Reproduced", "undefined symbol", "planner==1.0", "-c 'import planner; import router'"):
        assert expected in text


def test_a_healthy_environment_has_nothing_to_confirm(sample):
    assert confirm(sample("healthy")) == {}


@pytest.mark.parametrize("option", ["--run=gone.py", "--run=no-such-program", "--timeout=0", "--select=no-such-rule"])
def test_a_bad_option_is_no_verdict(sample, option):
    result = linkclash("confirm", sample("openmp-linux"), option)
    assert (result.status, result.stdout) == (2, "")
    assert option.partition("=")[2] in result.stderr


@pytest.mark.parametrize("folder", ["openmp-macos", "openmp-linux"])
def test_wheels_cannot_run(folder):
    result = linkclash("confirm", ROOT / "sample_wheels" / folder)
    assert result.status == 2
    assert "cannot run on this host" in result.stderr


def test_the_help_says_that_it_runs_code():
    assert "runs the target's code" in linkclash("confirm", "--help").stdout

"""The GitHub Action's script, given the built program as already installed."""

import json
import shutil
import sys

import pytest

from support import ROOT, program, run, write


@pytest.fixture
def action(tmp_path):
    (tmp_path / "linkclash/bin").mkdir(parents=True)
    (tmp_path / "linkclash/bin/linkclash").symlink_to(program())
    shutil.copytree(ROOT / "sample_wheels/soname-collision", tmp_path / "my $wheels")

    def action(**inputs):
        variables = {f"INPUT_{name.upper()}": value for name, value in inputs.items()}
        runner = {"RUNNER_TEMP": tmp_path, "GITHUB_STEP_SUMMARY": tmp_path / "summary.md"}
        return run(ROOT / "tools/action.sh", cwd=tmp_path, env={**runner, **variables})

    return action


def test_a_clash_fails_the_step_with_annotations_a_summary_and_sarif(action, tmp_path):
    result = action(targets="my $wheels\n", sarif="the report.sarif")
    assert result.status == 1, result
    assert "::error " in result.stdout
    assert "soname-collision" in (tmp_path / "summary.md").read_text()
    assert json.loads((tmp_path / "the report.sarif").read_text())["runs"][0]["results"]


def test_arguments_reach_the_program(action):
    assert action(targets="my $wheels", args="--fail-on error\n--ignore soname-collision").status == 0


def test_a_manifest_is_a_target(action, tmp_path):
    write(tmp_path / "requirements.txt", f"--no-index\n-f {ROOT}/sample_wheels/soname-collision\nplanner\nrouter\n")
    result = action(manifests="requirements.txt")

    assert (result.status, "file=requirements.txt,line=3" in result.stdout) == (1, True), result


def test_the_cache_key_follows_the_source_and_needs_only_python(tmp_path):
    script = write(tmp_path / "tools/source_digest.py", ROOT / "tools/source_digest.py")

    def key_with(name, text):
        write(tmp_path / name, text)
        return run(sys.executable, script, env={"PATH": ""}).stdout

    first = key_with("src/main.cpp", "one")
    assert first.startswith("digest=")
    assert key_with("docs/page.md", "words") == first
    assert key_with("src/main.cpp", "two") != first

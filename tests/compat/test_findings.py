"""What a user accepted under a release stays accepted, however its finding is now graded, merged or worded."""

import json
from pathlib import Path

import pytest

from compat.clashes import CLASHES
from support import Report, linkclash, scan, write

REPORTS = sorted(Path(__file__).parent.glob("*/reports/*.json"))


def old_problems(report):
    return Report(0, json.loads(report.read_text())).problems


def assert_silenced(report):
    assert [
        f"{f['severity']}[{f['rule']}] {f['message']}" for f in report.problems if f["rule"] != "unused-ignore"
    ] == []
    assert report.json["suppressed"] > 0, "the clash is no longer found at all"


@pytest.mark.parametrize("report", REPORTS, ids=lambda path: f"{path.parts[-3]}-{path.stem}")
def test_an_accepted_clash_stays_accepted(report, tmp_path, subtests):
    arguments = CLASHES[report.stem](tmp_path)

    with subtests.test("the baseline"):
        assert_silenced(scan(*arguments, "--baseline", report.parents[1] / "baselines" / report.name))
    with subtests.test("the report as a baseline"):
        assert_silenced(scan(*arguments, "--baseline", report))
    with subtests.test("ignores by fingerprint"):
        ignores = "".join(f'[[ignore]]\nfingerprint = "{old["fingerprint"]}"\n' for old in old_problems(report))
        assert_silenced(scan(*arguments, "--config", write(tmp_path / "ignores.toml", ignores)))
    with subtests.test("diff"):
        # The libraries of the machine that builds the target may drift.
        options = ["--format", "json", "--ignore", "component-drift", "--allow-incomplete"]
        result = linkclash("diff", report, *arguments, *options)
        assert (Report(result.status, result.json).problems, result.status) == ([], 0)
        assert Report(0, {"findings": result.json["fixed"]}).problems == [], "nothing was fixed"


def test_every_clash_is_stored_with_a_problem():
    assert {report.stem for report in REPORTS if old_problems(report)} == set(CLASHES)

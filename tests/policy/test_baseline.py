"""Baselines, and `diff`."""

import json
import shutil

import pytest

from report.targets import CLASH, HEALTHY, SAMPLES, incomplete, zlib
from support import linkclash, scan, write


@pytest.fixture
def baseline(tmp_path):
    path = tmp_path / "baseline.json"
    assert scan(CLASH, "--write-baseline", path).status == 0
    return path


def test_only_new_findings_fail_even_after_a_move(baseline, tmp_path):
    moved = shutil.copytree(CLASH, tmp_path / "moved")
    report = scan(moved, "--baseline", baseline)
    assert (report.status, report.findings, report.json["suppressed"]) == (0, [], len(scan(CLASH).findings))
    assert str(CLASH) not in baseline.read_text()

    shutil.copytree(SAMPLES / "double-free", moved, dirs_exist_ok=True)
    assert [error["rule"] for error in scan(moved, "--baseline", baseline).errors] == ["double-initialization"]


def test_a_finding_that_got_worse_is_new(tmp_path):
    scan(CLASH, "--severity=all=warning", "--write-baseline", tmp_path / "baseline.json")
    assert scan(CLASH, "--baseline", tmp_path / "baseline.json").status == 1


def test_the_configured_baseline_can_be_bypassed_and_rewritten(baseline, tmp_path):
    write(tmp_path / "linkclash.toml", 'baseline = "baseline.json"')
    before = baseline.read_bytes()
    assert scan(CLASH, cwd=tmp_path).status == 0
    assert scan(CLASH, "--no-baseline", cwd=tmp_path).status == 1
    scan(CLASH, "--write-baseline", baseline, cwd=tmp_path)
    assert baseline.read_bytes() == before


def test_writing_replaces_the_file_whole_and_keeps_its_link_and_mode(baseline, tmp_path):
    baseline.chmod(0o640)
    (tmp_path / "link.json").symlink_to(baseline)
    before = baseline.read_text()
    with baseline.open() as reader:
        scan(HEALTHY, "--write-baseline", tmp_path / "link.json")
        assert reader.read() == before != baseline.read_text()
    assert baseline.stat().st_mode & 0o777 == 0o640
    assert sorted(path.name for path in tmp_path.iterdir()) == ["baseline.json", "link.json"]


def test_a_baseline_saved_on_windows(baseline):
    baseline.write_bytes(baseline.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert scan(CLASH, "--baseline", baseline).status == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "does not exist; --write-baseline"),
        (b"", ":1: not valid JSON"),
        (b'{\n"schema": 1,\n<<<<<<< ours\n', ":3: not valid JSON: it holds a merge conflict"),
        ("{}".encode("utf-16"), "UTF-16"),
        (b'{"schema": 2, "findings": []}', "upgrade linkclash"),
        (b'{"schema": 1}', "it has no 'findings'"),
        (b'{"schema": 1, "findings": [{"rule": "a"}]}', "an entry has no 'fingerprint'"),
        (b"[" * 100_000 + b"]" * 100_000, "expected an object"),
    ],
    ids=range(8),
)
def test_a_bad_baseline_is_refused(tmp_path, content, message):
    path = tmp_path / "baseline.json"
    if content is not None:
        path.write_bytes(content)
    result = linkclash("scan", CLASH, "--baseline", path)
    assert result.status == 2 and message in result.stderr and str(path) in result.stderr


def test_diff_fails_only_on_what_is_new():
    worse, better, same = (linkclash("diff", *pair) for pair in [(HEALTHY, CLASH), (CLASH, HEALTHY), (CLASH, CLASH)])
    assert (worse.status, better.status, same.status) == (1, 0, 0)
    assert "error[soname-collision]" in worse.stdout
    assert "Fixed\n  soname-collision" in better.stdout
    assert same.stdout == "New: nothing. Fixed: nothing.\n"


def test_a_saved_report_compares_as_its_target_does(tmp_path):
    linkclash("scan", CLASH, f"--output=json={tmp_path / 'saved'}")
    saved, live = (linkclash("diff", HEALTHY, side, "--format=json").json for side in (tmp_path / "saved", CLASH))
    assert saved == live and saved["findings"]
    assert linkclash("diff", "/dev/stdin", CLASH, stdin=(tmp_path / "saved").read_text()).status == 0


def test_a_library_that_changed_its_version_is_drift(tmp_path):
    old, new = (zlib(tmp_path / version / "libengine.so", version).parent for version in ("1.2.11", "1.3.1"))
    result = linkclash("diff", old, new, "--fail-on=error", f"--output=json={tmp_path / 'diff.json'}")
    assert result.status == 1
    assert "warning[component-drift]: zlib in libengine.so moved from 1.2.11 to 1.3.1" in result.stdout
    (change,) = json.loads((tmp_path / "diff.json").read_text())["changed"]
    assert (change["old"]["version"], change["new"]["version"]) == ("1.2.11", "1.3.1")
    assert linkclash("diff", old, new, "--ignore=component-drift").status == 0


def test_a_diff_of_an_incomplete_audit_is_incomplete(tmp_path):
    target = incomplete(tmp_path)
    result = linkclash("diff", target, target)
    assert result.status == 2 and "torn/_core.so" in result.stdout

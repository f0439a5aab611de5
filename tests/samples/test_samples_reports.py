"""What users see for each sample, pinned. UPDATE_SNAPSHOTS=1 ./dev test tests/samples writes the reports anew."""

import os
from pathlib import Path

import pytest

from support import ROOT, linkclash, scan

SAMPLES = ROOT / "sample_wheels"
# Stated here as well, so that updating the snapshots cannot quietly accept a wrong verdict.
VERDICTS = {
    "double-free": ("double-initialization", "error", ["store", "indexer"]),
    "objc-class-macos": ("duplicate-objc-class", "warning", []),
    "openmp-linux": ("openmp-duplicate-runtime", "error", []),
    "openmp-macos": ("openmp-duplicate-runtime", "error", []),
    "soname-collision": ("soname-collision", "error", ["router", "planner"]),
    "symbol-capture": ("symbol-capture", "error", ["shader", "jitter"]),
    "weak-coalescing-macos": ("weak-coalescing", "error", []),
}


@pytest.mark.parametrize("sample", VERDICTS)
def test_a_sample_shows_its_clash(sample):
    rule, severity, safe_order = VERDICTS[sample]
    report = scan(SAMPLES / sample)
    assert (report.one(rule)["severity"], report.one(rule)["safe_order"]) == (severity, safe_order)
    assert {finding["rule"] for finding in report.errors} <= {rule}


def test_the_healthy_pair_is_clean():
    report = scan(SAMPLES / "healthy")
    assert (report.status, report.problems) == (0, [])


def test_each_folder_is_audited_as_a_set_of_its_own():
    together = scan(SAMPLES)
    apart = [finding for sample in VERDICTS for finding in scan(SAMPLES / sample).errors]
    assert together.status == 1
    assert sorted(finding["rule"] for finding in together.errors) == sorted(finding["rule"] for finding in apart)


@pytest.mark.parametrize("sample", sorted(path.name for path in SAMPLES.iterdir() if path.is_dir()))
def test_the_report_is_unchanged(sample):
    report = linkclash("scan", f"sample_wheels/{sample}", cwd=ROOT).stdout.replace(f"{ROOT}/", "")
    snapshot = Path(__file__).parent / "reports" / f"{sample}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(report)
    assert report == snapshot.read_text(), __doc__

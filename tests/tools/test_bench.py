"""The benchmark's report and its generated packages. Nothing here depends on how long anything takes."""

import ctypes
import sys

import pytest

from support import scan
from support.program import program
from tools.bench import benchmark, scaling
from tools.bench.measure import Command, Run, peak_private_bytes, run, side_by_side
from tools.bench.rows import Row
from tools.commands import Failure

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs ELF files and /proc")


def test_the_median_leaves_out_the_first_round():
    times = iter([100, 200, 3, 10, 1, 30, 2, 20])
    medians = side_by_side([lambda: Run(next(times))] * 2, runs=3)
    assert [median.seconds for median in medians] == [2, 20]


def test_a_failed_baseline_is_not_timed():
    with pytest.raises(Failure, match="no_such_module"):
        run(Command([sys.executable, "-c", "import no_such_module"]))


@pytest.mark.parametrize(("seconds", "memory", "verdict"), [(1, 99, "yes"), (1.1, 99, "**no**"), (1, 100, "**no**")])
def test_a_row_must_meet_both_targets(seconds, memory, verdict):
    row = Row("work", Run(seconds), memory, "baseline", Run(2), most_ratio=0.5, most_memory=100)
    assert benchmark.cells(row)[-1] == verdict


@linux_only
def test_private_memory_counts_the_heap():
    peak = peak_private_bytes(Command([sys.executable, "-c", "import time; x = b'x' * 60_000_000; time.sleep(0.5)"]))
    assert 60_000_000 < peak < 120_000_000


@linux_only
def test_generated_packages_are_sound(tmp_path):
    (environment,) = scaling.generate(tmp_path, [12])
    report = scan(environment)
    assert report.complete
    assert not report.problems
    assert "2 OpenMP runtimes" in report.one("openmp-duplicate-runtime")["message"]
    # The real loader finds the renamed symbols through the unchanged hash table.
    extension = next(environment.glob(f"lib/*/site-packages/{scaling.NAMES[7]}/_core.abi3.so"))
    assert ctypes.CDLL(str(extension)).PyInit__core() == scaling.OWN_FUNCTIONS // 3


def test_a_failed_row_does_not_lose_the_table(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr("shutil.which", {"tar": "tar"}.get)
    options = ["--program", str(program()), "--image", str(tmp_path), "--cores", "1024"]
    with pytest.raises(Failure, match=r"index\.json"):
        benchmark.measure(benchmark.parse(options))
    assert "| `scan` of an image | failed |" in capsys.readouterr().out


@linux_only
def test_rows_that_cannot_run_are_shown_as_skipped(capsys, monkeypatch):
    monkeypatch.setattr("shutil.which", {"cc": "cc"}.get)
    monkeypatch.setattr("os.sched_setaffinity", lambda *_: None)
    options = ["--program", str(program()), "--scale", "0.01", "--runs", "1", "--wheel", "any.whl"]
    benchmark.measure(benchmark.parse(options))
    output = capsys.readouterr().out
    assert "skipped: auditwheel is not on PATH" in output
    assert "skipped: no --image was given" in output
    assert "| `scan` of 10 packages |" in output
    assert "| analyse Python |" in output

"""Makes a case of each pinned set: install it, run it if it is for Linux, scan it, and try the advice."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from cases import verdicts
from cases.case import Bench, Case, Miss
from cases.installs import installed
from cases.pins import Broken, Healthy, PinnedSet, pinned_sets
from cases.programs import attempt, expect_failure, expect_success
from support import Report, Result, needs, program, run, write

SYSTEMS = {"linux": "Linux", "macos": "macOS", "windows": "Windows"}
SIGNAL_BASE = 128  # A shell adds it to the signal that ended its child.


def run_python(pinned: PinnedSet, prefix: Path, bench: Bench, code: str) -> Result:
    display = [needs("xvfb-run"), "--auto-servernum", f"--auth-file={bench.folder}/xauth"] if pinned.display else []
    result = attempt(*display, prefix / "bin/python", "-c", code, cwd=bench.folder)
    if display and result.status > SIGNAL_BASE:
        result.status = SIGNAL_BASE - result.status
    return result


def _reproduce(pinned: Broken | Healthy, prefix: Path, bench: Bench) -> None:
    if isinstance(pinned, Broken) and pinned.fails:
        expect_failure(run_python(pinned, prefix, bench, pinned.fails), pinned.symptom)
    imports = [f"import {', '.join(order)}" for order in (pinned.modules, pinned.modules[::-1]) if order]
    for code in filter(None, [pinned.works, *imports]):
        expect_success(run_python(pinned, prefix, bench, code))


def source_option(pinned: Broken | Healthy, bench: Bench) -> list[str]:
    code = pinned.fails if isinstance(pinned, Broken) else pinned.works
    return [f"--source={write(bench.folder / 'program.py', code.encode())}"] if pinned.scan_program else []


def _scan(pinned: Broken | Healthy, prefix: Path, bench: Bench) -> Report:
    source = source_option(pinned, bench)
    result = run(program(), "scan", "--no-config", "--format=json", prefix, *source, cwd=bench.folder)
    if result.status not in (0, 1):
        raise Miss(f"exit status {result.status}", result.stderr)
    return Report(result.status, result.json)


def _try_advice(clash: Broken, report: Report, prefix: Path, bench: Bench) -> None:
    """Each advised order, put in front of the program that fails, must make it work."""
    for order in sorted({", ".join(finding["safe_order"]) for finding in verdicts.findings_of(clash, report)} - {""}):
        result = run_python(clash, prefix, bench, f"import {order}\n{clash.fails}")
        if result.status != 0:
            raise Miss(f"advises `import {order}`, which does not help", result)


def _try_fix(clash: Broken, prefix: Path, bench: Bench) -> None:
    script = write(bench.folder / "fixed.py", clash.fails.encode())
    run(program(), "scan", "--no-config", prefix, "--source", script, "--fix", cwd=bench.folder)
    if (result := run_python(clash, prefix, bench, script.read_text())).status != 0:
        raise Miss("--fix does not make the program work", result)


def _check(pinned: Broken | Healthy, bench: Bench) -> None:
    prefix = installed(bench.store, pinned)
    runs_here = pinned.system == "linux"
    if runs_here and bench.reproduce:
        _reproduce(pinned, prefix, bench)
    report = _scan(pinned, prefix, bench)
    if isinstance(pinned, Healthy):
        verdicts.judge_healthy(pinned, report)
        return
    verdicts.judge_broken(pinned, report)
    if runs_here:
        _try_advice(pinned, report, prefix, bench)
    if runs_here and pinned.fails and pinned.safe_order:
        _try_fix(pinned, prefix, bench)


def cases() -> Iterator[Case]:
    for pinned in pinned_sets():
        group = f"{SYSTEMS[pinned.system]} wheels that {'clash' if isinstance(pinned, Broken) else 'work'}"
        yield Case(pinned.name, group, partial(_check, pinned), pinned.quick)

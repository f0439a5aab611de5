"""Gives each pinned set as a requirements file, and tries what `pin` names for each clash that has a repair."""

import argparse
import dataclasses
import fnmatch
import os
import shutil
import sys
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from cases.case import Bench, Case, Miss
from cases.installs import UV_PLATFORMS, installed, linux_python
from cases.pins import Broken, Healthy, PinnedSet, pinned_sets
from cases.runner import outcome_of
from cases.store import AN_HOUR, Store, default_home
from cases.wheel_cases import run_python, source_option
from support import needs, program, run, write

SAME_ERRORS = "as requirements, get the errors that they get when installed"
REPAIRED = "work with the versions that `pin` names"


def _json(bench: Bench, pinned: PinnedSet, *arguments: str | Path) -> Any:
    env = {"LINKCLASH_UV": needs("uv")}
    if pinned.system == "linux":  # Findings depend on the interpreter, and uv takes the first on PATH.
        env["PATH"] = f"{linux_python(bench.store, pinned.python).parent}:{os.environ['PATH']}"
    result = run(program(), *arguments, "--no-config", "--format=json", cwd=bench.folder, env=env, timeout=AN_HOUR)
    if not result.stdout:
        raise Miss(f"`{arguments[0]}` ends with status {result.status}", result.stderr)
    return result.json


def _errors(report: Any) -> list[tuple[str, list[str]]]:
    errors = [finding for finding in report["findings"] if finding["severity"] == "error"]
    return sorted((error["rule"], sorted(name.lower() for name in error["packages"])) for error in errors)


def _compare(pinned: PinnedSet, bench: Bench) -> None:
    requirements = write(bench.folder / "requirements.txt", "\n".join(pinned.pins).encode())
    machine = [f"--python-version={pinned.python}"]
    if pinned.system != "linux":
        machine.append(f"--python-platform={UV_PLATFORMS[pinned.platform]}")
    expected = _errors(_json(bench, pinned, "scan", installed(bench.store, pinned)))
    if (found := _errors(_json(bench, pinned, "scan", requirements, *machine))) != expected:
        raise Miss("the errors differ", f"installed: {expected}\nas requirements: {found}")


def _try_pins(clash: Broken, bench: Bench) -> None:
    command: list[str | Path] = ["pin", installed(bench.store, clash), *source_option(clash, bench)]
    answer = _json(bench, clash, *command, f"--fail-on={clash.least}")
    takes_the_hint = answer["resolved"] and not answer["changes"] and clash.least == "error"
    if takes_the_hint:
        answer = _json(bench, clash, *command, "--fail-on=warning")
    if not answer["changes"]:
        raise Miss("sees nothing to change" if answer["resolved"] else "finds no versions", answer)
    changes = {change["package"]: f"{change['package']}=={change['to']}" for change in answer["changes"]}
    kept = [pin for pin in clash.pins if pin.partition("==")[0].lower().replace("_", "-") not in changes]
    # The changes come last, as they do when the printed command is run.
    repaired = dataclasses.replace(clash, pins=[*kept, *changes.values()])
    if (result := run_python(repaired, installed(bench.store, repaired), bench, clash.fails)).status != 0:
        raise Miss("names versions that do not help", f"{answer['changes']}\n{result}")
    if takes_the_hint:
        raise Miss("is repaired only with --fail-on warning", answer["changes"])


def cases() -> list[Case]:
    found = []
    for pinned in pinned_sets():
        found.append(Case(pinned.name, SAME_ERRORS, partial(_compare, pinned)))
        if isinstance(pinned, Healthy) and pinned.repairs and pinned.system == "linux":
            found.append(Case(f"pin-{pinned.repairs.name}", REPAIRED, partial(_try_pins, pinned.repairs)))
    return found


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="./dev manifests", description=__doc__)
    parser.add_argument(
        "patterns", nargs="*", default=["*"], metavar="NAME", help="a set, or a pattern such as 'pin-*'"
    )
    patterns = parser.parse_args(arguments).patterns
    store = Store(default_home(), keep=False)
    own_cache = default_home() / f"manifests-{os.getpid()}"
    os.environ.setdefault("UV_CACHE_DIR", str(own_cache))  # So that linkclash finds what the store has downloaded.
    held: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for case in cases():
        if not any(fnmatch.fnmatch(case.name, pattern) for pattern in patterns):
            continue
        outcome = outcome_of(case, store, reproduce=True)
        print(f"{case.name:40} {outcome.miss or outcome.trouble or 'holds'}", flush=True)
        if outcome.detail:
            print(outcome.detail[-1500:], flush=True)
        held[case.group] += not (outcome.miss or outcome.trouble)
        total[case.group] += 1
        store.free()
        if _is_short_of_room(default_home()):
            shutil.rmtree(own_cache, ignore_errors=True)
    shutil.rmtree(own_cache, ignore_errors=True)
    for group, count in total.items():
        print(f"{held[group]} of {count} {group}")


def _is_short_of_room(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < 20e9


if __name__ == "__main__":
    main(sys.argv[1:])

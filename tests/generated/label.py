"""Runs a built program in every order, and says whether it can fail."""

import itertools
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from generated.build import Layout
from generated.native import is_of_part
from generated.plan import Plan, User
from support import Result, run

FAILS = "fails"
CANNOT_FAIL = "cannot fail"
UNDEFINED = "undefined"  # Every run worked, but perhaps only by luck.

USE_PACKAGES = """
import sys
sys.path.insert(0, sys.argv[1])
packages = [__import__(name) for name in sys.argv[2:]]
for package in packages + packages[::-1]:
    package.use()
"""
# The loader reports each binding, and malloc fills what it gives and takes back, so that stale memory shows.
MOST_SECONDS = 30
VARIABLES = {"LD_DEBUG": "bindings", "MALLOC_PERTURB_": "165"}
BINDING = re.compile(r"binding file (\S+) \[0\] to (\S+) \[0\]: \w+ symbol `([^']+)'")
TRACE_LINE = re.compile(r"^ *\d+:\t.*\n", re.MULTILINE)


@dataclass(frozen=True)
class Crossing:
    """A reference of one user's that the loader bound to another's definition."""

    source: User
    destination: User
    symbol: str
    is_from_copy: bool


def _orders(plan: Plan) -> Iterable[Sequence[User]]:
    loaded = [user for user in plan.users if user.form != "program"]
    is_fixed = plan.shape == "linked" or (plan.shape == "plug-ins" and plan.lists_plugins)
    return [loaded] if is_fixed else itertools.permutations(loaded)


def _run(layout: Layout, order: Sequence[User]) -> Result:
    try:
        return _run_to_end(layout, order)
    except subprocess.TimeoutExpired as hang:
        return Result(hang.cmd, -signal.SIGKILL, "", "it hangs")


def _run_to_end(layout: Layout, order: Sequence[User]) -> Result:
    if layout.plan.shape == "packages":
        names = [user.name for user in order]
        return run(
            sys.executable, "-SBI", "-c", USE_PACKAGES, layout.target, *names, env=VARIABLES, timeout=MOST_SECONDS
        )
    return run(
        layout.program, "run", *(layout.files[user].binary for user in order), env=VARIABLES, timeout=MOST_SECONDS
    )


def _crossings(layout: Layout, trace: str) -> list[Crossing]:
    owners = {path: user for user, files in layout.files.items() for path in (files.binary, files.copy)}
    found = []
    for *paths, symbol in BINDING.findall(trace):
        if all(path.startswith(str(layout.target)) for path in paths):
            start, end = (Path(os.path.normpath(path)) for path in paths)
            if start in owners and end in owners and owners[start] != owners[end]:
                found.append(Crossing(owners[start], owners[end], symbol, start == layout.files[owners[start]].copy))
    return found


def _possible_misuse(plan: Plan, crossings: list[Crossing]) -> str:
    """A crossing through which memory may have been misused. It errs towards finding one."""
    for index, part in enumerate(plan.parts):
        own = [crossing for crossing in crossings if is_of_part(plan, part, crossing.symbol)]
        running = {user for user in plan.users if user.runs[index]}
        for _ in plan.users:
            running |= {crossing.destination for crossing in own if crossing.source in running}
        for crossing in own:
            differ = plan.has_change(crossing.source, part) != plan.has_change(crossing.destination, part)
            if (part.unsafe == "across copies" and crossing.is_from_copy) or (
                part.unsafe == "across releases" and differ and crossing.source in running
            ):
                return f"{crossing.source.name} gets {crossing.symbol} from {crossing.destination.name}"
    return ""


def _check_is_clash(layout: Layout, failure: Result) -> None:
    """A failure that needs no second copy is a fault of the generator."""
    if layout.plan.shape == "packages":
        for user in layout.plan.users:
            alone = _run(layout, [user])
            assert alone.status == 0, f"{layout.target}: {user.name} fails alone: {_last_words(alone)}"
    else:
        is_refused = re.search("undefined symbol|version .* not found", _last_words(failure))
        assert is_refused or _crossings(layout, failure.stderr), f"{layout.target}: fails although no copies meet"


def _last_words(result: Result) -> str:
    return TRACE_LINE.sub("", result.stderr).strip().rpartition("\n")[2]


def label(layout: Layout) -> tuple[str, str]:
    """The label, and the evidence for it."""
    misuse, meetings = "", 0
    for order in _orders(layout.plan):
        result = _run(layout, order)
        if result.status != 0:
            _check_is_clash(layout, result)
            names = ", ".join(user.name for user in order)
            return FAILS, f"order {names}: status {result.status} {_last_words(result)}".strip()
        crossings = _crossings(layout, result.stderr)
        meetings += len(crossings)
        misuse = misuse or _possible_misuse(layout.plan, crossings)
    if misuse:
        return UNDEFINED, misuse
    return CANNOT_FAIL, "the copies meet harmlessly" if meetings else "the copies never meet"

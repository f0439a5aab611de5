"""Installs, runs and judges the real cases, and holds the outcome against the list of known misses."""

import argparse
import fnmatch
import itertools
import resource
import subprocess
import sys
import tempfile
import textwrap
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pytest

from cases import results
from cases.case import Bench, Case, Miss, NotReproduced
from cases.catalogue import all_cases
from cases.store import Store, default_home

MOST_DETAIL = 3000  # Characters


@dataclass(frozen=True)
class Outcome:
    miss: str = ""
    trouble: str = ""  # The case could not be judged.
    detail: str = ""

    def surprise(self, is_listed: bool) -> str:
        """Empty if this is what the list of known misses expects."""
        if self.trouble:
            return f"NOT JUDGED: {self.trouble}"
        if self.miss and not is_listed:
            return f"BROKE: {self.miss}"
        return "HOLDS NOW, and is listed as a known miss" if is_listed and not self.miss else ""


def outcome_of(case: Case, store: Store, reproduce: bool) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        try:
            case.check(Bench(Path(folder), store, reproduce))
        except Miss as miss:
            return Outcome(miss=str(miss), detail=miss.detail)
        except NotReproduced as error:
            return Outcome(trouble="it did not reproduce", detail=str(error))
        except pytest.skip.Exception as missing:
            return Outcome(trouble=f"it {missing}")
        except (AssertionError, OSError, subprocess.TimeoutExpired) as error:
            return Outcome(trouble="a step failed", detail=str(error))
    return Outcome()


def run_cases(cases: Sequence[Case], known: Mapping[str, str], options: argparse.Namespace) -> dict[str, Outcome]:
    store = Store(options.home, keep=options.keep)
    outcomes = {}
    for _, family in itertools.groupby(sorted(cases, key=lambda case: case.family), lambda case: case.family):
        try:
            for case in family:
                start = time.monotonic()
                outcome = outcomes[case.name] = outcome_of(case, store, not options.scan_only)
                surprise = outcome.surprise(case.name in known)
                verdict = surprise or (f"known miss: {outcome.miss}" if outcome.miss else "holds")
                print(f"{case.name:36} {time.monotonic() - start:6.1f} s  {verdict}", flush=True)
                if outcome.detail and (surprise or options.verbose):
                    print(textwrap.indent(outcome.detail[-MOST_DETAIL:].rstrip(), "    "), flush=True)
        finally:
            store.free()
    return outcomes


def parse(arguments: Sequence[str], names: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev cases", description=__doc__)
    parser.add_argument("patterns", nargs="*", metavar="NAME", help="a case, or a pattern such as 'mac-*'")
    parser.add_argument("--quick", action="store_true", help="only the cases that CI runs")
    parser.add_argument("--list", action="store_true", help="print the names, and run nothing")
    home = default_home()
    parser.add_argument("--home", type=Path, default=home, help="where to install (CASES_HOME, or build-cases)")
    parser.add_argument("--keep", action="store_true", help="leave what this run installs, for later runs to reuse")
    parser.add_argument("--scan-only", action="store_true", help="take it on trust that pinned wheels fail or work")
    parser.add_argument("--update", action="store_true", help="rewrite the known misses, and the figures in the manual")
    parser.add_argument("--verbose", "-v", action="store_true", help="show the report of a known miss too")
    options = parser.parse_intermixed_args(arguments)
    for pattern in options.patterns:
        if not fnmatch.filter(names, pattern):
            parser.error(f"no case is named {pattern}; --list shows them")
    return options


def main(arguments: Sequence[str], catalogue: Sequence[Case]) -> int:
    options = parse(arguments, [case.name for case in catalogue])
    named = [case for case in catalogue if any(fnmatch.fnmatch(case.name, p) for p in options.patterns or ["*"])]
    cases = [case for case in named if case.quick or not options.quick]
    if options.list:
        print(*(case.name for case in cases), sep="\n")
        return 0

    known = results.known_misses()
    outcomes = run_cases(cases, known, options)
    print(f"\n{results.table(cases, [name for name, outcome in outcomes.items() if outcome.miss or outcome.trouble])}")
    if options.update:
        updated = known | {name: outcome.miss for name, outcome in outcomes.items() if not outcome.trouble}
        known = {case.name: updated[case.name] for case in catalogue if updated.get(case.name)}
        results.store(catalogue, known)
    surprises = [name for name, outcome in outcomes.items() if outcome.surprise(name in known)]
    if surprises:
        print(f"Not as tests/cases/{results.KNOWN_MISSES.name} expects: {' '.join(surprises)}")
    return 1 if surprises or not cases else 0


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sys.exit(main(sys.argv[1:], all_cases()))

"""A scenario rebuilds a public report twice, broken and repaired. Both are run, and both are scanned."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cases.case import Bench, Case, Miss
from cases.programs import attempt, expect_failure, expect_success
from cases.store import AN_HOUR, Store
from support import Result, call, program, run
from support.tools import Argument, Variables

ABORTS_OR_CRASHES = r"status -(6|11)\n"


@dataclass(frozen=True)
class Debs:
    """Debian packages, unpacked and not installed."""

    usr: Path

    @property
    def include(self) -> Path:
        return self.usr / "include"

    @property
    def lib(self) -> Path:
        return self.usr / "lib/x86_64-linux-gnu"


@dataclass(frozen=True)
class Variant:
    broken: bool
    folder: Path  # Where it is built, run and scanned.
    store: Store

    def pick[T](self, broken: T, repaired: T) -> T:
        return broken if self.broken else repaired

    def debs(self, *names: str, with_needs: bool = False) -> Debs:
        """`with_needs` adds the dependencies that the system lacks."""

        def unpack(root: Path) -> None:
            plan = call("apt-get", "--simulate", "--no-install-recommends", "install", *names) if with_needs else ""
            root.mkdir()
            call("apt-get", "download", *{*names, *re.findall(r"(?m)^Inst (\S+) \(", plan)}, cwd=root, timeout=AN_HOUR)
            for archive in list(root.glob("*.deb")):
                call("dpkg", "--extract", archive, root)
                archive.unlink()

        return Debs(self.store.folder(names[0], [names, with_needs], unpack) / "usr")


@dataclass(frozen=True)
class Trial:
    command: Sequence[Argument]
    scan: Sequence[Argument]
    variables: Variables = field(default_factory=dict)  # The command has them, and the scan is told of them.


type Build = Callable[[Variant], Trial]


def severities(report: Result, culprit: str = "") -> set[str]:
    """Of the findings of a text report in which some line matches `culprit`."""
    findings = re.findall(r"(?ms)^(error|warning|note)(\[.*?)(?=^(?:error|warning|note)\[|\Z)", report.stdout)
    return {severity for severity, text in findings if re.search(culprit, text)}


def judge(broken: Result, repaired: Result, culprit: str, least: str) -> None:
    enough = {"error", least}
    if not (found := severities(broken, culprit)) & enough:
        raise Miss(f"only a {max(found)} for the broken variant" if found else "the broken variant passes", broken)
    if "error" in severities(repaired) or severities(repaired, culprit) & enough:
        raise Miss("false alarm for the repaired variant", repaired)
    if repaired.status != 0:
        raise Miss(f"exit status {repaired.status} for the repaired variant", repaired)


class Scenarios(list[Case]):
    """One group of them."""

    def __init__(self, group: str) -> None:
        super().__init__()
        self._group = group

    def add(self, *, symptom: str, culprit: str, least: str = "error", quick: bool = False) -> Callable[[Build], Build]:
        """The broken variant must fail with `symptom`, and get a finding of at least `least` that matches `culprit`."""

        def scanned(build: Build, bench: Bench, broken: bool) -> Result:
            folder = bench.folder / ("broken" if broken else "repaired")
            folder.mkdir()
            trial = build(Variant(broken, folder, bench.store))
            outcome = attempt(*trial.command, cwd=folder, env=trial.variables)
            if broken:
                expect_failure(outcome, symptom)
            else:
                expect_success(outcome)
            variables = [f"--env={name}={value}" for name, value in trial.variables.items()]
            return run(program(), "scan", "--no-config", "--verbose", *trial.scan, *variables, cwd=folder)

        def register(build: Build) -> Build:
            def check(bench: Bench) -> None:
                judge(scanned(build, bench, True), scanned(build, bench, False), culprit, least)

            self.append(Case(build.__name__.replace("_", "-"), self._group, check, quick))
            return build

        return register

"""Compares linkclash's verdicts with the labels."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from generated.corpus import Sample
from generated.label import CANNOT_FAIL, FAILS, UNDEFINED
from support import scan

LEAST_RECALL = 0.95
MOST_FALSE_ERRORS = 0.01


@dataclass(frozen=True)
class Outcome:
    sample: Sample
    has_error: bool
    findings: list[str]

    @property
    def is_wrong(self) -> bool:
        return self.sample.label == (CANNOT_FAIL if self.has_error else FAILS)

    def describe(self) -> str:
        return "\n    ".join([self.sample.describe(), *(self.findings or ["no findings"])])


def judge(corpus: Path, sample: Sample) -> Outcome:
    report = scan(corpus / sample.target, "--no-config", "--jobs=1")
    findings = [f"{found['severity']}[{found['rule']}]: {found['message']}" for found in report.findings]
    return Outcome(sample, bool(report.errors), findings)


class Score:
    """Rates are of the plain programs. A variant is compared with its plain program, if both have one label."""

    def __init__(self, outcomes: list[Outcome]) -> None:
        self.plain = {outcome.sample.seed: outcome for outcome in outcomes if not outcome.sample.variant}
        self.wrong = [outcome for outcome in self.plain.values() if outcome.is_wrong]
        scored = {(seed, one.sample.label) for seed, one in self.plain.items() if one.sample.label != UNDEFINED}
        self.variants = [
            one for one in outcomes if one.sample.variant and (one.sample.seed, one.sample.label) in scored
        ]
        self.unstable = [one for one in self.variants if one.has_error != self.plain[one.sample.seed].has_error]

    def errors(self, label: str) -> tuple[int, int]:
        """How many programs with this label got an error, and how many there are."""
        verdicts = [outcome.has_error for outcome in self.plain.values() if outcome.sample.label == label]
        return sum(verdicts), len(verdicts)

    def passes(self) -> bool:
        (caught, failing), (accused, sound) = self.errors(FAILS), self.errors(CANNOT_FAIL)
        return caught >= LEAST_RECALL * failing and accused <= MOST_FALSE_ERRORS * sound and not self.unstable

    def _by_feature(self, label: str) -> str:
        def count(outcomes: list[Outcome]) -> Counter[str]:
            return Counter(word for one in outcomes if one.sample.label == label for word in one.sample.features)

        totals = count(list(self.plain.values()))
        return ", ".join(f"{word} {wrong}/{totals[word]}" for word, wrong in count(self.wrong).most_common())

    def summary(self) -> str:
        lines = []
        for title, label in (("missed", FAILS), ("false errors", CANNOT_FAIL)):
            if seeds := [outcome.sample.name for outcome in self.wrong if outcome.sample.label == label]:
                lines += [f"{title}: {' '.join(seeds)}", f"{title} by feature: {self._by_feature(label)}", ""]
        for title, label in (("recall", FAILS), ("false error rate", CANNOT_FAIL), ("not scored", UNDEFINED)):
            errors, total = self.errors(label)
            lines.append(f"{title}: {errors} errors in {total} labelled '{label}' ({errors / max(total, 1):.1%})")
        if self.variants:
            names = "".join(f" {outcome.sample.name}" for outcome in self.unstable)
            lines.append(f"variants with another verdict: {len(self.unstable)} of {len(self.variants)}{names}")
        return "\n".join(lines)

    def details(self) -> str:
        return "".join(f"{outcome.describe()}\n\n" for outcome in [*self.wrong, *self.unstable])

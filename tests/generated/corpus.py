"""A folder of built programs with their labels, which can be scored again without a compiler."""

import hashlib
import json
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

from generated.build import build
from generated.label import label
from generated.plan import plan_of, vary


@dataclass(frozen=True)
class Sample:
    seed: int
    variant: str
    digest: str  # Of the plan, so that a program from an older generator is built again.
    target: str  # What to scan, relative to the corpus.
    label: str
    evidence: str
    features: list[str]
    users: list[str]

    @property
    def name(self) -> str:
        return name_of(self.seed, self.variant)

    def describe(self) -> str:
        lines = [f"{self.name}: {' '.join(self.features)}", f"{self.label}: {self.evidence}", *self.users]
        return "\n    ".join(lines)


def name_of(seed: int, variant: str) -> str:
    return f"{seed}-{variant}" if variant else str(seed)


def sample(corpus: Path, seed: int, variant: str = "") -> Sample:
    """Builds and labels the program, unless the corpus already has it."""
    folder = corpus.resolve() / name_of(seed, variant)
    record = folder / "label.json"
    plan = vary(plan_of(seed), variant)
    digest = hashlib.sha256(repr(plan).encode()).hexdigest()
    if record.exists() and (kept := json.loads(record.read_text())).get("digest") == digest:
        return Sample(**kept)
    for unfinished in ("src", "site-packages", "product"):
        shutil.rmtree(folder / unfinished, ignore_errors=True)
    layout = build(plan, folder)
    target = f"{folder.name}/{layout.target.name}"
    made = Sample(seed, variant, digest, target, *label(layout), plan.features(), plan.describe_users())
    record.write_text(json.dumps(asdict(made), indent=2))
    return made

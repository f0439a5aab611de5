"""Builds the programs of some seeds, runs them, and scores linkclash against what happened.

The program is build/linkclash, or the one that LINKCLASH names. The exit status is 1 if it misses the goals.
"""

import argparse
import os
import resource
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from generated.corpus import name_of, sample
from generated.plan import VARIANTS
from generated.score import Outcome, Score, judge


def seed_range(text: str) -> range:
    first, _, last = text.partition("-")
    seeds = range(int(first), int(last or first) + 1)
    if not seeds:
        raise ValueError(text)
    return seeds


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev generated", description=__doc__)
    parser.add_argument("seeds", nargs="+", type=seed_range, metavar="SEEDS", help="as in 17 or 0-999")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the programs here, and reuse those that it has")
    parser.add_argument("--variants", action="store_true", help=f"also try each program {', '.join(VARIANTS)}")
    parser.add_argument("--show", action="store_true", help="describe every program, not only those judged wrongly")
    parser.add_argument("--brief", action="store_true", help="describe none")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), metavar="N")
    return parser.parse_args()


def attempt(corpus: Path, seed: int, variant: str) -> Outcome | None:
    """A compiler's refusal or a crash of linkclash is reported, and does not cost the rest of a long run."""
    try:
        return judge(corpus, sample(corpus, seed, variant))
    except AssertionError as failure:
        print(f"{name_of(seed, variant)} could not be judged: {failure}", file=sys.stderr)
        return None


def main() -> int:
    options = parse()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    seeds = sorted({seed for seeds in options.seeds for seed in seeds})
    wanted = [(seed, variant) for seed in seeds for variant in ["", *(VARIANTS if options.variants else [])]]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        corpus = options.keep or Path(scratch)
        outcomes = [outcome for outcome in pool.map(lambda which: attempt(corpus, *which), wanted) if outcome]
    score = Score(outcomes)
    if options.show:
        print(*(outcome.describe() for outcome in outcomes), sep="\n\n", end="\n\n")
    elif not options.brief:
        print(score.details(), end="")
    print(score.summary())
    if missing := len(wanted) - len(outcomes):
        print(f"could not be judged: {missing}")
    return 0 if score.passes() and not missing else 1


if __name__ == "__main__":
    sys.exit(main())

"""Times linkclash and its baselines side by side, and prints Markdown. docs/speed.md gives the method."""

from __future__ import annotations

import argparse
import json
import os
import platform
import tempfile
from functools import partial
from pathlib import Path
from typing import Callable, Iterator, Sequence

from tools.bench.growth import GROWTHS
from tools.bench.rows import MEGABYTE, Bench, Row, Skipped
from tools.commands import ROOT, Failure, output_of, say

HEADINGS = ("Work", "Time", "Private memory", "Baseline", "Its time", "Ratio", "Target", "Holds")


# Real cases, each with the most that a scan may take of one import.
PINNED = {"healthy-science": 0.1, "healthy-torch": 0.1, "h5py-netcdf4-fixed": 0.25}
TO_REPAIR = "h5py-netcdf4"
LARGEST_SCALE = 3  # Any larger runs out of names for the generated files.


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("--program", type=Path, help="time this linkclash, and build none")
    add(
        "--environment",
        nargs=3,
        action="append",
        default=[],
        metavar=("NAME", "FOLDER", "MODULES"),
        help="scan it, against its Python importing these comma-separated modules (default: the pinned environments)",
    )
    add("--libraries", type=Path, metavar="FOLDER", help="name its libraries to tree (default: the first environment)")
    add("--wheel", type=Path, metavar="FILE", help="scan it, against auditwheel show")
    add("--image", type=Path, metavar="FOLDER", help="scan this OCI folder, against tar xzf of its layers")
    add("--scale", type=float, default=1, metavar="X", help="make the generated inputs X times as large (1)")
    add("--only", default="", metavar="TEXT", help="measure only the rows with this in their name")
    add("--runs", type=int, default=3, metavar="N", help="timed runs of each program (3)")
    add("--cores", type=int, default=2, metavar="N", help="keep every program to this many cores, on Linux (2)")
    parser.set_defaults(pins={})
    options = parser.parse_args(arguments)
    if min(options.runs, options.cores) < 1 or not 0 < options.scale <= LARGEST_SCALE:
        parser.error(f"each N must be at least 1, and --scale above 0 and at most {LARGEST_SCALE}")
    return options


def add_pinned_environments(options: argparse.Namespace, python: Path) -> None:
    say("installing the pinned environments")
    listing = output_of("env", f"PYTHONPATH={ROOT}/tests", python, "-m", "cases.keep", *PINNED, TO_REPAIR)
    for name, (folder, modules, pins) in json.loads(listing).items():
        options.pins[name] = (Path(folder), pins)
        if name in PINNED:
            options.environment.append((name, folder, ",".join(modules)))


def lacking(option: str) -> Row:
    raise Skipped(f"no {option} was given")


def plan(bench: Bench, options: argparse.Namespace) -> Iterator[tuple[str, Callable[[], Row]]]:
    for name, folder, modules in options.environment:
        yield f"`scan` of {name}", partial(bench.environment, name, Path(folder), modules, PINNED.get(name, 0.1))
    if not options.environment:
        yield "`scan` of an environment", partial(lacking, "--environment")
    if options.pins:
        yield "`scan` of a manifest", partial(bench.manifest, *options.pins["healthy-science"])
        yield "`pin`", partial(bench.pin, TO_REPAIR, *options.pins[TO_REPAIR])
    libraries = options.libraries or next((Path(folder) for _, folder, _ in options.environment), None)
    for baseline, most_ratio in (("libtree", 1), ("lddtree", None)):
        tree = partial(bench.tree, libraries, baseline, most_ratio) if libraries else partial(lacking, "--libraries")
        yield f"`tree`, against `{baseline}`", tree
    yield "`scan` of a wheel", partial(bench.wheel, options.wheel) if options.wheel else partial(lacking, "--wheel")
    yield "`scan` of an image", partial(bench.image, options.image) if options.image else partial(lacking, "--image")
    for growth in GROWTHS:
        yield growth.work.format("many"), partial(bench.growth, growth, options.scale)


def cells(row: Row) -> list[str]:
    targets = [f"at most {row.most_ratio:g}"] if row.most_ratio else []
    targets += [f"under {row.most_memory / MEGABYTE:.0f} MB"] if row.most_memory else []
    return [
        row.work,
        f"{row.ours.seconds:.3f} s",
        "unknown" if row.memory is None else f"{row.memory / MEGABYTE:.0f} MB",
        row.baseline,
        f"{row.theirs.seconds:.3f} s",
        f"{row.ratio:.3g}",
        "; ".join(targets),
        ("yes" if row.holds else "**no**") if targets else "",
    ]


def table(headings: Sequence[str], lines: Sequence[Sequence[str]]) -> str:
    padded = ([*line, *[""] * (len(headings) - len(line))] for line in [headings, ["---"] * len(headings), *lines])
    return "".join(f"| {' | '.join(line)} |\n" for line in padded)


def stage_table(rows: Sequence[Row]) -> str:
    stages = {row.work: row.ours.stages() for row in rows}
    names = sorted(dict.fromkeys(name for taken in stages.values() for name in taken), key="total".__eq__)
    lines = [[name, *(f"{taken[name]:.3f}" if name in taken else "" for taken in stages.values())] for name in names]
    return table(["Stage, in seconds", *stages], lines)


def keep_to_cores(count: int) -> int:
    """Child processes inherit the choice. Returns how many cores they have."""
    if not hasattr(os, "sched_setaffinity") or not hasattr(os, "sched_getaffinity"):
        return os.cpu_count() or 1
    chosen = sorted(os.sched_getaffinity(0))[:count]
    os.sched_setaffinity(0, chosen)
    return len(chosen)


def measure(options: argparse.Namespace) -> None:
    cores = keep_to_cores(options.cores)
    load = os.getloadavg()[0]
    rows, lines, failures = [], [], []
    with tempfile.TemporaryDirectory(prefix="linkclash-bench-") as scratch:
        for work, measure_row in plan(Bench(options.program.resolve(), Path(scratch), options.runs), options):
            if options.only not in work:
                continue
            say(f"timing {work}")
            try:
                rows.append(measure_row())
                lines.append(cells(rows[-1]))
            except Skipped as reason:
                lines.append([work, f"skipped: {reason}"])
            except (Failure, OSError) as failure:
                lines.append([work, "failed"])
                failures.append(f"{work}: {failure}")
    machine = f"{platform.system()} {platform.machine()}, cores: {cores}, load before the start: {load:.1f}"
    stages = stage_table(rows[: len(options.environment) or 1])
    print(f"{machine}, timed runs: {options.runs}.\n\n{table(HEADINGS, lines)}\n{stages}", end="")
    if failures:
        raise Failure("\n".join(failures))

"""Measures linkclash against glibc's loader, on an environment of this machine. It runs that environment's code.

python3 -m tools.compare_with_loader needs ENV
python3 -m tools.compare_with_loader bindings ENV numpy,scipy.stats
python3 -m tools.compare_with_loader imports ENV --cache FOLDER
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Iterable

from tools.real_loader import imported_files, ldd, real_path, trace

EXAMPLES = 15
LEAST_RECALL = 0.99


def ask(program: Path, *arguments: str | Path) -> Any:
    return json.loads(subprocess.run([program, *arguments, "--format", "json"], stdout=subprocess.PIPE).stdout)


def print_share(label: str, part: int, whole: int) -> None:
    print(f"{label}: {part} of {whole} ({part / max(whole, 1):.3%})")


def print_examples(label: str, items: Iterable[str]) -> None:
    for item, count in Counter(sorted(items)).most_common(EXAMPLES):
        print(f"  {label}: {item}" + (f" ({count} times)" if count > 1 else ""))


def compare_needs(program: Path, environment: Path) -> bool:
    """Holds each need of each file in the environment against `ldd`."""
    objects = [
        item for item in ask(program, "graph", environment)["objects"] if environment in Path(item["path"]).parents
    ]
    with ThreadPoolExecutor() as pool:
        listings = list(pool.map(ldd, (item["path"] for item in objects)))
    differences = []
    for item, listing in zip(objects, listings):
        for need in item["needs"]:
            # ldd lists a file once, under the first name that led to it.
            is_alias = need["name"] not in listing and need["path"] in listing.values()
            if not is_alias and listing.get(need["name"]) != need["path"]:
                differences.append(f"{item['path']}: {need['name']} is {listing.get(need['name'])}, not {need['path']}")
    total = sum(len(item["needs"]) for item in objects)
    print_share(f"needs of {len(objects)} files resolved as ldd does", total - len(differences), total)
    print_examples("differs", differences)
    return not differences


def dynamic_symbols(path: str) -> list[tuple[str, bool]]:
    """Each name in a file's dynamic symbol table, and whether the file defines it."""
    listing = subprocess.run(["readelf", "-W", "-D", "-s", path], capture_output=True, text=True).stdout
    rows = (line.replace("<OS specific>: 10", "UNIQUE").split() for line in listing.splitlines())
    return [(row[7].partition("@")[0], row[6] != "UND") for row in rows if len(row) > 7 and row[0][:-1].isdigit()]


def compare_bindings(program: Path, environment: Path, modules: str) -> bool:
    """Holds `simulate` against a real import of the modules, under LD_DEBUG."""
    real = trace(environment / "bin" / "python", "-B", "-c", f"import {modules}")
    if real.status != 0:
        sys.exit(f"importing {modules} ended with status {real.status}")
    simulated = ask(program, "simulate", environment, "--import", modules)
    objects = {real_path(item["path"]) for item in simulated["objects"]}
    print_share("objects, precision", len(objects & real.objects), len(objects))
    print_examples("not really loaded", objects - real.objects)
    print_share("objects, recall", len(objects & real.objects), len(real.objects))
    print_examples("not simulated", real.objects - objects)

    predicted = defaultdict(set)
    for binding in simulated["bindings"]:
        predicted[real_path(binding["from"]), binding["symbol"]].add(real_path(binding["to"]))
    with ThreadPoolExecutor() as pool:
        tables = list(pool.map(dynamic_symbols, real.objects))
    definers = Counter(name for table in tables for name in {name for name, defined in table if defined})

    # The trace also has each dlsym call, which no relocation shows, so a few real bindings can never be listed.
    expected = [binding for binding in real.bindings if binding.source in objects]
    all_right = True
    for label, bindings in (
        ("bindings", expected),
        ("of several definitions", [b for b in expected if definers[b.symbol] > 1]),
    ):
        listed = [b for b in bindings if (b.source, b.symbol) in predicted]
        wrong = [b for b in listed if b.target not in predicted[b.source, b.symbol]]
        print_share(f"{label}, listed", len(listed), len(bindings))
        print_share(f"{label}, sent to the right file", len(listed) - len(wrong), len(listed))
        print_examples("really", (f"{Path(b.source).name} -> {Path(b.target).name}: {b.symbol}" for b in wrong))
        all_right = all_right and not wrong
    return all_right


def native_entries(program: Path, environment: Path) -> list[str]:
    """The modules that `scan` tries, from the program that is built for the tests of the Python analysis."""
    command: list[str | Path] = [program.parent / "tests" / "python_facts", "modules", environment]
    facts = json.loads(subprocess.check_output([*command, "entries", "*", "brief", ""]))
    return sorted({name for names in facts["entries"].values() for name in names})


def compare_imports(program: Path, environment: Path, modules: list[str], cache: Path) -> bool:
    """Holds `simulate` against a real import of each module on its own.

    A file that was missed is named if an unresolved-load finding lists one of the files that asked for it.
    """
    findings = [item for item in ask(program, "scan", environment)["findings"] if item["rule"] == "unresolved-load"]
    named = {real_path(file) for finding in findings for file in finding["files"]}
    counts: Counter[str] = Counter()
    missed: list[str] = []
    unnamed: list[str] = []
    extra: list[str] = []
    # Each run of `simulate` would audit the environment again.
    listed = json.loads(subprocess.check_output([program.parent / "tests" / "audit_facts", environment, *modules]))
    for module, real in imported_files(environment / "bin" / "python", modules, cache).items():
        simulated = set(map(real_path, listed[module]))
        counts.update(modules=1, real=len(real), simulated=len(simulated))
        extra += simulated - real.keys()
        for path in real.keys() - simulated:
            missed.append(path)
            if named.isdisjoint(real[path]):
                unnamed.append(f"{module}: {path}")
    print_share("entries that really import", counts["modules"], len(modules))
    print_share("files, precision", counts["simulated"] - len(extra), counts["simulated"])
    print_examples("not really loaded", extra)
    print_share("files, recall", counts["real"] - len(missed), counts["real"])
    print_examples("not simulated", missed)
    print_share("misses that a finding names", len(missed) - len(unnamed), len(missed))
    print_examples("not named", unnamed)
    print("unresolved-load findings:", dict(Counter(finding["severity"] for finding in findings)))
    return not unnamed and len(missed) <= (1 - LEAST_RECALL) * counts["real"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("comparison", choices=["needs", "bindings", "imports"])
    parser.add_argument("environment", type=Path, help="a virtual or conda environment")
    parser.add_argument("modules", nargs="?", help="the modules to import, with commas between")
    parser.add_argument("--cache", type=Path, help="for imports: a folder that keeps what the real imports loaded")
    parser.add_argument("--program", type=Path, default=Path("build/linkclash"))
    arguments = parser.parse_args()
    environment = arguments.environment.resolve()
    if arguments.comparison == "needs":
        return 0 if compare_needs(arguments.program, environment) else 1
    if arguments.comparison == "imports":
        if not arguments.cache:
            parser.error("imports needs --cache")
        modules = arguments.modules.split(",") if arguments.modules else native_entries(arguments.program, environment)
        return 0 if compare_imports(arguments.program, environment, modules, arguments.cache) else 1
    if not arguments.modules:
        parser.error("bindings needs the modules to import")
    return 0 if compare_bindings(arguments.program, environment, arguments.modules) else 1


if __name__ == "__main__":
    sys.exit(main())

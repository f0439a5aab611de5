"""Compares the release check with auditwheel: python -m tools.compare_auditwheel [WHEEL...]

For each Linux wheel, the outside libraries and the newest glibc symbol version must be those of `auditwheel show`.
The table of symbol-version ceilings must be that of auditwheel's policy. Errors of any rule are listed, for a person
to judge. Run it with a Python that has auditwheel; it exits with 1 on any disagreement.
"""

from __future__ import annotations

import argparse
import importlib.resources
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, Iterable, NamedTuple

from tools.commands import ROOT, Failure

CEILINGS = ROOT / "src" / "facts" / "symbol_versions.cpp"
FAMILIES = ("GLIBCXX", "CXXABI", "GCC", "ZLIB")


class Needs(NamedTuple):
    outside: list[str]
    glibc: str


def numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split("."))


def newest(versions: Iterable[str]) -> str:
    return max((version for version in versions if re.fullmatch(r"[\d.]+", version)), key=numbers, default="")


def json_from(*command: str | Path) -> Any:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode not in (0, 1) or not done.stdout:
        raise Failure(f"{' '.join(map(str, command))} failed: {done.stderr.strip()}")
    return json.loads(done.stdout)


def needs_by_linkclash(report: Any) -> Needs:
    findings = [finding for finding in report["findings"] if finding["rule"] == "external-dependency"]
    details = [detail for finding in findings for detail in finding["details"]]
    glibc = re.search(r"GLIBC ([\d.]+)", report["environments"][0]["description"])
    return Needs(sorted(each["text"] for each in details if each["label"] == "library"), glibc[1] if glibc else "")


def needs_by_auditwheel(wheel: Path) -> Needs:
    # With no search path of this machine's, it does not go on to the needs of the outside libraries that are here.
    shown = json_from(sys.executable, "-m", "auditwheel", "show", "--json", "--ldpaths", "", wheel)
    if "error" in shown:
        raise Failure(f"auditwheel cannot read {wheel.name}: {shown['error']}")
    versions = [version for versions in shown["versioned_symbols"].values() for version in versions]
    glibc = newest(version.partition("_")[2] for version in versions if version.startswith("GLIBC_"))
    return Needs(sorted(shown["external_libs"]), glibc)


def compare_wheel(program: Path, wheel: Path) -> bool:
    report = json_from(program, "scan", "--format", "json", wheel)
    ours = needs_by_linkclash(report)
    theirs = needs_by_auditwheel(wheel) if "linux" in wheel.name else None
    verdict = "not compared" if theirs is None else "agrees" if ours == theirs else f"DIFFERS from {theirs}"
    print(f"{wheel.name}: {ours}: {verdict}")
    for finding in report["findings"]:
        if finding["severity"] == "error":
            print(f"  error[{finding['rule']}]: {finding['message']}")
    return theirs in (None, ours)


def compare_ceilings() -> bool:
    rows = [re.findall(r'"([\d.]*)"', row) for row in re.findall(r'\{("2\.\d+",[^}]*)\}', CEILINGS.read_text())]
    policies = json.loads(importlib.resources.read_text("auditwheel.policy", "manylinux-policy.json"))
    agrees = True
    for policy in policies:
        if not policy["symbol_versions"]:
            continue
        glibc = ".".join(policy["name"].split("_")[1:])
        by_architecture = policy["symbol_versions"].values()
        theirs = [newest(each for allowed in by_architecture for each in allowed[family]) for family in FAMILIES]
        ours = next((row[1:] for row in rows if numbers(row[0]) >= numbers(glibc)), None)
        print(f"{policy['name']}: {ours}: {'agrees' if ours == theirs else f'DIFFERS from {theirs}'}")
        agrees = agrees and ours == theirs
    return agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheels", nargs="*", type=Path, metavar="WHEEL")
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "linkclash")
    arguments = parser.parse_args()
    try:
        results = [compare_ceilings(), *(compare_wheel(arguments.program, wheel) for wheel in arguments.wheels)]
    except (Failure, OSError, ImportError) as failure:
        print(failure, file=sys.stderr)
        return 2
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

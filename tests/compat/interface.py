"""What a script can rely on: the commands and their flags, and the exit status and JSON keys of some command lines."""

import re
import shlex
import shutil
from collections import defaultdict
from pathlib import Path
from typing import Any

from support import ROOT, Result, Venv, elf, linkclash, wheel, write

COMMAND_LINES = """
scan wheels/healthy
scan wheels/healthy --fail-on note --format concise
scan wheels/soname-collision --format json
scan wheels/soname-collision --fail-on never --color never --verbose --timings --jobs 1 --reader lief
scan wheels/soname-collision --ignore import-order,loading --no-baseline --temp-dir .
scan wheels/soname-collision --select openmp
scan wheels/soname-collision --severity soname-collision=warning
scan wheels/soname-collision --write-baseline written.json
scan wheels/soname-collision -f sarif
scan wheels/soname-collision -f gitlab
scan wheels/soname-collision -f github -o junit=a.xml -o markdown=a.md -o html=a.html -o text=a.txt -v -j 2
scan wheels/openmp-linux -f json
scan wheels/healthy --max-file-size 1GiB --max-unpacked-size 2GiB --max-expansion 300 --max-entries 99 --max-depth 9
scan wheels/healthy --max-entries 1
scan .venv --source tests --python-path tests --env A=b --provided libx* --exclude */x -f json
scan dir:root --mount tests:/src --platform linux/amd64
scan cut -f json
scan cut --allow-incomplete
scan absent
scan --no-such-flag
order .venv --import jitter,shader -f json
order wheels/openmp-linux --import fastdot,fastsum -f json
isolate .venv --source tests -f json
isolate .venv --source tests -f matrix
isolate .venv --source tests -f pytest
triage job.log wheels/soname-collision -f json
triage job.log wheels/healthy
confirm .venv --select symbol-capture --timeout 60 -f json
simulate .venv --import jitter,shader -f json
diff wheels/healthy wheels/soname-collision -f json
diff wheels/soname-collision wheels/healthy
inventory wheels/openmp-linux -f json
inventory wheels/openmp-linux -f cyclonedx
graph wheels/healthy
graph wheels/healthy -f dot
graph wheels/healthy -f mermaid
tree wheels/healthy --file planner
why libsolver* wheels/soname-collision --limit 5
why libabsent wheels/healthy
pin wheels/healthy -f json
rules -f json
explain soname-collision
explain no-such-rule
generate man
generate bash
--version
""".strip().splitlines()


def make_project(folder: Path) -> Path:
    """Has what the command lines name."""
    shutil.copytree(ROOT / "sample_wheels", folder / "wheels")
    Venv(folder / ".venv").install_wheels(*folder.glob("wheels/symbol-capture/*.whl"))
    for module in ("jitter", "shader"):
        write(folder / f"tests/test_{module}.py", f"import {module}")
    write(folder / "job.log", "ImportError: /site/router/_core.abi3.so: undefined symbol: solver_presolve\n")
    library = elf.shared(folder / "root/usr/lib/libplain.so", flags=["-nostdlib"])
    write(folder / "root/etc/os-release", "ID=debian\n")
    wheel(folder / "cut", "cut", {"cut/__init__.py": "", "cut/libcut.so.1": library.read_bytes()[:700]})
    return folder


def run_line(line: str, project: Path) -> Result:
    return linkclash(*shlex.split(line), cwd=project)


def shape_of(document: Any) -> dict[str, list[str]]:
    """The types that each place in a JSON document has, as in {"/findings/[]/rule": ["str"]}."""
    types = defaultdict(set)

    def visit(place: str, value: Any) -> None:
        types[place].add(type(value).__name__)
        if isinstance(value, dict):
            for key, member in value.items():
                visit(f"{place}/{key.replace('/', '~1')}", member)
        elif isinstance(value, list):
            for item in value:
                visit(f"{place}/[]", item)

    visit("", document)
    return {place: sorted(names) for place, names in sorted(types.items())}


def flags_of(command: str) -> list[str]:
    listed = re.findall(r"(?m)^ {1,8}(?:(-\w), +)?(--[\w-]+)", linkclash(command, "--help").stdout)
    return sorted({flag for spellings in listed for flag in spellings if flag})


def commands() -> list[str]:
    return re.findall(r"(?m)^\| \[(\w+)\]", linkclash("generate", "commands.md").stdout)


def rule_families() -> dict[str, str]:
    return {rule["id"]: rule["family"] for rule in linkclash("rules", "--format", "json").json["rules"]}

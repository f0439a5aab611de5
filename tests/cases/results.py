"""The list of known misses, and the figures in the manual that follow from it."""

import json
import re
import tomllib
from collections.abc import Container, Mapping, Sequence
from pathlib import Path

from cases.case import Case
from support import ROOT

KNOWN_MISSES = Path(__file__).with_name("known-misses.toml")
PAGE = ROOT / "docs/accuracy.md"
README = ROOT / "README.md"
HEADING = "| Cases | Hold | Of |\n|---|--:|--:|\n"


def known_misses() -> dict[str, str]:
    return tomllib.loads(KNOWN_MISSES.read_text(encoding="utf-8"))


def table(cases: Sequence[Case], failing: Container[str]) -> str:
    groups: dict[str, list[Case]] = {}
    for case in cases:
        groups.setdefault(case.group, []).append(case)
    rows = [
        f"| {group} | {sum(case.name not in failing for case in members)} | {len(members)} |\n"
        for group, members in [*groups.items(), ("All", list(cases))]
    ]
    return HEADING + "".join(rows)


def headline(cases: Sequence[Case], failing: Container[str]) -> str:
    return f"{sum(case.name not in failing for case in cases)} of {len(cases)} cases hold"


def _replace(page: Path, pattern: str, text: str) -> None:
    page.write_text(re.sub(pattern, text, page.read_text(encoding="utf-8")), encoding="utf-8")


def store(cases: Sequence[Case], misses: Mapping[str, str]) -> None:
    lines = [f"{name} = {json.dumps(reason)}\n" for name, reason in sorted(misses.items())]
    opening = "# The cases that linkclash gets wrong, and how. `./dev cases --update` rewrites this file.\n"
    KNOWN_MISSES.write_text(opening + "".join(lines), encoding="utf-8")
    _replace(PAGE, re.escape(HEADING) + r"(\|.*\n)*", table(cases, misses))
    _replace(README, r"\d+ of \d+ cases hold", headline(cases, misses))

"""Checks that includes follow the pipeline, and that only binary/ sees the parser and the disassembler."""

from __future__ import annotations

import re
from pathlib import Path

CONFINED = {"LIEF": "binary", "capstone": "binary"}
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^">]+)[">]')


def _included_folder(header: str) -> str:
    """ "loader" for linkclash/loader/x.hpp and for ../loader/x.hpp; "LIEF" for LIEF/ELF.hpp."""
    folders = [part for part in header.split("/")[:-1] if part not in ("..", "src", "include", "linkclash")]
    return folders[0] if folders else ""


def _fault(stages: list[str], stage: str, folder: str, *, is_interface: bool) -> str | None:
    if folder in CONFINED and (is_interface or stage != CONFINED[folder]):
        return f"only src/{CONFINED[folder]}/ may include {folder}"
    if folder in stages and stage not in stages[stages.index(folder) :]:
        return f"{stage} may not include {folder}, which comes later in the pipeline"
    return None


def faults(root: Path) -> list[str]:
    """One line for each include that breaks a rule. The stages' order is that of CMakeLists.txt."""
    stages = re.findall(r"^linkclash_stage\((\w+)", (root / "CMakeLists.txt").read_text(), re.MULTILINE)
    found = []
    for base, outside_stages in ((root / "include/linkclash", "the public header"), (root / "src", stages[-1])):
        for path in sorted(base.rglob("*.[ch]pp")):
            stage = path.relative_to(base).parts[0] if path.parent != base else outside_stages
            for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
                match = INCLUDE.match(line)
                folder = _included_folder(match[1]) if match else ""
                if fault := _fault(stages, stage, folder, is_interface=base.name != "src"):
                    found.append(f"{path.relative_to(root)}:{number}: {fault}")
    return found

"""Stores what a released program writes: LINKCLASH=PROGRAM PYTHONPATH=tests python -m compat.record FOLDER [CLASH...]

With no clash named, it stores them all, and the interface too.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from compat import interface
from compat.clashes import CLASHES
from support import TOOLCHAIN, linkclash, write


def record_clash(name: str, release: Path, scratch: Path) -> None:
    arguments = CLASHES[name](scratch)
    report = linkclash("scan", "--format", "json", *arguments, cwd=scratch).stdout
    linkclash("scan", "--write-baseline", "baseline.json", *arguments, cwd=scratch)
    for kind, text in (("reports", report), ("baselines", (scratch / "baseline.json").read_text())):
        portable = text.replace(str(scratch), "/project").replace(str(TOOLCHAIN), "/opt/python")
        write(release / kind / f"{name}.json", portable.encode())


def record_interface(release: Path, scratch: Path) -> None:
    project = interface.make_project(scratch)
    lines: dict[str, dict[str, Any]] = {}
    for line in interface.COMMAND_LINES:
        result = interface.run_line(line, project)
        lines[line] = {"status": result.status}
        if result.stdout.startswith(("{", "[")):
            lines[line]["keys"] = {key: " ".join(types) for key, types in interface.shape_of(result.json).items()}
    flags = {command: " ".join(interface.flags_of(command)) for command in interface.commands()}
    document = {"flags": flags, "rules": interface.rule_families(), "lines": lines}
    write(release / "interface.json", json.dumps(document, indent=2) + "\n")


def main(release: Path, names: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for name in names or CLASHES:
            Path(scratch, name).mkdir()
            record_clash(name, release, Path(scratch, name))
        if not names:
            record_interface(release, Path(scratch, "project"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])

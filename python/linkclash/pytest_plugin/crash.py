"""Words for a crashed process: the signal, the native error output, and the likely finding."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Sequence

from linkclash._program import program
from linkclash.pytest_plugin.child import Child
from linkclash.pytest_plugin.plan import Plan
from linkclash.pytest_plugin.text import printable


def describe_crash(child: Child, moment: str, plan: Plan, files: Sequence[str]) -> str:
    headline = f"The process {child.ending()} {moment}."
    output = child.last_output()
    return "\n\n".join(filter(None, [headline, output, _likely_cause(f"{output}\n{headline}\n", plan, files)]))


def _likely_cause(log: str, plan: Plan, files: Sequence[str]) -> str:
    for file in files:
        if finding := plan.own_clashes.get(file):
            return f"Likely cause: {finding['rule']}: {printable(finding['message'])}\nFix: {printable(finding['fix'])}"
    command = [program(), "triage", "-", sys.executable, *plan.arguments, *(f"--source={file}" for file in files)]
    return subprocess.run(command, input=log, capture_output=True, encoding="utf-8", errors="replace").stdout.strip()

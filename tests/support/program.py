"""Running linkclash, and reading its reports."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support.files import ROOT
from support.tools import Argument, Result, run

type Finding = dict[str, Any]


def program() -> Path:
    path = Path(os.environ.get("LINKCLASH", ROOT / "build" / "linkclash")).absolute()
    assert path.is_file(), f"{path} does not exist: run ./dev build, or set LINKCLASH"
    return path


def linkclash(*arguments: Argument, **options: Any) -> Result:
    """Takes the options of `run`. The program may fail, but never crash."""
    result = run(program(), *arguments, **options)
    assert result.status >= 0, result
    return result


@dataclass
class Report:
    status: int
    json: dict[str, Any]

    @property
    def findings(self) -> list[Finding]:
        return list(self.json["findings"])

    @property
    def complete(self) -> bool:
        return bool(self.json["complete"])

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding["severity"] == "error"]

    @property
    def problems(self) -> list[Finding]:
        """Errors and warnings. A healthy target has none."""
        return [finding for finding in self.findings if finding["severity"] != "note"]

    def of(self, rule: str) -> list[Finding]:
        return [finding for finding in self.findings if finding["rule"] == rule]

    def one(self, rule: str) -> Finding:
        found = self.of(rule)
        assert len(found) == 1, f"expected one {rule}, found {len(found)} in:\n{self}"
        return found[0]

    def __repr__(self) -> str:
        return "\n".join(f"{f['severity']}[{f['rule']}]: {f['message']}" for f in self.findings) or "no findings"


def scan(*arguments: Argument, **options: Any) -> Report:
    """The JSON report of `linkclash scan ARGUMENTS`, with its notes."""
    result = linkclash("scan", "--format", "json", *arguments, **options)
    return Report(result.status, result.json)

"""Running a program that is expected to crash or hang."""

import re
import subprocess
from pathlib import Path

from cases.case import NotReproduced
from support import Result, run
from support.tools import Argument, Variables

PATIENCE = 300  # Seconds
HANG = 124  # The status that timeout(1) gives.


def attempt(*command: Argument, cwd: Path, env: Variables | None = None) -> Result:
    try:
        return run(*command, cwd=cwd, env={"PYTHONDONTWRITEBYTECODE": "1", **(env or {})}, timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        return Result([str(word) for word in command], HANG, "", "")


def expect_failure(result: Result, symptom: str) -> None:
    """`symptom` is sought in a line such as `status -6`, followed by the output."""
    status = "hang" if result.status == HANG else result.status
    if result.status == 0 or not re.search(symptom, f"status {status}\n{result.stdout}{result.stderr}"):
        raise NotReproduced(f"expected a failure with {symptom!r}, but {result}")


def expect_success(result: Result) -> None:
    if result.status != 0:
        raise NotReproduced(f"expected success, but {result}")

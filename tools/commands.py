"""Running other programs from the top of the checkout."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path
from typing import Mapping

ROOT = Path(__file__).resolve().parents[1]


class Failure(Exception):
    """Its message tells the user what went wrong, without a traceback."""


def say(message: str) -> None:
    print(f"dev: {message}", file=sys.stderr, flush=True)


def call(*command: str | Path, env: Mapping[str, str] | None = None, to_stderr: bool = False) -> None:
    """Runs a program that must succeed. `env` adds to the environment."""
    output = sys.stderr if to_stderr else None
    status = subprocess.run(command, cwd=ROOT, env={**os.environ, **(env or {})}, stdout=output).returncode
    if status != 0:
        raise Failure(f"{Path(command[0]).name} failed with status {status}")


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    if done.returncode != 0:
        raise Failure(f"{Path(command[0]).name} failed: {done.stderr.strip()}")
    return done.stdout

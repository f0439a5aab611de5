"""Timing programs, and watching their memory."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Container, Mapping, Sequence

from tools.commands import Failure


@dataclass(frozen=True)
class Command:
    words: Sequence[str | Path]
    statuses: Container[int] = (0,)  # With any other, it did not do the work that is being timed.
    variables: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Run:
    seconds: float
    errors: str = ""

    def stages(self) -> dict[str, float]:
        """What --timings printed."""
        return {name: float(taken) for name, taken in re.findall(r"^(\S.*?) +(\d+\.\d+) s$", self.errors, re.MULTILINE)}


def run(command: Command, watch: Callable[[int], None] | None = None) -> Run:
    """`watch` is called with the process id about once a millisecond."""
    environment = {**os.environ, **command.variables}
    with tempfile.TemporaryFile() as stream:
        start = time.perf_counter()
        with subprocess.Popen(command.words, env=environment, stdout=subprocess.DEVNULL, stderr=stream) as process:
            while watch and process.poll() is None:
                watch(process.pid)
                time.sleep(0.001)
        seconds = time.perf_counter() - start
        stream.seek(0)
        errors = stream.read().decode(errors="replace")
    if process.returncode not in command.statuses:
        raise Failure(f"{Path(command.words[0]).name} failed with status {process.returncode}: {errors[-2000:]}")
    return Run(seconds, errors)


def side_by_side(contenders: Sequence[Callable[[], Run]], runs: int) -> list[Run]:
    """The median run of each. They take turns, so that other load hits all alike; a first round warms the caches."""
    rounds = [[contender() for contender in contenders] for _ in range(runs + 1)][1:]
    return [sorted(turns, key=lambda turn: turn.seconds)[runs // 2] for turns in zip(*rounds)]


def peak_private_bytes(command: Command) -> int | None:
    """Leaves out mapped files, which belong to the page cache. None where the system does not tell."""
    samples: list[int] = []

    def sample(pid: int) -> None:
        try:
            status = Path(f"/proc/{pid}/status").read_text()
        except OSError:
            return
        samples.extend(int(size) * 1024 for size in re.findall(r"RssAnon:\s*(\d+) kB", status))

    run(command, sample)
    return max(samples, default=None)

"""What glibc's loader really does, to hold linkclash's predictions against. This runs the files it is given."""

from __future__ import annotations

import functools
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Sequence

real_path = functools.lru_cache(maxsize=None)(os.path.realpath)


def clean_environment(**settings: str) -> dict[str, str]:
    return {**{key: value for key, value in os.environ.items() if not key.startswith("LD_")}, **settings}


def ldd(path: str | Path, command: Sequence[str] = ("ldd",), **variables: str) -> dict[str, str | None]:
    """The real path that each requested name leads to, or None. The loader itself is listed by its file name."""
    done = subprocess.run([*command, str(path)], env=clean_environment(**variables), capture_output=True, text=True)
    found: dict[str, str | None] = {}
    for line in done.stdout.splitlines():
        name, _, target = re.sub(r" \(0x[0-9a-f]+\)$", "", line.strip()).partition(" => ")
        if target:
            found.setdefault(name, None if target == "not found" else os.path.realpath(target))
        elif name.startswith("/"):
            found[name] = found[os.path.basename(name)] = os.path.realpath(name)
    return found


class Binding(NamedTuple):
    source: str
    symbol: str
    target: str


@dataclass
class Trace:
    status: int
    objects: set[str] = field(default_factory=set)
    bindings: set[Binding] = field(default_factory=set)


def _read_log(path: Path, process: int, result: Trace) -> None:
    by_source: dict[str, set[Binding]] = defaultdict(set)
    with path.open(errors="replace") as log:
        for line in log:
            writer, _, text = line.strip().partition(":\t")
            if writer != str(process):  # A forked child writes to its parent's log.
                continue
            if found := re.match(r"binding file (/.*) \[0\] to (/.*) \[0\]: \w+ symbol `(.*?)'", text):
                source = real_path(found[1])
                by_source[source].add(Binding(source, found[3], real_path(found[2])))
            elif found := re.match(r"(?:calling init|initialize program): (/.*)", text):
                result.objects.add(real_path(found[1]))
            elif found := re.match(r"file=(/.*) \[0\];  destroying link map", text):
                by_source.pop(real_path(found[1]), None)
                result.objects.discard(real_path(found[1]))
    result.bindings = {binding for bindings in by_source.values() for binding in bindings}


def trace(*command: str | Path, **variables: str) -> Trace:
    """Runs a command with every symbol bound at once. What failed to load, or was closed again, is left out."""
    with tempfile.TemporaryDirectory() as folder:
        settings = {"LD_DEBUG": "files,bindings", "LD_DEBUG_OUTPUT": f"{folder}/log", "LD_BIND_NOW": "1", **variables}
        with subprocess.Popen(
            command, env=clean_environment(**settings), cwd=folder, stdin=subprocess.DEVNULL
        ) as child:
            result = Trace(child.wait())
        _read_log(Path(folder, f"log.{child.pid}"), child.pid, result)
    return result

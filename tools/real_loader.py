"""What glibc's loader really does, to hold linkclash's predictions against. This runs the files it is given."""

from __future__ import annotations

import ast
import functools
import json
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Dict, List, NamedTuple, Sequence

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


Causes = Dict[str, List[str]]

# Imports a package, and then each of its modules in a child. Writes which files were running when each extension
# module or ctypes library was opened.
_IMPORTER = """
import os, sys, _signal
stacks = {}
def running(frame):
    while frame:
        yield frame.f_code.co_filename
        if frame.f_code.co_name == "_load_unlocked":
            yield frame.f_locals["spec"].origin or ""
        if frame.f_code.co_name == "source_to_code":
            yield "/compiling"
        frame = frame.f_back
def observe(event, arguments):
    if event == "ctypes.dlopen" or event == "import" and arguments[1]:
        name = str(arguments[event == "import"])
        stacks.setdefault(name, [file for file in running(sys._getframe(1)) if file.startswith("/") and file != name])
sys.addaudithook(observe)
__import__(sys.argv[1].partition(".")[0])
for module in sys.argv[1:]:
    if not os.fork():
        try:
            _signal.alarm(600)
            __import__(module)
            with open(module + ".stacks", "w") as file:
                file.write(repr((os.getpid(), stacks)))
        finally:
            os._exit(0)
    os.wait()
os._exit(0)
"""


def _causes(log: list[str], stacks: Causes) -> Causes:
    """Reads one process's lines of an LD_DEBUG=files log."""
    asked: Causes = {}
    causes: Causes = {}
    opening: list[str] = []
    for line in log:
        if found := re.search(r"file=(.*) \[0\];  dynamically loaded by (.*) \[0\]", line):
            opening = asked[found[1]] = stacks.get(found[1], [found[2]])
        elif found := re.search(r"file=(.*) \[0\];  needed by", line):
            asked[found[1]] = opening
        elif found := re.search(r"calling init: (/.*)", line):
            cause = asked.get(found[1], asked.get(os.path.basename(found[1]), []))
            if "/compiling" not in cause:  # Such as unicodedata for a \N escape. The next import has the bytecode.
                causes[real_path(found[1])] = sorted({real_path(file) for file in cause})
        elif found := re.search(r"file=(/.*) \[0\];  destroying link map", line):
            causes.pop(real_path(found[1]), None)
    return causes


def _trace_package(python: Path, modules: list[str], cache: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        variables = clean_environment(
            LD_DEBUG="files", LD_DEBUG_OUTPUT=f"{folder}/log", HOME=folder, PYTHONPYCACHEPREFIX=str(cache / "bytecode")
        )
        quiet = subprocess.DEVNULL
        command = [str(python), "-c", _IMPORTER, *modules]
        with subprocess.Popen(command, env=variables, cwd=folder, stdin=quiet, stdout=quiet, stderr=quiet) as parent:
            parent.wait()
        lines = defaultdict(list)
        for line in Path(folder, f"log.{parent.pid}").read_text(errors="replace").splitlines():
            lines[line.partition(":")[0].strip()].append(line)
        for module in modules:
            files = None
            if (written := Path(folder, f"{module}.stacks")).exists():
                child, stacks = ast.literal_eval(written.read_text())
                files = _causes(lines[str(parent.pid)] + lines[str(child)], stacks)
            (cache / f"{module}.json").write_text(json.dumps(files))


def imported_files(python: Path, modules: Sequence[str], cache: Path) -> dict[str, Causes]:
    """For each module that can be imported: the native files that this loads, with the files that asked for each.

    Those are the Python files and extension modules on the stack, or else the native file that called dlopen. A
    library that another needs has the same as that one. `cache` is a folder that keeps one environment's answers.
    """
    cache.mkdir(parents=True, exist_ok=True)
    packages = defaultdict(list)
    for module in modules:
        if not (cache / f"{module}.json").exists():
            packages[module.partition(".")[0]].append(module)
    for members in packages.values():
        _trace_package(python, members, cache.resolve())
    answers = {module: json.loads((cache / f"{module}.json").read_text()) for module in modules}
    return {module: files for module, files in answers.items() if files is not None}

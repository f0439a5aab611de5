"""The program's commands as functions."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Union

from linkclash._program import Error, program
from linkclash._report import Component, Report, Severity

StrPath = Union[str, "os.PathLike[str]"]
SCHEMA = 1
INCOMPLETE = 2  # The exit status of a command that printed a document, but left something unread.


def _each(option: str, values: StrPath | Iterable[StrPath] | None) -> list[str]:
    if isinstance(values, (str, os.PathLike)):
        values = [values]
    return [f"--{option}={os.fspath(value)}" for value in values or ()]


def run_json(command: str, *targets: StrPath, arguments: Sequence[StrPath] = ()) -> tuple[int, dict[str, Any]]:
    """The exit status and the JSON document of any command. With no target, it audits this interpreter."""
    words = [program(), command, "--format=json", *arguments, "--", *(targets or [sys.executable])]
    try:
        done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace")
    except OSError as error:
        raise Error(str(error)) from error
    try:
        document = json.loads(done.stdout)
    except ValueError:
        raise Error(done.stderr.strip() or f"linkclash ended with status {done.returncode} and no report") from None
    if document.get("schema") != SCHEMA:
        raise Error(f"{words[0]} writes schema {document.get('schema')}, and this package reads schema {SCHEMA}")
    return done.returncode, document


def scan(
    *targets: StrPath,
    sources: StrPath | Iterable[StrPath] = (),
    python_path: StrPath | Iterable[StrPath] = (),
    env: Mapping[str, str] | None = None,
    provided: Iterable[str] = (),
    select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    exclude: Iterable[str] = (),
    baseline: StrPath | None = None,
    fail_on: Severity | None = None,
    arguments: Sequence[StrPath] = (),
) -> Report:
    """Audits the targets together, or this interpreter's environment if there are none.

    The keywords are options of `linkclash scan`, and `arguments` passes any others as they are.
    Raises `Error` when no audit can be done; findings and an incomplete audit are reported, not raised.
    """
    options = [
        *_each("source", sources),
        *_each("python-path", python_path),
        *_each("env", [f"{key}={value}" for key, value in (env or {}).items()]),
        *_each("provided", provided),
        *_each("select", select),
        *_each("ignore", ignore),
        *_each("exclude", exclude),
        *_each("baseline", baseline),
        *_each("fail-on", fail_on),
    ]
    status, document = run_json("scan", *targets, arguments=[*options, *arguments])
    return Report.from_json(document, passed=status == 0)


def inventory(
    *targets: StrPath, allow_incomplete: bool = False, arguments: Sequence[StrPath] = ()
) -> tuple[Component, ...]:
    """The known libraries in the targets, shared or embedded.

    Raises `Error` when some file could not be read, unless that is allowed here or by the configuration.
    """
    status, document = run_json("inventory", *targets, arguments=arguments)
    if status == INCOMPLETE and not allow_incomplete:
        raise Error(f"the inventory is incomplete: could not read {', '.join(document['unread'])}")
    return tuple(map(Component.from_json, document["components"]))

"""Asks `linkclash isolate` how to group the files that pytest is about to collect."""

from __future__ import annotations

import fnmatch
import os
import site
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

from linkclash._commands import INCOMPLETE, run_json
from linkclash._program import Error

# Only what steers native loads goes on the command line, which other users of the machine can read.
LOADER_VARIABLES = ("LD_*", "DYLD_*", "KMP_*", "MKL_*", "*_LIBRARY_PATH")


@dataclass
class Group:
    files: list[str]  # Real paths.
    order_matters: bool = False
    import_first: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)  # Files that this process must leave alone.
    takes_the_rest: bool = True  # It also collects what is no test module, such as doctests.


@dataclass
class Plan:
    groups: list[Group] = field(default_factory=list)
    own_clashes: dict[str, dict[str, Any]] = field(default_factory=dict)  # A file, and its finding.
    arguments: list[str] = field(default_factory=list)  # The options that describe this process to linkclash.
    unread: list[str] = field(default_factory=list)
    not_followed: list[str] = field(default_factory=list)
    is_incomplete: bool = False  # And linkclash's configuration does not allow that.

    @property
    def needs_workers(self) -> bool:
        return len(self.groups) > 1 or bool(self.own_clashes)


def path_of(config: pytest.Config, argument: str) -> Path:
    """The file or folder in an argument such as tests/test_a.py::test_one."""
    return (config.invocation_params.dir / argument.partition("::")[0]).resolve()


def _matches(path: Path, patterns: Iterable[str]) -> bool:
    return any(
        fnmatch.fnmatch(str(path), f"*/{pattern}") if "/" in pattern else fnmatch.fnmatch(path.name, pattern)
        for pattern in patterns
    )


def _starting_points(config: pytest.Config) -> list[Path]:
    here = config.invocation_params.dir
    named = [path_of(config, argument) for argument in config.known_args_namespace.file_or_dir]
    # The value of an option that a conftest.py has yet to declare looks like an argument.
    named = [path for path in named if path.exists()]
    if not named and here == config.rootpath:
        named = [path.resolve() for pattern in config.getini("testpaths") for path in _expand(here, pattern)]
    return named or [here.resolve()]


def _expand(folder: Path, pattern: str) -> list[Path]:
    return sorted(folder.glob(pattern)) if "*" in pattern else [folder / pattern]


def _test_files(config: pytest.Config, start: Path) -> Iterator[Path]:
    options = config.known_args_namespace
    ignored = {path_of(config, path) for path in options.ignore or ()}
    ignored_patterns = [str(config.invocation_params.dir / pattern) for pattern in options.ignore_glob or ()]
    if start.is_file() and start.suffix == ".py":
        yield start
    for path in sorted(start.iterdir()) if start.is_dir() else ():
        if path in ignored or any(fnmatch.fnmatch(str(path), pattern) for pattern in ignored_patterns):
            continue
        if path.is_dir():
            is_environment = (path / "pyvenv.cfg").exists() or (path / "conda-meta").exists()
            if not (is_environment or path.is_symlink() or _matches(path, config.getini("norecursedirs"))):
                yield from _test_files(config, path)
        elif path.suffix == ".py" and path.exists() and _matches(path, config.getini("python_files")):
            yield path.resolve()


def _process_arguments(config: pytest.Config) -> list[str]:
    installed = [Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix, site.getuserbase())]
    folders = dict.fromkeys(Path(folder).resolve() for folder in [*config.getini("pythonpath"), *sys.path])
    own = [
        path
        for path in folders
        if path.is_dir()
        and not any(path.is_relative_to(prefix / "lib") or path == prefix / "bin" for prefix in installed)
    ]
    variables = [name for name in os.environ if any(fnmatch.fnmatchcase(name, pattern) for pattern in LOADER_VARIABLES)]
    return [*(f"--python-path={path}" for path in own), *(f"--env={name}={os.environ[name]}" for name in variables)]


def make_plan(config: pytest.Config) -> Plan:
    if config.known_args_namespace.pyargs:
        raise pytest.UsageError("--linkclash needs the paths of the tests, so it cannot be used with --pyargs")
    files = dict.fromkeys(path for start in _starting_points(config) for path in _test_files(config, start))
    if not files:
        return Plan()
    plan = Plan(arguments=_process_arguments(config))
    try:
        status, answer = run_json("isolate", arguments=[*plan.arguments, *(f"--source={path}" for path in files)])
    except Error as error:
        raise pytest.UsageError(f"--linkclash: {error}") from None

    plan.unread = answer["unread"]
    plan.not_followed = [place["message"] for place in answer["not_followed"]]
    plan.is_incomplete = status == INCOMPLETE
    groups = [[os.path.abspath(name) for name in names] for names in answer["groups"]]
    for names, order_matters, import_first in zip(groups, answer["order_matters"], answer["import_first"]):
        others = [name for other in groups if other is not names for name in other]
        plan.groups.append(Group(names, order_matters, import_first, others, takes_the_rest=not plan.groups))
    for conflict in answer["conflicts"]:
        if conflict["remedy"] == "none":
            plan.own_clashes.update({os.path.abspath(name): conflict["finding"] for name in conflict["files"]})
    return plan

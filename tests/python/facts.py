"""What the python stage finds, by way of facts.cpp, and what the real Python does."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from support import ROOT, Venv, call

type Facts = dict[str, Any]

# Prints each of the environment's own files that is opened, and whether it is opened globally.
OBSERVER = """
import importlib.machinery, os, sys
def show(path, mode):
    if "site-packages" in path or "/build/" in path:
        print("LOAD", os.path.basename(path).split(".")[0] + ("!" if mode & os.RTLD_GLOBAL else ""))
import _imp, _ctypes
create, dlopen = _imp.create_dynamic, _ctypes.dlopen
def create_dynamic(spec, *rest):
    show(spec.origin, sys.getdlopenflags())
    return create(spec, *rest)
def observed_dlopen(name, mode):
    handle = dlopen(name, mode)
    show(str(name), mode)
    return handle
_imp.create_dynamic, _ctypes.dlopen = create_dynamic, observed_dlopen
"""


def facts(*arguments: str | os.PathLike[str]) -> list[Facts]:
    build = Path(os.environ.get("LINKCLASH", ROOT / "build" / "linkclash")).absolute().parent
    return [json.loads(line) for line in call(build / "tests" / "python_facts", *arguments).split("\n") if line]


def label(path: str, is_global: bool) -> str:
    return Path(path).name.split(".")[0] + ("!" if is_global else "")


class Analysis:
    """A native file is named by its stem, with "!" when it is opened globally."""

    def __init__(self, target: str | os.PathLike[str], *words: str | Path) -> None:
        self.json = facts("modules", target, *words)[0]

    def module(self, root: str | Path) -> Facts:
        module: Facts = self.json["modules"][self.json["roots"][str(root)]]
        return module

    def loads(self, root: str | Path) -> list[str]:
        """In order, and supposing that every attempt succeeds."""
        self._seen: set[int] = set()
        self._global = False
        return list(self._import(self.json["roots"][str(root)]))

    def later(self, root: str | Path) -> list[str]:
        return [self._describe(operation) for operation in flatten(self.module(root)["later"])]

    def _describe(self, operation: Facts) -> str:
        if operation["kind"] == "import":
            return str(self.json["modules"][operation["module"]]["name"])
        return label(operation["text"], operation["global"]) if operation["kind"] == "open" else operation["kind"]

    def _import(self, index: int | None) -> Iterator[str]:
        if index is None:
            return
        module = self.json["modules"][index]
        yield from self._import(module["parent"])
        if index in self._seen:
            return
        self._seen.add(index)
        if module["kind"] == "extension" and "lib-dynload" not in module["path"]:
            yield label(module["path"], self._global)
        for operation in flatten(module["at_import"]):
            if operation["kind"] == "import":
                yield from self._import(operation["module"])
            elif operation["kind"] == "flags":
                self._global = operation["global"]
            elif operation["kind"] not in ("variable", "call"):
                yield self._describe(operation)


def flatten(operations: list[Facts]) -> Iterator[Facts]:
    for operation in operations:
        yield from flatten(operation["body"]) if operation["kind"] in ("attempt", "sequence") else [operation]


def really_loads(venv: Venv, code: str, **options: Any) -> list[str]:
    result = venv.run(OBSERVER + code, **options)
    assert result.status == 0, result.stderr
    return [line.removeprefix("LOAD ") for line in result.stdout.splitlines() if line.startswith("LOAD ")]

"""What the binary stage reads from a file, by way of facts.cpp."""

import json
import os
from pathlib import Path
from typing import Any

from support import ROOT, call

type Facts = dict[str, Any]


def read_each(*arguments: str | Path) -> list[Facts]:
    build = Path(os.environ.get("LINKCLASH", ROOT / "build" / "linkclash")).absolute().parent
    return [json.loads(line) for line in call(build / "tests" / "binary_facts", *arguments).splitlines()]


def read_mapped(path: Path, *options: str) -> Facts:
    return read_each(*options, path)[0]


def read(path: Path, *options: str) -> Facts:
    """The facts of a sound file, on which both readers must agree."""
    mapped, reference = read_each(*options, path, "--lief", path)
    assert "error" not in mapped, mapped
    assert mapped == reference, [key for key in mapped if mapped[key] != reference.get(key)]
    assert all(entry["found"] for entry in mapped.get("symbols", ()))
    return mapped


def symbol(facts: Facts, name: str, *keys: str, version: str | None = None) -> tuple[Any, ...]:
    """Some facts of the one symbol with this name."""
    (found,) = (each for each in facts["symbols"] if each["name"] == name and version in (None, each["version"]))
    return tuple(found[key] for key in keys)


def names(facts: Facts) -> set[str]:
    return {each["name"] for each in facts["symbols"]}


def constant_data(path: Path, facts: Facts) -> bytes:
    content = path.read_bytes()
    return b"".join(content[offset : offset + size] for offset, size in facts["constant_data"])

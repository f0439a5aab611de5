"""The formatters and linters."""

from __future__ import annotations

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools import layering
from tools.commands import ROOT, Failure, output_of, say
from tools.toolchain import Toolchain


def chosen_files(names: list[str]) -> list[Path]:
    """The project's files at or under `names`; all of them if there are no names."""
    wanted = [Path(name).resolve() for name in names]
    for path in wanted:
        if not path.exists():
            raise Failure(f"{path} does not exist")
    listing = output_of("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *wanted)
    return [ROOT / name for name in listing.split("\0") if (ROOT / name).is_file()]


def _cpp(files: list[Path]) -> list[Path]:
    return [path for path in files if path.suffix in (".c", ".cpp", ".hpp")]


def _python(files: list[Path]) -> list[Path]:
    return [path for path in files if path.suffix == ".py" or path == ROOT / "dev"]


def format_files(toolchain: Toolchain, files: list[Path]) -> None:
    if cpp := _cpp(files):
        toolchain.call("clang-format", "-i", *cpp)
    if python := _python(files):
        toolchain.call("ruff", "check", "--quiet", "--fix", "--select=I", "--force-exclude", *python)
        toolchain.call("ruff", "format", "--quiet", "--force-exclude", *python)


def _commands(toolchain: Toolchain, build: Path, files: list[Path]) -> list[list[str | Path]]:
    """Quick ones first."""
    commands: list[list[str | Path]] = []
    if cpp := _cpp(files):
        commands.append([toolchain.tool("clang-format"), "--dry-run", "--Werror", *cpp])
    if python := _python(files):
        commands.append([toolchain.tool("ruff"), "format", "--check", "--force-exclude", *python])
        commands.append([toolchain.tool("ruff"), "check", "--force-exclude", *python])
        commands.append([toolchain.tool("mypy")])
    if workflows := [path for path in files if path.parent == ROOT / ".github/workflows"]:
        commands.append([toolchain.tool("actionlint"), *workflows])
    # A header is checked as part of the sources that include it.
    compiled = {Path(entry["file"]) for entry in json.loads((build / "compile_commands.json").read_text())}
    return commands + [[toolchain.tool("clang-tidy"), "--quiet", "-p", build, path] for path in cpp if path in compiled]


def _passes(command: list[str | Path]) -> bool:
    done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0:
        print(done.stdout, end="", flush=True)
    return done.returncode == 0


def lint(toolchain: Toolchain, build: Path, files: list[Path]) -> None:
    """Runs every linter, even after one has failed."""
    faults = layering.faults(ROOT)
    for fault in faults:
        print(fault, flush=True)
    failed = {"the layering check"} if faults else set()
    commands = _commands(toolchain, build, files)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failed |= {Path(command[0]).name for command, ok in zip(commands, pool.map(_passes, commands)) if not ok}
    if failed:
        raise Failure(f"{', '.join(sorted(failed))} found faults")
    say(f"lint found nothing in {len(files)} files")

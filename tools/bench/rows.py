"""Each piece of work, its baseline and its target."""

from __future__ import annotations

import json
import shutil
import sys
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from tools.bench.growth import Growth
from tools.bench.measure import Command, Run, peak_private_bytes, run, side_by_side
from tools.commands import Failure

MEGABYTE = 1_000_000


class Skipped(Exception):
    """Its message says what the row lacks."""


@dataclass(frozen=True)
class Row:
    work: str
    ours: Run
    memory: int | None
    baseline: str
    theirs: Run
    most_ratio: float | None = None
    most_memory: int | None = None

    @property
    def ratio(self) -> float:
        return self.ours.seconds / self.theirs.seconds

    @property
    def holds(self) -> bool:
        fits = self.memory is None or self.most_memory is None or self.memory < self.most_memory
        return fits and (self.most_ratio is None or self.ratio <= self.most_ratio)


def program_named(name: str) -> str:
    found = shutil.which(name)
    if found is None:
        raise Skipped(f"{name} is not on PATH")
    return found


def python_of(environment: Path) -> str:
    return next(environment.glob("lib/python3.*")).name[len("python") :]


def is_elf(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(4) == b"\x7fELF"


def gzip_layers(image: Path) -> list[Path]:
    """Those of the first image in an OCI folder."""

    def blob(descriptor: Any) -> Path:
        return image.joinpath("blobs", *descriptor["digest"].split(":"))

    document = json.loads((image / "index.json").read_bytes())
    while "layers" not in document:
        document = json.loads(blob(document["manifests"][0]).read_bytes())
    if not all(layer["mediaType"].endswith("gzip") for layer in document["layers"]):
        raise Failure(f"{image} has a layer that is not compressed with gzip")
    return [blob(layer) for layer in document["layers"]]


@dataclass(frozen=True)
class Bench:
    program: Path
    scratch: Path
    runs: int

    def linkclash(self, verb: str, *targets: Path | str) -> Command:
        return Command([self.program, verb, "--no-config", "--timings", *targets], statuses=(0, 1))

    def compare(self, *commands: Command) -> list[Run]:
        return side_by_side([partial(run, command) for command in commands], self.runs)

    def environment(self, name: str, folder: Path, modules: str, most_ratio: float) -> Row:
        # The warm-up compiles the .pyc files, and they stay out of the environment.
        variables = {"PYTHONPYCACHEPREFIX": str(self.scratch / "pyc"), "PYTHONDONTWRITEBYTECODE": ""}
        imports = Command([folder / "bin" / "python", "-c", f"import {modules}"], variables=variables)
        scan = self.linkclash("scan", folder)
        ours, theirs = self.compare(scan, imports)
        memory = peak_private_bytes(scan)
        return Row(f"`scan` of {name}", ours, memory, "Python's import", theirs, most_ratio, 400 * MEGABYTE)

    def requirements(self, pins: list[str]) -> Path:
        path = self.scratch / "requirements.txt"
        path.write_text("\n".join(pins))
        return path

    def manifest(self, installed: Path, pins: list[str]) -> Row:
        uv, path = program_named("uv"), self.requirements(pins)

        def install_and_scan() -> Run:
            with tempfile.TemporaryDirectory(dir=self.scratch) as target:
                install = Command([uv, "pip", "install", "-p", installed, "--target", target, "-r", path])
                return Run(run(install).seconds + run(self.linkclash("scan", installed)).seconds)

        scan = self.linkclash("scan", path, f"--python-version={python_of(installed)}")
        ours, theirs = side_by_side([partial(run, scan), install_and_scan], self.runs)
        work = f"`scan` of {len(pins)} requirements"
        return Row(work, ours, peak_private_bytes(scan), "uv, and `scan` of what it installs", theirs, 1.5)

    def pin(self, name: str, installed: Path, pins: list[str]) -> Row:
        program_named("uv")
        words: list[Path | str] = [
            self.program,
            "pin",
            self.requirements(pins),
            f"--python-version={python_of(installed)}",
        ]
        cold = run(Command(words, variables={"UV_CACHE_DIR": str(self.scratch / "empty-cache")}))
        return Row(f"`pin` of {name}, from cold", cold, None, "A minute", Run(60), 1)

    def tree(self, folder: Path, baseline: str, most_ratio: float | None) -> Row:
        files = sorted(path for path in folder.rglob("*.so*") if is_elf(path))
        if not files:
            raise Skipped(f"{folder} holds no ELF library")
        # Each has a status of its own for a library that was not found, so first see that it works at all.
        run(Command([program_named(baseline), "/bin/sh"]))
        other = Command([program_named(baseline), *files], statuses=range(126))
        tree = self.linkclash("tree", *files)
        ours, theirs = self.compare(tree, other)
        work = f"`tree` of {len(files)} libraries"
        return Row(work, ours, peak_private_bytes(tree), f"`{baseline}`", theirs, most_ratio)

    def wheel(self, path: Path) -> Row:
        scan = self.linkclash("scan", path)
        ours, theirs = self.compare(scan, Command([program_named("auditwheel"), "show", path]))
        work = f"`scan` of the {path.name.split('-')[0]} wheel, {path.stat().st_size / MEGABYTE:.0f} MB"
        return Row(work, ours, peak_private_bytes(scan), "`auditwheel show`", theirs, 0.1)

    def image(self, folder: Path) -> Row:
        tar, layers = program_named("tar"), gzip_layers(folder)

        def unpack() -> Run:
            with tempfile.TemporaryDirectory(dir=self.scratch) as root:
                # Only root may make devices.
                commands = [Command([tar, "xzf", layer, "-C", root, "--exclude=dev/*"]) for layer in layers]
                return Run(sum(run(command).seconds for command in commands))

        scan = self.linkclash("scan", folder)
        ours, theirs = side_by_side([partial(run, scan), unpack], self.runs)
        work = f"`scan` of a gzip image, {sum(layer.stat().st_size for layer in layers) / MEGABYTE:.0f} MB"
        return Row(work, ours, peak_private_bytes(scan), "`tar xzf`", theirs, 1)

    def growth(self, growth: Growth, scale: float) -> Row:
        if sys.platform != "linux":
            raise Skipped("the generated inputs are for Linux")
        program_named("cc")
        size = max(1, round(growth.size * scale))
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            made = [growth.make(Path(folder, str(count)), count) for count in (size * 10, size)]
            large, small = (self.linkclash(str(verb), *arguments) for verb, *arguments in made)
            ours, theirs = self.compare(large, small)
            memory = peak_private_bytes(small) or 0
            baseline = f"{size}, in {memory / MEGABYTE:.0f} MB"
            return Row(
                growth.work.format(size * 10), ours, peak_private_bytes(large), baseline, theirs, 12, 12 * memory
            )

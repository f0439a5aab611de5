"""Inputs of any size, one for each way in which an input can grow. Each maker returns linkclash's arguments."""

from __future__ import annotations

import json
import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Sequence

from tools.bench import scaling
from tools.commands import ROOT, output_of

TAG = "cp39-abi3-manylinux_2_17_x86_64"
SAMPLES = ROOT / "sample_wheels/symbol-capture"
# A chain's library has its own name, and that of the next.
LINK, NEXT_LINK = scaling.NAMES[1], scaling.NAMES[2]


@dataclass(frozen=True)
class Growth:
    work: str  # With a place for the size.
    size: int  # The smaller of the two that are compared.
    make: Callable[[Path, int], Sequence[str | Path]]


def write(path: Path, content: str | bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def packages(folder: Path, count: int) -> Sequence[str | Path]:
    return ["scan", *scaling.generate(folder, [count])]


def shared_variables(folder: Path, count: int) -> Sequence[str | Path]:
    """Two global libraries disagree on the size of every variable. Assembly is much quicker to build than C."""
    site = folder / "site-packages"
    for name, size in (("alpha", 8), ("beta", 16)):
        lines = [
            f'asm(".globl f{n}, v{n}; .type f{n}, @function; .type v{n}, @object; .data; v{n}: .zero {size};'
            f" .size v{n}, {size}; .text; f{n}: mov v{n}@GOTPCREL(%rip), %rax; jmp f{(n + 1) % count}@PLT;"
            f' .size f{n}, .-f{n}");\n'
            for n in range(count)
        ]
        library = scaling.compile_library(site / name / f"lib{name}.so", "".join(lines))
        write(site / name / "__init__.py", f"import ctypes\nctypes.CDLL({str(library)!r}, ctypes.RTLD_GLOBAL)\n")
        write(site / f"{name}-1.dist-info/RECORD", f"{name}/__init__.py,,\n{name}/{library.name},,\n")
    return ["scan", site]


def clone_shader(folder: Path, projects: Sequence[int]) -> None:
    """A renamed release of the sample for each number. The names are as long as those that they replace."""
    folder.mkdir(parents=True)
    with zipfile.ZipFile(SAMPLES / f"shader-1.0-{TAG}.whl") as original:
        files = {name.encode(): original.read(name) for name in original.namelist()}
    for release, project in enumerate(projects):
        with zipfile.ZipFile(folder / f"p{project:05}-1.{release}-{TAG}.whl", "w") as clone:
            for pair in files.items():
                name, content = (
                    text.replace(b"shader", b"p%05d" % project).replace(b"5e6f7a8b", b"%08x" % project) for text in pair
                )
                clone.writestr(name.decode(), content)


def wheelhouse(folder: Path, count: int) -> Sequence[str | Path]:
    """Half of the wheels are releases of one project."""
    clone_shader(folder, [min(number, count // 2) for number in range(count)])
    return ["scan", folder]


def rivals(folder: Path, count: int) -> Sequence[str | Path]:
    """One package clashes with all the others."""
    clone_shader(folder, range(count))
    shutil.copy(SAMPLES / f"jitter-1.0-{TAG}.whl", folder)
    return ["order", folder]


def chain(folder: Path, count: int) -> Sequence[str | Path]:
    """Each library needs the next."""
    last = scaling.compile_library(folder / f"first/lib{NEXT_LINK}.so", scaling.defining([NEXT_LINK]))
    source = write(folder / "first/link.c", scaling.calling(LINK, [NEXT_LINK]))
    options = f"-Wl,--hash-style=gnu,-soname,lib{LINK}.so,-rpath,$ORIGIN"
    output_of("cc", "-shared", "-fPIC", "-o", folder / "first/link.so", source, last, options)
    link = (folder / "first/link.so").read_bytes().split(NEXT_LINK.encode())
    names = [name.encode() for name in scaling.NAMES[: count + 1]]
    for name, following in zip(names, names[1:]):
        write(folder / f"chain/lib{name.decode()}.so", following.join(p.replace(LINK.encode(), name) for p in link))
    write(folder / f"chain/lib{names[-1].decode()}.so", last.read_bytes().replace(NEXT_LINK.encode(), names[-1]))
    return ["graph", folder / "chain"]


def findings(folder: Path, count: int) -> Sequence[str | Path]:
    """Two saved reports, with half of their findings in common."""
    report = json.loads((ROOT / "tests/compat/0.1.0/reports/capture-of-a-copy.json").read_text())
    model = report["findings"][0]
    for name, first in (("old", 0), ("new", count // 2)):
        report["findings"] = [
            {**model, "fingerprint": f"{n:016x}", "message": f"finding {n}"} for n in range(first, first + count)
        ]
        write(folder / f"{name}.json", json.dumps(report))
    return ["diff", folder / "old.json", folder / "new.json"]


def path_changes(folder: Path, count: int) -> Sequence[str | Path]:
    """A script puts folders on sys.path, and imports a module from each."""
    for number in range(count):
        write(folder / f"part{number}/module{number}.py", "")
    lines = [f"sys.path.insert(0, {str(folder / f'part{n}')!r})\nimport module{n}\n" for n in range(count)]
    return ["scan", SAMPLES, "--source", write(folder / "main.py", "import sys\n" + "".join(lines))]


def link_line(folder: Path, count: int) -> Sequence[str | Path]:
    """A program links archives, each from a folder of its own."""
    write(folder / "main.c", "int main(void) { return 0; }\n")
    write(folder / "member.c", scaling.defining([LINK]))
    output_of("cc", "-o", folder / "app", folder / "main.c")
    output_of("cc", "-c", "-o", folder / "member.o", folder / "member.c")
    output_of("ar", "rcs", folder / "first", folder / "member.o")
    archive, names = (folder / "first").read_bytes(), scaling.NAMES[:count]
    for name in names:
        write(folder / f"{name}/lib{name}.a", archive.replace(LINK.encode(), name.encode()))
    write(folder / "CMakeCache.txt", "")
    line = " ".join(f"-L{name} -l{name}" for name in names)
    write(folder / "CMakeFiles/app.dir/link.txt", f"cc member.o -o app {line}\n")
    return ["scan", folder]


def notebook(folder: Path, count: int) -> Sequence[str | Path]:
    cells = [{"cell_type": "code", "source": ["import os\n", f"value{n} = {n}\n"]} for n in range(count)]
    return ["scan", SAMPLES, "--source", write(folder / "cells.ipynb", json.dumps({"cells": cells}, indent=1))]


def pythons(folder: Path, count: int) -> Sequence[str | Path]:
    for number in range(count):
        scaling.generate(folder / f"project{number}", [30])
    return ["scan", folder, "--exclude=plain", "--exclude=openmp"]


GROWTHS = [
    Growth("`scan` of {} packages", 100, packages),
    Growth("`scan` of {} Pythons in one folder", 2, pythons),
    Growth("`scan` of {} shared variables", 5000, shared_variables),
    Growth("`scan` of a wheelhouse of {}", 300, wheelhouse),
    Growth("`order` of {} rivals", 100, rivals),
    Growth("`graph` of a chain of {}", 300, chain),
    Growth("`diff` of {} findings", 2000, findings),
    Growth("`scan` of {} changes of `sys.path`", 300, path_changes),
    Growth("`scan` of a link line of {} archives", 500, link_line),
    Growth("`scan` of {} notebook cells", 3000, notebook),
]

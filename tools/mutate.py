"""Scans damaged copies of real binaries and wheels, and reports each scan that crashes or hangs.

    python -m tools.mutate FOLDER... [--count 10000] [--seed 1] [--program build/linkclash]

Small ELF, Mach-O and PE files, and wheels, are taken from the folders. The same seed and files give the same copies.
"""

from __future__ import annotations

import argparse
import io
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path
from typing import Iterator

from tools.commands import ROOT

MAGICS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ")
EDGE_VALUES = (0, 1, 0x7F, 0xFF, 0xFFFF, 2**31 - 1, 2**31, 2**32 - 1, 2**63, 2**64 - 1)
# A scan holds one kind, since a process has one platform.
KINDS = ("wheels", "ELF files", "Mach-O files", "PE files")
COPIES_IN_A_SCAN = 50
SECONDS_FOR_A_SCAN = 120


def originals(folders: list[Path], largest: int) -> Iterator[Path]:
    """One file of each name."""
    seen = set()
    for top in folders:
        for folder, _, names in sorted(os.walk(top)):
            for name in sorted(names):
                if name in seen or not (name.endswith((".whl", ".dylib", ".so", ".dll", ".pyd")) or ".so." in name):
                    continue
                path = Path(folder, name)
                if path.is_file() and path.stat().st_size <= largest:
                    seen.add(name)
                    if name.endswith(".whl") or path.read_bytes().startswith(MAGICS):
                        yield path


def kind_of(path: Path) -> str:
    if path.suffix == ".whl":
        return "wheels"
    return {b"\x7fE": "ELF files", b"MZ": "PE files"}.get(path.read_bytes()[:2], "Mach-O files")


def damage(content: bytes, chance: random.Random) -> bytes:
    """Most changes fall near either end, where the headers and tables are."""
    if chance.random() < 0.05:
        return content[: chance.randrange(len(content))]
    copy = bytearray(content)
    for _ in range(chance.choice((1, 2, 4, 16, 64))):
        distance = chance.randrange(min(len(copy), chance.choice((512, 4096, 16384, len(copy)))))
        place = chance.choice((distance, len(copy) - 1 - distance))
        width = chance.choice((1, 2, 4, 8))
        place -= place % width
        old = int.from_bytes(copy[place : place + width], "little")
        new = chance.choice((chance.choice(EDGE_VALUES), chance.getrandbits(64), old + chance.randint(-16, 16)))
        copy[place : place + width] = (new % 256**width).to_bytes(width, "little")
    return bytes(copy)


def damage_members(wheel: Path, chance: random.Random) -> bytes:
    """A sound zip file with damaged binaries, source and metadata, which no checksum keeps from the later stages."""
    result = io.BytesIO()
    with zipfile.ZipFile(wheel) as old, zipfile.ZipFile(result, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            is_chosen = content and chance.random() < (0.8 if content.startswith(MAGICS) else 0.2)
            new.writestr(name, damage(content, chance) if is_chosen else content)
    return result.getvalue()


def write_copies(folder: Path, files: list[Path], count: int, chance: random.Random) -> list[str]:
    """Returns what to scan. Each copy has a folder of its own, so that it keeps its name."""
    targets = []
    for number in range(count):
        original = chance.choice(files)
        is_wheel = original.suffix == ".whl"
        inside = is_wheel and chance.random() < 0.5
        copy = folder / str(number) / original.name
        copy.parent.mkdir()
        copy.write_bytes(damage_members(original, chance) if inside else damage(original.read_bytes(), chance))
        targets.append(str(copy.parent))
    return targets if is_wheel else [str(folder)]


def fault_of(command: list[str]) -> str:
    """Empty when the scan ends with a report."""
    try:
        done = subprocess.run(command, capture_output=True, timeout=SECONDS_FOR_A_SCAN)
    except subprocess.TimeoutExpired:
        return f"no end in {SECONDS_FOR_A_SCAN} s"
    if done.returncode in (0, 1, 2) and done.stdout and "findings" in json.loads(done.stdout):
        return ""
    return f"status {done.returncode}: {done.stderr.decode(errors='replace')[-2000:]}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--largest", type=int, default=400_000, help="the size in bytes of the largest original")
    parser.add_argument("--program", default=str(ROOT / "build" / "linkclash"))
    options = parser.parse_args()
    files = list(originals(options.folders, options.largest))
    if not files:
        parser.error("the folders hold no binary or wheel that is small enough")
    pools = {kind: [path for path in files if kind_of(path) == kind] for kind in dict.fromkeys(KINDS)}
    turns = [kind for kind in KINDS if pools[kind]]
    print("originals:", ", ".join(f"{len(pool)} {kind}" for kind, pool in pools.items()), flush=True)

    counts: Counter[str] = Counter()
    for number, done in enumerate(range(0, options.count, COPIES_IN_A_SCAN)):
        kind = turns[number % len(turns)]
        reader = "lief" if number % 11 == 10 else "mapped"
        size = min(COPIES_IN_A_SCAN, options.count - done)
        folder = Path(tempfile.mkdtemp(prefix="mutated-"))
        targets = write_copies(folder, pools[kind], size, random.Random(f"{options.seed} {number}"))
        counts[f"{kind} with --reader {reader}"] += size
        if fault := fault_of([options.program, "scan", "--format=json", f"--reader={reader}", *targets]):
            counts["failed scans"] += 1
            print(f"{folder}, with --reader {reader}: {fault}", flush=True)
        else:
            shutil.rmtree(folder)
    for what, count in sorted(counts.items()):
        print(f"{count} {what}")
    return 1 if counts["failed scans"] else 0


if __name__ == "__main__":
    sys.exit(main())

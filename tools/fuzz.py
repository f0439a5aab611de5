"""Runs the fuzz targets under libFuzzer. Each keeps its corpus, log and failing inputs in BUILD/fuzz."""

from __future__ import annotations

import argparse
import os
import re
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.commands import ROOT, Failure, call
from tools.toolchain import Toolchain


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="the targets; by default, all")
    parser.add_argument("--seconds", type=int, default=600, help="how much CPU time each gets")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many run at once")
    return parser.parse_args(arguments)


def _cpu_seconds(pid: int) -> float:
    """Its own and its children's: fields 14 to 17 in proc(5)."""
    after_name = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, after_name[11:15])) / os.sysconf("SC_CLK_TCK")


def _survives(build: Path, name: str, seconds: int) -> bool:
    folder = build / "fuzz"
    log = folder / f"{name}.log"
    command = [str(build / "tests" / "fuzzer"), str(folder / "corpus" / name), f"-artifact_prefix={folder / name}-"]
    command += ["-timeout=60", "-print_final_stats=1"]
    with log.open("wb") as output:
        process = subprocess.Popen(command, stderr=output, env={**os.environ, "LINKCLASH_FUZZ": name})
    # libFuzzer's own limit is on wall time, of which a busy machine gives it little.
    used = 0.0
    while process.poll() is None:
        used = _cpu_seconds(process.pid)
        if used >= seconds:
            process.send_signal(signal.SIGUSR1)  # Asks it to stop after this input.
        time.sleep(1)
    text = log.read_text(errors="replace")
    runs = re.findall(r"number_of_executed_units: (\d+)", text) or ["0"]
    edges = re.findall(r" cov: (\d+)", text) or ["0"]
    outcome = "nothing found" if process.returncode == 0 else f"FAILED, see {log}"
    print(f"{name}: {runs[-1]} runs in {used:.0f} s of CPU reached {edges[-1]} edges; {outcome}", flush=True)
    return process.returncode == 0


def fuzz(toolchain: Toolchain, build: Path, options: argparse.Namespace) -> None:
    corpus = build / "fuzz" / "corpus"
    call(toolchain.tool("python"), "-m", "fuzz.seeds", corpus, *options.names, env={"PYTHONPATH": str(ROOT / "tests")})
    names = options.names or sorted(path.name for path in corpus.iterdir())
    with ThreadPoolExecutor(options.jobs) as pool:
        survived = list(pool.map(lambda name: _survives(build, name, options.seconds), names))
    if not all(survived):
        raise Failure("after a fix, keep each failing input in tests/fuzz/found/NAME/, where the tests replay it")

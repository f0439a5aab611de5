"""Installs environment.yml into .toolchain, with micromamba or conda where present and otherwise with py-rattler."""

from __future__ import annotations

import fcntl
import importlib.util
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tools.commands import ROOT, Failure, call, say

CHANNEL = "conda-forge"
RATTLER = "py-rattler>=0.9,<1"


def conda_platform() -> str:
    hosts = {
        ("Linux", "x86_64"): "linux-64",
        ("Linux", "aarch64"): "linux-aarch64",
        ("Darwin", "x86_64"): "osx-64",
        ("Darwin", "arm64"): "osx-arm64",
    }
    host = (platform.system(), platform.machine())
    if host not in hosts:
        raise Failure(f"no toolchain is known for {' '.join(host)}; docs/contributing.md says how to bring your own")
    return hosts[host]


def requirements(host: str, *, development: bool) -> list[str]:
    """The dependencies in environment.yml, one to a line, adapted to `host`."""
    text = (ROOT / "environment.yml").read_text(encoding="utf-8-sig").partition("dependencies:")[2]
    if not development:
        text = text.partition("# Development only")[0]
    lines = (line.partition("#")[0].strip() for line in text.splitlines())
    specs = [line[2:] for line in lines if line.startswith("- ")]
    if host.startswith("linux"):
        return list(dict.fromkeys(spec.replace("linux-64", host) for spec in specs))
    linux_only = ("gcc_", "gxx_", "sysroot_", "patchelf", "libgomp")
    return [f"clangxx_{host} >=19", *(spec for spec in specs if not spec.startswith(linux_only))]


def _find_pip(scratch: Path) -> list[str]:
    """A command that installs packages for this interpreter. Debian ships Python without pip and ensurepip."""
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip", "install"]
    if uv := shutil.which("uv"):
        return [uv, "pip", "install", "--python", sys.executable]
    if subprocess.run([sys.executable, "-m", "venv", scratch / "venv"], capture_output=True).returncode == 0:
        return [str(scratch / "venv/bin/pip"), "install"]
    if pip := shutil.which("pip3") or shutil.which("pip"):
        return [pip, "--python", sys.executable, "install"]
    raise Failure("fetching the toolchain takes one of pip, Python's venv module, uv, micromamba or conda: install one")


def _install_with_rattler(prefix: Path, specs: list[str]) -> None:
    installer = ROOT / "tools/rattler_install.py"
    if importlib.util.find_spec("rattler"):
        call(sys.executable, installer, prefix, CHANNEL, *specs, to_stderr=True)
        return
    quiet = {"PIP_ROOT_USER_ACTION": "ignore", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--quiet", "--only-binary=:all:", "--target", scratch]
        call(*_find_pip(Path(scratch)), *options, RATTLER, env=quiet, to_stderr=True)
        call(sys.executable, installer, prefix, CHANNEL, *specs, env={"PYTHONPATH": scratch}, to_stderr=True)


def _install(prefix: Path, specs: list[str]) -> None:
    manager = shutil.which("micromamba") or shutil.which("conda")
    say(f"installing the toolchain into {prefix} with {Path(manager).name if manager else 'py-rattler'}")
    if manager:
        options = ["--quiet", "--yes", "--override-channels", "--channel", CHANNEL]
        call(manager, "create", "--prefix", prefix, *options, *specs, to_stderr=True)
    else:
        _install_with_rattler(prefix, specs)


def provision(*, development: bool) -> Path:
    """The toolchain's folder, installed afresh if it is absent, unfinished, moved, or behind environment.yml."""
    if existing := os.environ.get("LINKCLASH_TOOLCHAIN"):
        if not Path(existing, "bin/cmake").is_file():
            raise Failure(f"LINKCLASH_TOOLCHAIN is {existing}, which has no bin/cmake")
        return Path(os.path.abspath(existing))

    prefix = ROOT / ".toolchain"
    stamp = prefix / "provisioned.json"
    specs = requirements(conda_platform(), development=development)
    with (ROOT / "environment.yml").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # A second ./dev waits for the first.
        installed = json.loads(stamp.read_text()) if stamp.is_file() else {}
        if installed.get("prefix") != str(prefix) or not set(specs) <= set(installed["specs"]):
            if prefix.is_symlink():
                raise Failure(f"{prefix} is a link: remove it, and name that toolchain in LINKCLASH_TOOLCHAIN")
            shutil.rmtree(prefix, ignore_errors=True)
            _install(prefix, specs)
            stamp.write_text(json.dumps({"prefix": str(prefix), "specs": specs}))
    return prefix

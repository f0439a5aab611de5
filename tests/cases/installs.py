"""Installs a pinned set as its platform would have it."""

import os
import shutil
import sys
from pathlib import Path

from cases.pins import PinnedSet
from cases.store import Store
from support.tools import Argument

UV_PLATFORMS = {
    "macos-arm64": "aarch64-apple-darwin",
    "macos-x86_64": "x86_64-apple-darwin",
    "windows-x86_64": "x86_64-pc-windows-msvc",
}
# conda keeps these beside python.exe. python.org's installer leaves them to System32.
VISUAL_CXX_RUNTIME = ("msvcp140*.dll", "vcomp140.dll", "concrt140.dll")


def linux_python(store: Store, version: str) -> Path:
    """pyenv's if there is one, since it uses the system's libraries as most of the reports did; else conda-forge's."""
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    found = sorted(pyenv.glob(f"versions/{version}.*/bin/python"))
    return found[-1] if found else store.conda("python", f"python={version}") / "bin/python"


def _windows_python(store: Store, pinned: PinnedSet, prefix: Path) -> None:
    store.micromamba("create", prefix, "--platform", "win-64", f"python={pinned.python}")
    shutil.rmtree(prefix / "Lib/site-packages", ignore_errors=True)
    if pinned.layout == "python.org":
        shutil.rmtree(prefix / "conda-meta")
        for pattern in VISUAL_CXX_RUNTIME:
            for file in (*prefix.glob(pattern), *prefix.glob(f"Library/bin/{pattern}")):
                file.unlink()


def _fill(store: Store, pinned: PinnedSet, prefix: Path) -> None:
    place: list[Argument]
    if pinned.system == "linux":
        store.uv("venv", "--python", linux_python(store, pinned.python), prefix)
        place = ["--python", prefix / "bin/python"]
    else:
        if pinned.system == "windows":
            _windows_python(store, pinned, prefix)
        site = prefix / ("Lib/site-packages" if pinned.system == "windows" else "site-packages")
        place = ["--python", sys.executable, "--target", site, "--python-version", pinned.python]
        place += ["--python-platform", UV_PLATFORMS[pinned.platform]]
    # A wheel that overwrites another's files must not write through a link into uv's cache.
    for batch in [["--link-mode=copy", pin] for pin in pinned.pins] if pinned.in_order else [list(pinned.pins)]:
        store.uv("pip", "install", "--no-deps", "--only-binary=:all:", *place, *batch)


def installed(store: Store, pinned: PinnedSet) -> Path:
    recipe = [pinned.platform + pinned.layout, pinned.python, pinned.pins]
    return store.folder(pinned.name, recipe, lambda prefix: _fill(store, pinned, prefix))

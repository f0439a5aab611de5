"""Where cases install things, and when those are deleted again."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from support import ROOT, call
from support.tools import Argument

AN_HOUR = 3600
# These keep their caches in the store, unless the user has named a cache, which is then never cleared.
CACHE_VARIABLES = ("UV_CACHE_DIR", "MAMBA_ROOT_PREFIX")


def default_home() -> Path:
    return Path(os.environ.get("CASES_HOME") or ROOT / "build-cases")


class Store:
    """Reuses any finished install, and deletes only what it has made itself."""

    def __init__(self, home: Path, *, keep: bool) -> None:
        self._home = home.absolute()
        self._keep = keep
        self._cache = self._home / f"downloads-{os.getpid()}"
        self._made: list[Path] = []

    def folder(self, name: str, recipe: object, fill: Callable[[Path], object]) -> Path:
        """The folder that `fill` makes. Another `recipe` gives another folder."""
        digest = hashlib.sha256(json.dumps(recipe).encode()).hexdigest()[:8]
        path = self._home / f"{name}-{digest}"
        if not _stamp(path).exists():
            self._home.mkdir(parents=True, exist_ok=True)
            shutil.rmtree(path, ignore_errors=True)
            self._made.append(path)
            fill(path)
            _stamp(path).touch()
        return path

    def uv(self, *arguments: Argument) -> None:
        self._call("uv", "--quiet", "--no-config", *arguments)

    def micromamba(self, command: str, prefix: Path, *arguments: str) -> None:
        channel = [] if command == "remove" else ["--override-channels", "--channel", "conda-forge"]
        self._call("micromamba", command, "--quiet", "--yes", "--prefix", prefix, *channel, *arguments)

    def conda(self, name: str, *arguments: str) -> Path:
        return self.folder(name, arguments, lambda prefix: self.micromamba("create", prefix, *arguments))

    def free(self) -> None:
        for path in self._made:
            if not self._keep or not _stamp(path).exists():
                _stamp(path).unlink(missing_ok=True)
                shutil.rmtree(path, ignore_errors=True)
        self._made.clear()
        shutil.rmtree(self._cache, ignore_errors=True)

    def _call(self, tool: str, *arguments: Argument) -> None:
        caches = {name: os.environ.get(name) or self._cache / name.lower() for name in CACHE_VARIABLES}
        # Without a target, uv takes only wheels for an old macOS.
        call(tool, *arguments, env={**caches, "MACOSX_DEPLOYMENT_TARGET": "15.0"}, timeout=AN_HOUR)


def _stamp(path: Path) -> Path:
    return path.with_name(f"{path.name}.done")

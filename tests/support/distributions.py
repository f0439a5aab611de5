"""Small Python distributions, as wheels or installed. Nothing here runs pip."""

import base64
import hashlib
import os
import platform
import re
import sys
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypedDict, Unpack

from support.files import Files, as_bytes, write_files
from support.tools import Argument, Result, call, run

HOST_TAG = f"cp38-abi3-linux_{platform.machine()}"


class Metadata(TypedDict, total=False):
    version: str  # 1.0 by default
    tag: str  # As in a wheel's name: cp312-cp312-macosx_11_0_arm64. HOST_TAG by default.
    requires: Sequence[str]
    summary: str


def _stem(name: str, metadata: Metadata) -> str:
    return f"{re.sub(r'[-_.]+', '_', name)}-{metadata.get('version', '1.0')}"


def _record_line(path: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{path},sha256={digest},{len(data)}\n"


def _with_metadata(name: str, files: Files, metadata: Metadata) -> dict[str, bytes]:
    pythons, abis, platforms = (part.split(".") for part in metadata.get("tag", HOST_TAG).split("-"))
    about = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {metadata.get('version', '1.0')}"]
    about += [f"Summary: {metadata['summary']}"] if "summary" in metadata else []
    about += [f"Requires-Dist: {requirement}" for requirement in metadata.get("requires", ())]
    layout = ["Wheel-Version: 1.0", "Generator: linkclash", f"Root-Is-Purelib: {str(platforms == ['any']).lower()}"]
    layout += [f"Tag: {python}-{abi}-{system}" for python in pythons for abi in abis for system in platforms]

    info = f"{_stem(name, metadata)}.dist-info"
    members = {path: as_bytes(content) for path, content in files.items()}
    members[f"{info}/METADATA"] = "\n".join([*about, ""]).encode()
    members[f"{info}/WHEEL"] = "\n".join([*layout, ""]).encode()
    record = "".join(_record_line(path, data) for path, data in members.items())
    members[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    return members


def wheel(folder: Path, name: str, files: Files, **metadata: Unpack[Metadata]) -> Path:
    """Writes a wheel into `folder`. The same files give the same bytes."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{_stem(name, metadata)}-{metadata.get('tag', HOST_TAG)}.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for member, data in _with_metadata(name, files, metadata).items():
            entry = zipfile.ZipInfo(member)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return path


def install(site: Path, name: str, files: Files, **metadata: Unpack[Metadata]) -> Path:
    """Writes a distribution into any site-packages folder, as pip would, and returns that folder."""
    return write_files(site, _with_metadata(name, files, metadata))


class Venv(os.PathLike[str]):
    """A real virtual environment. Pass it to `scan` as it is."""

    def __init__(self, path: Path, python: Argument = sys.executable) -> None:
        call(python, "-m", "venv", "--without-pip", path)
        self.path = path
        self.python = path / "bin" / "python"
        self.site = next(path.glob("lib/python*/site-packages"))

    def __fspath__(self) -> str:
        return str(self.path)

    def install(self, name: str, files: Files, **metadata: Unpack[Metadata]) -> Path:
        """Paths are relative to site-packages, which is returned. A file built in place is given as its own Path."""
        return install(self.site, name, files, **metadata)

    def install_wheels(self, *wheels: Path) -> None:
        for path in wheels:
            with zipfile.ZipFile(path) as archive:
                archive.extractall(self.site)

    def run(self, code: str, **options: Any) -> Result:
        """Runs Python source here. Takes the options of `run`."""
        return run(self.python, "-B", "-c", as_bytes(code).decode(), **{"cwd": self.path, **options})

    def imports(self, *modules: str, **options: Any) -> Result:
        return self.run(f"import {', '.join(modules)}", **options)

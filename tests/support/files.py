"""Files described as text, bytes, or another file to copy."""

import textwrap
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

type Content = str | bytes | Path
type Files = Mapping[str, Content]


def as_bytes(content: Content) -> bytes:
    """Text is dedented and loses one leading newline, so that line 1 is the first line written."""
    if isinstance(content, Path):
        return content.read_bytes()
    if isinstance(content, str):
        return textwrap.dedent(content).removeprefix("\n").encode()
    return content


def write(path: Path, content: Content) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_bytes(content))
    if isinstance(content, Path):
        path.chmod(content.stat().st_mode)
    return path


def write_files(folder: Path, files: Files) -> Path:
    for name, content in files.items():
        write(folder / name, content)
    return folder

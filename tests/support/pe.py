"""Windows libraries from source text, with no SDK."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from support.files import write
from support.tools import call

TARGETS = {"x64": "x86_64", "x86": "i686", "arm64": "aarch64"}


def dll(
    path: Path,
    source: str = "",
    *,
    exports: Sequence[str] = (),
    needs: Sequence[Path] = (),
    version: str = "",
    machine: str = "x64",
    flags: Sequence[str] = (),
) -> Path:
    """`exports` are as for /export. `version` is that of its version resource, as "14,40,0,0"."""
    path.parent.mkdir(parents=True, exist_ok=True)
    inputs = [path.with_suffix(".obj"), *(library.with_suffix(".lib") for library in needs)]
    call("clang", f"--target={TARGETS[machine]}-pc-windows-msvc", "-c", "-o", inputs[0], "-x", "c", "-", stdin=source)
    if version:
        script = write(path.with_suffix(".rc"), f"1 VERSIONINFO\nFILEVERSION {version}\nBEGIN\nEND\n")
        call("llvm-rc", "/no-preprocess", script.name, cwd=path.parent)
        inputs.append(path.with_suffix(".res"))
    options = ["/dll", "/noentry", "/nodefaultlib", f"/machine:{machine}", *(f"/export:{name}" for name in exports)]
    call("lld-link", *options, *flags, f"/out:{path}", *inputs)
    return path


def extension(path: Path, calls: Sequence[str] = (), **options: Any) -> Path:
    """A module that imports each of `calls`. It is for reading, and Python could not run it."""
    name = f"PyInit_{path.name.partition('.')[0]}"
    declarations = "".join(f"__declspec(dllimport) int {function}(void);" for function in calls)
    body = "".join(f"{function}();" for function in calls)
    return dll(path, f"{declarations} void* {name}(void) {{ {body} return 0; }}", exports=[name], **options)


def library(path: Path, *functions: str, **options: Any) -> Path:
    source = "".join(f"int {function}(void) {{ return 0; }}" for function in functions)
    return dll(path, source, **{"exports": functions, **options})


def set_linker_version(path: Path, major: int, minor: int) -> None:
    """lld-link always calls itself 14.0."""
    data = bytearray(path.read_bytes())
    start = int.from_bytes(data[0x3C:0x40], "little") + 26
    data[start : start + 2] = major, minor
    path.write_bytes(data)

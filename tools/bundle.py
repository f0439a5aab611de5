"""Makes the wheel's program independent of the toolchain. cmake/Wheel.cmake runs it.

bundle.py detach LIBRARY COPY                  copies a C++ library without its need for libstdc++
bundle.py bundle TOOLCHAIN PROGRAM LICENSES [LIBRARY...]
                                               puts the program's libraries beside it, and collects the licences
"""

from __future__ import annotations

import hashlib
import json
import platform
import shutil
import sys
from pathlib import Path

import lief

from tools.commands import Failure, call
from tools.toolchain import Toolchain

LIBSTDCXX = "libstdc++.so.6"
FROM_THE_SYSTEM = {"libgcc_s.so.1"}  # The toolchain has it too, but manylinux guarantees it.
PUBLIC_DOMAIN = {"blessing"}  # SQLite's, which has no text to pass on.
COMPILED_IN = {"cli11", "libboost-headers", "libstdcxx", "llvmdev", "nlohmann_json", "toml11"}


def detach(library: Path, copy: Path) -> None:
    """manylinux's libstdc++ is older than the compiler's, so the program links it statically.

    With its own need removed, the library binds to the program's copy, and the process has one C++ runtime.
    """
    binary = lief.ELF.parse(library)
    binary.remove_version_requirement(LIBSTDCXX)
    binary.remove_library(LIBSTDCXX)
    binary.write(str(copy))


def _needs(path: Path) -> list[str]:
    libraries = lief.parse(path).libraries
    return [library if isinstance(library, str) else library.name.removeprefix("@rpath/") for library in libraries]


def _libraries_to_bundle(toolchain: Toolchain, program: Path, replacements: list[Path]) -> dict[str, Path]:
    """By the name under which each is needed."""
    available = {path.name: path for path in [*(toolchain.prefix / "lib").iterdir(), *replacements]}
    found: dict[str, Path] = {}
    pending = [program]
    while pending:
        for name in _needs(pending.pop()):
            if name in available and name not in found and name not in FROM_THE_SYSTEM:
                found[name] = available[name]
                pending.append(available[name])
    if LIBSTDCXX in found:
        raise Failure(f"a library needs {LIBSTDCXX}: detach it in cmake/Wheel.cmake")
    return found


def _unique_name(name: str, library: Path) -> str:
    """As auditwheel names them (PEP 600)."""
    stem, dot, rest = name.partition(".")
    return f"{stem}-{hashlib.sha256(library.read_bytes()).hexdigest()[:8]}{dot}{rest}"


def _copy_libraries(toolchain: Toolchain, program: Path, libraries: dict[str, Path]) -> None:
    folder = program.parents[1] / "lib"
    folder.mkdir(exist_ok=True)
    if sys.platform == "darwin":  # conda's dylibs already find each other through @loader_path.
        for name, library in libraries.items():
            shutil.copy(library, folder / name)
        return
    names = {name: _unique_name(name, library) for name, library in libraries.items()}
    copies = [Path(shutil.copy(library, folder / names[name])) for name, library in libraries.items()]
    renames = [word for old, new in names.items() for word in ("--replace-needed", old, new)]
    strip = toolchain.tool(f"{platform.machine()}-conda-linux-gnu-strip")
    for path in [program, *copies]:
        call(strip, path)  # First: strip can damage what patchelf has changed.
        call(toolchain.tool("patchelf"), *renames, path)
        call(toolchain.tool("patchelf"), "--set-rpath", "$ORIGIN/../lib", path)
    for path in copies:
        call(toolchain.tool("patchelf"), "--set-soname", path.name, path)


def _copy_licences(toolchain: Toolchain, libraries: dict[str, Path], folder: Path) -> None:
    shipped = {f"lib/{name}" for name in libraries}
    for path in (toolchain.prefix / "conda-meta").glob("*.json"):
        package = json.loads(path.read_text())
        if package["name"] not in COMPILED_IN and shipped.isdisjoint(package["files"]):
            continue
        if package["license"] in PUBLIC_DOMAIN:
            continue
        texts = [toolchain.prefix / name for name in package["files"] if name.startswith("share/licenses/")]
        texts += [text for text in Path(package["extracted_package_dir"], "info/licenses").rglob("*") if text.is_file()]
        if not texts:
            raise Failure(f"the licence of {package['name']} has left conda's cache: install {toolchain.prefix} again")
        (folder / package["name"]).mkdir(parents=True, exist_ok=True)
        for text in texts:
            shutil.copyfile(text, folder / package["name"] / text.name)


def bundle(prefix: Path, program: Path, licences: Path, *replacements: Path) -> None:
    toolchain = Toolchain(prefix)
    libraries = _libraries_to_bundle(toolchain, program, list(replacements))
    _copy_libraries(toolchain, program, libraries)
    _copy_licences(toolchain, libraries, licences)


if __name__ == "__main__":
    try:
        (detach if sys.argv[1] == "detach" else bundle)(*map(Path, sys.argv[2:]))
    except Failure as failure:
        sys.exit(str(failure))

"""Mach-O files from header-free source text, built on any host with clang and lld and no SDK.

Each function writes `path`, making its folder, and returns it.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict, Unpack

from support.files import write
from support.sources import extension_source
from support.tools import Argument, call

LIBSYSTEM = """\
--- !tapi-tbd
tbd-version: 4
targets: [ x86_64-macos, arm64-macos ]
install-name: /usr/lib/libSystem.B.dylib
exports:
  - targets: [ x86_64-macos, arm64-macos ]
    symbols: [ dyld_stub_binder, ___cxa_atexit, ___cxa_guard_acquire, ___cxa_guard_release, __tlv_bootstrap, _abort,
               _dlopen, _dlsym, _dprintf, _free, _getenv, _getpid, _malloc, _printf, _puts, _setenv, _shm_open,
               _snprintf, _write ]
...
"""


class Options(TypedDict, total=False):
    arch: str  # arm64 (the default) or x86_64
    language: str  # c (the default), c++ or objective-c
    needs: Sequence[Argument]  # Dylibs and objects, or options such as "-weak_library", PATH.
    rpaths: Sequence[str]
    chained: bool  # Chained fixups in place of bind opcodes.
    minimum: str  # The macOS version, 11.0 by default.
    flags: Sequence[Argument]  # For the compiler.
    link_flags: Sequence[Argument]


def object_file(path: Path, source: str, **options: Unpack[Options]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    target = f"{options.get('arch', 'arm64')}-apple-macos{options.get('minimum', '11.0')}"
    flags = ["-target", target, "-fno-stack-protector", "-fno-exceptions", *options.get("flags", ())]
    call("clang", *flags, "-c", "-o", path, "-x", options.get("language", "c"), "-", stdin=source)
    return path


def _link(path: Path, source: str, mode: Sequence[str], options: Options) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    minimum = options.get("minimum", "11.0")
    # lld drops a repeated run path, so a repeat is linked under another name of its length, and renamed afterwards.
    rpaths = options.get("rpaths", ())
    linked = [f"{at}".ljust(len(rpath), "~") if rpath in rpaths[:at] else rpath for at, rpath in enumerate(rpaths)]
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(scratch, "usr/lib/libSystem.tbd"), LIBSYSTEM)
        arguments: list[Argument] = [
            *("-arch", options.get("arch", "arm64"), "-platform_version", "macos", minimum, minimum),
            *("-syslibroot", scratch, "-undefined", "dynamic_lookup", *mode, "-o", str(path)),
            object_file(Path(scratch, "code.o"), source, **options),
            *options.get("needs", ()),
            "-lSystem",
            *(word for rpath in linked for word in ("-rpath", rpath)),
            "-fixup_chains" if options.get("chained") else "-no_fixup_chains",
            *options.get("link_flags", ()),
        ]
        call("ld64.lld", *arguments)
    for stand_in, rpath in zip(linked, rpaths, strict=True):
        if stand_in != rpath:
            path.write_bytes(path.read_bytes().replace(stand_in.encode(), rpath.encode()))
    return path


def dylib(path: Path, source: str = "", *, install_name: str = "", **options: Unpack[Options]) -> Path:
    """The install name is @rpath/NAME unless given. A symbol that nothing in `needs` defines is a flat import."""
    return _link(path, source, ["-dylib", "-install_name", install_name or f"@rpath/{path.name}"], options)


def bundle(path: Path, source: str = "", **options: Unpack[Options]) -> Path:
    return _link(path, source, ["-bundle"], options)


def extension(
    path: Path, source: str = "", *, init: str = "", functions: Sequence[str] = (), **options: Unpack[Options]
) -> Path:
    """As `elf.extension`."""
    return bundle(path, extension_source(path, source, init, functions), **options)


def executable(path: Path, source: str = "int main(void) { return 0; }", **options: Unpack[Options]) -> Path:
    return _link(path, source, ["-execute"], options)


def fat(path: Path, *slices: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    call("llvm-lipo", "-create", *slices, "-output", path)
    return path

"""ELF files from source text. Each function writes `path`, making its folder, and returns it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict, Unpack

from support.sources import extension_source
from support.tools import Argument, call


class Options(TypedDict, total=False):
    cc: str  # gcc (the default), g++, clang, clang++, musl-gcc, aarch64-linux-gnu-gcc... With ++ the source is C++.
    needs: Sequence[Argument]  # Libraries, archives, objects or -l options, in order. Each library becomes a need.
    rpath: Argument  # DT_RPATH
    runpath: Argument  # DT_RUNPATH
    flags: Sequence[Argument]


def _compile(path: Path, source: str, mode: Sequence[str], options: Options) -> Path:
    cc = options.get("cc", "gcc")
    rest: list[Argument] = []
    if libraries := options.get("needs"):
        # By folder and name: given a path, the linker would record it for a library that has no SONAME.
        rest += ["-Wl,--push-state,--no-as-needed"]
        for item in libraries:
            is_library = isinstance(item, Path) and ".so" in item.name
            rest += [f"-L{Path(item).parent}", f"-l:{Path(item).name}"] if is_library else [item]
        rest += ["-Wl,--pop-state"]
    if "rpath" in options:
        rest += [f"-Wl,--disable-new-dtags,-rpath,{options['rpath']}"]
    if "runpath" in options:
        rest += [f"-Wl,--enable-new-dtags,-rpath,{options['runpath']}"]
    path.parent.mkdir(parents=True, exist_ok=True)
    language = "c++" if "++" in cc else "c"
    call(cc, *mode, "-o", path, "-x", language, "-", "-x", "none", *rest, *options.get("flags", ()), stdin=source)
    return path


def shared(path: Path, source: str = "", *, soname: str | None = None, **options: Unpack[Options]) -> Path:
    """The SONAME is the file's name unless given; "" leaves it out."""
    soname = path.name if soname is None else soname
    return _compile(path, source, ["-shared", "-fPIC", *([f"-Wl,-soname,{soname}"] if soname else [])], options)


def extension(
    path: Path, source: str = "", *, init: str = "", functions: Sequence[str] = (), **options: Unpack[Options]
) -> Path:
    """A real extension module, named as the file is. Importing it runs the statements in `init`.

    Each of `functions` is an `int f(void)` of the source that Python can call.
    """
    return shared(path, extension_source(path, source, init, functions), soname="", **options)


def executable(path: Path, source: str = "int main(void) { return 0; }", **options: Unpack[Options]) -> Path:
    return _compile(path, source, ["-Wl,--allow-shlib-undefined"], options)


def object_file(path: Path, source: str, **options: Unpack[Options]) -> Path:
    return _compile(path, source, ["-c", "-fPIC"], options)


def archive(path: Path, *sources: str, **options: Unpack[Options]) -> Path:
    """A static library with one member for each source: libx.a holds libx0.o, libx1.o..."""
    members = [object_file(path.with_name(f"{path.stem}{n}.o"), text, **options) for n, text in enumerate(sources)]
    call("ar", "rcsD", path, *members)
    return path

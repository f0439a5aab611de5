"""Compiles a plan. The sources go in FOLDER/src, and what a user would have goes in the target beside it."""

import hashlib
import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from generated import native
from generated.package import package_source
from generated.plan import Plan, User
from support import call, install, write

SYMBOLIC = {"no": [], "functions": ["-Wl,-Bsymbolic-functions"], "all": ["-Wl,-Bsymbolic"]}
CXX_COMPILERS = {"gcc": "g++", "clang": "clang++"}


@dataclass(frozen=True)
class Files:
    """Where one user's binaries are."""

    binary: Path
    copy: Path  # The binary itself, if the copy is static.


class Layout:
    def __init__(self, plan: Plan, folder: Path) -> None:
        self.plan = plan
        self.sources = folder / "src"
        self.target = folder / ("site-packages" if plan.shape == "packages" else "product")
        self.program = self.target / "bin" / "app"
        self.files = {user: self._files(user) for user in plan.users}

    def _files(self, user: User) -> Files:
        if user.form == "program":
            binary, private = self.program, self.target / "lib" / user.name
        elif self.plan.shape == "packages":
            name = f"lib{user.name}.so" if user.form == "ctypes" else f"_{user.name}.abi3.so"
            binary, private = self.target / user.name / name, self.target / f"{user.name}.libs"
        else:
            folder = self.target / ("lib" if user.form == "library" else "plugins")
            binary, private = folder / f"lib{user.name}.so", self.target / "lib" / user.name
        digest = f"-{hashlib.sha256(user.name.encode()).hexdigest()[:8]}" if user.copy == "hashed" else ""
        soname = f"lib{self.plan.library}{digest}.so.{native.release(self.plan, user)[0]}"
        return Files(binary, binary if user.copy == "static" else private / soname)


def _compile(layout: Layout, user: User, output: Path, *arguments: str | Path) -> None:
    plan = layout.plan
    compiler = CXX_COMPILERS[user.compiler] if plan.is_cxx else user.compiler
    flags = [user.optimisation, "-pipe", *(["-std=c++17"] if plan.is_cxx else [])]
    flags += ["-s"] if plan.variant == "stripped" else []
    if output != layout.program:
        flags += ["-shared", "-fPIC", f"-Wl,-soname,{output.name}"]
    output.parent.mkdir(parents=True, exist_ok=True)
    command = [compiler, *flags, "-o", str(output), *map(str, arguments)]
    with (layout.sources / "commands.sh").open("a") as log:
        print(shlex.join(command), file=log)
    call(*command)


def _search(output: Path, libraries: list[Path]) -> list[str]:
    folders = dict.fromkeys(os.path.relpath(library.parent, output.parent) for library in libraries)
    return [f"-Wl,-rpath,$ORIGIN/{folder}" for folder in folders]


def _copy_flags(layout: Layout, user: User) -> list[str]:
    """For the file that holds the copy."""
    flags = ["-fvisibility=hidden"] if user.exports in ("api", "hidden") else []
    if user.exports == "script":
        if user.copy == "static":
            script = f"{{ global: PyInit_*; {native.entry_point(user, '*')}; local: *; }};\n"
        else:
            script = f"{layout.plan.library.upper()}_{native.release(layout.plan, user)[0]} {{ global: *; }};\n"
        flags.append(f"-Wl,--version-script={write(layout.sources / user.name / 'exports.map', script)}")
    return flags + SYMBOLIC[user.symbolic]


def _main(layout: Layout) -> tuple[str, list[str | Path]]:
    """The source of main, and what it is linked with."""
    plan = layout.plan
    others = [files.binary for user, files in layout.files.items() if user.form != "program"]
    source = native.main_source(plan, [path.name for path in others])
    flags: list[str | Path] = [*_search(layout.program, others), *(["-rdynamic"] if plan.exports_program else [])]
    # As when the libraries came prebuilt: the linker is not shown what they need.
    return source, [*flags, *others, "-Wl,--allow-shlib-undefined"] if plan.shape == "linked" else [*flags, "-ldl"]


def _build_user(layout: Layout, user: User) -> None:
    plan, files = layout.plan, layout.files[user]
    folder, suffix = layout.sources / user.name, ".cpp" if plan.is_cxx else ".c"
    write(folder / f"{plan.library}.h", native.library_header(plan, user))
    library = write(folder / f"{plan.library}{suffix}", native.library_source(plan, user))
    main, main_flags = _main(layout) if user.form == "program" else ("", [])
    own = write(folder / f"{user.name}{suffix}", native.user_source(plan, user, files.binary) + main)
    if user.copy == "static":
        _compile(layout, user, files.binary, library, own, *_copy_flags(layout, user), *main_flags)
    else:
        _compile(layout, user, files.copy, library, *_copy_flags(layout, user))
        _compile(layout, user, files.binary, own, files.copy, *_search(files.binary, [files.copy]), *main_flags)
    if plan.shape == "packages":
        source = package_source(user, files.binary.name, os.path.relpath(files.copy, files.binary.parent))
        binaries = {str(path.relative_to(layout.target)): path for path in (files.binary, files.copy)}
        install(layout.target, user.name, {f"{user.name}/__init__.py": source, **binaries})


def build(plan: Plan, folder: Path) -> Layout:
    layout = Layout(plan, folder)
    for user in reversed(plan.users):  # A program comes first, and is linked with the rest.
        _build_user(layout, user)
    if plan.shape != "packages" and plan.users[0].form != "program":
        source, flags = _main(layout)
        main = write(layout.sources / ("main.cpp" if plan.is_cxx else "main.c"), source)
        _compile(layout, plan.users[0], layout.program, main, *flags)
    return layout

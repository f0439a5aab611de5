"""Build folders with one link command, which is really run and then recorded as CMake's Makefiles record it."""

import shlex

from support import call, write


def link(build, name, *arguments, driver="gcc"):
    command = [driver, "-o", name, *map(str, arguments)]
    call(*command, cwd=build)
    write(build / "CMakeCache.txt", f"CMAKE_CACHEFILE_DIR:INTERNAL={build}\n")
    write(build / "CMakeFiles" / f"{name}.dir" / "link.txt", shlex.join(command) + "\n")
    return build / name

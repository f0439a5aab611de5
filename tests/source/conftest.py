from types import SimpleNamespace

import pytest

from support import elf


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A library, and a library and a program that need it. None needs the C library, so any root can hold them."""
    folder = tmp_path_factory.mktemp("built")
    bare = ["-nostdlib"]
    library = elf.shared(folder / "libleaf.so", "int leaf(void) { return 1; }", flags=bare)
    use = "int leaf(void); int _start(void) { return leaf(); }"
    return SimpleNamespace(
        library=library,
        user=elf.shared(folder / "libuser.so", use, needs=[library], runpath="$ORIGIN", flags=bare),
        program=elf.executable(folder / "app", use, needs=[library], flags=bare),
    )

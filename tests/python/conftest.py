import pytest

from support import elf


@pytest.fixture(scope="session")
def native(tmp_path_factory):
    """The native files of the package `pkg`: two extension modules and two libraries."""
    folder = tmp_path_factory.mktemp("native")
    return {
        "pkg/_core.so": elf.extension(folder / "_core.so"),
        "pkg/_extra.so": elf.extension(folder / "_extra.so"),
        "pkg/lib/liba.so": elf.shared(folder / "liba.so", "int a(void) { return 1; }"),
        "pkg/lib/libb.so.1": elf.shared(folder / "libb.so.1", "int b(void) { return 2; }"),
    }

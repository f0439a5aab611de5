import pytest

from support import call, elf, scan

FLUSHES = "import sys, alpha; print(sys.float_info.min / 4 == 0)"


def install(venv, tmp_path, library_flags):
    library = elf.shared(tmp_path / "libmaths.so", flags=library_flags)
    core = elf.extension(tmp_path / "_core.so", needs=[library], rpath="$ORIGIN")
    files = {"alpha/__init__.py": "from . import _core", "alpha/_core.so": core, "alpha/libmaths.so": library}
    venv.install("alpha", files)


@pytest.fixture(scope="module")
def fast_math_startup():
    return call("gcc", "-print-file-name=crtfastmath.o").strip()


def test_a_bundled_library_linked_with_fast_math(venv, tmp_path, fast_math_startup):
    install(venv, tmp_path, [fast_math_startup])
    finding = scan(venv).one("floating-point-mode")

    assert venv.run(FLUSHES).stdout == "True\n"
    assert (finding["severity"], finding["packages"], finding["safe_order"]) == ("warning", ["alpha"], [])
    assert finding["files"] == [str(venv.site / "alpha/libmaths.so")]


def test_an_ordinary_library(venv, tmp_path):
    install(venv, tmp_path, [])
    assert venv.run(FLUSHES).stdout == "False\n"
    assert not scan(venv).of("floating-point-mode")


def test_a_program_may_choose_its_own_mode(tmp_path, fast_math_startup):
    assert not scan(elf.executable(tmp_path / "main", flags=[fast_math_startup])).of("floating-point-mode")

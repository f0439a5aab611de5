"""The fixtures are what they claim to be, as the real loader and tools see them."""

import zipfile

import pytest

from support import call, elf, macho, wheel


@pytest.mark.parametrize("cc", ["gcc", "g++", "clang"])
def test_an_extension_imports_and_calls_its_library(venv, tmp_path, cc):
    library = elf.shared(tmp_path / "libanswer.so.1", "int answer(void) { return 42; }", cc=cc)
    source = "int answer(void); static int calls; static int ask(void) { return answer() + calls; }"
    core = elf.extension(
        tmp_path / "_core.abi3.so", source, init="++calls;", functions=["ask"], needs=[library], rpath="$ORIGIN", cc=cc
    )
    venv.install("alpha", {"alpha/_core.abi3.so": core, "alpha/libanswer.so.1": library})
    code = "from alpha import _core; import importlib.metadata as m; print(_core.ask(), m.version('alpha'))"
    assert venv.run(code).stdout == "43 1.0\n"


@pytest.mark.parametrize("cc", ["gcc", "musl-gcc"])
def test_a_program_links_an_archive_and_a_library_without_a_soname(tmp_path, cc):
    one = elf.archive(tmp_path / "libone.a", "int one(void) { return 1; }", cc=cc)
    two = elf.shared(tmp_path / "lib/libtwo.so", "int two(void) { return 2; }", soname="", cc=cc)
    source = "int one(void), two(void); int main(void) { return one() + two() - 3; }"
    program = elf.executable(tmp_path / "main", source, needs=[one, two], runpath="$ORIGIN/lib", cc=cc)
    call(program)
    assert "[libtwo.so]" in call("readelf", "-d", program)


@pytest.mark.parametrize("chained", [False, True])
def test_mach_o_files_link_without_an_sdk(tmp_path, chained):
    architectures = ("arm64", "x86_64")
    slices = [macho.dylib(tmp_path / a / "liba.dylib", "int a(void) { return 1; }", arch=a) for a in architectures]
    library = macho.fat(tmp_path / "liba.dylib", *slices)
    core = macho.extension(tmp_path / "_core.so", "int a(void);", functions=["a"], needs=[library], chained=chained)
    commands = call("llvm-objdump", "--macho", "--private-headers", core)
    assert "@rpath/liba.dylib" in commands
    assert ("LC_DYLD_INFO_ONLY" not in commands) == chained


def test_a_wheel_lists_each_of_its_tags(tmp_path):
    path = wheel(tmp_path, "my-alpha", {"alpha.py": ""}, tag="py2.py3-none-any")
    assert path.name == "my_alpha-1.0-py2.py3-none-any.whl"
    layout = zipfile.Path(path, "my_alpha-1.0.dist-info/WHEEL").read_text()
    assert layout.endswith("Tag: py2-none-any\nTag: py3-none-any\n")

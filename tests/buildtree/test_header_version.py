import pytest

from buildtree.links import link
from support import call, elf, scan, write

MAIN = "#include <zlib.h>\nint main(void) { return inflateInit_(); }"


def zlib(version):
    """A stand-in with zlib's names."""
    return f'const char* zlibVersion(void) {{ return "{version}"; }} int inflateInit_(void) {{ return 0; }}'


def compile_against(build, version, source=MAIN, name="main"):
    folder = f"include {version}"
    write(build / folder / "zlib.h", f'\ufeff#  define ZLIB_VERSION "{version}"\r\nint inflateInit_(void);\r\n')
    write(build / f"{name}.c", source)
    call("gcc", "-fPIC", "-MD", "-MP", "-I", folder, "-c", f"{name}.c", "-o", f"{name}.o", cwd=build)


@pytest.mark.parametrize(
    ("headers", "library", "expected"),
    [("1.2.13", "1.2.13", []), ("1.2.11", "1.3", []), ("1.3.1", "1.2.11", ["warning"]), ("2.0.0", "1.3", ["error"])],
)
def test_the_grade_follows_the_abi(tmp_path, headers, library, expected):
    compile_against(tmp_path, headers)
    elf.shared(tmp_path / "libz.so.1", zlib(library))
    link(tmp_path, "app", "main.o", "libz.so.1", "-Wl,-rpath,$ORIGIN")
    assert [finding["severity"] for finding in scan(tmp_path).of("header-version-mismatch")] == expected


def test_the_library_that_loads_is_not_the_one_that_was_linked(tmp_path):
    build = tmp_path / "build"
    compile_against(build, "2.0.0")
    linked = elf.shared(tmp_path / "linked" / "libz.so.1", zlib("2.0.0"))
    loaded = elf.shared(tmp_path / "loaded" / "libz.so.1", zlib("1.3"))
    link(build, "app", "main.o", linked, f"-Wl,-rpath,{loaded.parent}")
    finding = scan(build).one("header-version-mismatch")
    assert finding["message"].endswith("loads zlib 1.3")
    assert str(loaded) in finding["files"]


def test_a_prebuilt_archive(tmp_path):
    build = tmp_path / "build"
    compile_against(build, "2.0.0")
    link(build, "libuser.so", "-shared", "main.o", elf.archive(tmp_path / "libz.a", zlib("1.3")))
    assert scan(build).one("header-version-mismatch")["message"].endswith("links zlib 1.3")


def test_a_vendored_archive_has_the_version_of_its_own_headers(tmp_path):
    compile_against(tmp_path, "2.0.0")
    compile_against(tmp_path, "1.3", "#include <zlib.h>\nint inflateInit_(void) { return 0; }", name="inflate")
    call("ar", "rcsT", "libz.a", "inflate.o", cwd=tmp_path)
    link(tmp_path, "app", "main.o", "libz.a", "-s")
    assert scan(tmp_path).one("header-version-mismatch")["message"].endswith("links zlib 1.3")


def test_an_include_with_no_call_is_harmless(tmp_path):
    compile_against(tmp_path, "2.0.0", "#include <zlib.h>\nint main(void) { return 0; }")
    elf.shared(tmp_path / "libz.so.1", zlib("1.3"))
    link(tmp_path, "app", "main.o", "-Wl,--no-as-needed", "libz.so.1", "-Wl,-rpath,$ORIGIN")
    assert not scan(tmp_path).of("header-version-mismatch")

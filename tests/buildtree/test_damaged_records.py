"""A record that cannot be read is a finding, and the rest of the build is still audited."""

import shutil

import pytest

from buildtree.links import link
from support import elf, scan, write, write_files

LINK = "CMakeFiles/other.dir/link.txt"
DOUBLING = "v0 = xxxxxxxxxxxxxxxx\n" + "".join(f"v{n + 1} = $v{n}$v{n}\n" for n in range(60))
BRANCHING = {"build.ninja": "include 0\n", **{f"{n}": f"include {n + 1}\n" * 3 for n in range(30)}, "30": ""}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    build = tmp_path_factory.mktemp("original")
    elf.object_file(build / "main.o", "int pick(void); int main(void) { return pick(); }")
    for value in (1, 2):
        elf.archive(build / f"lib{value}.a", f"int pick(void) {{ return {value}; }}")
    link(build, "app", "main.o", "lib1.a", "lib2.a")
    elf.archive(build / "libspare.a", "int spare;")
    link(build, "other", "main.o", "lib1.a", "libspare.a")
    return build


@pytest.fixture
def build(original, tmp_path):
    return shutil.copytree(original, tmp_path / "build")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({LINK: ""}, "no link command"),
        ({LINK: "gcc -o other 'main.o"}, "a quote is not closed"),
        ({LINK: b"\0\1\2"}, "not text"),
        ({LINK: "gcc -o other @gone.rsp"}, "response file gone.rsp"),
        ({LINK: "gcc -o other @loop.rsp", "loop.rsp": "@loop.rsp @loop.rsp"}, "includes itself"),
        ({"build.ninja": "\n\nbuild app\n"}, "build.ninja:2"),
        ({"build.ninja": "include build.ninja\n"}, "includes itself"),
        ({"build.ninja": "include gone.ninja\n"}, "gone.ninja"),
        ({"build.ninja": DOUBLING}, "without bound"),
        (BRANCHING, "without bound"),
        ({"build.ninja": "rule c_LINKER\n command = $command\nbuild other: c_LINKER main.o\n"}, "refers to itself"),
        ({".ninja_deps": "something else"}, "not a Ninja dependency log"),
        ({".ninja_deps": b"# ninjadeps\n\4\0\0\0\x0c\0\0\x80" + b"\7" * 12}, "does not hold"),
        ({"compile_commands.json": "[{"}, "parse error"),
        ({"compile_commands.json": '[{"file": 1}]'}, "directory"),
        ({"libspare.a": b"!<arch>\nnot a member"}, ""),
    ],
)
def test_a_damaged_file(build, files, cause):
    write_files(build, files)
    report = scan(build)
    finding = report.one("unreadable-object")
    assert finding["files"] == [str(build / next(iter(files)))]
    assert cause in finding["message"]
    assert not report.complete
    assert report.one("archive-conflict")


def test_a_damaged_archive_that_nothing_links_leaves_the_audit_complete(build):
    write(build / "data" / "libcut.a", (build / "lib1.a").read_bytes()[:200])
    report = scan(build)
    assert "libcut.a" in report.one("unreadable-object")["message"]
    assert report.complete


def test_an_input_that_is_gone(build):
    (build / "libspare.a").unlink()
    assert "libspare.a" in scan(build).one("unreadable-object")["message"]


def test_files_that_only_look_damaged(build):
    write(build / LINK, b"\xef\xbb\xbf/usr/bin/cc main.o \\\r\n  -o other lib1.a libspare.a\r\n")
    write(build / "libspare.a", "GROUP ( lib1.a )")
    write(build / ".ninja_deps", b"# ninjadeps\n\4\0\0\0\x20\0\0\0cut short")
    write(build / "module.d", "import std.stdio;")
    write(build / "CMakeFiles/CMakeScratch/TryCompile/CMakeFiles/probe.dir/link.txt", "")
    assert not scan(build).of("unreadable-object")

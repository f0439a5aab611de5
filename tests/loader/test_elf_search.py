"""Each need must lead to the file that the real loader picks, on glibc and on musl."""

import os
import platform
import shutil
from pathlib import Path

import pytest

from loader.predictions import needs_of, objects_in_graph
from support import call, elf, linkclash, needs, run, write, write_files
from tools.real_loader import ldd

MUSL_LOADER = f"/lib/ld-musl-{platform.machine()}.so.1"


class System:
    """Builds with one C library, and asks its loader."""

    def __init__(self, name, folder):
        self.is_musl = name == "musl"
        self.cc = needs("musl-gcc") if self.is_musl else "gcc"
        self.folder = folder

    def library(self, path, **options):
        return elf.shared(self.folder / path, cc=self.cc, **options)

    def copies(self, name, *folders):
        return [self.library(f"{folder}/{name}") for folder in folders]

    def program(self, **options):
        return elf.executable(self.folder / "bin/program", cc=self.cc, **options)

    def finds(self, program, name, **variables):
        """The folder in which the loader finds `name`, having checked that linkclash agrees."""
        real = ldd(program, [MUSL_LOADER, "--list"] if self.is_musl else ["ldd"], **variables).get(name)
        settings = [word for key, value in variables.items() for word in ("--env", f"{key}={value}")]
        objects = objects_in_graph(program, *settings).values()
        assert {need["path"] for item in objects for need in item["needs"] if need["name"] == name} == {real}
        return real and str(Path(real).parent.relative_to(self.folder))


@pytest.fixture(params=["glibc", "musl"])
def system(request, tmp_path):
    return System(request.param, tmp_path)


@pytest.fixture
def glibc(tmp_path):
    return System("glibc", tmp_path)


@pytest.mark.parametrize("tag", ["rpath", "runpath"])
def test_the_first_folder_with_the_file_wins(system, tag):
    first, _ = system.copies("libx.so", "b", "c")
    program = system.program(needs=[first], **{tag: "$ORIGIN/../a:${ORIGIN}/../b:$ORIGIN/../c"})
    assert system.finds(program, "libx.so") == "b"


@pytest.mark.parametrize("tag", ["rpath", "runpath"])
def test_only_glibcs_rpath_comes_before_the_library_path(system, tag):
    own, other = system.copies("libx.so", "own", "other")
    program = system.program(needs=[own], **{tag: own.parent})
    expected = "own" if tag == "rpath" and not system.is_musl else "other"
    assert system.finds(program, "libx.so", LD_LIBRARY_PATH=str(other.parent)) == expected


@pytest.mark.parametrize("tag", ["rpath", "runpath"])
def test_only_glibcs_runpath_is_not_inherited(system, tag):
    middle = system.library("lib/libmiddle.so", needs=[system.library("lib/libx.so")])
    program = system.program(needs=[middle], **{tag: "$ORIGIN/../lib"})
    assert system.finds(program, "libx.so") == (None if tag == "runpath" and not system.is_musl else "lib")


def test_a_runpath_switches_off_inherited_rpaths_on_glibc(system):
    middle = system.library("lib/libmiddle.so", needs=[system.library("lib/libx.so")], runpath="/nowhere")
    program = system.program(needs=[middle], rpath="$ORIGIN/../lib")
    assert system.finds(program, "libx.so") == ("lib" if system.is_musl else None)


def test_origin_is_the_folder_of_the_link_to_a_library(system):
    x, _ = system.copies("libx.so", "real/deps", "link/deps")
    middle = system.library("real/libmiddle.so", needs=[x], runpath="$ORIGIN/deps")
    (system.folder / "link/libmiddle.so").symlink_to(middle)
    program = system.program(needs=[middle], runpath="$ORIGIN/../link")
    assert system.finds(program, "libx.so") == "link/deps"


def test_a_name_that_is_loaded_is_not_sought_again(system):
    first, second = system.copies("libx.so", "a", "b")
    middle = system.library("a/libmiddle.so", needs=[second], runpath=second.parent)
    program = system.program(needs=[first, middle], runpath=first.parent)
    assert system.finds(program, "libx.so") == "a"


def test_only_glibc_reuses_by_soname(system):
    renamed = system.library("a/libalias.so")
    middle = system.library("a/libmiddle.so", needs=system.copies("libx.so", "b"), runpath="$ORIGIN/../b")
    program = system.program(needs=[renamed, middle], runpath=renamed.parent)
    system.library("a/libalias.so", soname="libx.so")

    listing = ldd(program, [MUSL_LOADER, "--list"] if system.is_musl else ["ldd"])
    (predicted,) = [need for need in objects_in_graph(program)[str(middle)]["needs"] if need["name"] == "libx.so"]
    assert ("libx.so" in listing) == system.is_musl
    assert predicted["path"] == listing.get("libx.so", str(renamed))


def test_musl_drops_a_whole_rpath_for_one_unknown_token(system):
    program = system.program(needs=system.copies("libx.so", "lib"), rpath="$ORIGIN/../lib:/opt/$LIB")
    assert system.finds(program, "libx.so") == (None if system.is_musl else "lib")


def test_the_c_library_is_the_real_one(system):
    program = system.program()
    name, real = (
        ("libc.so", os.path.realpath(MUSL_LOADER)) if system.is_musl else ("libc.so.6", ldd(program)["libc.so.6"])
    )
    assert needs_of(program) == {name: real}


def test_nodeflib_hides_the_cache_and_the_default_folders(glibc):
    usual = glibc.library("libusual.so", needs=["-lm"])
    closed = glibc.library("libclosed.so", needs=["-lm"], flags=["-Wl,-z,nodefaultlib"])
    assert needs_of(usual)["libm.so.6"] == ldd(usual)["libm.so.6"] is not None
    assert needs_of(closed)["libm.so.6"] is ldd(closed)["libm.so.6"] is None


def test_glibc_passes_over_another_architecture(glibc):
    elf.shared(glibc.folder / "a/libx.so", cc="aarch64-linux-gnu-gcc")
    program = glibc.program(needs=glibc.copies("libx.so", "b"), rpath="$ORIGIN/../a:$ORIGIN/../b")
    assert glibc.finds(program, "libx.so") == "b"


def test_glibc_stops_at_a_file_that_is_no_library(glibc):
    write(glibc.folder / "a/libx.so", "INPUT(libx.so.1)\n" * 10)
    program = glibc.program(needs=glibc.copies("libx.so", "b"), rpath="$ORIGIN/../a:$ORIGIN/../b")
    assert "invalid ELF header" in run(program).stderr
    assert needs_of(program)["libx.so"] is None


def test_capability_folders_come_first(glibc):
    x, *_ = glibc.copies("libx.so", "lib", "lib/glibc-hwcaps/x86-64-v2", "lib/glibc-hwcaps/x86-64-v4", "lib/tls")
    assert glibc.finds(glibc.program(needs=[x], runpath=x.parent), "libx.so")


def test_a_gpu_driver_and_what_is_declared_provided_count_as_found(glibc):
    stubs = [glibc.library(f"stubs/{name}") for name in ("libcuda.so.1", "libsite.so.2", "libgone.so")]
    library = glibc.library("libuser.so", needs=stubs)
    lines = linkclash("tree", library, "--provided", "libsite.so*").stdout.splitlines()
    assert [any(stub.name in line and "not found" in line for line in lines) for stub in stubs] == [False, False, True]


@pytest.fixture
def root(tmp_path):
    """A small system with this machine's C library, and a program that needs /opt/vendor/libx.so."""
    folder = tmp_path / "root"
    program = elf.executable(folder / "usr/local/bin/program", needs=[elf.shared(folder / "opt/vendor/libx.so")])
    for line in call("ldd", program).splitlines():
        for path in (word for word in line.split() if word.startswith("/")):
            (folder / path[1:]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, folder / path[1:])
    write(folder / "etc/os-release", "ID=debian\n")
    write(folder / "etc/ld.so.conf", "include ld.so.conf.d/*.conf\n")
    write(folder / "etc/ld.so.conf.d/vendor.conf", "# A comment\r\n/opt/vendor  # and another\r\n")
    return folder


@pytest.mark.parametrize("layout", ["new", "old", "compat"])
def test_the_cache_of_a_root_is_used(root, layout):
    made = run(needs("ldconfig", "/sbin/ldconfig"), "-r", root, "-c", layout)
    assert made.status == 0, made
    (root / "etc/ld.so.conf").unlink()
    assert needs_of("/usr/local/bin/program", root)["libx.so"] == "/opt/vendor/libx.so"


def test_a_configuration_that_includes_itself_again_and_again(root):
    write_files(root / "etc/ld.so.conf.d", {f"{n}.conf": "include *.conf\n" * 1000 for n in range(200)})
    assert needs_of("/usr/local/bin/program", root)["libx.so"] == "/opt/vendor/libx.so"


def test_the_configuration_stands_in_for_an_absent_cache_but_not_for_a_damaged_one(root):
    assert needs_of("/usr/local/bin/program", root)["libx.so"] == "/opt/vendor/libx.so"
    write(root / "etc/ld.so.cache", b"glibc-ld.so.cache1.1" + b"\xff" * 40)
    found = needs_of("/usr/local/bin/program", root)
    assert found["libx.so"] is None
    assert found["libc.so.6"] is not None


def test_a_configuration_past_the_limits_leaves_the_audit_incomplete(root):
    write_files(root / "etc/ld.so.conf.d", {f"z{n}.conf": "" for n in range(300)})
    result = linkclash("graph", root)
    assert (result.status, result.json["unread"]) == (2, ["/etc/ld.so.conf (it names over 256 files)"])


def test_a_hidden_configuration_file_is_not_included(root):
    (root / "etc/ld.so.conf.d/vendor.conf").rename(root / "etc/ld.so.conf.d/._vendor.conf")
    assert needs_of("/usr/local/bin/program", root)["libx.so"] is None

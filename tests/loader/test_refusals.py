"""Files that a loader finds but refuses, and the settings that make it relent, against the real loaders."""

import os
import re
import shutil
import struct
from pathlib import Path

import pytest

from support import call, elf, install, linkclash, run, scan, wheel, write

OPENS = "import ctypes, os\nctypes.CDLL(os.path.join(os.path.dirname(__file__), 'libx.so'))"
IMPORT = "from . import _core"
POINTERS = "static int one = 1; int *volatile pointers[] = {&one, &one}; int get(void) { return *pointers[0]; }"
PACKED = ["-Wl,-z,pack-relative-relocs"]
CALLS_LIBC = "int puts(const char *); int say(void) { return puts(0); }"


def patched(path, offset, data):
    content = path.read_bytes()
    return write(path, content[:offset] + data + content[offset + len(data) :])


def without_version(path):
    """Weakly needs a version of another name, as a linker leaves it that does not know GLIBC_ABI_DT_RELR."""
    content = path.read_bytes().replace(b"GLIBC_ABI_DT_RELR", b"GLIBC_ABI_DT_NONE")
    hashed = content.index(struct.pack("<I", 0x00FD0E42))  # The ELF hash of the name starts its record.
    return patched(write(path, content), hashed + 4, b"\2")


LIBRARIES = {
    "plain": lambda path: elf.shared(path),
    "gnu": lambda path: patched(elf.shared(path), 7, b"\3"),
    "packed": lambda path: elf.shared(path, POINTERS + CALLS_LIBC, flags=PACKED),
    "pie": lambda path: elf.executable(path, flags=["-fPIE", "-pie"]),
    "program": lambda path: elf.executable(path, flags=["-no-pie"]),
    "nodlopen": lambda path: elf.shared(path, flags=["-Wl,-z,nodlopen"]),
    "freebsd": lambda path: patched(elf.shared(path), 7, b"\x09"),
    "unannounced": lambda path: without_version(elf.shared(path, POINTERS + CALLS_LIBC, flags=PACKED)),
    "script": lambda path: write(path, "/* GNU ld script */\n" * 8 + "INPUT(libx.so.1)\n"),
    "object": lambda path: elf.object_file(path, "int x;"),
}


@pytest.mark.parametrize("kind", LIBRARIES)
@pytest.mark.parametrize("way", ["opened", "needed"])
def test_a_file_is_refused_when_it_really_is(venv, tmp_path, kind, way):
    core = elf.extension(tmp_path / "_core.so", needs=[elf.shared(tmp_path / "stub/libx.so")], rpath="$ORIGIN")
    files = {"alpha/__init__.py": IMPORT, "alpha/_core.so": core} if way == "needed" else {"alpha/__init__.py": OPENS}
    venv.install("alpha", {**files, "alpha/libx.so": LIBRARIES[kind](tmp_path / "libx.so")})
    works = kind in ("plain", "gnu", "packed")
    real, errors = venv.imports("alpha"), scan(venv).errors
    assert (real.status == 0, errors == []) == (works, works)
    if kind in ("pie", "program", "nodlopen", "freebsd", "unannounced"):
        assert errors[0]["effect"].removeprefix("import alpha fails: ") in real.stderr


def test_a_program_may_start_with_a_library_that_cannot_be_opened(tmp_path):
    library = LIBRARIES["nodlopen"](tmp_path / "libx.so")
    program = elf.executable(tmp_path / "main", needs=[library], rpath="$ORIGIN")
    assert run(program).status == 0
    assert scan(tmp_path).problems == []


def test_a_refused_preload_does_not_stop_a_program(tmp_path):
    program, preload = elf.executable(tmp_path / "app/main"), LIBRARIES["program"](tmp_path / "libx.so")
    assert run(program, env={"LD_PRELOAD": preload}).status == 0
    assert scan(program, "--env", f"LD_PRELOAD={preload}").problems == []


def test_a_damaged_library_of_the_system_leaves_the_audit_incomplete(tmp_path):
    library = elf.shared(tmp_path / "system/libx.so")
    program = elf.executable(tmp_path / "app/main", needs=[library], rpath=library.parent)
    write(library, library.read_bytes()[:200])
    report = scan(program)
    assert run(program).status != 0
    assert (report.status, [str(library) in path for path in report.json["unread"]]) == (2, [True])


def test_programs_that_lack_one_library_are_all_named(tmp_path):
    gone = elf.shared(tmp_path / "libgone.so")
    programs = [elf.executable(tmp_path / "bin" / name, needs=[gone]) for name in ("one", "two", "three")]
    elf.executable(tmp_path / "bin/sound")
    assert sorted(scan(tmp_path / "bin").one("missing-library")["files"]) == sorted(map(str, programs))


@pytest.mark.parametrize("packs", [True, False])
def test_packed_relocations_on_musl(tmp_path, packs):
    library = elf.shared(tmp_path / "libx.so", POINTERS, cc="musl-gcc", flags=PACKED * packs)
    source = "int get(void); int main(void) { return get() - 1; }"
    program = elf.executable(tmp_path / "main", source, cc="musl-gcc", needs=[library], rpath="$ORIGIN")
    crashes = run(program).status != 0
    assert ["DT_RELR" in finding["message"] for finding in scan(program).errors] == [True] * crashes


def system(root, version, *, without=b""):
    """A root with a stand-in for Python, and this machine's glibc under another version number."""
    python = elf.executable(
        root / "usr/bin/python3.12", "void PyModule_Create2(void) {} int main(void) { return 0; }", flags=["-rdynamic"]
    )
    for path in (Path(word) for word in call("ldd", python).split() if word.startswith("/")):
        content = re.sub(rb"(?<= release version )2\.\d\d", version.encode(), path.read_bytes())
        write(root / path.relative_to("/"), content.replace(without, without.swapcase()) if without else content)
    write(root / "etc/os-release", "ID=debian\n")
    write(root / "usr/lib/python3.12/os.py", "")
    return root / "usr/lib/python3.12/site-packages"


def package(tmp_path, name, source="", **options):
    return {
        f"{name}/__init__.py": IMPORT,
        f"{name}/_core.so": elf.extension(tmp_path / name / "_core.so", source, **options),
    }


def with_tls(size, model="initial-exec"):
    return (
        f'static __thread char block[{size}] __attribute__((tls_model("{model}"))); char *get(void) {{ return block; }}'
    )


@pytest.mark.parametrize(("without", "errors"), [(b"", 0), (b"GLIBC_ABI_DT_RELR", 1)])
def test_packed_relocations_need_a_glibc_that_knows_them(tmp_path, without, errors):
    files = package(tmp_path, "alpha", POINTERS, flags=[*PACKED, "-nostdlib"])
    install(system(tmp_path / "root", "2.35", without=without), "alpha", files)
    # The system's own files are this machine's, which may have such relocations too.
    found = [finding for finding in scan(tmp_path / "root").errors if finding["packages"] == ["alpha"]]
    assert ["DT_RELR" in finding["message"] for finding in found] == [True] * errors


def test_the_loader_answers_to_its_name_wherever_it_lies(tmp_path):
    root = tmp_path / "root"
    system(root, "2.36")
    shutil.rmtree(root / "usr")
    elf.shared(root / "opt/plugin.so", needs=["-lc"])
    needs = [need for node in linkclash("graph", root).json["objects"] for need in node["needs"]]
    assert needs and all(need["path"] for need in needs)
    assert scan(root).of("missing-library") == []


@pytest.mark.parametrize(("setting", "errors"), [("2", 0), ("1", 1), ("2:glibc.rtld.execstack=0", 1)])
def test_the_tunable_for_executable_stacks_works_on_2_41(tmp_path, setting, errors):
    install(system(tmp_path / "root", "2.41"), "alpha", package(tmp_path, "alpha", flags=["-Wl,-z,execstack"]))
    assert len(scan(tmp_path / "root", "--env", f"GLIBC_TUNABLES=glibc.rtld.execstack={setting}").errors) == errors


@pytest.mark.parametrize(
    "settings",
    [
        "optional_static_tls=0x2000",
        "optional_static_tls=03000",
        "optional_static_tls=3000",
        "optional_static_tls=512 optional_static_tls=8192",
        "optional_static_tls=8192 optional_static_tls=512",
        "nns=8",
        "nns=9",
        "nns=17",
        "nns=16 nns=0",
    ],
)
def test_tunables_make_as_much_room_as_they_really_do(venv, tmp_path, settings):
    venv.install("alpha", package(tmp_path, "alpha", with_tls(3000)))
    value = ":".join(f"glibc.rtld.{setting}" for setting in settings.split())
    real = venv.imports("alpha", env={"GLIBC_TUNABLES": value})
    assert scan(venv, "--env", f"GLIBC_TUNABLES={value}").status == real.status


def crowded(tmp_path):
    """The first takes room through TLS descriptors, if it may, and the second needs it."""
    dialect = ["-mtls-dialect=gnu2"] if os.uname().machine == "x86_64" else []
    first = elf.shared(tmp_path / "libx.so", with_tls(1000, "global-dynamic"), flags=dialect)
    return {
        **package(tmp_path, "alpha", with_tls(1000)),
        "alpha/libx.so": first,
        "alpha/__init__.py": f"{OPENS}\n{IMPORT}",
    }


@pytest.mark.parametrize(("without", "errors"), [(b"", 0), (b"optional_static_tls", 1)])
def test_an_old_glibc_caps_descriptors_if_its_loader_was_patched(tmp_path, venv, without, errors):
    venv.install("alpha", crowded(tmp_path))
    assert venv.imports("alpha").status == 0
    install(system(tmp_path / "root", "2.28", without=without), "alpha", crowded(tmp_path))
    assert [finding["rule"] for finding in scan(tmp_path / "root").errors] == ["static-tls-exhaustion"] * errors


@pytest.mark.parametrize(("glibc", "expected"), [("2_17", ["warning"]), ("2_34", [])])
def test_a_wheel_that_promises_an_old_glibc_may_find_no_cap(tmp_path, glibc, expected):
    target = wheel(tmp_path, "alpha", crowded(tmp_path), tag=f"cp38-abi3-manylinux_{glibc}_{os.uname().machine}")
    assert [finding["severity"] for finding in scan(target).of("static-tls-exhaustion")] == expected


@pytest.mark.parametrize("lost", ["strings", "everything"])
def test_tables_past_the_end_of_a_segment_are_still_mapped(tmp_path, lost):
    """patchelf leaves files so: the first segment is shorter than what it holds, but not by a page."""
    program = elf.executable(tmp_path / "main", flags=["-Wl,-z,separate-code"])
    sound, content = linkclash("graph", program).json, program.read_bytes()
    headers = range(64, 64 + 56 * content[56], 56)
    load = next(at for at in headers if struct.unpack_from("<I", content, at) == (1,))
    size = content.index(b"libc.so.6") + 4 if lost == "strings" else headers.stop
    patched(program, load + 32, struct.pack("<QQ", size, size))
    assert run(program).status == 0
    assert (linkclash("graph", program).json, scan(program).problems) == (sound, [])


def test_a_wheel_shows_the_clash_behind_a_need_that_it_cannot_meet(venv, tmp_path):
    outside = elf.shared(tmp_path / "system/liboutside.so", "int outside(void) { return 0; }")
    wheels = []
    for name in "alpha", "beta":
        own = elf.shared(tmp_path / name / "libsolver.so.1", f"int solve_{name}(void) {{ return 0; }}")
        source, init = f"int outside(void), solve_{name}(void);", f"outside(); solve_{name}();"
        files = package(tmp_path, name, source, init=init, needs=[outside, own], rpath="$ORIGIN")
        tag = f"cp38-abi3-manylinux_2_34_{os.uname().machine}"
        wheels.append(wheel(tmp_path / "dist", name, {**files, f"{name}/{own.name}": own}, tag=tag))
    venv.install_wheels(*wheels)
    assert (
        "undefined symbol: solve_beta" in venv.imports("alpha", "beta", env={"LD_LIBRARY_PATH": outside.parent}).stderr
    )
    rules = sorted(finding["rule"] for finding in scan(*wheels).errors)
    assert rules == ["external-dependency", "external-dependency", "soname-collision"]


def test_a_table_may_run_on_into_the_next_segment(tmp_path):
    names = [f"function_with_a_long_name_{number}" for number in range(300)]
    library = elf.shared(
        tmp_path / "libx.so", "".join(f"int {name};" for name in names), flags=["-Wl,-z,separate-code"]
    )
    program = elf.executable(
        tmp_path / "main",
        f"extern int {names[-1]}; int main(void) {{ return {names[-1]}; }}",
        needs=[library],
        rpath="$ORIGIN",
    )
    content = library.read_bytes()
    headers = [list(struct.unpack_from("<IIQQQQQQ", content, 64 + 56 * at)) for at in range(content[56])]
    first, *rest = (header for header in headers if header[0] != 4)  # Without PT_NOTE, to make room.
    halves = [
        [*first[:5], 4096, 4096, first[7]],
        [*first[:2], 4096, 4096, 4096, first[5] - 4096, first[5] - 4096, first[7]],
    ]
    table = [*halves, *rest][: len(headers)]
    patched(
        library, 64, b"".join(struct.pack("<IIQQQQQQ", *header) for header in table).ljust(56 * len(headers), b"\0")
    )
    assert run(program).status == 0
    assert scan(tmp_path).problems == []

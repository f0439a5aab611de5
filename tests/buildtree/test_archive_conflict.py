import pytest

from buildtree.links import link
from support import call, elf, macho, needs, run, scan, write

MAIN = "int pick(void); int main(void) { return pick(); }"
ONE = "int pick(void) { return 1; }"
TWO = "int pick(void) { return 2; }"


def conflicts(build, first, second, main=MAIN, **options):
    elf.object_file(build / "main.o", main, **options)
    elf.archive(build / "libfirst.a", *first, **options)
    elf.archive(build / "libsecond.a", *second, **options)
    link(build, "app", "main.o", "libfirst.a", "libsecond.a", driver=options.get("cc", "gcc"))
    report = scan(build)
    assert report.complete
    return report.of("archive-conflict")


@pytest.mark.parametrize("flags", [["-O0"], ["-O2", "-ffunction-sections", "-fdata-sections"]])
@pytest.mark.parametrize(
    "source",
    [
        "int pick(void) { return VALUE; }",
        'const char* volatile seen; int pick(void) { seen = "release VALUE"; return 0; }',
        "volatile double seen; int pick(void) { seen *= VALUE.5; return 0; }",
        "static volatile int limit = VALUE; int pick(void) { return limit; }",
        "__attribute__((noipa)) static int helper(void) { return VALUE; } int pick(void) { return helper(); }",
    ],
)
def test_what_makes_two_definitions_differ(tmp_path, source, flags):
    one, two = source.replace("VALUE", "1"), source.replace("VALUE", "2")
    [finding] = conflicts(tmp_path / "different", [one], [two], flags=flags)
    assert (finding["severity"], finding["symbols"]) == ("warning", ["pick"])

    neighbour = 'static int other(void) { return 5; } const char* more(void) { return other() ? "more" : 0; }'
    assert not conflicts(tmp_path / "equal", [one], [one + neighbour], flags=flags)


def test_aarch64_objects(tmp_path):
    source = "static int helper(void) { return VALUE; } int pick(void) { return helper(); }"
    one, two = source.replace("VALUE", "1"), source.replace("VALUE", "2")
    assert conflicts(tmp_path / "different", [one], [two], cc="aarch64-linux-gnu-gcc")
    assert not conflicts(tmp_path / "equal", [one], [one], cc="aarch64-linux-gnu-gcc")


@pytest.mark.parametrize(("second", "count"), [(TWO, 1), (ONE, 0)])
def test_macho_objects(tmp_path, second, count):
    for name, source in (("first", ONE), ("second", second)):
        member = macho.object_file(tmp_path / f"{name}.o", source)
        call("llvm-ar", "--format=darwin", "rcs", tmp_path / f"lib{name}.a", member)
    macho.object_file(tmp_path / "main.o", MAIN)
    macho.executable(tmp_path / "app", MAIN, needs=[tmp_path / "libfirst.a", tmp_path / "libsecond.a"])
    write(tmp_path / "CMakeFiles/app.dir/link.txt", "cc main.o -o app libfirst.a libsecond.a")
    assert [finding["symbols"] for finding in scan(tmp_path).of("archive-conflict")] == [["_pick"]] * count


@pytest.mark.parametrize(
    ("first", "second", "main"),
    [
        pytest.param([f"__attribute__((weak)) {ONE}"], [f"__attribute__((weak)) {TWO}"], MAIN, id="weak"),
        pytest.param([ONE, "int spare(void) { return 1; }"], ["int spare(void) { return 2; }"], MAIN, id="unused"),
        pytest.param([ONE], [TWO], f"int pick(void) {{ return 3; }} {MAIN}", id="object overrides both"),
        pytest.param(["int main(void) { return 1; }"], ["int main(void) { return 2; }"], "int unused;", id="main"),
    ],
)
def test_what_is_no_conflict(tmp_path, first, second, main):
    assert not conflicts(tmp_path, first, second, main)


@pytest.mark.parametrize(("macro", "count"), [("-Dlibrary_EXPORTS", 0), ("-DVALUE=2", 1)])
def test_one_source_compiled_twice(tmp_path, macro, count):
    write(tmp_path / "pick.c", "#ifndef VALUE\n#define VALUE 1\n#endif\nint pick(void) { return VALUE; }")
    commands = {name: f"gcc {flags} -c pick.c -o {name}.o" for name, flags in (("a", "-O0"), ("b", f"-O2 {macro}"))}
    for name, command in commands.items():
        call(*command.split(), cwd=tmp_path)
        call("ar", "rcsT", f"lib{name}.a", f"{name}.o", cwd=tmp_path)
    entries = [f'{{"directory": "{tmp_path}", "file": "pick.c", "command": "{each}"}}' for each in commands.values()]
    write(tmp_path / "compile_commands.json", f"\ufeff[{', '.join(entries)}]\r\n")
    elf.object_file(tmp_path / "main.o", MAIN)
    link(tmp_path, "app", "main.o", "liba.a", "libb.a")
    assert len(scan(tmp_path).of("archive-conflict")) == count


@pytest.mark.parametrize(
    "line",
    [
        "main.o libuser.a lib1.a lib2.a",
        "main.o libuser.a lib2.a lib1.a",
        "main.o lib1.a libuser.a lib2.a",
        "main.o lib1.a libuser.a lib2.a -fuse-ld=lld",
        "main.o -Wl,--start-group lib1.a libuser.a lib2.a -Wl,--end-group",
        "main.o -Wl,--start-group lib2.a lib1.a libuser.a -Wl,--end-group",
        "-Wl,-u,pick main.o lib1.a libuser.a lib2.a",
        "-Wl,--whole-archive libuser.a -Wl,--no-whole-archive lib2.a lib1.a main.o",
        "main.o -luser -Wl,-Bstatic -l 2 -l:lib1.a -Wl,-Bdynamic -L .",
        "main.o @libraries.rsp",
    ],
)
def test_the_winner_is_the_real_linkers(tmp_path, line):
    if "lld" in line:
        needs("ld.lld")
    elf.object_file(tmp_path / "main.o", "int use(void); int main(void) { return use(); }")
    elf.archive(tmp_path / "libuser.a", "int pick(void); int use(void) { return pick(); }")
    elf.archive(tmp_path / "lib1.a", ONE)
    elf.archive(tmp_path / "lib2.a", TWO)
    write(tmp_path / "libraries.rsp", 'libuser.a\r\n"lib2.a" lib1.a\r\n')
    winner = run(link(tmp_path, "app", *line.split())).status
    assert scan(tmp_path).one("archive-conflict")["files"][0] == str(tmp_path / f"lib{winner}.a")


def test_a_whole_archive_and_a_shared_library_win_in_any_order(tmp_path):
    elf.object_file(tmp_path / "main.o", MAIN)
    elf.archive(tmp_path / "lib1.a", ONE)
    elf.archive(tmp_path / "lib2.a", TWO)
    elf.shared(tmp_path / "lib3.so", "int pick(void) { return 3; }")
    link(tmp_path, "whole", "main.o", "-Wl,--whole-archive", "lib1.a", "-Wl,--no-whole-archive", "lib2.a")
    link(tmp_path, "shared", "main.o", "-L.", "-l3", "-Wl,-rpath,$ORIGIN", "lib1.a", "lib2.a")
    assert not scan(tmp_path).of("archive-conflict")


def test_a_test_double_is_a_note(tmp_path):
    elf.object_file(tmp_path / "main.o", MAIN)
    link(tmp_path, "app", "main.o", elf.archive(tmp_path / "libmock.a", ONE), elf.archive(tmp_path / "libreal.a", TWO))
    assert scan(tmp_path).one("archive-conflict")["severity"] == "note"

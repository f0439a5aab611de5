"""One static library in two shared objects: each kind of object, in each way that the two can meet."""

import functools
from dataclasses import dataclass

import pytest

from support import call, elf, run, scan, write, write_files

BUFFER = """
extern "C" { void* malloc(unsigned long); void free(void*); int dprintf(int, const char*, ...); }
struct Buffer {
  void* memory;
  Buffer() : memory(malloc(100)) { dprintf(1, "%p\\n", this); }
  ~Buffer() { free(memory); }
};
"""
GLOBAL = "Buffer buffer; void* use() { return &buffer; }"
INLINE = "inline Buffer buffer; void* use() { return &buffer; }"
TEMPLATE = "template <class T> struct Of { static Buffer one; }; template <class T> Buffer Of<T>::one;"
TEMPLATE += "void* use() { return &Of<int>::one; }"


@dataclass(frozen=True)
class Row:
    joined: str  # What happens when one file is in the other's scope.
    apart: str
    source: str = GLOBAL
    cc: str = "g++"
    flags: tuple[str, ...] = ()
    script: str = ""  # A version script; NAME stands for the file's name.


ROWS = {
    "global": Row("twice", "separate"),
    "global-optimised": Row("twice", "separate", flags=("-O2",)),
    "global-clang": Row("twice", "separate", cc="clang++"),
    "class-static": Row(
        "twice", "separate", "struct A { static Buffer b; }; Buffer A::b; void* use() { return &A::b; }"
    ),
    "symbolic-functions": Row("twice", "separate", flags=("-Wl,-Bsymbolic-functions",)),
    "file-static": Row("separate", "separate", f"static {GLOBAL}"),
    "hidden": Row("separate", "separate", flags=("-fvisibility=hidden",)),
    "protected": Row("separate", "separate", flags=("-fvisibility=protected",)),
    "exclude-libs": Row("separate", "separate", flags=("-Wl,--exclude-libs,ALL",)),
    "version-script": Row("separate", "separate", script="{ global: entry*; local: *; };"),
    "distinct-versions": Row("separate", "separate", script="NAME { global: *; };"),
    "symbolic": Row("separate", "separate", flags=("-Wl,-Bsymbolic",)),
    "inline-unique": Row("shared", "shared", INLINE),
    "template-unique": Row("shared", "shared", TEMPLATE),
    "inline-weak": Row("shared", "separate", INLINE, flags=("-fno-gnu-unique",)),
    "template-clang": Row("shared", "separate", TEMPLATE, cc="clang++"),
    "local-guard": Row("twice", "twice", INLINE, script="{ local: _ZGV*; };"),
}

# The files that each arrangement opens, in order, and whether with RTLD_GLOBAL.
JOINED = {
    "parent-needs-both": [("libparent.so", False)],
    "b-needs-a": [("libb_on_a.so", False)],
    "a-global-first": [("liba.so", True), ("libb.so", False)],
}
APART = {
    "both-local": [("liba.so", False), ("libb.so", False)],
    "later-global": [("liba.so", False), ("libb.so", True)],
}


def link(folder, name, row, archive, *, needs=(), flags=()):
    script = write(folder / f"{name}.map", row.script.replace("NAME", name.upper()))
    flags = [*row.flags, *flags, "-nodefaultlibs", "-lc", *([f"-Wl,--version-script={script}"] if row.script else [])]
    source = f'void* use(); extern "C" __attribute__((visibility("default"))) void* entry_{name}() {{ return use(); }}'
    return elf.shared(
        folder / f"lib{name}.so", source, cc=row.cc, needs=[archive, *needs], rpath="$ORIGIN", flags=flags
    )


def archive_of(folder, row):
    flags = ["-std=c++17", "-fno-exceptions", *(flag for flag in row.flags if not flag.startswith("-Wl"))]
    return elf.archive(folder / "libutil.a", BUFFER + row.source, cc=row.cc, flags=flags)


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    @functools.cache
    def build(row):
        folder = tmp_path_factory.mktemp("row")
        archive = archive_of(folder, row)
        a, b = (link(folder, name, row, archive) for name in "ab")
        parent = elf.shared(folder / "libparent.so", needs=[a, b], rpath="$ORIGIN")
        return {file.name: file for file in (a, b, parent, link(folder, "b_on_a", row, archive, needs=[a]))}

    return build


def opener(opens):
    lines = ["import ctypes, os", "here = os.path.dirname(__file__)"]
    for name, is_global in opens:
        lines.append(f"ctypes.CDLL(os.path.join(here, {name!r}), ctypes.RTLD_{'GLOBAL' if is_global else 'LOCAL'})")
    return "\n".join(lines)


def outcome(result):
    addresses = result.stdout.split()
    seen = "shared" if len(addresses) == 1 else "twice" if len(set(addresses)) == 1 else "separate"
    assert result.status == (-6 if seen == "twice" else 0), result
    return seen


def install(venv, files, opens):
    wanted = {"liba.so", *(name for name, _ in opens), *(["libb.so"] if opens[0][0] == "libparent.so" else [])}
    venv.install("app", {"app/__init__.py": opener(opens), **{f"app/{name}": files[name] for name in wanted}})


@pytest.mark.parametrize("arrangement", [*JOINED, *APART])
@pytest.mark.parametrize("kind", ROWS)
def test_the_verdict_is_the_outcome(venv, libraries, kind, arrangement):
    row = ROWS[kind]
    install(venv, libraries(row), {**JOINED, **APART}[arrangement])

    seen = outcome(venv.imports("app"))

    assert seen == (row.joined if arrangement in JOINED else row.apart)
    assert [error["rule"] for error in scan(venv).errors] == (["double-initialization"] if seen == "twice" else [])


@pytest.mark.parametrize(("symbolic", "expected"), [("a", "twice"), ("b", "separate")])
def test_symbolic_helps_only_the_copy_that_loses(venv, tmp_path, symbolic, expected):
    row = ROWS["global"]
    archive = archive_of(tmp_path, row)
    files = [link(tmp_path, name, row, archive, flags=["-Wl,-Bsymbolic"] * (name == symbolic)) for name in "ab"]
    install(venv, {file.name: file for file in files}, JOINED["a-global-first"])

    assert outcome(venv.imports("app")) == expected
    assert bool(scan(venv).of("double-initialization")) == (expected == "twice")


def test_two_packages_get_the_object_and_the_safe_order(venv, libraries):
    files = libraries(ROWS["global"])
    venv.install("alpha", {"alpha/__init__.py": opener([("liba.so", True)]), "alpha/liba.so": files["liba.so"]})
    venv.install("beta", {"beta/__init__.py": opener([("libb.so", False)]), "beta/libb.so": files["libb.so"]})

    finding = scan(venv).one("double-initialization")

    assert finding["symbols"] == ["buffer"]
    assert sorted(finding["packages"]) == ["alpha", "beta"]
    assert outcome(venv.imports(*finding["bad_order"])) == "twice"
    assert outcome(venv.imports(*finding["safe_order"])) == "separate"


def test_a_local_guard_is_found_between_unrelated_packages(venv, libraries):
    files = libraries(ROWS["local-guard"])
    for package, name in (("alpha", "liba.so"), ("beta", "libb.so")):
        venv.install(package, {f"{package}/__init__.py": opener([(name, False)]), f"{package}/{name}": files[name]})

    finding = scan(venv).one("double-initialization")

    assert finding["safe_order"] == []
    assert outcome(venv.imports("alpha", "beta")) == outcome(venv.imports("beta", "alpha")) == "twice"


STRING = "#include <string>\nstd::string name = {}; void* use() {{ return &name; }}"
LATER = """#include <vector>
std::vector<int> list;
void* use() { list.push_back(1); return &list; }
"""


@pytest.mark.parametrize(
    ("source", "flags", "crashes"),
    [
        (STRING.format('"a name too long for the string itself"'), "-O0", True),
        (STRING.format('"a name too long for the string itself"'), "-O2", True),
        (STRING.format('"short"'), "-O0", False),
        (STRING.format('"short"'), "-O2", False),
        (LATER, "-O2", True),
    ],
    ids=["long", "long-optimised", "short", "short-optimised", "filled-later"],
)
def test_only_an_object_that_can_hold_memory_is_an_error(tmp_path, source, flags, crashes):
    code = elf.object_file(tmp_path / "util.o", source, cc="g++", flags=[flags])
    users = [elf.shared(tmp_path / "app" / f"lib{name}.so", cc="g++", needs=[code]) for name in "ab"]
    main = "void* use(); int main() { return !use(); }"
    program = elf.executable(tmp_path / "app" / "app", main, cc="g++", needs=users, rpath="$ORIGIN")

    assert run(program).status == (-6 if crashes else 0)
    assert scan(program.parent).one("double-initialization")["severity"] == ("error" if crashes else "warning")


def test_a_harmless_object_within_an_installed_package_is_a_note(venv, tmp_path):
    code = elf.object_file(tmp_path / "util.o", STRING.format('"short"'), cc="g++")
    files = {f"lib{name}.so": elf.shared(tmp_path / f"lib{name}.so", cc="g++", needs=[code]) for name in "ab"}
    install(
        venv,
        {**files, "libparent.so": elf.shared(tmp_path / "libparent.so", needs=[*files.values()], rpath="$ORIGIN")},
        JOINED["parent-needs-both"],
    )

    assert venv.imports("app").status == 0
    assert scan(venv).one("double-initialization")["severity"] == "note"


PROJECT = """
cmake_minimum_required(VERSION 3.16)
project(sample CXX)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_library(util ${KIND} util.cpp)
add_library(reader SHARED user.cpp)
target_link_libraries(reader PRIVATE util ${OPTION})
add_executable(app main.cpp)
target_link_libraries(app PRIVATE util reader ${OPTION})
"""


def build_project(folder, kind="STATIC", option=""):
    sources = {
        "CMakeLists.txt": PROJECT,
        "util.cpp": BUFFER + GLOBAL,
        "user.cpp": "void* use(); void* read_it() { return use(); }",
        "main.cpp": "void* use(); void* read_it(); int main() { return !use() || !read_it(); }",
    }
    write_files(folder, sources)
    call("cmake", "-S", folder, "-B", folder / "build", f"-DKIND={kind}", f"-DOPTION={option}")
    call("cmake", "--build", folder / "build")
    return folder / "build"


def test_a_build_tree_gets_the_change_that_works(tmp_path):
    build = build_project(tmp_path)
    assert outcome(run(build / "app")) == "twice"
    report = scan(build)
    fix = report.one("double-initialization")["fix"]
    assert len(report.problems) == 1
    assert "build libutil.a as one shared library" in fix
    assert "link app and reader with -Wl,--exclude-libs,libutil.a" in fix

    build_project(tmp_path, option="-Wl,--exclude-libs,libutil.a")
    assert outcome(run(build / "app")) == "separate"
    report = scan(build)
    assert report.problems == []
    assert "libutil.a" in report.one("duplicate-static-library")["message"]

    build_project(tmp_path, kind="SHARED")
    assert outcome(run(build / "app")) == "shared"
    assert scan(build).findings == []

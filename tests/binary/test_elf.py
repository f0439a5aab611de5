"""ELF files and archives from real linkers. `read` also holds the mapped reader to LIEF's facts."""

import struct
import sys
from pathlib import Path

import pytest

from binary.facts import constant_data, names, read, read_each, read_mapped, symbol
from support import call, elf, needs, write

LIBRARY = """
extern int imported_data;
extern __thread int imported_tls __attribute__((tls_model("initial-exec")));
int imported(void);
int optional(void) __attribute__((weak));
int counter = 1;
const int limit = 5;
int* const table[] = {&counter};
__thread char block[200];
__attribute__((visibility("protected"))) int guarded(void) { return 1; }
__attribute__((visibility("hidden"))) const char* private_text(void) { return "a constant string"; }
__attribute__((weak)) int fallback(void) { return 2; }
int entry(void) { return imported() + (optional != 0) + fallback() + imported_data + imported_tls + block[0]; }
"""


def cross(target, *flags):
    needs("ld.lld")
    return {"cc": "clang", "flags": [f"--target={target}-linux-gnu", "-nostdlib", "-fuse-ld=lld", *flags]}


@pytest.mark.parametrize(
    ("target", "arch", "bits"),
    [
        ("x86_64", "x86_64", 64),
        ("aarch64", "aarch64", 64),
        ("i686", "i686", 32),
        ("armv7", "armv7l", 32),
        ("powerpc64", "ppc64", 64),
        ("powerpc64le", "ppc64le", 64),
    ],
)
def test_symbols_of_each_class_and_byte_order(tmp_path, target, arch, bits):
    path = elf.shared(tmp_path / "liba.so", LIBRARY, **cross(target))
    facts = read(path)

    assert (facts["kind"], facts["arch"], facts["bits"], facts["soname"]) == ("shared", arch, bits, "liba.so")
    assert facts["tls_size"] == 200
    assert symbol(facts, "imported", "flags", "uses") == ("", "call")
    assert symbol(facts, "imported_data", "uses") == ("address",)
    assert symbol(facts, "imported_tls", "type", "uses") == ("tls", "initial-exec")
    assert symbol(facts, "optional", "linkage", "flags") == ("weak", "")
    assert symbol(facts, "fallback", "linkage", "flags", "uses") == ("weak", "defined", "call")
    assert symbol(facts, "entry", "type", "uses") == ("function", "")
    assert symbol(facts, "guarded", "flags") == ("defined protected",)
    assert symbol(facts, "counter", "type", "size", "flags") == ("data", 4, "defined writable")
    assert symbol(facts, "limit", "flags") == symbol(facts, "table", "flags") == ("defined",)
    assert symbol(facts, "block", "uses") == ("descriptor" if target == "aarch64" else "dynamic-tls",)
    assert "private_text" in set(facts["hidden"]) - names(facts)
    assert b"a constant string" in constant_data(path, facts)
    assert b"imported_data" not in constant_data(path, facts)


def test_the_dynamic_section(tmp_path):
    plain = elf.shared(tmp_path / "libplain.so", rpath="$ORIGIN::/opt")
    options = "-Wl,-Bsymbolic,-z,now,-z,nodefaultlib,-z,execstack"
    strict = read(elf.shared(tmp_path / "libstrict.so", needs=[plain], runpath="/a", flags=[options]))
    facts = read(plain)

    assert (facts["rpath"], facts["runpath"], facts["executable_stack"]) == (["$ORIGIN", "", "/opt"], None, False)
    assert (strict["rpath"], strict["runpath"], strict["executable_stack"]) == ([], ["/a"], True)
    assert strict["needs"][0]["name"] == "libplain.so"
    assert set(strict["flags"].split()) - set(facts["flags"].split()) == {"symbolic", "now", "nodeflib"}
    assert facts["compilers"][0].startswith("GCC: ")


def test_symbol_versions(tmp_path):
    source = """
    int old(void) { return 1; }  __asm__(".symver old, answer@ONE");
    int new(void) { return 2; }  __asm__(".symver new, answer@@TWO");
    """
    script = write(tmp_path / "versions", "ONE {}; TWO {} ONE;")
    library = elf.shared(tmp_path / "liba.so", source, flags=[f"-Wl,--version-script={script}"])
    user = read(elf.shared(tmp_path / "libb.so", "int answer(void); int b(void) { return answer(); }", needs=[library]))
    facts = read(library)

    assert facts["versions"] == ["ONE", "TWO"]
    assert symbol(facts, "answer", "flags", "version_index", version="ONE") == ("defined old-version", 2)
    assert symbol(facts, "answer", "flags", version="TWO") == ("defined",)
    assert symbol(facts, "old", "version") == ("",)
    assert user["needs"][0]["versions"] == ["TWO"]
    assert symbol(user, "answer", "version", "ordinal") == ("TWO", 1)


@pytest.mark.parametrize("flags", ["--hash-style=sysv", "--hash-style=gnu", "-z,norelro", "-z,nocombreloc"])
def test_linker_options_change_no_symbol(tmp_path, flags):
    facts = read(elf.shared(tmp_path / "liba.so", LIBRARY, flags=[f"-Wl,{flags}"]))
    assert symbol(facts, "counter", "flags", "uses") == ("defined writable", "address")
    assert symbol(facts, "table", "flags") == ("defined",)


def test_a_library_that_exports_nothing_still_imports(tmp_path):
    source = "int imported(void); __attribute__((constructor)) static void start(void) { imported(); }"
    assert symbol(read(elf.shared(tmp_path / "liba.so", source)), "imported", "uses") == ("call",)


def test_unique_symbols_and_a_private_tls_block(tmp_path):
    source = """
    inline int& shared() { static int value; return value; }
    static __thread int own __attribute__((tls_model("initial-exec")));
    int use() { return shared() + ++own; }
    """
    facts = read(elf.shared(tmp_path / "liba.so", source, cc="g++"))
    assert symbol(facts, "_ZZ6sharedvE5value", "linkage") == ("unique",)
    assert facts["own_tls_uses"] == "initial-exec"


@pytest.mark.parametrize("flags", [["-fPIE", "-pie"], ["-fno-PIE", "-no-pie"], ["-static"]])
def test_programs(tmp_path, flags):
    facts = read(elf.executable(tmp_path / "main", flags=flags))
    assert facts["kind"] == "executable"
    assert bool(facts["interpreter"]) == (flags != ["-static"])
    assert "main" in facts["hidden"]


def test_a_copy_relocation(tmp_path):
    library = elf.shared(tmp_path / "liba.so", "int counter;")
    source = "extern int counter; int main(void) { return counter; }"
    program = elf.executable(tmp_path / "main", source, needs=[library], flags=["-fno-PIE", "-no-pie"])
    assert symbol(read(program), "counter", "uses", "flags") == ("copy", "defined writable")


def test_an_object_file(tmp_path):
    facts = read(elf.object_file(tmp_path / "a.o", LIBRARY + "int common; static int own;", flags=["-fcommon"]))
    assert facts["kind"] == "relocatable"
    assert symbol(facts, "private_text", "flags") == ("defined hidden",)
    assert symbol(facts, "common", "linkage", "flags") == ("weak", "defined writable")
    assert symbol(facts, "table", "flags") == ("defined",)
    assert symbol(facts, "imported", "flags") == ("",)
    assert facts["hidden"] == ["own"]


@pytest.mark.parametrize("style", ["--format=gnu", "--format=bsd", "--thin"])
def test_archives(tmp_path, style):
    members = {"a.o": "int a;", "a_name_too_long_for_the_header.o": "int b;"}
    for name, source in members.items():
        elf.object_file(tmp_path / name, source)
    call("llvm-ar", style, "rcs", "lib.a", *members, cwd=tmp_path)
    found = read(tmp_path / "lib.a")["members"]

    assert [member["name"] for member in found] == list(members)
    assert [names(member) for member in found if "symbols" in member] == ([] if style == "--thin" else [{"a"}, {"b"}])


def test_what_cannot_be_loaded_is_no_error(tmp_path):
    library = elf.shared(tmp_path / "liba.so", LIBRARY, flags=["-g"])
    call("objcopy", "--only-keep-debug", library, tmp_path / "liba.debug")
    content = library.read_bytes()
    kernel = write(tmp_path / "kernel.cubin", content[:18] + struct.pack("=H", 190) + content[20:])
    assert read(tmp_path / "liba.debug")["kind"] == read(kernel)["kind"] == "other"


@pytest.mark.parametrize("offset", [0, 64, 2**40])
def test_section_headers_do_not_matter(tmp_path, offset):
    library = elf.shared(tmp_path / "liba.so", LIBRARY)
    content = library.read_bytes()
    damaged = write(tmp_path / "damaged.so", content[:40] + struct.pack("=Q", offset) + content[48:])
    facts = read_mapped(damaged)

    assert facts["symbols"] == read(library)["symbols"]
    assert b"a constant string" in constant_data(damaged, facts)


def test_the_readers_agree_on_files_of_this_machine():
    libraries = ("libc.so.6", "libm.so.6", "libstdc++.so.6", "libgomp.so.1", "crt1.o")
    paths = [Path(call("gcc", f"-print-file-name={name}").strip()) for name in libraries]
    paths = [path for path in (*paths, Path(sys.executable), Path(needs("sh"))) if path.is_file()]
    mapped = read_each(*paths)

    assert sum(len(facts["symbols"]) for facts in mapped) > 5000
    assert [path for path, a, b in zip(paths, mapped, read_each("--lief", *paths), strict=True) if a != b] == []

"""Mach-O files from lld, in both encodings. `read` also holds the mapped reader to LIEF's facts."""

import pytest

from binary.facts import constant_data, names, read, read_mapped, symbol
from support import call, macho

FLAT_LOOKUP, WEAK_LOOKUP = -2, -3

LIBRARY = """
extern int base_data;
int base(void), anywhere(void);
int optional(void) __attribute__((weak_import));
int counter[4] = {1};
const int limit = 5;
__thread int block;
__attribute__((weak)) int shared = 1;
__attribute__((visibility("hidden"))) const char* private_text(void) { return "a constant string"; }
int entry(void) { return base() + anywhere() + (optional ? optional() : 0) + base_data + shared; }
"""

CLASSES = """
__attribute__((objc_root_class, visibility("hidden"))) @interface Receiver @end
@implementation Receiver @end
@interface Window : Receiver @end
@implementation Window @end
@interface Foreign : Receiver @end
@implementation Foreign (Category) @end
"""

both_encodings = pytest.mark.parametrize("chained", [False, True])
both_architectures = pytest.mark.parametrize("arch", ["arm64", "x86_64"])


@both_encodings
@both_architectures
def test_exports_and_imports(tmp_path, arch, chained):
    base = macho.dylib(
        tmp_path / "libbase.dylib", "int base_data; void base(void) {} void optional(void) {}", arch=arch
    )
    path = macho.dylib(tmp_path / "liba.dylib", LIBRARY, arch=arch, chained=chained, needs=[base])
    facts = read(path)

    assert (facts["kind"], facts["soname"]) == ("shared", "@rpath/liba.dylib")
    assert facts["flags"] == "two-level weak-defines"
    assert symbol(facts, "base", "ordinal", "uses") == (1, "address" if chained else "call")
    assert symbol(facts, "base_data", "ordinal", "uses", "linkage") == (1, "address", "global")
    assert symbol(facts, "anywhere", "ordinal") == (FLAT_LOOKUP,)
    assert symbol(facts, "optional", "linkage", "flags") == ("weak", "")
    assert symbol(facts, "shared", "linkage", "ordinal", "uses") == ("weak", WEAK_LOOKUP, "address")
    assert symbol(facts, "shared", "flags") == ("defined writable coalesced",)
    assert symbol(facts, "counter", "type", "size", "flags", "uses") == ("data", 16, "defined writable", "")
    assert symbol(facts, "limit", "flags") == ("defined",)
    assert symbol(facts, "block", "type") == ("tls",)
    assert symbol(facts, "entry", "type") == ("function",)
    assert "private_text" in set(facts["hidden"]) - names(facts)
    assert b"a constant string" in constant_data(path, facts)


def test_load_commands(tmp_path):
    weak, inner = (macho.dylib(tmp_path / f"lib{name}.dylib") for name in ("weak", "inner"))
    needs = ["-weak_library", weak, "-reexport_library", inner]
    facts = read(macho.dylib(tmp_path / "liba.dylib", needs=needs, rpaths=["@loader_path", "/a:b"], minimum="12.3"))

    flags = {need["name"]: need["flags"] for need in facts["needs"]}
    assert (flags["@rpath/libweak.dylib"], flags["@rpath/libinner.dylib"]) == ("weak", "reexport")
    assert (facts["rpath"], facts["minimum_os"]) == (["@loader_path", "/a:b"], "12.3")


def test_a_symbol_reexported_under_another_name(tmp_path):
    # lld cannot write these, so an export with a long name is overwritten by a whole trie of the same size or less.
    path = macho.dylib(tmp_path / "liba.dylib", "extern int inner; int* a_name_that_makes_room_for_the_trie = &inner;")
    content = path.read_bytes()
    start = content.index(b"\0\1_a_name_that")
    terminal = b"\x08\x01_inner\0"
    trie = b"\0\1_outer\0\x0a" + bytes([len(terminal)]) + terminal + b"\0"
    path.write_bytes(content[:start] + trie + content[start + len(trie) :])
    assert symbol(read(path), "outer", "flags", "ordinal", "source") == ("defined reexported", 1, "inner")


@both_encodings
def test_a_flat_namespace_looks_up_its_own_symbols(tmp_path, chained):
    # Unlike Apple's linker, lld binds a file's own symbols at once. So an import is renamed afterwards.
    source = "int own; extern int OWN; int use(void) { return OWN; }"
    path = macho.dylib(tmp_path / "liba.dylib", source, chained=chained, link_flags=["-flat_namespace"])
    path.write_bytes(path.read_bytes().replace(b"_OWN", b"_own"))
    facts = read(path)
    assert "two-level" not in facts["flags"]
    assert symbol(facts, "own", "flags", "ordinal", "uses") == ("defined writable", FLAT_LOOKUP, "address")


@both_encodings
@pytest.mark.parametrize("link", [macho.dylib, macho.executable])
def test_objc_classes_of_a_stripped_file(tmp_path, link, chained):
    source = CLASSES + "int main(void) { return 0; }"
    facts = read(link(tmp_path / "a", source, language="objective-c", chained=chained, link_flags=["-x"]))
    assert facts["objc_classes"] == ["Receiver", "Window"]


def test_a_fat_file_gives_the_slice_that_is_asked_for(tmp_path):
    slices = [macho.bundle(tmp_path / arch, f"int on_{arch};", arch=arch) for arch in ("x86_64", "arm64")]
    fat = macho.fat(tmp_path / "_core.so", *slices)

    assert sorted(read(fat)["architectures"]) == ["aarch64", "x86_64"]
    assert "on_arm64" in names(read(fat, "--arch=arm64"))
    assert "on_x86_64" in names(read(fat, "--arch=x86_64"))
    assert read(fat, "--arch=s390x") == read(fat)


@pytest.mark.parametrize("arch", ["arm64", "i386"])
def test_an_object_file(tmp_path, arch):
    facts = read(macho.object_file(tmp_path / "a.o", LIBRARY + "int common;", arch=arch, flags=["-fcommon"]))
    assert facts["kind"] == "relocatable"
    assert symbol(facts, "private_text", "flags", "type") == ("defined hidden", "function")
    assert symbol(facts, "shared", "linkage") == symbol(facts, "common", "linkage") == ("weak",)
    assert symbol(facts, "base", "flags") == ("",)


def test_a_fat_static_library_is_sound_but_not_loadable(tmp_path):
    for arch in ("x86_64", "arm64"):
        member = macho.object_file(tmp_path / f"{arch}.o", "int a;", arch=arch)
        call("llvm-ar", "--format=darwin", "rcs", tmp_path / f"{arch}.a", member)
    fat = macho.fat(tmp_path / "liba.a", tmp_path / "x86_64.a", tmp_path / "arm64.a")
    assert read_mapped(fat)["kind"] == "other"

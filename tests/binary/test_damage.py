"""A damaged file is refused with its cause, or read; it never crashes a reader."""

import struct

import pytest

from binary.facts import read_each, read_mapped
from support import elf, macho, write

SOURCE = """
extern "C" int imported(), puts(const char*);
struct Text { Text(); ~Text(); };
Text text;
inline int& shared() { static int value; return value; }
extern "C" int entry() { return imported() + shared() + puts("text"); }
"""
OBJC = "__attribute__((objc_root_class)) @interface Window @end @implementation Window @end"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    opcodes = macho.dylib(folder / "opcodes", SOURCE + OBJC, language="objective-c++", arch="x86_64")
    chained = macho.dylib(folder / "chained", SOURCE + OBJC, language="objective-c++", chained=True)
    return {
        "elf": elf.shared(folder / "liba.so", SOURCE, cc="g++"),
        "archive": elf.archive(folder / "liba.a", SOURCE, "int b;", cc="g++"),
        "opcodes": opcodes,
        "chained": chained,
        "fat": macho.fat(folder / "fat", opcodes, chained),
    }


each_format = pytest.mark.parametrize("name", ["elf", "archive", "opcodes", "chained", "fat"])


@each_format
@pytest.mark.parametrize("reader", [[], ["--lief"]])
def test_a_truncated_file_is_refused(files, tmp_path, name, reader):
    content = files[name].read_bytes()
    cuts = [write(tmp_path / str(size), content[:size]) for size in (9, 40, 100, 700, len(content) // 2)]
    errors = [facts.get("error", "none") for facts in read_each(*reader, *cuts)]
    assert all(error.startswith("truncated") for error in errors), errors


@each_format
def test_mutated_files_never_crash_the_mapped_reader(files, name):
    counts = read_mapped(files[name], "--code", "--function=entry", "--mutations=500")
    assert counts["read"] > 0
    assert counts["refused"] > 0


@pytest.mark.parametrize("name", ["elf", "chained"])
def test_mutated_files_never_crash_the_process_that_runs_lief(files, name):
    assert read_mapped(files[name], "--lief", "--mutations=20")["read"] > 0


def test_other_files_are_refused(tmp_path):
    assert read_mapped(write(tmp_path / "empty.so", ""))["error"] == "the file is empty"
    assert read_mapped(write(tmp_path / "script.so", "INPUT(liba.so.1)"))["error"] == "not an ELF, Mach-O or PE file"


def test_a_misaligned_segment_is_refused_as_the_loader_refuses_it(files, venv, tmp_path):
    content = bytearray(files["elf"].read_bytes())
    second_segment_offset = 64 + 56 + 8
    struct.pack_into(
        "=Q", content, second_segment_offset, struct.unpack_from("=Q", content, second_segment_offset)[0] + 8
    )
    path = write(tmp_path / "liba.so", bytes(content))

    assert "aligned" in venv.run(f"import ctypes; ctypes.CDLL({str(path)!r})").stderr
    assert "not aligned" in read_mapped(path)["error"]


def test_a_loop_in_the_export_trie_is_a_problem_and_not_an_empty_library(tmp_path):
    path = macho.dylib(tmp_path / "liba.dylib", "int only;")
    edge = b"\0\1_only\0"
    content = bytearray(path.read_bytes())
    content[content.index(edge) + len(edge)] = 0
    assert "loop" in read_mapped(write(path, bytes(content)))["symbol_problem"]


@pytest.mark.parametrize(("count", "problem"), [(50, ""), (300, "it lists one symbol over 256 times")])
def test_a_symbol_has_only_so_many_versions(tmp_path, count, problem):
    source = "".join(f'void f{n}(void) {{}} __asm__(".symver f{n}, f@V{n}");\n' for n in range(count))
    script = write(tmp_path / "versions", "".join(f"V{n} {{}};\n" for n in range(count)))
    path = elf.shared(tmp_path / "liba.so", source, flags=[f"-Wl,--version-script={script}"])
    assert read_mapped(path)["symbol_problem"] == problem

"""Which libraries the inventory finds in a file, and which it does not."""

import ctypes
from pathlib import Path

import pytest

from support import TOOLCHAIN, call, elf, linkclash, macho, write

HIDE = ["-Wl,--exclude-libs,ALL"]


def inventory(*arguments):
    components = linkclash("inventory", "--format", "json", *arguments).json["components"]
    return sorted((item["name"], Path(item["path"]).name, item["linkage"], item["version"]) for item in components)


def test_a_shared_library_with_its_version():
    path = TOOLCHAIN / "lib" / "libzstd.so.1"
    number = ctypes.CDLL(str(path)).ZSTD_versionNumber()

    [(name, _, linkage, version)] = inventory(path)

    assert (name, linkage, version) == ("zstd", "shared", f"{number // 10000}.{number // 100 % 100}.{number % 100}")


@pytest.mark.parametrize(("file", "name"), [("libgomp.so.1", "libgomp"), ("libomp.so", "llvm-openmp")])
def test_an_openmp_runtime_under_any_name(tmp_path, file, name):
    copy = write(tmp_path / "libthreads.so", (TOOLCHAIN / "lib" / file).read_bytes())
    call("patchelf", "--set-soname", copy.name, copy)

    assert inventory(copy) == [(name, "libthreads.so", "shared", None)]


THROWS = "int risky(int n) { if (n) throw n; return 0; }"


@pytest.mark.parametrize("flags", [[], HIDE, [*HIDE, "-s"]], ids=["exported", "hidden", "stripped"])
def test_a_static_copy(tmp_path, flags):
    library = elf.shared(tmp_path / "libuser.so", THROWS, cc="g++", flags=["-static-libstdc++", *flags])

    assert inventory(library) == [("libstdc++", "libuser.so", "static", None)]


def test_a_caller_embeds_nothing(tmp_path):
    assert inventory(elf.shared(tmp_path / "libuser.so", THROWS, cc="g++")) == []


def test_a_hidden_copy_in_a_mach_o_file(tmp_path):
    messages = '"invalid distance too far back", "invalid stored block lengths", " inflate 1.2.11 Copyright 1995-2017"'
    library = macho.dylib(tmp_path / "libuser.dylib", f"const char* messages[] = {{{messages}}};", link_flags=["-x"])

    assert inventory(library) == [("zlib", "libuser.dylib", "static", "1.2.11")]


def two_users(folder, shared_source, **options):
    for name in ("one", "two"):
        elf.shared(folder / f"lib{name}.so", f"{shared_source} int {name}() {{ return 1; }}", cc="g++", **options)
    return folder


def functions(count, form):
    return "".join(form.replace("#", str(number)) for number in range(count))


@pytest.mark.parametrize("flags", [[], ["-fvisibility=hidden"]], ids=["exported", "hidden"])
def test_an_unknown_library_is_named_after_its_namespace(tmp_path, flags):
    source = f"namespace acme {{ {functions(10, 'int part#() { return #; }')} }}"

    found = inventory(two_users(tmp_path, source, flags=flags))

    assert found == [("acme", "libone.so", "static", None), ("acme", "libtwo.so", "static", None)]


@pytest.mark.parametrize("flags", [[], ["-fvisibility=hidden"]], ids=["exported", "hidden"])
def test_inline_functions_and_templates_are_no_library(tmp_path, flags):
    parts = functions(10, "inline int part#() { return #; }") + "template <int N> int fixed() { return N; }"
    source = (
        f"namespace acme {{ {parts} }} int use() {{ return {functions(10, 'acme::part#() + acme::fixed<#>() + ')} 0; }}"
    )

    assert inventory(two_users(tmp_path, source, flags=flags)) == []


def test_a_plug_in_interface_is_no_library(tmp_path):
    for name in ("one", "two"):
        elf.shared(tmp_path / f"{name}.so", functions(5, "int codec_step#(void) { return #; }"))

    assert inventory(tmp_path) == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            """
            #include <stdio.h>
            const char* marks[] = {"onednn_verbose,", "dnnl_verbose,info,", "convolution_winograd"};
            __attribute__((noipa)) static const int* version(void) { static const int it[] = {3, 7, 1}; return it; }
            void report(void) { printf("oneDNN v%d.%d.%d (commit N/A)", version()[0], version()[1], version()[2]); }
            """,
            ("onednn", "3.7.1"),
        ),
        (
            """
            struct version { int year, minor, update, patch; };
            void mkl_serv_malloc(void) {}
            void mkl_serv_get_version(struct version* out) { *out = (struct version){2024, 0, 2, 0}; }
            """,
            ("mkl", "2024.2"),
        ),
    ],
)
def test_a_version_that_only_the_code_holds(tmp_path, source, expected):
    [(name, _, _, version)] = inventory(elf.shared(tmp_path / "libuser.so", source, flags=["-O2", "-s"]))

    assert (name, version) == expected


def test_the_version_of_a_hidden_protobuf(tmp_path):
    source = """
        #include <cstdio>
        #include <google/protobuf/descriptor.h>
        int main() {
          GOOGLE_PROTOBUF_VERIFY_VERSION;
          std::printf("%d", google::protobuf::DescriptorPool::generated_pool() ? GOOGLE_PROTOBUF_VERSION : 0);
        }"""
    program = elf.executable(tmp_path / "user", source, cc="g++", needs=["-l:libprotobuf.a"], flags=["-s"])
    number = int(call(program))

    assert inventory(program) == [("protobuf", "user", "static", f"3.{number // 1000 % 1000}.{number % 1000}")]

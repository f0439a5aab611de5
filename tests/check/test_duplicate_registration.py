"""Real protobuf, gflags, Abseil and LLVM, each refusing a name that two extension modules register."""

import functools
from pathlib import Path

import pytest

from support import call, elf, run, scan, write


def library(name):
    path = Path(call("g++", f"-print-file-name={name}").strip())
    if not path.is_absolute():
        pytest.skip(f"needs {name}, which is not installed")
    return path


def install_pair(venv, tmp_path, first, second, **options):
    """Each of `first` and `second` is what one module links."""
    for name, inputs in (("alpha", first), ("beta", second)):
        module = elf.extension(tmp_path / f"{name}.so", cc="g++", needs=inputs, **options)
        venv.install(name, {module.name: module})


def assert_refused(venv, words, item):
    for order in (("alpha", "beta"), ("beta", "alpha")):
        result = venv.imports(*order)
        assert result.status != 0
        assert words in result.stderr
    finding = scan(venv).one("duplicate-registration")
    assert (finding["severity"], sorted(finding["packages"]), finding["safe_order"]) == ("error", ["alpha", "beta"], [])
    assert item in finding["message"]


def assert_healthy(venv):
    assert venv.imports("alpha", "beta").status == 0
    assert scan(venv).problems == []


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("protos")

    @functools.cache
    def compile_proto(name, body=""):
        library("libprotobuf.so")
        body = body or f"package {name}; enum Size {{ SMALL = 0; }}"
        write(folder / "shop" / f"{name}.proto", f'syntax = "proto3"; {body}')
        call("protoc", f"-I{folder}", f"--cpp_out={folder}", f"shop/{name}.proto")
        source = (folder / "shop" / f"{name}.pb.cc").read_text()
        return elf.object_file(folder / f"{name}.o", source, cc="g++", flags=[f"-I{folder}"])

    return compile_proto


@pytest.mark.parametrize("hidden", [False, True])
def test_one_proto_file_in_two_modules(venv, tmp_path, generated, hidden):
    script = write(tmp_path / "exports.map", "{ global: PyInit_*; local: *; };")
    inputs = [generated("order"), "-lprotobuf"]
    install_pair(venv, tmp_path, inputs, inputs, flags=["-s", f"-Wl,--version-script={script}"] if hidden else [])

    assert_refused(venv, "File already exists in database", "shop/order.proto")


def test_different_proto_files(venv, tmp_path, generated):
    install_pair(venv, tmp_path, [generated("order"), "-lprotobuf"], [generated("stock"), "-lprotobuf"])

    assert_healthy(venv)


def test_one_message_in_files_of_two_names(venv, tmp_path, generated):
    first, second = (generated(name, "package shop; message Item { int32 id = 1; }") for name in ("item", "item_copy"))
    install_pair(venv, tmp_path, [first, "-lprotobuf"], [second, "-lprotobuf"])

    assert_refused(venv, "conflicts with the existing symbol", "a protobuf file that defines 'shop.Item'")


def test_generated_code_in_one_shared_library(venv, tmp_path, generated):
    common = elf.shared(venv.site / "libcommon.so", cc="g++", needs=[generated("order"), "-lprotobuf"])
    install_pair(venv, tmp_path, [common], [common], rpath="$ORIGIN")

    assert_healthy(venv)


def test_a_descriptor_that_both_share_is_added_once(venv, tmp_path, generated):
    inputs = [generated("order"), "-lprotobuf"]
    common = elf.shared(venv.site / "libcommon.so", cc="g++", needs=inputs)
    module = elf.extension(tmp_path / "alpha.so", cc="g++", needs=[*inputs, common], rpath="$ORIGIN")
    venv.install("alpha", {"alpha.so": module, "libcommon.so": common})

    assert venv.imports("alpha").status == 0
    assert scan(venv).of("duplicate-registration") == []


def gflag(folder, name):
    library("libgflags.so")
    return elf.object_file(folder / f"{name}.o", f'#include <gflags/gflags.h>\nDEFINE_int32({name}, 1, "");', cc="g++")


def test_one_flag_in_two_modules(venv, tmp_path):
    inputs = [gflag(tmp_path, "depth"), "-lgflags"]
    install_pair(venv, tmp_path, inputs, inputs)

    assert_refused(venv, "flag 'depth'", "gflags flag 'depth'")


def test_different_flags(venv, tmp_path):
    install_pair(venv, tmp_path, [gflag(tmp_path, "depth"), "-lgflags"], [gflag(tmp_path, "width"), "-lgflags"])

    assert_healthy(venv)


def test_a_private_registry_each(venv, tmp_path):
    flag = gflag(tmp_path, "depth")
    private = write(venv.site / "libgflags-private.so", library("libgflags.so").read_bytes())
    call("patchelf", "--set-soname", private.name, private)
    install_pair(venv, tmp_path, [flag, "-lgflags"], [flag, private], rpath="$ORIGIN")

    assert_healthy(venv)


def test_one_abseil_flag_in_two_modules(venv, tmp_path):
    parts = ["flags_reflection", "flags_internal", "flags_marshalling"]
    libraries = [library(f"libabsl_{part}.so").resolve() for part in parts]
    flag = elf.object_file(tmp_path / "flag.o", '#include <absl/flags/flag.h>\nABSL_FLAG(int, notch, 1, "");', cc="g++")
    install_pair(venv, tmp_path, [flag, *libraries], [flag, *libraries])

    assert_refused(venv, "flag 'notch'", "Abseil flag 'notch'")


def test_part_of_llvm_linked_in_beside_the_shared_library(venv, tmp_path):
    folder = Path(call("llvm-config", "--libdir").strip())
    if not (folder / "libLLVMCore.a").exists():
        pytest.skip("needs LLVM's static libraries, which are not installed")
    call("ar", "x", folder / "libLLVMCore.a", "Function.cpp.o", cwd=tmp_path)
    module = elf.extension(
        tmp_path / "alpha.so", cc="g++", needs=[tmp_path / "Function.cpp.o", f"-L{folder}", "-lLLVM"]
    )
    venv.install("alpha", {"alpha.so": module})

    assert "registered more than once" in venv.imports("alpha").stderr
    assert "the name of non-global values" in scan(venv).one("duplicate-registration")["message"]


@pytest.mark.parametrize(("second", "fails"), [("Count", True), ("Sum", False)])
def test_one_llvm_pass_in_two_plug_ins(tmp_path, second, fails):
    flags = [*call("llvm-config", "--cxxflags").split(), f"-L{call('llvm-config', '--libdir').strip()}"]
    for file, name in (("first", "Count"), ("second", second)):
        source = f"""
            #include <llvm/Pass.h>
            namespace {{
            struct {name} : llvm::ModulePass {{
              static char ID;
              {name}() : ModulePass(ID) {{}}
              bool runOnModule(llvm::Module&) override {{ return false; }}
            }};
            char {name}::ID;
            llvm::RegisterPass<{name}> registration("{name}", "");
            }}"""
        elf.shared(tmp_path / f"build/{file}.so", source, cc="g++", flags=flags, needs=["-lLLVM"])
    opt = Path(call("llvm-config", "--bindir").strip(), "opt")
    result = run(opt, "-load=./first.so", "-load=./second.so", "--version", cwd=tmp_path / "build")

    assert ("Two passes with the same argument" in result.stderr) == fails
    assert ["LLVM pass 'Count'" in each["message"] for each in scan(tmp_path / "build").errors] == fails * [True]

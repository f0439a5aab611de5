"""Windows' loader. The win-* cases hold the same model to runs under wine."""

import random

import pytest

from support import elf, install, linkclash, pe, scan, wheel, write

TAG = "cp312-cp312-win_amd64"
IMPORTS = "from . import _core\n"
ADDS = 'import os\nos.add_dll_directory(os.path.join(os.path.dirname(__file__), "libs"))\n' + IMPORTS
PREPENDS = 'import os\nos.environ["PATH"] = os.path.join(os.path.dirname(__file__), "libs") + ";"\n' + IMPORTS


def package(tmp_path, name, library, calls, *, place="", python=IMPORTS, linker=None, **options):
    core = pe.extension(tmp_path / name / "_core.pyd", calls, needs=[library], **options)
    if linker:
        pe.set_linker_version(core, *linker)
    files = {"__init__.py": python, "_core.pyd": core, **({place + library.name: library} if place is not None else {})}
    tag = {"x86": "cp312-cp312-win32", "arm64": "cp312-cp312-win_arm64"}.get(options.get("machine"), TAG)
    return wheel(tmp_path / "dist", name, {f"{name}/{path}": content for path, content in files.items()}, tag=tag)


@pytest.mark.parametrize("machine", ["x64", "x86", "arm64"])
@pytest.mark.parametrize(("old_name", "clashes"), [("CODEC.dll", True), ("codec-1a2b3c4d.dll", False)])
def test_a_loaded_module_answers_for_its_name_in_any_case(tmp_path, old_name, clashes, machine):
    old = pe.library(tmp_path / "old" / old_name, "decode", machine=machine)
    new = pe.library(tmp_path / "new/codec.dll", "decode", "encode", machine=machine)
    package(tmp_path, "alpha", old, ["decode"], machine=machine)
    package(tmp_path, "beta", new, ["encode"], machine=machine)
    found = [(f["rule"], f["safe_order"]) for f in scan(tmp_path / "dist").errors]

    assert found == clashes * [("soname-collision", ["beta", "alpha"])]


@pytest.mark.parametrize(("python", "is_found"), [(ADDS, True), (PREPENDS, False), (IMPORTS, False)])
def test_python_searches_added_folders_and_not_the_path(tmp_path, python, is_found):
    report = scan(
        package(tmp_path, "alpha", pe.library(tmp_path / "codec.dll", "f"), ["f"], place="libs/", python=python)
    )

    assert ["codec.dll" in finding["message"] for finding in report.errors] == ([] if is_found else [True])


def test_a_path_made_from_the_standard_librarys_place_is_known_without_one(tmp_path):
    python = """
        import ctypes, os
        os.environ["PATH"] = os.path.dirname(__file__) + ";" + os.path.dirname(os.__file__)
        ctypes.CDLL("codec.dll", winmode=0)
        """
    files = {"alpha/__init__.py": python, "alpha/codec.dll": pe.library(tmp_path / "codec.dll", "f")}
    result = linkclash("simulate", wheel(tmp_path, "alpha", files, tag=TAG), "--import", "alpha")

    assert "alpha/codec.dll" in result.stdout


@pytest.mark.parametrize("name", ["KERNEL32.dll", "api-ms-win-crt-heap-l1-1-0.dll", "python312.dll"])
def test_the_system_provides(tmp_path, name):
    assert not scan(package(tmp_path, "alpha", pe.library(tmp_path / name, "f"), ["f"], place=None)).problems


@pytest.mark.parametrize(("number", "fails"), [(7, False), (8, True)])
def test_an_import_by_ordinal(tmp_path, number, fails):
    linked = pe.library(tmp_path / "codec.dll", "f", exports=["f,@7,NONAME"])
    core = pe.extension(tmp_path / "_core.pyd", ["f"], needs=[linked])
    shipped = pe.library(tmp_path / "other/codec.dll", "f", exports=[f"f,@{number},NONAME"])
    files = {"alpha/__init__.py": IMPORTS, "alpha/_core.pyd": core, "alpha/codec.dll": shipped}

    assert len(scan(wheel(tmp_path, "alpha", files, tag=TAG)).errors) == fails


@pytest.mark.parametrize(
    ("version", "linker", "calls", "fails"),
    [
        ("14,26,0,0", (14, 42), ["_Mtx_lock"], True),
        ("14,40,0,0", (14, 42), ["_Mtx_lock"], False),
        ("14,26,0,0", (14, 38), ["_Mtx_lock"], False),
        ("14,26,0,0", (14, 42), ["_Mtx_lock", "_Mtx_init_in_situ"], False),
    ],
)
def test_a_runtime_that_is_too_old_for_a_later_compiler(tmp_path, version, linker, calls, fails):
    runtime = pe.library(tmp_path / "msvcp140.dll", "_Mtx_lock", "_Mtx_init_in_situ", version=version)
    package(tmp_path, "alpha", runtime, ["_Mtx_lock"])
    package(tmp_path, "beta", runtime, calls, place=None, linker=linker)

    assert [f["safe_order"] for f in scan(tmp_path / "dist").errors] == fails * [["beta", "alpha"]]


def test_a_damaged_file_never_ends_the_audit(tmp_path):
    other = pe.library(tmp_path / "codec.dll", "f")
    whole = pe.dll(
        tmp_path / "whole.dll",
        "int f(void); int g(void) { return f(); }",
        exports=["g"],
        needs=[other],
        version="1,2,3,4",
    ).read_bytes()
    chance = random.Random(18)
    for number in range(200):
        data = bytearray(whole[: chance.choice([len(whole), chance.randrange(64, len(whole))])])
        for _ in range(8):
            data[chance.randrange(2, len(data))] = chance.choice([0, 0x7F, 0xFF, chance.randrange(256)])
        write(tmp_path / f"damaged/copy{number}.dll", bytes(data))
    report = scan(tmp_path / "damaged")

    assert report.of("unreadable-object") and not report.complete


@pytest.mark.parametrize("number", [126, 127])
def test_triage_knows_the_loaders_errors(tmp_path, number):
    new = pe.library(tmp_path / "new/codec.dll", "decode", "encode")
    package(tmp_path, "alpha", pe.library(tmp_path / "old/codec.dll", "decode"), ["decode"])
    package(tmp_path, "beta", new, ["encode"], place=None if number == 126 else "")
    what = "module" if number == 126 else "procedure"
    log = f"""
        Traceback (most recent call last):
          File "C:\\venv\\Lib\\site-packages\\beta\\__init__.py", line 1, in <module>
            from . import _core
        ImportError: DLL load failed while importing _core: The specified {what} could not be found.
        """
    result = linkclash("triage", write(tmp_path / "job.log", log), tmp_path / "dist")

    assert ("missing-library" if number == 126 else "soname-collision") in result.stdout


def test_a_library_of_another_system_leaves_a_site_folder_for_windows(tmp_path):
    core = pe.extension(tmp_path / "_core.pyd")
    files = {
        "alpha/__init__.py": IMPORTS,
        "alpha/_core.pyd": core,
        "alpha/libspare.so": elf.shared(tmp_path / "lib.so"),
    }
    report = scan(install(tmp_path / "site-packages", "alpha", files, tag=TAG))

    assert report.complete and not report.problems


@pytest.mark.parametrize(("shipped", "rule"), [("dot", None), ("norm", "missing-symbol"), (None, "missing-symbol")])
def test_a_forwarder_needs_its_target(tmp_path, shipped, rule):
    front = pe.dll(tmp_path / "blas.dll", exports=["ddot=engine.2.dll.dot"])
    core = pe.extension(tmp_path / "_core.pyd", ["ddot"], needs=[front])
    files = {"alpha/__init__.py": IMPORTS, "alpha/_core.pyd": core, "alpha/blas.dll": front}
    if shipped:
        files["alpha/engine.2.dll"] = pe.library(tmp_path / "engine.2.dll", shipped)

    assert [f["rule"] for f in scan(wheel(tmp_path, "alpha", files, tag=TAG)).errors] == ([rule] if rule else [])


@pytest.mark.parametrize("has_manifest", [True, False])
def test_a_manifest_keeps_a_private_library_apart(tmp_path, has_manifest):
    package(tmp_path, "alpha", pe.library(tmp_path / "old/codec.dll", "decode"), ["decode"])
    new = pe.library(tmp_path / "new/codec.dll", "decode", "encode")
    identity = "type='win32' name='beta.codec' version='1.0.0.0'"
    flags = ["/manifest:embed,id=2", f"/manifestdependency:{identity}"] if has_manifest else []
    files = {
        "beta/__init__.py": ADDS.replace("libs", "beta.codec"),
        "beta/_core.pyd": pe.extension(tmp_path / "_core.pyd", ["encode"], needs=[new], flags=flags),
        "beta/beta.codec/codec.dll": new,
        "beta/beta.codec/beta.codec.manifest": f"""
            <assembly xmlns="urn:schemas-microsoft-com:asm.v1" manifestVersion="1.0">
            <assemblyIdentity {identity}/><file name="codec.dll"/></assembly>""",
    }
    wheel(tmp_path / "dist", "beta", files, tag=TAG)

    assert [f["rule"] for f in scan(tmp_path / "dist").errors] == ([] if has_manifest else ["soname-collision"])


TLS_DIRECTORY = """
    unsigned _tls_index;
    static void (*const callbacks[])(void) = {start, 0};
    const struct { const void *first, *last, *index, *callbacks; unsigned rest[2]; } _tls_used = {
        0, 0, &_tls_index, callbacks};
"""


@pytest.mark.parametrize(
    ("call", "caller", "is_loaded"),
    [
        ('LoadLibraryA("codec.dll")', "void* PyInit__core(void) { start(); return 0; }", True),
        ('LoadLibraryExW(L"codec.dll", 0, 0)', "void* PyInit__core(void) { return 0; }" + TLS_DIRECTORY, True),
        ('LoadLibraryExW(L"codec.dll", 0, 2)', "void* PyInit__core(void) { start(); return 0; }", False),
    ],
)
def test_native_code_loads_a_library_by_name(tmp_path, call, caller, is_loaded):
    kernel = pe.library(tmp_path / "kernel32.dll", "LoadLibraryA", "LoadLibraryExW")
    source = f"""
        __declspec(dllimport) void *LoadLibraryA(const char*), *LoadLibraryExW(const void*, void*, unsigned);
        void start(void) {{ {call}; }} {caller}"""
    files = {
        "alpha/__init__.py": 'import os\nos.environ["PATH"] = os.path.dirname(__file__)\n' + IMPORTS,
        "alpha/_core.pyd": pe.dll(tmp_path / "_core.pyd", source, exports=["PyInit__core"], needs=[kernel]),
        "alpha/codec.dll": pe.library(tmp_path / "codec.dll", "f"),
    }
    result = linkclash("simulate", wheel(tmp_path, "alpha", files, tag=TAG), "--import", "alpha")

    assert ("codec.dll" in result.stdout) == is_loaded

"""Targets whose findings a release has stored. A stored fingerprint names these very files, so add, and never edit."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from support import ROOT, TOOLCHAIN, Venv, call, elf, install, macho, needs, wheel, write, write_files

type Clash = Callable[[Path], list[str | Path]]  # Fills a folder, and gives the arguments of its scan.

CLASHES: dict[str, Clash] = {}
LOCAL = "from ._core import *\n"
GLOBAL = "import os, sys\nflags = sys.getdlopenflags()\nsys.setdlopenflags(flags | os.RTLD_GLOBAL)\n"
GLOBAL += LOCAL + "sys.setdlopenflags(flags)\n"
MANYLINUX = "cp38-abi3-manylinux_2_34_x86_64"


def clash(make: Clash) -> Clash:
    CLASHES[make.__name__.replace("_", "-")] = make
    return make


def in_venv(fill: Callable[[Venv], object]) -> Clash:
    def make(folder: Path) -> list[str | Path]:
        venv = Venv(folder / "venv")
        fill(venv)
        return [venv.path]

    make.__name__ = fill.__name__
    return clash(make)


def package(
    venv: Venv, name: str, source: str = "", python: str = LOCAL, bundles: Sequence[Path] = (), **options: Any
) -> Path:
    core = elf.extension(venv.site / name / "_core.so", source, **{"needs": bundles, "rpath": "$ORIGIN", **options})
    files = {f"{name}/{file.name}": file for file in (core, *bundles)}
    venv.install(name, {f"{name}/__init__.py": python, **files})
    return core


def sample(name: str, installed: bool, folder: Path) -> list[str | Path]:
    wheels = shutil.copytree(ROOT / "sample_wheels" / name, folder / "wheels")
    if not installed:
        return [wheels]
    venv = Venv(folder / "venv")
    venv.install_wheels(*wheels.glob("*.whl"))
    return [venv.path]


for _name in ("double-free", "openmp-linux", "soname-collision", "symbol-capture"):
    CLASHES[f"sample-{_name}"] = partial(sample, _name, False)
    CLASHES[f"sample-{_name}-installed"] = partial(sample, _name, True)
for _name in ("objc-class-macos", "openmp-macos", "weak-coalescing-macos"):
    CLASHES[f"sample-{_name}"] = partial(sample, _name, False)


@clash
def capture_in_user_source(folder: Path) -> list[str | Path]:
    return [*sample("symbol-capture", True, folder), "--source", write(folder / "main.py", "import jitter, shader")]


# Each route of symbol-capture.

TABLE = """
void abort(void);
int table_rows[16 * SCALE], table_count, table_calls;
int table_has(int row) { for (int i = 0; i < table_count; ++i) if (table_rows[i] == row) return 1; return 0; }
void table_add(int row) { ++table_calls; if (table_has(row)) abort(); table_rows[table_count++] = row; }
"""


def tables(venv: Venv, second: str) -> None:
    package(venv, "alpha", TABLE, GLOBAL, init="table_add(1);", flags=["-DSCALE=1"])
    package(venv, "beta", TABLE, second, init="table_add(1);", flags=["-DSCALE=2"])


@in_venv
def capture_of_a_copy(venv: Venv) -> None:
    tables(venv, LOCAL)


@in_venv
def capture_in_both_orders(venv: Venv) -> None:
    tables(venv, GLOBAL)


@in_venv
def capture_of_one_variable(venv: Venv) -> None:
    source = "char scratch[SIZE]; int work(void) { return scratch[SIZE - 1] = 1; }"
    package(venv, "alpha", "char scratch[8];", GLOBAL)
    package(venv, "beta", source, functions=["work"], flags=["-DSIZE=1000000"])


@in_venv
def capture_of_an_old_hash_table(venv: Venv) -> None:
    source = """#include <unordered_map>
    #include <unordered_set>
    static int work() { std::unordered_map<int, std::unordered_set<int>> map; map[1]; return map.size(); }"""
    package(venv, "alpha", source, GLOBAL, functions=["work"], cc="g++", flags=["-O2"])
    core = package(venv, "beta", source, functions=["work"], cc="g++", flags=["-O2"])
    call("objcopy", "--update-section", f".comment={write(venv.path / 'comment', 'GCC: (GNU) 4.8.2\0')}", core)


@in_venv
def capture_across_string_abis(venv: Venv) -> None:
    source = '#include <regex>\nstatic int work() { return std::regex_match("abc", std::regex("a[a-z]{2}")); }'
    package(venv, "alpha", source, GLOBAL, functions=["work"], cc="g++", flags=["-D_GLIBCXX_USE_CXX11_ABI=0"])
    package(venv, "beta", source, functions=["work"], cc="g++")


@in_venv
def capture_by_address_zero(venv: Venv) -> None:
    name = "_ZNKSt5ctypeIcE8do_widenEc"
    package(venv, "alpha", f'asm(".weak {name}; .type {name}, @function; .set {name}, 0");', needs=["-lstdc++"])
    source = """#include <locale>
    int work() {
      const auto& facet = std::use_facet<std::ctype<char>>(std::locale());
      return (*reinterpret_cast<char (*const* const*)(const void*, char)>(&facet))[6](&facet, 'a');
    }"""
    package(venv, "beta", source, functions=["work"], cc="g++")


@in_venv
def capture_of_part_of_a_family(venv: Venv) -> None:
    source = "__thread void (*_ZSt11__once_call)(void); __thread void* _ZSt15__once_callable;"
    package(venv, "alpha", source, needs=["-lstdc++"])
    source = "#include <mutex>\nint work() { static std::once_flag flag; std::call_once(flag, [] {}); return 1; }"
    package(venv, "beta", source, functions=["work"], cc="g++")


# One name for two libraries, and what follows from it.


def solver(venv: Venv, name: str, defines: Sequence[str], stem: str = "solver", flags: Sequence[str] = ()) -> Path:
    source = "".join(f"int {function}(void) {{ return 1; }}" for function in defines)
    return elf.shared(venv.path / "built" / name / f"lib{stem}.so.1", source, flags=flags)


def calling(*functions: str) -> dict[str, Any]:
    return {"source": "".join(f"int {f}(void);" for f in functions), "init": "".join(f"{f}();" for f in functions)}


@in_venv
def soname_in_one_order(venv: Venv) -> None:
    package(venv, "alpha", bundles=[solver(venv, "alpha", ["old"])], **calling("old"))
    package(venv, "beta", bundles=[solver(venv, "beta", ["old", "fresh"])], **calling("fresh"))


@in_venv
def soname_in_both_orders(venv: Venv) -> None:
    for name, function in (("alpha", "old"), ("beta", "fresh")):
        package(venv, name, bundles=[solver(venv, name, [function])], **calling(function))


@in_venv
def soname_without_a_version(venv: Venv) -> None:
    for name, version in (("alpha", "V1"), ("beta", "V2")):
        flags = [f"-Wl,--version-script={write(venv.path / 'map', f'{version} {{ solve; }};')}"]
        package(venv, name, bundles=[solver(venv, name, ["solve"], flags=flags)], **calling("solve"))


@in_venv
def soname_of_many_libraries(venv: Venv) -> None:
    """Two releases of one toolkit, each of whose modules fails on its own library. gamma fails because beta does."""
    for name, suffix in (("alpha", "old"), ("beta", "fresh")):
        files: dict[str, str | Path] = {f"{name}/__init__.py": ""}
        for part in ("base", "gui", "net"):
            library = solver(venv, name, [f"{part}_{suffix}"], part)
            options = {"needs": [library], "rpath": "$ORIGIN", **calling(f"{part}_{suffix}")}
            module = elf.extension(library.with_name(f"{part}.so"), **options)
            files |= {f"{name}/{file.name}": file for file in (library, module)}
        venv.install(name, files)
    package(venv, "gamma", python="import beta.gui\n" + LOCAL)


@in_venv
def soname_with_missing_symbols(venv: Venv) -> None:
    """beta was built for another alpha. Its plug-ins lack symbols alone, and its solver meets alpha's."""
    package(venv, "alpha", bundles=[solver(venv, "alpha", ["old"])], **calling("old"))
    package(venv, "beta", bundles=[solver(venv, "beta", ["old", "fresh"])], **calling("fresh"))
    for name in ("gamma", "delta"):
        options: dict[str, Any] = {"needs": [venv.site / "alpha/libsolver.so.1"], "rpath": "$ORIGIN/../alpha"}
        package(venv, name, python="import alpha\n" + LOCAL, **options, **calling("fresh", f"for_{name}"))
    package(venv, "epsilon", python="import gamma\n" + LOCAL, **calling("fresh"))


@in_venv
def soname_of_a_helper(venv: Venv) -> None:
    store = "static int own; void* store_open(void) { return &own; } int store_owns(void* it) { return it == &own; }"
    helper = "int store_owns(void*); int accepts(void* it) { return store_owns(it); }"
    user = "void* store_open(void); int accepts(void*); int work(void) { return accepts(store_open()); }"
    for name, digest in (("alpha", "11111111"), ("beta", "22222222")):
        core = elf.shared(venv.path / name / f"libstore-{digest}.so", store)
        high = elf.shared(core.with_name("libstore_hl-aaaaaaaa.so"), helper, needs=[core], rpath="$ORIGIN")
        package(venv, name, user, bundles=[high, core], functions=["work"])


# Loads that fail.


@in_venv
def missing_symbol(venv: Venv) -> None:
    package(venv, "alpha", **calling("gone"))


@in_venv
def missing_library(venv: Venv) -> None:
    package(venv, "alpha", needs=[solver(venv, "elsewhere", ["solve"])], **calling("solve"))


@in_venv
def wrong_architecture(venv: Venv) -> None:
    package(venv, "alpha", cc="aarch64-linux-gnu-gcc")


@in_venv
def unreadable_object(venv: Venv) -> None:
    core = package(venv, "alpha")
    core.write_bytes(core.read_bytes()[:700])


@in_venv
def static_tls(venv: Venv) -> None:
    source = "static __thread char block[1000]; int work(void) { return ++block[999]; }"
    for name in ("alpha", "beta"):
        package(venv, name, source, functions=["work"], flags=["-ftls-model=initial-exec"])


# OpenMP, with the real runtimes.

REGION = """
int omp_get_thread_num(void);
__attribute__((visibility("hidden"))) int work(void) {
  int sum = 0;
#pragma omp parallel num_threads(4) reduction(+ : sum)
  sum += omp_get_thread_num();
  return sum;
}
"""


def openmp(venv: Venv, name: str, kind: str, python: str = LOCAL, versioned: bool = True) -> None:
    original, cc = {"gomp": ("libgomp.so.1", "gcc"), "omp": ("libomp.so", "clang")}[kind]
    runtime = write(venv.path / name / f"lib{kind}-{name}.so", TOOLCHAIN / "lib" / original)
    call("patchelf", "--set-soname", runtime.name, runtime)
    code = elf.object_file(runtime.with_name("region.o"), REGION, cc=cc, flags=["-fopenmp"])
    linked = runtime if versioned else elf.shared(venv.path / "stub" / runtime.name)
    package(venv, name, "int work(void);", python, [runtime], functions=["work"], needs=[code, linked])


@in_venv
def openmp_twice(venv: Venv) -> None:
    openmp(venv, "alpha", "omp")
    openmp(venv, "beta", "omp")


@in_venv
def openmp_split(venv: Venv) -> None:
    openmp(venv, "alpha", "gomp", GLOBAL)
    openmp(venv, "beta", "omp", versioned=False)


@clash
def openmp_fork(folder: Path) -> list[str | Path]:
    venv = Venv(folder / "venv")
    openmp(venv, "alpha", "gomp")
    return [venv.path, "--source", write(folder / "job.py", "import os, alpha\nalpha.work()\nos.fork()\n")]


# State that two copies share, or fail to.

BUFFER = """
extern "C" { void* malloc(unsigned long); void free(void*); }
struct Buffer { void* memory = malloc(100); ~Buffer() { free(memory); } };
Buffer buffer;
"""
POOL = """
alignas(16) static char pool[1 << 20];
static unsigned long used;
void* operator new(unsigned long size) { return pool + (used += (size + 15) & ~15UL) - ((size + 15) & ~15UL); }
void operator delete(void* memory) noexcept { if (memory < pool || memory > pool + used) __builtin_trap(); }
"""
STREAMS = """#include <iostream>
#include <sstream>
static int work() { std::ostringstream text; text << 1234 << ' ' << 0.5; return text.str().size(); }
"""


@in_venv
def double_initialization(venv: Venv) -> None:
    package(venv, "alpha", BUFFER, GLOBAL, cc="g++")
    package(venv, "beta", BUFFER, cc="g++")


@in_venv
def duplicate_registration(venv: Venv) -> None:
    """A stand-in for gflags, with its names."""
    declared = """namespace google { struct FlagRegisterer {
      template <class T> FlagRegisterer(const char*, const char*, const char*, T*, T*); }; }"""
    defined = """extern "C" void abort(); static int count;
    template <class T> google::FlagRegisterer::FlagRegisterer(const char*, const char*, const char*, T*, T*) {
      if (count++) abort(); }
    template google::FlagRegisterer::FlagRegisterer(const char*, const char*, const char*, int*, int*);
    namespace google { void ParseCommandLineFlags(int*, char***, bool) {} }"""
    flags = elf.shared(venv.site / "libgflags.so.2.2", declared + defined, cc="g++")
    flag = """namespace fLI { int FLAGS_depth; static int FLAGS_nodepth;
    static google::FlagRegisterer o_depth("depth", "", "depth.cc", &FLAGS_depth, &FLAGS_nodepth); }"""
    for name in ("alpha", "beta"):
        package(venv, name, declared + flag, cc="g++", needs=[flags], rpath="$ORIGIN/..")


@in_venv
def allocator_replaced(venv: Venv) -> None:
    package(venv, "alpha", POOL, cc="g++", needs=["-lstdc++"])
    source = """#include <string>
    #include <vector>
    static int work() { std::string s; s.append(100, 'x'); return std::vector<char>(s.begin(), s.end())[0]; }"""
    package(venv, "beta", source, init="work();", cc="g++", flags=["-O2"])


@in_venv
def leaked_cxx_runtime(venv: Venv) -> None:
    package(venv, "alpha", STREAMS, functions=["work"], cc="g++", flags=["-static-libstdc++"])
    package(venv, "beta", STREAMS, functions=["work"], cc="g++")


@in_venv
def floating_point_mode(venv: Venv) -> None:
    package(venv, "alpha", flags=[call("gcc", "-print-file-name=crtfastmath.o").strip()])


@in_venv
def split_library_state(venv: Venv) -> None:
    for name, version, imports in (("trees", "21308", ""), ("signer", "21206", "trees._core")):
        source = f"""void xmlInitParser(void) {{}} const char* version(void) {{ return "{version}"; }}
        void* PyCapsule_New(void*, const char*, void*);
        void* wrap(void* pointer) {{ return PyCapsule_New(pointer, "libxml2:xmlDoc", 0); }}
        const char* names[] = {{"__pyx_capi__", "{imports}"}};"""
        package(venv, name, source)


@clash
def openmp_beside_homebrews(folder: Path) -> list[str | Path]:
    runtime = """extern "C" { const char* key = "__KMP_REGISTERED_LIB_%d"; void __kmpc_fork_call() {} int shm_open(); }
    int start() { return shm_open(); }
    template <bool> void __kmp_suspend_64() {} template void __kmp_suspend_64<true>();"""
    for name, place in (("alpha", "@loader_path"), ("beta", "/opt/homebrew/opt/libomp/lib")):
        library = folder / name / "libomp.dylib"
        macho.dylib(library, runtime, install_name=f"{place}/libomp.dylib", language="c++")
        core = macho.extension(library.with_name("_core.so"), needs=[library], **calling("__kmpc_fork_call"))
        files = {f"{name}/{file.name}": file for file in ([core, library] if name == "alpha" else [core])}
        install(
            folder / "site-packages", name, {f"{name}/__init__.py": LOCAL, **files}, tag="cp38-abi3-macosx_11_0_arm64"
        )
    return [folder / "site-packages"]


# Installs.


@in_venv
def overwritten_file(venv: Venv) -> None:
    old = elf.extension(venv.path / "old/_core.so")
    new = elf.extension(venv.path / "new/_core.so", "int fresh(void) { return 1; }", functions=["fresh"])
    venv.install("cv-contrib", {"cv/_core.so": new, "cv/extra.py": "from . import _core; _core.fresh()"}, version="2.0")
    venv.install("cv", {"cv/_core.so": old})


@in_venv
def shadowed_module(venv: Venv) -> None:
    venv.install("alpha", {"_core.so": elf.extension(venv.path / "_core.so")})
    venv.install("beta", {"_core/__init__.py": ""})


# Wheels before a release.


def released(folder: Path, files: Mapping[str, Path], tag: str = MANYLINUX) -> list[str | Path]:
    members = {f"alpha/{name}": file for name, file in files.items()}
    return [wheel(folder / "dist", "alpha", {"alpha/__init__.py": LOCAL, **members}, tag=tag)]


@clash
def release_unrepaired(folder: Path) -> list[str | Path]:
    names = ("libhelper.so.1", "liboutside.so.1", "libpython3.12.so.1.0")
    libraries = [elf.shared(folder / name, "int help(void) { return 1; }") for name in names]
    options = {"needs": libraries, "rpath": "/project/build:$ORIGIN", **calling("help")}
    return released(folder, {"_core.so": elf.extension(folder / "_core.so", **options), names[0]: libraries[0]})


@clash
def release_with_an_executable_stack(folder: Path) -> list[str | Path]:
    return released(folder, {"_core.so": elf.extension(folder / "_core.so", flags=["-Wl,-z,execstack"])})


@clash
def release_with_a_false_tag(folder: Path) -> list[str | Path]:
    core = elf.extension(folder / "_core.so", "long getrandom(void*, long, int);", init="getrandom(0, 0, 0);")
    return released(folder, {"_core.so": core}, "cp38-abi3-manylinux_2_17_x86_64")


@clash
def release_with_a_leaked_runtime(folder: Path) -> list[str | Path]:
    core = elf.extension(folder / "_core.so", STREAMS, functions=["work"], cc="g++", flags=["-static-libstdc++"])
    return released(folder, {"_core.so": core})


@clash
def release_with_leaked_symbols(folder: Path) -> list[str | Path]:
    names = ("inflate", "inflateEnd", "inflateInit_", "inflateInit2_", "inflateReset", "deflate", "deflateEnd", "crc32")
    source = 'const char* zlibVersion(void) { return "1.2.13"; }' + "".join(f"void {name}(void) {{}}" for name in names)
    return released(folder, {"_core.so": elf.extension(folder / "_core.so", source)})


# Build trees.


@clash
def build_with_a_static_library_twice(folder: Path) -> list[str | Path]:
    tally = (
        "int tally_total; int tally_add(int n) { return tally_total += n; } void tally_reset(void) { tally_total = 0; }"
    )
    archive = elf.archive(folder / "libtally.a", tally)
    user = "int tally_add(int); void tally_reset(void); int {0}(void) {{ return tally_add(1); }}"
    user += "void {0}_again(void) {{ tally_reset(); }}"
    users = [elf.shared(folder / f"app/lib{name}.so", user.format(name), needs=[archive]) for name in ("one", "two")]
    main = "int one(void), two(void); int main(void) { one(); return two(); }"
    return [elf.executable(folder / "app/app", main, needs=users, rpath="$ORIGIN").parent]


@clash
def build_with_every_fault(folder: Path) -> list[str | Path]:
    header = "#define DNNL_VERSION_MAJOR 2\n#define DNNL_VERSION_MINOR 7\n#define DNNL_VERSION_PATCH 0\n"
    library = "const int* dnnl_version(void) { static const int version[] = {2, 0, 0}; return version; }"
    project = """
        cmake_minimum_required(VERSION 3.20)
        project(faults C CXX)
        set(CMAKE_POSITION_INDEPENDENT_CODE ON)
        add_library(settings STATIC settings.cpp)
        foreach(name reader writer)
          add_library(${name} SHARED user.cpp)
          target_compile_definitions(${name} PRIVATE NAME=${name})
          target_link_libraries(${name} PRIVATE settings)
        endforeach()
        add_executable(double_free double_free.cpp)
        target_link_libraries(double_free reader writer)
        add_library(legacy STATIC legacy.c)
        add_library(codec STATIC codec.c checksum.c)
        add_executable(archives archives.c)
        target_link_libraries(archives legacy codec)
        add_library(dnnl SHARED dnnl.c)
        add_executable(headers headers.c)
        target_link_libraries(headers dnnl)
    """
    files = {
        "CMakeLists.txt": project,
        "settings.cpp": BUFFER + "void* settings() { return &buffer; }",
        "user.cpp": "void* settings(); void* NAME() { return settings(); }",
        "double_free.cpp": "void *reader(), *writer(); int main() { return !reader() || !writer(); }",
        "legacy.c": "int checksum(void) { return 1; }",
        "checksum.c": "int checksum(void) { return 2; }",
        "codec.c": "int checksum(void); int encode(void) { return checksum(); }",
        "archives.c": "int checksum(void), encode(void); int main(void) { return checksum() + encode() != 4; }",
        "dnnl.c": library + "int dnnl_engine_create(void) { return 0; }",
        "dnnl_version.h": header + "int dnnl_engine_create(void);",
        "headers.c": '#include "dnnl_version.h"\nint main(void) { return dnnl_engine_create() != DNNL_VERSION_MINOR; }',
    }
    source, build = write_files(folder / "source", files), folder / "build"
    call(
        "cmake", "-G", "Ninja", "-S", source, "-B", build, env={"CC": needs("gcc"), "CXX": needs("g++"), "LDFLAGS": ""}
    )
    call("cmake", "--build", build)
    return [build]

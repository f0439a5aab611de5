"""The real libgomp and LLVM's real libomp, run side by side, against what the audit says of them."""

import shutil

import pytest

from check.packages import LOADS_GLOBALLY, LOADS_LOCALLY, native_package
from support import TOOLCHAIN, call, elf, install, macho, run, scan, write

# The sum of the thread numbers is 0 + 1 + 2 + 3 only when one runtime both starts and numbers the threads.
REGION = """
int omp_get_thread_num(void);
__attribute__((visibility("hidden"))) int work(void) {
  int sum = 0;
#pragma omp parallel num_threads(4) reduction(+ : sum)
  sum += omp_get_thread_num();
  return sum;
}
"""
MACOS = "cp312-cp312-macosx_11_0_arm64"


def real_runtime(tmp_path, kind, soname):
    original = TOOLCHAIN / "lib" / {"gnu": "libgomp.so.1.0.0", "llvm": "libomp.so"}[kind]
    if not original.exists():
        pytest.skip(f"needs {original.name} in the toolchain")
    copy = tmp_path / soname
    shutil.copyfile(original, copy)
    call("patchelf", "--set-soname", soname, copy)
    return copy


def openmp_package(venv, tmp_path, name, kind, *, python=LOADS_LOCALLY, versioned=True):
    runtime = real_runtime(tmp_path, kind, f"lib{'gomp' if kind == 'gnu' else 'omp'}-{name}.so")
    cc = "gcc" if kind == "gnu" else "clang"
    code = elf.object_file(tmp_path / f"{name}.o", REGION, cc=cc, flags=["-fopenmp"])
    # Linking against a stub with no version script leaves the imports unversioned, as in MKL.
    linked = runtime if versioned else elf.shared(tmp_path / "stub" / runtime.name)
    source = "int work(void);"
    native_package(venv, name, source, python=python, functions=["work"], needs=[code, linked], bundles=[runtime])


def use(venv, *modules):
    return venv.run(f"import {', '.join(modules)}\nprint({', '.join(f'{name}.work()' for name in modules)})")


def test_two_llvm_runtimes_abort_in_either_order(venv, tmp_path):
    openmp_package(venv, tmp_path, "alpha", "llvm")
    openmp_package(venv, tmp_path, "beta", "llvm")

    assert "OMP: Error #15" in use(venv, "alpha", "beta").stderr
    assert "OMP: Error #15" in use(venv, "beta", "alpha").stderr
    finding = scan(venv).one("openmp-duplicate-runtime")
    assert (finding["severity"], sorted(finding["packages"]), finding["safe_order"]) == ("error", ["alpha", "beta"], [])


def test_a_global_runtime_serves_both_when_it_comes_first(venv, tmp_path):
    openmp_package(venv, tmp_path, "alpha", "llvm", python=LOADS_GLOBALLY)
    openmp_package(venv, tmp_path, "beta", "llvm")

    assert use(venv, "alpha", "beta").stdout == "6 6\n"
    assert "OMP: Error #15" in use(venv, "beta", "alpha").stderr
    finding = scan(venv).one("openmp-duplicate-runtime")
    assert (finding["bad_order"], finding["safe_order"]) == (["beta", "alpha"], ["alpha", "beta"])


def test_the_override_makes_it_a_warning(venv, tmp_path):
    override = 'import os\nos.environ.setdefault("KMP_DUPLICATE_LIB_OK", "True")\n'
    openmp_package(venv, tmp_path, "alpha", "llvm", python=override + LOADS_LOCALLY)
    openmp_package(venv, tmp_path, "beta", "llvm")

    assert use(venv, "beta", "alpha").stdout == "6 6\n"
    assert scan(venv).one("openmp-duplicate-runtime")["severity"] == "warning"


@pytest.mark.parametrize("second", ["gnu", "llvm"])
@pytest.mark.parametrize("python", [LOADS_LOCALLY, LOADS_GLOBALLY], ids=["local", "global"])
def test_gnu_beside_another_runtime_is_a_note(venv, tmp_path, second, python):
    openmp_package(venv, tmp_path, "alpha", "gnu", python=python)
    openmp_package(venv, tmp_path, "beta", second)

    assert use(venv, "alpha", "beta").stdout == use(venv, "beta", "alpha").stdout == "6 6\n"
    report = scan(venv)
    assert report.problems == []
    assert sorted(report.one("openmp-duplicate-runtime")["packages"]) == ["alpha", "beta"]


def test_a_copy_that_nothing_loads_is_no_clash(venv, tmp_path):
    openmp_package(venv, tmp_path, "alpha", "llvm")
    native_package(venv, "beta", needs=[], bundles=[real_runtime(tmp_path, "llvm", "libomp-unused.so")])

    assert scan(venv).of("openmp-duplicate-runtime") == []


def test_unversioned_imports_are_split_by_a_global_gnu_runtime(venv, tmp_path):
    openmp_package(venv, tmp_path, "alpha", "gnu", python=LOADS_GLOBALLY)
    openmp_package(venv, tmp_path, "beta", "llvm", versioned=False)

    assert use(venv, "alpha", "beta").stdout == "6 0\n"
    assert use(venv, "beta", "alpha").stdout == "6 6\n"
    finding = scan(venv).one("openmp-split-binding")
    assert (finding["severity"], finding["safe_order"]) == ("error", ["beta", "alpha"])


def test_one_library_linked_with_two_runtimes(venv, tmp_path):
    runtimes = [real_runtime(tmp_path, "llvm", "libomp-own.so"), real_runtime(tmp_path, "gnu", "libgomp-own.so")]
    native_package(venv, "alpha", REGION, functions=["work"], bundles=runtimes, flags=["-fopenmp"])

    assert [(f["rule"], f["severity"]) for f in scan(venv).problems] == [("openmp-duplicate-runtime", "warning")]


HELPER = """
int omp_get_thread_num(void);
int number(void) { return omp_get_thread_num(); }
int numbers(void) {
  int sum = 0;
#pragma omp parallel num_threads(4) reduction(+ : sum)
  sum += number();
  return sum;
}
int share(void) {
  int done = 0;
#pragma omp for
  for (int step = 0; step < 6; ++step) ++done;
  return done;
}
"""
FORKER = """
int number(void), numbers(void), share(void);
int main(void) {
  int sum = %s;
#pragma omp parallel num_threads(4) reduction(+ : sum)
  sum += %s;
  return sum;
}
"""


@pytest.mark.parametrize(("forker", "helper"), [("clang", "gcc"), ("gcc", "clang")])
@pytest.mark.parametrize(
    ("before", "inside", "is_split"),
    [
        ("0", "number()", True),
        ("0", "share()", True),
        ("0", "numbers() == 6 ? 0 : 100", False),
        ("number()", "0", False),
    ],
    ids=["asks", "shares-a-loop", "own-region", "outside-the-region"],
)
def test_a_region_calls_a_library_of_another_runtime(tmp_path, forker, helper, before, inside, is_split):
    build = tmp_path / "build"
    build.mkdir()
    runtimes = {"gcc": real_runtime(build, "gnu", "libgomp-own.so"), "clang": real_runtime(build, "llvm", "libomp.so")}
    code = elf.object_file(tmp_path / "helper.o", HELPER, cc=helper, flags=["-fopenmp"])
    library = elf.shared(build / "libhelper.so", needs=[code, runtimes[helper]], rpath="$ORIGIN")
    # Each right answer adds up to 6.
    source = FORKER % (before if is_split else f"6 + {before}", inside)
    main = elf.object_file(tmp_path / "main.o", source, cc=forker, flags=["-fopenmp"])
    needs = [main, library, runtimes[forker]]
    # LLVM's runtime defines GNU's calls too, and would serve both files if it came first.
    if forker == "clang":
        needs.insert(2, runtimes["gcc"])
    program = elf.executable(build / "program", "", needs=needs, rpath="$ORIGIN")

    assert (run(program).status != 6) == is_split
    assert [finding["severity"] for finding in scan(build).of("openmp-split-binding")] == ["error"] * is_split


def test_two_runtimes_of_one_package_that_no_import_loads_together(venv, tmp_path):
    files = {}
    for name in "alpha", "beta":
        runtime = real_runtime(tmp_path, "llvm", f"libomp-{name}.so")
        code = elf.object_file(tmp_path / f"{name}.o", REGION, cc="clang", flags=["-fopenmp"])
        core = elf.extension(
            tmp_path / name / "_core.so", "int work(void);", functions=["work"], needs=[code, runtime], rpath="$ORIGIN"
        )
        files |= {f"{name}/__init__.py": LOADS_LOCALLY, f"{name}/_core.so": core, f"{name}/{runtime.name}": runtime}
    venv.install("both", files)

    assert "OMP: Error #15" in use(venv, "alpha", "beta").stderr
    assert scan(venv).one("openmp-duplicate-runtime")["severity"] == "warning"


@pytest.mark.parametrize(("exports", "errors"), [("", 1), ("int mkl_sdl_get_threading_layer;", 0)])
def test_a_dispatcher_opens_its_runtime_at_its_first_call(venv, tmp_path, exports, errors):
    gnu = real_runtime(tmp_path, "gnu", "libgomp.so.1")
    native_package(venv, "alpha", REGION, python=LOADS_GLOBALLY, bundles=[gnu], flags=["-fopenmp"])
    layer = elf.object_file(tmp_path / "layer.o", REGION, cc="clang", flags=["-fopenmp"])
    libraries = [
        elf.shared(tmp_path / "libmkl_rt.so.1", exports),
        elf.shared(tmp_path / "libmkl_intel_thread.so.1", needs=[layer]),
        real_runtime(tmp_path, "llvm", "libiomp5.so"),
    ]
    venv.install("kernels", {f"../../{library.name}": library for library in libraries})

    report = scan(venv)
    assert [sorted(finding["packages"]) for finding in report.errors] == [["alpha", "kernels"]] * errors


@pytest.mark.parametrize(("forks", "severity"), [(True, "warning"), (False, "note")])
def test_a_fork_after_a_gnu_region(venv, tmp_path, forks, severity):
    openmp_package(venv, tmp_path, "alpha", "gnu")
    code = "import os, alpha\nalpha.work()\n" + ("os.fork()\n" if forks else "")

    assert scan(venv, "--source", write(tmp_path / "job.py", code)).one("openmp-fork-hazard")["severity"] == severity


def test_llvms_runtime_survives_a_fork(venv, tmp_path):
    openmp_package(venv, tmp_path, "alpha", "llvm")
    code = "import os, alpha\nalpha.work()\nif os.fork() == 0:\n    os._exit(alpha.work())\nprint(os.wait()[1] >> 8)\n"

    assert venv.run(code).stdout == "6\n"
    assert scan(venv, "--source", write(tmp_path / "job.py", code)).of("openmp-fork-hazard") == []


OLD_KMP = 'extern "C" { const char* key = "__KMP_REGISTERED_LIB_%d"; void __kmpc_fork_call() {} }'
NEW_KMP = (
    OLD_KMP
    + 'extern "C" int shm_open(); int start() { return shm_open(); }'
    + "template <bool> void __kmp_suspend_64() {} template void __kmp_suspend_64<true>();"
)


def macos_package(tmp_path, name, runtime, install_name, *, bundled=True, rpath="@loader_path"):
    library = macho.dylib(tmp_path / name / "libomp.dylib", runtime, install_name=install_name, language="c++")
    source = "void __kmpc_fork_call(void);"
    core = macho.extension(
        tmp_path / name / "_core.so", source, init="__kmpc_fork_call();", needs=[library], rpaths=[rpath]
    )
    files = {f"{name}/__init__.py": LOADS_LOCALLY, f"{name}/_core.so": core}
    files |= {f"{name}/libomp.dylib": library} if bundled else {}
    return install(tmp_path / "site-packages", name, files, tag=MACOS)


@pytest.mark.parametrize(("runtime", "severity"), [(NEW_KMP, "error"), (OLD_KMP, "note")], ids=["new", "old"])
def test_a_bundled_runtime_beside_homebrews(tmp_path, runtime, severity):
    macos_package(tmp_path, "alpha", runtime, "@loader_path/libomp.dylib")
    site = macos_package(tmp_path, "beta", NEW_KMP, "/opt/homebrew/opt/libomp/lib/libomp.dylib", bundled=False)

    finding = scan(site).one("openmp-duplicate-runtime")
    assert (finding["severity"], sorted(finding["packages"])) == (severity, ["alpha", "beta"])


def test_an_install_name_lets_the_bundled_runtime_stand_in_for_homebrews(tmp_path):
    macos_package(tmp_path, "alpha", NEW_KMP, "@rpath/libomp.dylib")
    homebrew = "/opt/homebrew/opt/libomp/lib"
    site = macos_package(tmp_path, "beta", NEW_KMP, "@rpath/libomp.dylib", bundled=False, rpath=homebrew)

    assert scan(site).one("openmp-duplicate-runtime")["safe_order"] == ["alpha", "beta"]

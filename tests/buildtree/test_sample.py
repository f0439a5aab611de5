"""The sample project, built by each build system: every fault really happens, and is caught."""

import shutil
import signal
from pathlib import Path

import pytest

from support import TOOLCHAIN, call, linkclash, needs, run, scan, write

SAMPLE = Path(__file__).parent / "sample"
LLVM_OPENMP = TOOLCHAIN / "lib" / "libomp.so"
FAULTS = {"double-initialization", "archive-conflict", "header-version-mismatch"}


def build_with_cmake(folder, generator, *options):
    source = shutil.copytree(SAMPLE, folder / "source")
    build = folder / "build"
    if LLVM_OPENMP.exists():
        options = (*options, f"-DLLVM_OPENMP={write(folder / 'llvm' / 'libomp.so', LLVM_OPENMP)}")
    compilers = (f"-DCMAKE_C_COMPILER={needs('gcc')}", f"-DCMAKE_CXX_COMPILER={needs('g++')}")
    needs("ninja" if generator == "Ninja" else "make")
    call("cmake", "-S", source, "-B", build, "-G", generator, *compilers, *options, env={"LDFLAGS": ""})
    call("cmake", "--build", build)
    return build


@pytest.fixture(scope="module", params=["Unix Makefiles", "Ninja", "Meson"])
def faulty(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("faulty") / "my project"
    if request.param != "Meson":
        return build_with_cmake(folder, request.param, "-DCMAKE_NINJA_FORCE_RESPONSE_FILE=1")
    source = shutil.copytree(SAMPLE, folder / "source")
    call("meson", "setup", folder / "build", source, env={"CC": needs("gcc"), "CXX": needs("g++"), "LDFLAGS": ""})
    call("ninja", "-C", folder / "build")
    return folder / "build"


@pytest.fixture(scope="module")
def repaired(tmp_path_factory):
    options = ("-DREPAIRED=ON", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    return build_with_cmake(tmp_path_factory.mktemp("repaired"), "Unix Makefiles", *options)


def run_program(build, name):
    return run(next(path for path in build.rglob(name) if path.is_file()))


def names(finding):
    return [Path(file).name for file in finding["files"]]


def test_the_double_free(faulty):
    assert run_program(faulty, "double_free").status == -signal.SIGABRT

    finding = scan(faulty).one("double-initialization")
    assert finding["severity"] == "error"
    assert {"libreader.so", "libwriter.so"} <= set(names(finding))
    assert "libsettings.a" in str(finding)


@pytest.mark.skipif(not LLVM_OPENMP.exists(), reason="needs LLVM's libomp.so")
@pytest.mark.parametrize("faulty", ["Unix Makefiles", "Ninja"], indirect=True)  # Only CMake builds this program.
def test_two_openmp_runtimes_in_one_library(faulty):
    assert run_program(faulty, "two_runtimes").status == 1

    errors = [finding for finding in scan(faulty).errors if finding["rule"].startswith("openmp-")]
    assert any("libsolver.so" in names(finding) for finding in errors)


def test_the_archive_conflict(faulty):
    assert run_program(faulty, "archive_conflict").status == 1

    finding = scan(faulty).one("archive-conflict")
    assert finding["severity"] == "error"
    assert names(finding) == ["liblegacy.a", "libcodec.a", "archive_conflict"]
    assert finding["symbols"] == ["checksum"]
    assert "target archive_conflict" in finding["message"]


def test_the_header_mismatch(faulty):
    assert run_program(faulty, "header_mismatch").status == 1

    finding = scan(faulty).one("header-version-mismatch")
    assert finding["severity"] == "error"
    assert "header_mismatch was compiled against the headers of onednn 2.7.0" in finding["message"]
    assert finding["message"].endswith("loads onednn 2.0.0")


def test_nothing_else_is_reported(faulty):
    report = scan(faulty)
    assert report.complete
    assert {finding["rule"] for finding in report.problems if not finding["rule"].startswith("openmp-")} == FAULTS


def test_a_checkout_that_has_moved(faulty, tmp_path):
    def fingerprints(report):
        return [report.one(rule)["fingerprint"] for rule in ("archive-conflict", "header-version-mismatch")]

    before = fingerprints(scan(faulty))
    moved = faulty.parent.rename(tmp_path / "elsewhere")
    try:
        report = scan(moved / "build")
    finally:
        moved.rename(faulty.parent)
    assert fingerprints(report) == before
    assert not report.of("unreadable-object")


def test_the_repaired_project_runs_and_is_clean(repaired):
    for name in ("double_free", "archive_conflict", "header_mismatch", *["two_runtimes"] * LLVM_OPENMP.exists()):
        assert run_program(repaired, name).status == 0
    assert list(repaired.glob("CMakeFiles/*/CompilerIdC/a.out")), "CMake's probe programs should be there to skip"

    report = scan(repaired)
    assert (report.status, report.problems) == (0, [])


def test_a_staged_copy_is_no_clash(repaired):
    call("cmake", "--install", repaired, "--prefix", repaired / "stage")
    try:
        assert list(repaired.glob("stage/*/libsettings.so"))
        assert scan(repaired).problems == []
    finally:
        shutil.rmtree(repaired / "stage")


def test_the_drift_of_a_vendored_library(repaired, tmp_path):
    before = write(tmp_path / "before.json", linkclash("scan", "--format", "json", repaired).stdout)
    assert linkclash("diff", before, repaired).status == 0

    call("cmake", "-DONEDNN_MINOR=3", repaired)
    call("cmake", "--build", repaired)
    result = linkclash("diff", before, repaired)
    assert result.status == 1
    assert all(part in result.stdout for part in ("component-drift", "onednn", "2.0.0", "2.3.0"))

"""The Linux samples really fail, and really work, as sample_wheels/README.md says."""

import platform
import signal
import zipfile

import pytest

from samples.build import build_samples
from support import ROOT

ABORTED = -signal.SIGABRT
ON_THEIR_PLATFORM = (platform.system(), platform.machine()) == ("Linux", "x86_64")


@pytest.fixture(scope="module")
def rebuilt(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    build_samples(folder)
    return folder


@pytest.mark.skipif(not ON_THEIR_PLATFORM, reason="the samples are for Linux on x86-64")
@pytest.mark.parametrize(
    ("sample", "order", "status", "message"),
    [
        ("openmp-linux", "fastdot", 0, ""),
        ("openmp-linux", "fastdot, fastsum", ABORTED, "Error #15"),
        ("openmp-linux", "fastsum, fastdot", ABORTED, "Error #15"),
        ("soname-collision", "planner, router", 1, "undefined symbol: solver_presolve"),
        ("soname-collision", "router, planner", 0, ""),
        ("symbol-capture", "jitter, shader", ABORTED, "registered twice"),
        ("symbol-capture", "shader, jitter", 0, ""),
        ("double-free", "indexer, store", ABORTED, "double free"),
        ("double-free", "store, indexer", 0, ""),
        ("healthy", "planner, router", 0, ""),
        ("healthy", "router, planner", 0, ""),
    ],
)
def test_importing(venv, sample, order, status, message):
    venv.install_wheels(*(ROOT / "sample_wheels" / sample).glob("*.whl"))
    result = venv.imports(order)
    assert result.status == status, result
    assert message in result.stderr


def contents(folder, read):
    return {path.relative_to(folder): read(path) for path in folder.glob("*/*.whl")}


def test_building_again_gives_the_same_bytes(rebuilt, tmp_path):
    build_samples(tmp_path)
    assert contents(tmp_path, lambda path: path.read_bytes()) == contents(rebuilt, lambda path: path.read_bytes())


def test_the_committed_wheels_have_the_files_that_the_sources_give(rebuilt):
    def members(path):
        """The binaries' bytes depend on the compiler's version, and RECORD's on theirs."""
        with zipfile.ZipFile(path) as archive:
            return {name: name.endswith((".py", "METADATA")) and archive.read(name) for name in archive.namelist()}

    assert contents(ROOT / "sample_wheels", members) == contents(rebuilt, members), "run ./dev samples"

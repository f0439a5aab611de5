"""The wheel installs, and works outside the checkout. It is built in place, so ccache has its objects already.

LINKCLASH_TEST_INSTALLS=1 builds the committed HEAD instead, with no conda and no compiler on PATH: as a wheel, from the
sdist and from a git URL. Each must work once that checkout is gone.
"""

import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from support import ROOT, TOOLCHAIN, call, run, write

FROM_A_CLONE = bool(os.environ.get("LINKCLASH_TEST_INSTALLS"))
every_way = pytest.mark.parametrize("way", ["wheel", "sdist", "git"] if FROM_A_CLONE else ["wheel"])
ABSENT = re.compile(r"conda|mamba|cmake|ninja|make|gcc|clang|\+\+|^(cc|ld|as|ar|strip|patchelf|pkg-?conf.*)$")
AN_HOUR = 3600


def bare_path(folder):
    folder.mkdir()
    programs = {path.name: path for system in ("/bin", "/usr/bin") for path in Path(system).iterdir()}
    for name, path in programs.items():
        if not ABSENT.search(name):
            (folder / name).symlink_to(path)
    return folder


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Has dist/, a copy of the samples, an environment of tools, and one for each way to install."""
    home = tmp_path_factory.mktemp("installs")
    checkout = home / "checkout"
    variables = {"PATH": bare_path(home / "bin"), "CMAKE_CXX_COMPILER_LAUNCHER": TOOLCHAIN / "bin/ccache"}

    def install(name, *requirements):
        call(sys.executable, "-m", "venv", home / name)
        call(home / name / "bin/pip", "install", "--no-cache-dir", *requirements, env=variables, timeout=AN_HOUR)

    shutil.copytree(ROOT / "sample_wheels", home / "samples")
    install("tools", "auditwheel", "build")
    if not FROM_A_CLONE:
        call(sys.executable, ROOT / "dev", "wheel", f"--wheel-dir={home / 'dist'}", timeout=AN_HOUR)
        install("wheel", "pytest", f"{next(home.glob('dist/*.whl'))}[uv]")
        return home

    call("git", "clone", "--quiet", ROOT, checkout)
    build = [home / "tools/bin/pyproject-build", "--sdist", "--wheel", "--outdir", home / "dist", checkout]
    call(*build, env=variables, timeout=AN_HOUR)
    install("wheel", "pytest", f"{next(home.glob('dist/*.whl'))}[uv]")
    install("sdist", "pytest", f"{next(home.glob('dist/*.tar.gz'))}[uv]")
    install("git", "pytest", f"linkclash[uv] @ git+{checkout.as_uri()}")
    shutil.rmtree(checkout)
    return home


def installed(home, way, program, *arguments, cwd=None):
    return run(home / way / "bin" / program, *arguments, cwd=cwd or home, env={"LINKCLASH": ""})


@every_way
def test_the_program_finds_the_samples_clashes(home, way):
    result = installed(home, way, "linkclash", "scan", "samples", "--format", "json")
    assert result.status == 1, result
    assert {"openmp-duplicate-runtime", "soname-collision"} <= {finding["rule"] for finding in result.json["findings"]}
    assert installed(home, way, "python", "-m", "linkclash", "scan", "samples/healthy").status == 0


@every_way
def test_the_api_runs_the_bundled_program(home, way):
    code = "import linkclash; print(*linkclash.scan('samples/soname-collision').errors[0].safe_order)"
    assert installed(home, way, "python", "-c", code).stdout == "router planner\n"


@every_way
def test_pin_works_with_the_uv_of_the_extra(home, way, index, tmp_path):
    requirements = write(tmp_path / "requirements.txt", "alpha==1.0\nbeta==2.0\n")
    env = {**index.env, "PATH": home / "bin", "LINKCLASH": ""}
    del env["LINKCLASH_UV"]
    result = run(home / way / "bin/linkclash", "pin", requirements, "--format=json", cwd=tmp_path, env=env)
    assert result.json["changes"] == [{"package": "alpha", "from": "1.0", "to": "1.3"}], result


@every_way
def test_the_bundled_yaml_library_throws_into_the_program(home, way, tmp_path):
    result = installed(home, way, "linkclash", "pin", write(tmp_path / "environment.yml", "dependencies: [a, {"))
    assert result.status == 2 and "environment.yml" in result.stderr, result


@every_way
def test_the_pytest_plugin_runs(home, way, tmp_path):
    write(tmp_path / "test_json.py", "import json\ndef test_it(): assert json.loads('1') == 1")
    result = installed(home, way, "pytest", "--linkclash", cwd=tmp_path)
    assert result.status == 0, result


@pytest.mark.skipif(sys.platform != "linux", reason="manylinux is for Linux")
def test_the_wheel_is_manylinux(home):
    (wheel,) = home.glob("dist/*-py3-none-manylinux_2_28_*.whl")
    verdict = " ".join(call(home / "tools/bin/auditwheel", "show", wheel).split())
    assert int(re.search(r'consistent with the following platform tag: "manylinux_2_(\d+)', verdict)[1]) <= 28
    for line in call("ldd", *home.glob("wheel/lib/*/site-packages/linkclash/bin/linkclash")).splitlines():
        assert re.search(rf"{home}/wheel/|\b(linux-vdso|ld-linux|lib(c|m|dl|rt|pthread|gcc_s)\.so)", line)


def test_the_wheel_passes_its_own_release_check(home):
    result = installed(home, "wheel", "linkclash", "scan", "--fail-on", "warning", *home.glob("dist/*.whl"))
    assert result.status == 0, result


def test_the_wheel_has_its_libraries_licences(home):
    with zipfile.ZipFile(*home.glob("dist/*.whl")) as wheel:
        licensed = {Path(name).parent.name for name in wheel.namelist() if ".dist-info/licenses/" in name}
    assert {"liblief", "mbedtls", "libcapstone", "zstd", "cli11", "libboost-headers"} <= licensed

"""When ./dev installs the toolchain. A script that records its arguments stands in for micromamba."""

import shutil
import sys

import pytest

from support import ROOT, run, write
from tools.provision import requirements

PROVISION = "from tools.provision import provision; provision(development={})"


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(ROOT / "tools", tmp_path / "checkout/tools")
    for name in ("dev", "environment.yml"):
        write(tmp_path / "checkout" / name, ROOT / name)
    write(tmp_path / "micromamba", f'#!/bin/sh\necho "$@" >>"{tmp_path}/calls"\n/bin/mkdir "$3"\n').chmod(0o755)
    return tmp_path / "checkout"


def installs_after_provisioning(checkout, development=True):
    variables = {"PATH": checkout.parent, "LINKCLASH_TOOLCHAIN": ""}
    result = run(sys.executable, "-c", PROVISION.format(development), cwd=checkout, env=variables)
    assert result.status == 0, result
    return len((checkout.parent / "calls").read_text().splitlines())


def test_the_toolchain_is_installed_again_only_when_it_falls_short(checkout):
    assert installs_after_provisioning(checkout, development=False) == 1
    assert installs_after_provisioning(checkout) == 2
    assert installs_after_provisioning(checkout) == 2
    assert installs_after_provisioning(checkout, development=False) == 2
    with (checkout / "environment.yml").open("a") as file:
        file.write("  - zlib\n")
    assert installs_after_provisioning(checkout) == 3
    assert installs_after_provisioning(checkout.rename(checkout.with_name("moved"))) == 4


def test_a_wrong_override_is_one_line(checkout):
    result = run(sys.executable, checkout / "dev", "build", env={"LINKCLASH_TOOLCHAIN": checkout})
    assert (result.status, result.stderr) == (2, f"dev: LINKCLASH_TOOLCHAIN is {checkout}, which has no bin/cmake\n")


@pytest.mark.parametrize(("host", "compiler"), [("linux-aarch64", "gxx_linux-aarch64"), ("osx-64", "clangxx_osx-64")])
def test_another_host_gets_its_own_compiler(host, compiler):
    names = [spec.split()[0] for spec in requirements(host, development=False)]
    assert {compiler, "liblief"} <= set(names)
    assert not [name for name in names if "linux-64" in name or name == "pytest"]

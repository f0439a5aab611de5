"""Python installations: linkclash must look where the real interpreter does."""

import json
import os
import sys

import pytest

from source.graphs import objects, owners, refusal, resolved
from support import TOOLCHAIN, Venv, call, elf, install, linkclash, macho, scan, write, write_files


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return elf.shared(tmp_path_factory.mktemp("built") / "libleaf.so", "int leaf(void) { return 1; }")


@pytest.fixture(scope="module")
def core(tmp_path_factory):
    return elf.extension(tmp_path_factory.mktemp("built") / "_core.so")


def test_every_way_to_name_an_environment(venv, library):
    expected = {f"{venv.install('alpha', {'alpha/libleaf.so': library})}/alpha/libleaf.so": "alpha"}
    assert owners(venv) == owners(venv.python) == owners(venv.site) == owners(".", cwd=venv.path) == expected
    assert owners(env={"VIRTUAL_ENV": venv.path}) == owners(env={"PATH": venv.python.parent}) == expected


def test_a_pyenv_shim_is_followed_without_running_it(tmp_path, library):
    chosen = Venv(tmp_path / "versions/3.12.9")
    chosen.install("alpha", {"alpha/libleaf.so": library})
    write_files(tmp_path, {"shims/python3": "#!/bin/sh", "version": "system", "project/.python-version": "3.12\r\n"})
    variables = {"PATH": tmp_path / "shims", "PYENV_VERSION": ""}
    assert list(owners(cwd=tmp_path / "project", env=variables).values()) == ["alpha"]
    assert "python3 is not on PATH" in refusal(cwd=tmp_path, env=variables)


def test_the_users_site_folder_counts_only_when_python_uses_it(tmp_path, venv, core):
    variables = {"PYTHONUSERBASE": tmp_path / "user"}
    install(tmp_path / "user" / venv.site.relative_to(venv.path), "alpha", {"_core.so": core})
    assert venv.imports("_core", env=variables).status != 0
    assert "alpha" not in owners(venv, env=variables).values()

    call(sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", venv.path)
    assert venv.imports("_core", env=variables).status == 0
    assert "alpha" in owners(venv, env=variables).values()


def test_binaries_are_told_by_content_wherever_the_record_puts_them(venv, library):
    files = {"alpha/plugin.dat": library, "../../libleaf.so.1": library, "../../../opt/libfar.so": library}
    others = {"alpha/libscript.so": "INPUT(libleaf.so.1)", "alpha/A.bin": b"\xca\xfe\xba\xbe\0\0\0\x34" + bytes(40)}
    venv.install("alpha", files | others)
    assert sorted(os.path.basename(path) for path in owners(venv)) == ["libfar.so", "libleaf.so.1", "plugin.dat"]
    assert scan(venv).problems == []


@pytest.mark.parametrize(
    "save", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "windows"]
)
def test_a_record_with_quoted_names(venv, library, save):
    path = write(venv.site / 'alpha/a,"b".so', library)
    info = {"METADATA": "Name: Alpha.One\n\nName: prose\n", "RECORD": '"alpha/a,""b"".so",,\n'}
    write_files(venv.site / "alpha-1.dist-info", {name: save(text).encode() for name, text in info.items()})
    assert owners(venv) == {str(path): "Alpha.One"}


@pytest.mark.parametrize("listing", [{"installed-files.txt": "../alpha/libleaf.so"}, {"top_level.txt": "alpha"}])
def test_egg_info(venv, library, listing):
    path = write(venv.site / "alpha/libleaf.so", library)
    write_files(venv.site / "alpha-1.0-py3.12.egg-info", {"PKG-INFO": "Name: alpha"} | listing)
    assert owners(venv) == {str(path): "alpha"}


def test_a_conda_package_is_not_also_a_pip_package(venv, library):
    site = venv.install("torch", {"torch/libleaf.so": library}).relative_to(venv.path)
    write(venv.path / "lib/libblas.so", library)
    files = [f"{site}/torch/libleaf.so", f"{site}/torch-1.0.dist-info/METADATA", "lib/libblas.so"]
    write(venv.path / "conda-meta/pytorch-1.0-0.json", json.dumps({"name": "pytorch", "files": files}))
    assert list(owners(venv).values()) == ["pytorch", "pytorch"]


def test_a_real_conda_environment():
    if not (TOOLCHAIN / "conda-meta").is_dir():
        pytest.skip("the tests do not run in a conda environment")
    assert owners(TOOLCHAIN)[str((TOOLCHAIN / "lib/libzstd.so").resolve())] == "zstd"


FINDER = """
import importlib.util, sys
MAPPING: dict[str, str] = {{'alpha': '{0}/alpha'}}
class Finder:
    def find_spec(name, path=None, target=None):
        return name in MAPPING and importlib.util.spec_from_file_location(name, MAPPING[name] + '/__init__.py') or None
def install():
    sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("style", ["path", "finder", "egg-link"])
def test_editable_installs(tmp_path, venv, core, style):
    checkout = write_files(tmp_path / "my checkout", {"alpha/__init__.py": "", "alpha/_core.so": core})
    origin = {
        "alpha-1.0.dist-info/direct_url.json": json.dumps({"url": checkout.as_uri(), "dir_info": {"editable": True}})
    }
    if style == "path":
        venv.install("alpha", origin | {"alpha.pth": f"# a comment\r\n{checkout}\r\n"})
    elif style == "finder":
        hook = {"__editable___alpha_finder.py": FINDER.format(checkout)}
        venv.install(
            "alpha", origin | hook | {"a.pth": "import __editable___alpha_finder; __editable___alpha_finder.install()"}
        )
    else:
        write(checkout / "alpha.egg-info/PKG-INFO", "Name: alpha")
        write_files(venv.site, {"alpha.egg-link": f"{checkout}\n.", "easy-install.pth": str(checkout)})
    assert venv.imports("alpha._core").status == 0
    assert owners(venv) == {f"{checkout}/alpha/_core.so": "alpha"}


def test_a_checkout_owns_its_build_folder_but_not_the_environment_in_it(tmp_path, venv, library):
    built = write(tmp_path / "build/libleaf.so", library)
    core = elf.extension(tmp_path / "src/mine/_core.so", needs=[built], runpath="$ORIGIN/../../build")
    write(tmp_path / "pyproject.toml", '[project]\nname = "my-project"  # A comment\n')
    write(venv.site / "libstray.so", library)
    assert owners(venv, "--python-path", tmp_path / "src") == {str(core): "my-project", str(built): "my-project"}
    assert "--python-path" in refusal(venv, "--python-path", tmp_path / "absent")


def test_packages_that_are_linked_into_place(tmp_path, venv, library):
    venv.install("alpha", {"alpha/libleaf.so": library})
    (venv.site / "alpha").rename(tmp_path / "store")
    (venv.site / "alpha").symlink_to(tmp_path / "store")
    assert owners(venv) == {f"{tmp_path}/store/libleaf.so": "alpha"}


def test_the_shells_library_path_counts_only_for_the_active_environment(venv, library):
    core = elf.extension(venv.site / "_core.so", needs=[library])

    def leaf(*arguments, **variables):
        return resolved(objects(*arguments, env={"LD_LIBRARY_PATH": library.parent} | variables)[str(core)])[
            "libleaf.so"
        ]

    assert leaf(venv) is None
    assert leaf(venv, VIRTUAL_ENV=venv.path) == leaf(venv, "--env", f"LD_LIBRARY_PATH={library.parent}") == str(library)
    assert "KEY=VALUE" in refusal(venv, "--env", "LD_LIBRARY_PATH")


def test_a_site_folder_for_macos_is_known_by_its_tags(tmp_path):
    dylib = macho.dylib(tmp_path / "liba.dylib", "int a(void) { return 1; }")
    install(tmp_path / "mac/site-packages", "alpha", {"alpha/liba.dylib": dylib}, tag="cp311-cp311-macosx_12_0_arm64")
    text = linkclash("scan", tmp_path / "mac").stdout
    assert "3.11" in text and "macOS" in text


def test_an_environment_with_no_packages_passes(venv):
    report = scan(venv)
    assert (report.status, report.complete, report.problems) == (0, True, [])

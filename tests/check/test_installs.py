"""overwritten-file and shadowed-module"""

import sysconfig

import pytest

from support import elf, scan, write, write_files

SPECIFIC = "_core" + sysconfig.get_config_var("EXT_SUFFIX")
CALLS_NEW = "from . import _core; _core.fresh()"


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return elf.extension(tmp_path_factory.mktemp("old") / "_core.so")


@pytest.fixture(scope="module")
def new(tmp_path_factory):
    return elf.extension(
        tmp_path_factory.mktemp("new") / "_core.so", "int fresh(void) { return 1; }", functions=["fresh"]
    )


def test_new_python_files_over_an_old_extension_module(venv, old, new):
    venv.install("cv-headless", {"cv/__init__.py": "from . import _core", f"cv/{SPECIFIC}": old})
    venv.install("cv", {"cv/__init__.py": CALLS_NEW, "cv/_core.abi3.so": new}, version="2.0")
    assert "no attribute 'fresh'" in venv.imports("cv").stderr
    (finding,) = scan(venv).problems
    assert (finding["rule"], finding["severity"], finding["packages"]) == (
        "overwritten-file",
        "error",
        ["cv", "cv-headless"],
    )


def test_remaining_code_meets_a_replaced_binary(venv, old, new):
    venv.install("cv-contrib", {"cv/_core.so": new, "cv/extra.py": CALLS_NEW}, version="2.0")
    venv.install("cv", {"cv/_core.so": old})
    assert "no attribute 'fresh'" in venv.imports("cv.extra").stderr
    assert scan(venv).one("overwritten-file")["severity"] == "error"


def test_a_package_that_is_wholly_replaced_still_works(venv, old, new):
    venv.install("cv", {"cv/__init__.py": "from . import _core", "cv/_core.so": old})
    venv.install("cv-gpu", {"cv/__init__.py": CALLS_NEW, "cv/_core.so": new}, version="2.0")
    assert venv.imports("cv").status == 0
    assert scan(venv).one("overwritten-file")["severity"] == "warning"


@pytest.mark.parametrize("names", [("alpha", "beta"), ("beta", "alpha")])
def test_the_hash_tells_who_won_when_sizes_are_equal(venv, names):
    for number, name in enumerate(names):
        venv.install(name, {"shared.py": f"x = {number}"})
    assert scan(venv).one("overwritten-file")["message"].startswith(names[1])


@pytest.mark.parametrize(
    ("path", "first", "second"),
    [
        ("shared/code.py", "x = 1", "x = 1"),
        (
            "space/__init__.py",
            "",
            '"""\nA namespace.\n"""\n__path__ = __import__("pkgutil").extend_path(__path__, __name__)',
        ),
        ("tests/test_it.py", "x = 1", "x = 2"),
        ("LICENSE", "one", "another"),
        ("shared/data.json", "1", "2"),
    ],
)
def test_harmless_overlaps(venv, path, first, second):
    venv.install("alpha", {path: first})
    venv.install("beta", {path: second})
    assert scan(venv).of("overwritten-file") == []


def test_a_leftover_build_hides_the_packages_own(venv, old, new):
    venv.install("cv", {"cv/__init__.py": CALLS_NEW, "cv/_core.abi3.so": new})
    other_python = write(venv.site / "cv/_core.cpython-36m-x86_64-linux-gnu.so", old)
    assert venv.imports("cv").status == 0
    assert scan(venv).problems == []

    other_python.rename(other_python.with_name(SPECIFIC))
    assert "no attribute 'fresh'" in venv.imports("cv").stderr
    assert scan(venv).one("shadowed-module")["severity"] == "error"


def test_one_package_may_ship_two_builds(venv, new):
    venv.install("cv", {"cv/__init__.py": CALLS_NEW, "cv/_core.abi3.so": new, f"cv/{SPECIFIC}": new, "cv/_core.py": ""})
    assert scan(venv).of("shadowed-module") == []


def test_a_checkout_that_is_not_built_hides_the_installed_package(tmp_path, venv, new):
    venv.install("cv", {"cv/__init__.py": CALLS_NEW, "cv/_core.so": new})
    checkout = write_files(tmp_path / "mine", {"cv/__init__.py": CALLS_NEW})
    assert "ImportError" in venv.imports("cv", env={"PYTHONPATH": checkout}).stderr
    assert scan(venv, "--python-path", checkout).one("shadowed-module")["severity"] == "warning"

    write(checkout / "cv/_core.so", new)
    assert scan(venv, "--python-path", checkout).one("shadowed-module")["severity"] == "note"


def test_a_folder_hides_an_extension_module_only_as_a_package(venv, new):
    venv.install("alpha", {"_core.so": new})
    venv.install("beta", {"_core/data.txt": ""})
    assert venv.run("import _core; _core.fresh()").status == 0
    assert scan(venv).of("shadowed-module") == []

    venv.install("beta", {"_core/__init__.py": ""})
    assert venv.run("import _core; _core.fresh()").status != 0
    assert scan(venv).one("shadowed-module")["packages"] == ["beta", "alpha"]


@pytest.mark.parametrize(("wanted", "fails"), [("train", True), ("infer", False)])
def test_a_variant_whose_python_needs_its_own_binary(venv, tmp_path, wanted, fails):
    def core(*functions):
        source = "".join(f"static int {name}(void) {{ return 0; }}" for name in functions)
        return elf.extension(tmp_path / functions[-1] / "_core.so", source, functions=functions)

    common = {"engine/__init__.py": "", "engine/native/__init__.py": ""}
    extra = {"engine/extra/__init__.py": f"from engine.native._core import {wanted}\n"}
    venv.install("engine-training", {**common, **extra, "engine/native/_core.so": core("infer", "train")})
    venv.install("engine", {**common, "engine/native/_core.so": core("infer")})

    assert (venv.imports("engine.extra").status != 0) == fails
    assert (scan(venv).one("overwritten-file")["severity"] == "error") == fails

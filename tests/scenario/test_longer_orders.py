"""A plain scan finds what takes three packages, two submodules, or one package alone."""

import itertools

from check.packages import LOADS_GLOBALLY, LOADS_LOCALLY, native_package
from support import ROOT, elf, linkclash, scan, write

ENGINE = (ROOT / "tests/samples/sources/engine.c").read_text()
LEAVES_GLOBAL = "import os, sys\nsys.setdlopenflags(sys.getdlopenflags() | os.RTLD_GLOBAL)\n" + LOADS_LOCALLY


def assert_pairs_work(venv, names):
    for pair in itertools.permutations(names, 2):
        assert venv.imports(*pair).status == 0, pair


def assert_orders_are_true(venv, finding):
    assert venv.imports(*finding["bad_order"]).status != 0
    assert venv.imports(*finding["safe_order"]).status == 0


def test_flags_that_one_package_leaves_make_a_second_capture_a_third(venv, tmp_path):
    native_package(venv, "setter", python=LEAVES_GLOBAL)
    native_package(venv, "alpha", ENGINE, flags=["-DVERSION=1"])
    native_package(venv, "beta", ENGINE, flags=["-DVERSION=2"])
    native_package(venv, "bystander")

    assert_pairs_work(venv, ["setter", "alpha", "beta"])
    [finding] = scan(venv).errors
    assert (finding["bad_order"][0], sorted(finding["bad_order"][1:])) == ("setter", ["alpha", "beta"])
    assert_orders_are_true(venv, finding)

    advice = linkclash("order", venv, "--format", "json", "--import", "setter,bystander,alpha,beta").json
    assert venv.imports(*advice["order"]).status == 0
    program = write(tmp_path / "main.py", "import setter, alpha, beta\n")
    assert [f["fingerprint"] for f in scan(venv, "--source", program).errors] == [finding["fingerprint"]]


def test_the_winner_of_a_name_is_made_global_by_a_second_package(venv, tmp_path):
    helper = "int helper(void) { return 1; }"
    with_engine = elf.shared(tmp_path / "one/libhelper.so", ENGINE + helper, flags=["-DVERSION=1"])
    plain = elf.shared(tmp_path / "two/libhelper.so", helper)
    native_package(venv, "bringer", "int helper(void);", init="helper();", bundles=[with_engine])
    native_package(venv, "promoter", "int helper(void);", init="helper();", bundles=[plain], python=LOADS_GLOBALLY)
    native_package(venv, "victim", ENGINE, flags=["-DVERSION=2"])

    assert_pairs_work(venv, ["bringer", "promoter", "victim"])
    [finding] = scan(venv).errors
    assert finding["bad_order"] == ["bringer", "promoter", "victim"]
    assert_orders_are_true(venv, finding)


def install_submodules(venv, tmp_path, names, top=""):
    files = {"big/__init__.py": top}
    for version, (name, python) in enumerate(zip(names, (LOADS_GLOBALLY, LOADS_LOCALLY), strict=True), 1):
        files[f"big/{name}/__init__.py"] = python
        files[f"big/{name}/_core.so"] = elf.extension(
            tmp_path / name / "_core.so", ENGINE, flags=[f"-DVERSION={version}"]
        )
    venv.install("big", files)


def test_two_public_submodules_of_one_distribution(venv, tmp_path):
    install_submodules(venv, tmp_path, ["jit", "shader"])

    [finding] = scan(venv).errors
    assert (finding["packages"], finding["safe_order"]) == (["big"], ["big.shader", "big.jit"])
    assert_orders_are_true(venv, finding)


def test_a_private_submodule_that_nothing_imports_is_a_warning(venv, tmp_path):
    install_submodules(venv, tmp_path, ["_jit", "shader"])

    assert venv.imports("big.shader").status == 0
    assert [finding["severity"] for finding in scan(venv).problems] == ["warning"]


def test_one_import_of_one_distribution(venv, tmp_path):
    install_submodules(venv, tmp_path, ["jit", "shader"], top="from . import jit, shader")

    assert venv.imports("big").status == -6
    [finding] = scan(venv).errors
    assert (finding["witness"]["conflict"], finding["witness"]["reach"], finding["safe_order"]) == (
        "proven",
        "at load",
        [],
    )


def test_every_victim_of_one_cause_is_named(venv):
    captor = (
        'asm(".weak _ZNKSt5ctypeIcE8do_widenEc; '
        '.type _ZNKSt5ctypeIcE8do_widenEc, @function; .set _ZNKSt5ctypeIcE8do_widenEc, 0");'
    )
    native_package(venv, "culprit", captor, cc="g++", needs=["-lstdc++"])
    victims = [f"user{number}" for number in range(6)]
    for name in victims:
        native_package(venv, name, needs=["-lstdc++"])

    [finding] = scan(venv).errors
    assert sorted(finding["packages"]) == ["culprit", *victims]
    assert finding["versions"].keys() == set(finding["packages"])

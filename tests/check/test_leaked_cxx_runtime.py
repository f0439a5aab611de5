"""A static libstdc++ beside the shared one, with the real library."""

import json

import pytest

from check.packages import native_package
from support import elf, scan, wheel

# Fails, by an exception or a wrong answer, when a facet is not the one that its id should name.
FORMATS = """
#include <iostream>
#include <sstream>
static int formats() {
  std::ostringstream narrow;
  std::wostringstream wide;
  narrow << 1234 << ' ' << 0.5;
  wide << 1234;
  return narrow.str() == "1234 0.5" && wide.str() == L"1234";
}
"""
STATIC = ["-static-libstdc++"]
VARIANTS = {
    "shared": [],
    "leaky": STATIC,
    "hidden": [*STATIC, "-Wl,--exclude-libs,ALL"],
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runtime")
    code = elf.object_file(folder / "code.o", FORMATS + 'extern "C" int works() { return formats(); }', cc="g++")
    declared = 'extern "C" int works();'
    return {
        name: elf.extension(folder / f"{name}.so", declared, functions=["works"], cc="g++", needs=[code], flags=flags)
        for name, flags in VARIANTS.items()
    }


def install(venv, built, *names):
    for name in names:
        venv.install(name, {f"{name}.so": built[name]})


def works(venv, first, second, **options):
    return venv.run(f"import {first}, {second}; assert {first}.works() and {second}.works()", **options).status == 0


def test_an_exported_copy_breaks_in_either_order(venv, built):
    install(venv, built, "leaky", "shared")

    finding = scan(venv).one("leaked-cxx-runtime")

    assert not works(venv, "leaky", "shared")
    assert not works(venv, "shared", "leaky")
    assert (finding["severity"], finding["packages"], finding["safe_order"]) == ("error", ["leaky", "shared"], [])


def test_hiding_the_copy_cures_it(venv, built):
    install(venv, built, "hidden", "shared")

    assert works(venv, "hidden", "shared")
    assert works(venv, "shared", "hidden")
    assert scan(venv).problems == []


def test_preloading_the_shared_runtime_cures_it(venv, built):
    install(venv, built, "leaky", "shared")

    assert works(venv, "leaky", "shared", env={"LD_PRELOAD": "libstdc++.so.6"})
    assert scan(venv, "--env", "LD_PRELOAD=libstdc++.so.6").problems == []


def test_an_installed_leak_that_meets_nothing_is_a_warning(venv, built):
    install(venv, built, "leaky")

    assert venv.run("import leaky; assert leaky.works()").status == 0
    assert scan(venv).one("leaked-cxx-runtime")["severity"] == "warning"


def test_a_wheel_is_caught_alone(tmp_path, built):
    leaky, hidden = (wheel(tmp_path, name, {f"{name}.so": built[name]}) for name in ("leaky", "hidden"))

    assert scan(leaky).one("leaked-cxx-runtime")["severity"] == "error"
    assert scan(hidden).of("leaked-cxx-runtime") == []


def test_wheels_meet_in_the_platforms_runtime(tmp_path, built):
    wheels = [wheel(tmp_path, name, {f"{name}.so": built[name]}) for name in ("leaky", "shared")]

    finding = scan(*wheels).one("leaked-cxx-runtime")

    assert (finding["packages"], finding["safe_order"]) == (["leaky", "shared"], [])
    assert sorted(finding["bad_order"]) == ["leaky", "shared"]


# The constructor is inline, and the destructor is the library's.
LOCALES = """
#include <sstream>
static int works() {
  for (int turn = 0; turn < 9; ++turn) {
    std::streambuf* volatile buffer = new std::stringbuf(std::ios::out);
    delete buffer;
  }
  return 1;
}
"""


@pytest.mark.parametrize(("kind", "fails"), [("leaky", True), ("hidden", False)])
def test_a_copy_that_brings_the_shared_runtime_in_splits_its_locales(venv, tmp_path, kind, fails):
    helper = elf.shared(tmp_path / "libhelper.so", LOCALES + "int help() { return works(); }", cc="g++")
    options = {"functions": ["works"], "cc": "g++"}
    native_package(venv, "first", LOCALES, bundles=[helper], flags=VARIANTS[kind], **options)
    native_package(venv, "second", LOCALES, flags=["-O2"], **options)

    assert (venv.run("import first, second; second.works()").status != 0) == fails
    assert ("std::locale is split" in json.dumps(scan(venv).errors)) == fails


def test_a_copy_that_formats_no_number_is_harmless_when_it_comes_second(venv, tmp_path, built):
    source = '#include <iostream>\nstatic int works() { return (std::cout << "ready").good(); }'
    quiet = elf.extension(tmp_path / "quiet.so", source, functions=["works"], cc="g++", flags=STATIC)
    venv.install("quiet", {"quiet.so": quiet})
    install(venv, built, "shared")

    assert works(venv, "shared", "quiet") and not works(venv, "quiet", "shared")
    assert scan(venv).one("leaked-cxx-runtime")["safe_order"] == ["shared", "quiet"]

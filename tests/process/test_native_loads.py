"""Libraries that native code opens itself."""

import pytest

from check.packages import native_package
from support import elf, linkclash, run, scan, write

OPENS = """
#include <dlfcn.h>
#include <stdlib.h>
int start(void) {{ return dlopen({name}, RTLD_NOW | {mode}) != 0; }}
"""
OLD = "long table[1]; int fill(void) { table[0] = 1; return 1; }"
NEW = """
#include <stdlib.h>
long table[8];
int fill(void) { for (int i = 0; i < 8; ++i) table[i] = 1; return 8; }
void check(void) { if (fill() != 8) abort(); }
"""


def packages(venv, tmp_path, name, mode, init="start();"):
    """alpha opens an old copy of what beta links."""
    old = elf.shared(tmp_path / "libold.so", OLD)
    source = OPENS.format(name=name, mode=mode)
    native_package(venv, "alpha", source, init=init, functions=["start"], bundles=[old], needs=[])
    native_package(
        venv, "beta", "void check(void);", init="check();", bundles=[elf.shared(tmp_path / "libnew.so", NEW)]
    )


def test_a_global_load_in_module_set_up(venv, tmp_path):
    packages(venv, tmp_path, '"libold.so"', "RTLD_GLOBAL")
    finding = scan(venv).one("symbol-capture")

    assert (venv.imports("alpha", "beta").status, venv.imports("beta", "alpha").status) == (-6, 0)
    assert (finding["severity"], finding["safe_order"]) == ("error", ["beta", "alpha"])


def test_a_local_load_captures_nothing(venv, tmp_path):
    packages(venv, tmp_path, '"libold.so"', "RTLD_LOCAL")

    assert venv.imports("alpha", "beta").status == 0
    assert not scan(venv).problems


def test_a_global_load_in_a_later_call(venv, tmp_path):
    packages(venv, tmp_path, '"libold.so"', "RTLD_GLOBAL", init="")

    assert venv.run("import alpha; alpha.start(); import beta").status == -6
    assert {"alpha", "beta"} == set(scan(venv).one("symbol-capture")["packages"])


def test_a_computed_name_is_said(venv, tmp_path):
    packages(venv, tmp_path, 'getenv("BACKEND")', "RTLD_GLOBAL")

    assert venv.imports("alpha", "beta", env={"BACKEND": "libold.so"}).status == -6
    assert [(each["rule"], each["packages"]) for each in scan(venv).problems] == [("unresolved-load", ["alpha"])]


@pytest.mark.parametrize(("mode", "fails"), [("RTLD_GLOBAL", True), ("RTLD_LOCAL", False)])
def test_a_program_opens_its_plug_ins(tmp_path, mode, fails):
    folder = tmp_path / "build"
    elf.shared(folder / "first.so", OLD)
    elf.shared(folder / "second.so", NEW + "__attribute__((constructor)) static void begin(void) { check(); }")
    opens = "".join(f'dlopen("./{name}.so", RTLD_NOW | {mode});' for name in ("first", "second"))
    host = elf.executable(folder / "host", f"#include <dlfcn.h>\nint main(void) {{ {opens} }}")

    assert (run(host, cwd=folder).status != 0) == fails
    assert bool(scan(folder).errors) == fails


def test_a_hint_names_the_plug_ins_of_a_library(venv, tmp_path):
    packages(venv, tmp_path, 'getenv("BACKEND")', "RTLD_GLOBAL", init="")
    hint = '[[library]]\nlibrary = "_core.so"\nopens = ["libold.so"]\nglobal = true\nreason = "It is the back end."\n'
    rules = write(tmp_path / "rules/hints/alpha.toml", hint).parents[1]

    def loaded(*options):
        later = linkclash("simulate", venv, "--import=alpha", "--format=json", *options).json["later"]
        return [each["name"].rpartition("/")[2] for each in later]

    assert (loaded(), loaded("--rules", rules)) == ([], ["libold.so"])


BESIDE = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>
int start(void) {
  Dl_info self;
  char path[4096];
  dladdr((void*)start, &self);
  strcpy(path, self.dli_fname);
  char* (*volatile copy)(char*, const char*) = strcpy;
  copy(strrchr(path, '/') + 1, "libold.so");
  return dlopen(path, RTLD_NOW) != 0;
}
"""


@pytest.mark.parametrize("init", ["start();", ""])
def test_a_module_opens_a_library_beside_it(venv, tmp_path, init):
    old = elf.shared(tmp_path / "libold.so", OLD)
    native_package(venv, "alpha", BESIDE, init=init, functions=["start"], bundles=[old], needs=[])
    simulated = linkclash("simulate", venv, "--import=alpha", "--format=json").json["objects"]

    assert ("libold.so" in venv.run("import alpha; print(open('/proc/self/maps').read())").stdout) == bool(init)
    assert any(each["path"].endswith("libold.so") for each in simulated) == bool(init)


@pytest.mark.parametrize("code", ["import alpha; alpha.start(); import beta", "import alpha, beta; alpha.start()"])
def test_a_call_between_two_imports_loads_before_the_second(venv, tmp_path, code):
    packages(venv, tmp_path, 'getenv("BACKEND")', "RTLD_GLOBAL", init="")
    hint = '[[library]]\nlibrary = "_core.so"\nopens = ["libold.so"]\nglobal = true\nreason = "It is the back end."\n'
    rules = write(tmp_path / "rules/hints/alpha.toml", hint).parents[1]
    report = scan(venv, "--rules", rules, "--source", write(tmp_path / "job.py", code))

    assert bool(report.errors) == (venv.run(code, env={"BACKEND": "libold.so"}).status != 0) == code.endswith("beta")

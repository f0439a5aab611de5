"""One package sets a variable for its copy of a library, and another package's copy reads it."""

import pytest

from check.packages import native_package
from support import elf, scan, write_files

RULES = {
    "libraries/atlas.toml": """
        name = "atlas"
        files = ["libatlas"]
        markers = ["atlas_open"]
        [[version]]
        symbol = "atlas_version"
        pattern = '^([0-9.]+)'
        """,
    "abi/atlas.toml": """
        [[variable]]
        name = "ATLAS_DATA"
        library = "atlas"
        names = "data"
        effect = "atlas refuses the maps of another release"
        """,
}
ATLAS = """
#include <stdio.h>
#include <stdlib.h>
const char* atlas_version(void) {{ return "{major}.0"; }}
int atlas_open(void) {{
  char path[4096];
  if (!getenv("ATLAS_DATA")) return 0;
  snprintf(path, sizeof path, "%s/maps", getenv("ATLAS_DATA"));
  if (fgetc(fopen(path, "r")) != '{major}') abort();
  return 0;
}}
"""
SETS = 'import os\nos.environ["ATLAS_DATA"] = os.path.join(os.path.dirname(__file__), "data")\nfrom ._core import *\n'


@pytest.mark.parametrize(("major", "fails"), [(2, True), (1, False)])
def test_data_of_another_release(venv, tmp_path, major, fails):
    own = elf.shared(tmp_path / "libatlas-11111111.so", ATLAS.format(major=1))
    core = elf.extension(tmp_path / "_core.so", needs=[own], rpath="$ORIGIN")
    files = {"__init__.py": SETS, "_core.so": core, own.name: own, "data/maps": "1"}
    venv.install("alpha", {f"alpha/{name}": content for name, content in files.items()})
    other = elf.shared(tmp_path / "libatlas-22222222.so", ATLAS.format(major=major))
    native_package(venv, "beta", "int atlas_open(void);", functions=["atlas_open"], bundles=[other])
    report = scan(venv, "--rules", write_files(tmp_path / "rules", RULES))

    assert venv.run("import beta; beta.atlas_open()").status == 0
    assert (venv.run("import alpha, beta; beta.atlas_open()").status != 0) == fails
    assert [(f["rule"], f["packages"]) for f in report.problems] == fails * [("leaked-environment", ["alpha", "beta"])]


def test_data_of_another_installation(venv, tmp_path):
    own = elf.shared(tmp_path / "libatlas-11111111.so", ATLAS.format(major=2))
    native_package(venv, "beta", "int atlas_open(void);", functions=["atlas_open"], bundles=[own])
    rules = write_files(tmp_path / "rules", RULES)
    data = write_files(tmp_path / "system", {"maps": "1"})

    assert venv.run("import beta; beta.atlas_open()", env={"ATLAS_DATA": data}).status != 0
    assert scan(venv, "--rules", rules, f"--env=ATLAS_DATA={data}").one("leaked-environment")["packages"] == ["beta"]
    assert not scan(venv, "--rules", rules).problems

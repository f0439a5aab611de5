"""duplicate-static-library and split-library-state."""

import zlib

import pytest

from support import elf, run, scan

COUNTER = """
int tally_total;
int tally_add(int n) { return tally_total += n; }
void tally_reset(void) { tally_total = 0; }
"""
USER = "int tally_add(int); void tally_reset(void); int {0}(void) {{ return tally_add(1); }}"
USER += "void {0}_again(void) {{ tally_reset(); }}"


def counting_program(tmp_path, flags):
    """Its status is the second library's count, after each has counted once."""
    archive = elf.archive(tmp_path / "libtally.a", COUNTER)
    folder = tmp_path / "app"
    users = [elf.shared(folder / f"lib{n}.so", USER.format(n), needs=[archive], flags=flags) for n in ("one", "two")]
    source = "int one(void), two(void); int main(void) { one(); return two(); }"
    return elf.executable(folder / "app", source, needs=users, rpath="$ORIGIN")


def test_copies_that_bind_to_each_other(tmp_path):
    program = counting_program(tmp_path, [])

    finding = scan(program.parent).one("duplicate-static-library")

    assert run(program).status == 2
    assert finding["severity"] == "warning"
    assert "each contain tally" in finding["message"]
    assert "--exclude-libs" in finding["fix"]


def test_copies_that_stay_apart(tmp_path):
    program = counting_program(tmp_path, ["-Wl,-Bsymbolic"])

    assert run(program).status == 1
    assert scan(program.parent).one("duplicate-static-library")["severity"] == "note"


def test_the_advised_option_separates_them(tmp_path):
    program = counting_program(tmp_path, ["-Wl,--exclude-libs,ALL"])

    assert run(program).status == 1
    assert scan(program.parent).problems == []


def test_programs_never_meet(tmp_path):
    archive = elf.archive(tmp_path / "libtally.a", COUNTER)
    for name in ("one", "two"):
        source = "int tally_add(int); int main(void) { return tally_add(0); }"
        elf.executable(tmp_path / "bin" / name, source, needs=[archive], flags=["-rdynamic"])

    assert scan(tmp_path / "bin").findings == []


# What the check reads of libxml2 and of the two ends of a Cython C API.
XML = """
void xmlInitParser(void) {{}}
const char* version(void) {{ return "{version}"; }}
void* PyCapsule_New(void*, const char*, void*);
void* wrap(void* pointer) {{ return PyCapsule_New(pointer, "{carrier}", 0); }}
const char* names[] = {{"__pyx_capi__", "{imports}"}};
"""
SIGNATURE = "PyObject *(struct Document *, xmlNode *)"


def install_xml_pair(venv, tmp_path, versions, *, carrier=SIGNATURE, imports="trees.core"):
    for name, version in zip(("trees", "signer"), versions, strict=True):
        source = XML.format(version=version, carrier=carrier, imports=imports if name == "signer" else "")
        core = elf.extension(tmp_path / name / "core.so", source)
        venv.install(name, {f"{name}/__init__.py": "from . import core", f"{name}/core.so": core})


@pytest.mark.parametrize("carrier", [SIGNATURE, "libxml2:xmlDoc"])
def test_objects_pass_between_two_versions(venv, tmp_path, carrier):
    install_xml_pair(venv, tmp_path, ["21308", "21206"], carrier=carrier)

    finding = scan(venv).one("split-library-state")

    assert (finding["severity"], sorted(finding["packages"])) == ("warning", ["signer", "trees"])


def test_signatures_that_cython_has_compressed(venv, tmp_path):
    install_xml_pair(venv, tmp_path, ["21308", "21206"])
    table = ", ".join(map(str, zlib.compress(f"__main____name____test__\0{SIGNATURE}\0".encode(), 9)))
    source = XML.format(version="21308", carrier="cython_runtime", imports="")
    elf.extension(venv.site / "trees/core.so", f"{source} const unsigned char table[] = {{{table}}};")

    assert scan(venv).one("split-library-state")["severity"] == "warning"


def test_versions_in_step_are_a_note(venv, tmp_path):
    install_xml_pair(venv, tmp_path, ["21404", "21406"])

    assert scan(venv).one("split-library-state")["severity"] == "note"


def test_two_versions_with_no_api_between_them(venv, tmp_path):
    install_xml_pair(venv, tmp_path, ["21308", "21206"], imports="something.else")

    report = scan(venv)

    assert report.of("split-library-state") == []
    assert report.one("duplicate-static-library")["severity"] == "note"

"""Build trees, single files, and targets that are not what they should be."""

import os

import pytest

from source.graphs import objects, refusal
from support import elf, needs, program, run, scan, write, write_files


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return elf.shared(tmp_path_factory.mktemp("built") / "libleaf.so", "int leaf(void) { return 1; }")


def found_in(folder, *arguments, **options):
    return sorted(
        os.path.relpath(path, folder) for path in objects(folder, *arguments, **options) if path.startswith(str(folder))
    )


def test_a_build_tree_holds_only_what_was_linked_for_use(tmp_path, library):
    probes = ["CMakeFiles/3.31.0/CompilerIdC/a.out", "meson-private/sanitycheckc.exe", "conftest", ".venv/libx.so"]
    write_files(tmp_path, dict.fromkeys([*probes, "lib/libleaf.so"], library) | {".venv/pyvenv.cfg": ""})
    elf.archive(tmp_path / "libparts.a", "int part;")
    elf.object_file(tmp_path / "part.obj", "int part;")
    assert found_in(tmp_path) == ["lib/libleaf.so"]


@pytest.mark.parametrize("pattern", ["vendor", "vendor/", "ven*", "*/libb.so", "build/third/vendor", "./build/third"])
def test_exclude(tmp_path, library, pattern):
    work = tmp_path / "vendor"  # What lies above the target does not count.
    build = write_files(work / "build", {"liba.so": library, "third/vendor/libb.so": library})
    assert found_in(build, "--exclude", pattern, cwd=work) == ["liba.so"]


def test_loops_are_reported_and_pipes_and_devices_passed_over(tmp_path, library):
    write(tmp_path / "libleaf.so", library)
    os.mkfifo(tmp_path / "libpipe.so")
    for name, target in {
        "up": "..",
        "self": ".",
        "liba.so": "libb.so",
        "libb.so": "liba.so",
        "libnull.so": os.devnull,
    }.items():
        (tmp_path / name).symlink_to(target)
    assert found_in(tmp_path) == ["libleaf.so"]
    assert [os.path.basename(finding["files"][0]) for finding in scan(tmp_path).problems] == ["liba.so", "libb.so"]
    assert "not a regular file" in refusal(tmp_path / "libpipe.so")
    assert "symbolic links" in refusal(tmp_path / "liba.so")


def test_an_unreadable_folder_makes_the_audit_incomplete(tmp_path, library):
    write_files(tmp_path, {"libleaf.so": library, "locked/libx.so": library})
    as_user = [needs("setpriv"), "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    (tmp_path / "locked").chmod(0)
    result = run(*as_user, program(), "scan", "--format", "json", tmp_path)
    (tmp_path / "locked").chmod(0o700)
    assert result.status == 2 and not result.json["complete"]
    assert "locked cannot be read: Permission denied" in result.json["findings"][0]["message"]


def test_targets_that_cannot_be_audited(tmp_path):
    assert "No such file" in refusal(tmp_path / "absent")
    assert "docker:python:3.12" in refusal("python:3.12", cwd=tmp_path)
    assert "nothing to audit" in refusal(tmp_path)
    assert "not an ELF, Mach-O or PE file" in refusal(write(tmp_path / "notes", "text"))
    write(tmp_path / ".venv/pyvenv.cfg", "")
    assert f"did you mean {tmp_path}/.venv" in refusal(tmp_path)

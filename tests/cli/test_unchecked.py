"""Every command that reads a target says what it did not check."""

import shlex

import pytest

from report.targets import CLASH, incomplete, unfollowed
from support import elf, linkclash, write

SOURCE = ["--source", "test_a.py"]
COMMANDS = [["order"], ["isolate", *SOURCE], ["simulate"], ["inventory"], ["confirm"], ["triage", "job.log"], ["scan"]]


@pytest.fixture
def on(venv, tmp_path):
    write(tmp_path / "test_a.py", "import os")
    write(tmp_path / "job.log", "All is well.\n")
    return lambda *arguments: linkclash(*arguments, venv, cwd=tmp_path)


@pytest.mark.parametrize("command", [*COMMANDS, ["tree"], ["why", "libc"]], ids=lambda command: command[0])
def test_an_unread_file_fails_the_command_unless_allowed(on, venv, tmp_path, command):
    venv.install(
        "alpha", {"alpha/__init__.py": "", "alpha/libx.so": elf.shared(tmp_path / "libx.so").read_bytes()[:200]}
    )
    venv.install("beta", {"beta/__init__.py": "", "beta/libx.so": elf.shared(tmp_path / "libx.so", needs=["-lc"])})
    result = on(*command)
    assert result.status == 2 and "alpha/libx.so" in result.stdout and "1 file unread" in result.stdout
    assert on(*command, "--allow-incomplete").status == 0


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_a_load_that_was_not_followed_is_counted_and_named(on, venv, tmp_path, command):
    venv.install_wheels(unfollowed(tmp_path))
    result = on(*command)
    assert result.status == 0 and "1 place not followed" in result.stdout
    assert "blind/__init__.py:3" in on(*command, "--verbose").stdout
    assert "blind/__init__.py:3" in on(*command, "--format=json").json["not_followed"][0]["message"]


@pytest.mark.parametrize(
    "command", [["graph", "-f", "dot"], ["graph", "-f", "mermaid"], ["inventory", "-f", "cyclonedx"]]
)
def test_a_format_for_programs_says_it_on_standard_error(tmp_path, command):
    result = linkclash(*command, incomplete(tmp_path), unfollowed(tmp_path))
    assert result.status == 2 and "1 file unread, 1 place not followed" in result.stderr


def test_diff_counts_what_was_not_followed_although_it_is_not_new(tmp_path):
    target = unfollowed(tmp_path)
    assert "1 place not followed" in linkclash("diff", target, target).stdout


def test_a_log_that_was_read_in_part_says_where(on, tmp_path):
    write(tmp_path / "job.log", f"fine\n{'.' * 5000} Segmentation fault\n")
    assert "from line 2 on" in on("triage", "job.log", "--verbose").stdout


@pytest.mark.parametrize("name", ["test_##[error]a.py", "test_'##vso[task]a.py"])
def test_a_command_line_for_pytest_holds_no_command_for_the_runner(tmp_path, name):
    write(tmp_path / "tests" / name, "import planner")
    line = linkclash("isolate", CLASH, "--source", "tests", "-f", "pytest", cwd=tmp_path).stdout
    assert "##[" not in line and "##vso[" not in line
    assert shlex.split(line) == ["pytest", f"tests/{name}"]

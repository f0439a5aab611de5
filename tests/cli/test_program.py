"""Arguments, help, the terminal, and what is generated from the commands."""

import contextlib
import os
import pty
import re
import subprocess

import pytest

from report.targets import CLASH, SAMPLES
from support import ROOT, call, linkclash, needs, program, run, write


def test_version():
    version = re.search(r"project\(linkclash VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert linkclash("--version").stdout == f"linkclash {version}\n"


def test_every_command_has_help_with_an_example():
    overview = linkclash("--help").stdout
    commands = re.findall(r"^  (\w+)  ", overview.split("Commands:")[1].split("Options:")[0], re.MULTILINE)
    assert "scan" in commands and "generate" not in commands
    for command in commands:
        result = linkclash(command, "--help")
        assert result.status == 0 and f"linkclash {command}" in result.stdout.split("Examples:")[1]
        assert linkclash("help", command).stdout == result.stdout
    assert linkclash().status == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["scna"], "unknown command 'scna'; did you mean 'scan'?"),
        (["dist/"], "linkclash scan dist/"),
        (["scan", CLASH, "--fromat=json"], "unknown option '--fromat'; did you mean '--format'?"),
        (["scan", CLASH, "--format", "xml"], "--format cannot be 'xml'; use one of text,"),
        (["scan", CLASH, "--format"], "--format: a value is missing"),
        (["scan", CLASH, "--output", "report.json"], "--output takes FORMAT=FILE"),
        (["scan", CLASH, "--jobs", "0"], "--jobs takes a whole number"),
        (["scan", CLASH, "--max-file-size", "big"], "'big' is not a size"),
        (["scan", CLASH, "--select", "opnemp"], "--select: unknown rule 'opnemp'; did you mean 'openmp'?"),
        (["scan", ""], "TARGET is empty"),
        (["scan", "no\nsuch"], "no\\x0asuch"),
        (["diff", CLASH], "NEW is required"),
        (["rules", "extra"], "unexpected argument 'extra'"),
        (["explain", "soname-colision"], "did you mean 'soname-collision'?"),
        (["simulate", CLASH, "--import", "absent"], "absent"),
        (["order", SAMPLES, "--environment", "absent"], "no environment has 'absent'"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(arguments, message):
    result = linkclash(*arguments)
    assert (result.status, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert result.stderr.startswith("error: ") and message in result.stderr


def test_an_option_takes_one_word_and_the_last_counts(tmp_path):
    (tmp_path / "-dashed").symlink_to(CLASH)
    assert linkclash("scan", "--provided", "libx.so", CLASH, "-f", "text", "-f", "json").json["findings"]
    assert linkclash("scan", "--", "-dashed", cwd=tmp_path).status == 1


def test_limits_reach_the_readers():
    result = linkclash("scan", CLASH, "--max-entries", "1")
    assert result.status != 0 and "--max-entries" in result.stdout + result.stderr


@pytest.mark.parametrize("form", ["text", "json", "sarif", "html"])
def test_output_is_the_same_for_any_jobs(form):
    one, two, eight = (linkclash("scan", SAMPLES, "-f", form, f"--jobs={jobs}").stdout for jobs in (1, 2, 8))
    assert "soname-collision" in one and one == two == eight


@pytest.mark.skipif("LINKCLASH_SANITIZER" in os.environ, reason="a sanitizer reserves terabytes")
def test_a_scan_goes_on_when_no_thread_can_start():
    no_room_for_a_stack = 'ulimit -s 8000000 && ulimit -v 4000000 || exit 77; exec "$@"'
    result = run("/bin/sh", "-c", no_room_for_a_stack, "sh", program(), "scan", CLASH, "--jobs=4")
    if result.status == 77:
        pytest.skip("the limits cannot be set")
    assert (result.status, result.stdout) == (1, linkclash("scan", CLASH).stdout)


def test_output_depends_on_neither_jobs_nor_reader_nor_timings():
    usual = linkclash("scan", SAMPLES, "-f", "json", "--jobs=1")
    other = linkclash("scan", SAMPLES, "-f", "json", "--jobs=7", "--reader=lief", "--timings")
    assert (usual.stdout, usual.stderr) == (other.stdout, "")
    assert re.search(r"^total +\d+\.\d{3} s$", other.stderr, re.MULTILINE)


@pytest.mark.parametrize(
    ("arguments", "variables", "coloured"),
    [
        ([], {}, False),
        ([], {"FORCE_COLOR": "1"}, True),
        ([], {"FORCE_COLOR": "1", "NO_COLOR": "1"}, False),
        (["--color=always"], {"NO_COLOR": "1"}, True),
    ],
)
def test_colour_in_a_pipe(tmp_path, arguments, variables, coloured):
    result = linkclash("scan", CLASH, *arguments, f"--output=text={tmp_path / 'file'}", env=variables)
    assert ("\x1b[" in result.stdout) == coloured
    assert re.sub(r"\x1b\[[\d;]*m", "", result.stdout).split() == (tmp_path / "file").read_text().split()


def on_a_terminal(**variables):
    ours, theirs = pty.openpty()
    with subprocess.Popen([program(), "scan", CLASH], stdout=theirs, stderr=theirs, env={"TERM": "xterm", **variables}):
        os.close(theirs)
        seen = b""
        with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):  # Linux ends with EIO.
            while chunk := terminal.read(4096):
                seen += chunk
    return seen.decode()


def test_a_terminal_gets_colour_and_progress_that_is_erased():
    progress, _, report = on_a_terminal().rpartition("\r\x1b[K")
    assert "linkclash: " in progress and report.startswith("\x1b[1;31merror[")
    assert on_a_terminal(NO_COLOR="1").rpartition("\r\x1b[K")[2].startswith("error[")
    assert "\x1b" not in on_a_terminal(TERM="dumb")


def test_a_closed_pipe_keeps_the_status_and_the_files(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [program(), "scan", CLASH, f"--output=json={tmp_path / 'report.json'}"]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (1, b"")
    assert "soname-collision" in (tmp_path / "report.json").read_text()


def test_a_full_disk_does_not_cost_the_report():
    result = linkclash("scan", CLASH, "--output=json=/dev/full")
    assert result.status == 2 and "cannot write" in result.stderr and "soname-collision" in result.stdout


@pytest.mark.parametrize("page", ["commands.md", "rules.md"])
def test_a_generated_page_is_fresh(page):
    assert linkclash("generate", page).stdout == (ROOT / "docs" / page).read_text(), "run ./dev docs"


def test_the_man_page_formats_without_a_warning():
    result = run(needs("groff"), "-man", "-ww", "-Tascii", "-P-cbou", stdin=linkclash("generate", "man").stdout)
    assert result.stderr == "" and "--write-baseline FILE" in result.stdout


@pytest.mark.parametrize(
    ("line", "expected"), [("sc", "scan"), ("scan --fail", "--fail-on"), ("graph -f m", "mermaid")]
)
def test_bash_and_fish_complete(tmp_path, line, expected):
    words = f"COMP_WORDS=(linkclash {line}); COMP_CWORD={len(line.split())}"
    script = f'{linkclash("generate", "bash").stdout}\n{words}; _linkclash; echo "${{COMPREPLY[@]}}"'
    assert call("bash", "-c", script).split() == [expected]
    script = f"{linkclash('generate', 'fish').stdout}\ncomplete -C 'linkclash {line}'"
    assert call("fish", "--no-config", "-c", script, cwd=tmp_path, env={"HOME": tmp_path}).split()[0] == expected


def test_zsh_reads_its_completion(tmp_path):
    script = write(tmp_path / "_linkclash", linkclash("generate", "zsh").stdout)
    stub = f"_arguments() {{ print -l -- $@ }}; words=(linkclash graph -); CURRENT=3; source {script}"
    assert "--format=[What to print]:FORMAT:(json dot mermaid)" in call("zsh", "-f", "-c", stub).splitlines()

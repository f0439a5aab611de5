"""`triage` on the output of real crashes, and on messages that other libraries print."""

import random

import pytest

from report.test_schema import validate
from support import ROOT, linkclash, write, write_files

SAMPLES = ROOT / "sample_wheels"
ALL = ("openmp-linux", "soname-collision", "symbol-capture", "double-free")
FAULTHANDLER = {"PYTHONFAULTHANDLER": "1"}


def triage(log, *arguments):
    result = linkclash("triage", "-", *arguments, "--format=json", stdin=log)
    assert result.status == bool(result.json["findings"]), result
    return result.json


def blamed(document):
    return [finding["rule"] for finding in document["findings"]]


def as_in_ci(log):
    return "".join(f"2024-05-06T07:08:09.1234567Z \x1b[31;1m{line}\x1b[0m\r\n" for line in log.splitlines())


@pytest.mark.parametrize(
    ("order", "rule"),
    [
        ("fastdot, fastsum", "openmp-duplicate-runtime"),
        ("planner, router", "soname-collision"),
        ("jitter, shader", "symbol-capture"),
        ("indexer, store", "double-initialization"),
    ],
)
def test_the_right_finding_of_four_comes_first(sample, order, rule):
    venv = sample(*ALL)
    document = triage(as_in_ci(venv.imports(order, env=FAULTHANDLER).stderr), venv)
    assert blamed(document)[0] == rule
    validate(document, "triage")


def test_a_bare_abort_is_blamed_only_on_what_the_tests_set_off(sample, tmp_path):
    venv = sample(*ALL)
    log = "tests/test_b.py::test_sum Aborted (core dumped)\n"
    unaided = triage(log, venv)
    assert blamed(unaided) == []
    assert "openmp-duplicate-runtime" in [finding["rule"] for finding in unaided["not_ruled_out"]]
    assert unaided["last_test"] == "tests/test_b.py::test_sum"
    validate(unaided, "triage")

    tests = write_files(tmp_path / "tests", {"test_a.py": "import fastdot", "test_b.py": "import fastsum"})
    assert blamed(triage(log, venv, "--source", tests)) == ["openmp-duplicate-runtime"]
    assert blamed(triage(log, venv, "--source", tests / "test_a.py")) == []


def test_a_crash_after_the_last_test(sample, tmp_path):
    test = write(tmp_path / "test_a.py", "import indexer, store")
    log = "=== 3 passed in 0.1s ===\n##[error]Process completed with exit code 139.\n"
    assert blamed(triage(log, sample(*ALL), "--source", test)) == ["double-initialization"]


@pytest.mark.parametrize(("folder", "imports"), [("healthy", "planner, router"), ("symbol-capture", "jitter")])
def test_a_null_dereference_is_blamed_on_nothing(sample, folder, imports):
    venv = sample(folder)
    log = venv.run(f"import ctypes, {imports}; ctypes.string_at(0)", env=FAULTHANDLER).stderr
    result = linkclash("triage", "-", venv, stdin=log)
    assert result.status == 0
    for expected in ("Segmentation fault", "no native clash found", "Ruled out:", "gdb"):
        assert expected in result.stdout


def test_an_undefined_symbol_of_another_library_is_not_blamed_on_a_collision():
    log = "ImportError: /x/site-packages/other/_core.so: undefined symbol: unrelated\n"
    assert blamed(triage(log, SAMPLES / "soname-collision")) == []


@pytest.mark.parametrize(
    "frame",
    [
        "#0  0x00007f12 in solver_presolve () from /x/libsolver.so.1",
        "  [bt] (0) /x/libsolver.so.1(solver_presolve+0x1f) [0x7f12]",
        'Current thread 0x7f (most recent call first):\n  File "/x/site-packages/router/__init__.py", line 1 in route',
    ],
)
def test_a_backtrace_ties_a_segfault_to_a_finding(frame):
    target = SAMPLES / "soname-collision"
    assert blamed(triage(as_in_ci(f"Segmentation fault: 11\n{frame}"), target)) == ["soname-collision"]
    elsewhere = frame.replace("solver", "other").replace("router", "other")
    assert blamed(triage(f"Segmentation fault: 11\n{elsewhere}", target)) == []


def test_a_message_from_another_package_is_not_blamed_on_a_finding():
    log = "free(): invalid pointer\n"
    stack = 'Current thread 0x7f (most recent call first):\n  File "/x/site-packages/other/a.py", line 1 in run\n'
    assert blamed(triage(log, SAMPLES / "double-free")) == ["double-initialization"]
    assert blamed(triage(log + stack, SAMPLES / "double-free")) == []


def test_another_threads_stack_is_no_evidence():
    log = (
        "Fatal Python error: Segmentation fault\n\nThread 0x7f (most recent call first):\n"
        '  File "/x/site-packages/router/__init__.py", line 1 in wait\n'
    )
    assert blamed(triage(log, SAMPLES / "soname-collision")) == []


def test_known_messages_are_recognised():
    messages = {
        "openmp-13": "OMP: Error #13: Assertion failure at kmp_affinity.cpp(3523).",
        "bad-free": "free(): invalid pointer",
        "undefined-version": "libstdc++.so.6: version `GLIBCXX_3.4.30' not found (required by /x/a.so)",
        "static-tls": "libgomp.so.1: cannot allocate memory in static TLS block",
        "protobuf-registration": "descriptor_database.cc:58] File already exists in database: onnx/onnx.proto",
        "flag-registration": "ERROR: flag 'v' was defined more than once (in files 'a.cc' and 'b.cc').",
        "llvm-registration": ": CommandLine Error: Option 'help-list' registered more than once!",
    }
    document = triage("\n".join(messages.values()), SAMPLES / "healthy")
    assert set(messages.items()) <= {(clue["id"], clue["text"]) for clue in document["clues"]}
    assert blamed(document) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_log_reads_the_same_however_it_was_saved(tmp_path, encoding):
    log = tmp_path / "job.log"
    log.write_bytes("OMP: Error #15\r\n".encode(encoding))
    document = linkclash("triage", log, SAMPLES / "openmp-linux", "--format=json").json
    assert [clue["text"] for clue in document["clues"]] == ["OMP: Error #15"]


def test_noise_is_no_clue_and_a_missing_log_is_an_error(tmp_path):
    log = tmp_path / "noise"
    log.write_bytes(random.Random(1).randbytes(200_000) + b"a/" * 100_000 + b"\x1b[")
    assert "no crash" in linkclash("triage", log, SAMPLES / "healthy").stdout
    missing = linkclash("triage", tmp_path / "gone.log", SAMPLES / "healthy")
    assert (missing.status, "gone.log" in missing.stderr) == (2, True)


def test_patterns_are_data(tmp_path):
    crash = "[[crash]]\nid = 'ours'\nmeaning = 'm'\npattern = '{}'\nneeds = 'nothing'\nrules = ['soname-collision']\n"
    arguments = (SAMPLES / "soname-collision", "--rules", tmp_path)
    write(tmp_path / "ours.toml", crash.format("^solver gave up"))
    assert blamed(triage("first\nsolver gave up", *arguments)) == ["soname-collision"]
    write(tmp_path / "ours.toml", crash.format("("))
    assert "ours.toml:4" in linkclash("triage", "-", *arguments).stderr

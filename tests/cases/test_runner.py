"""The runner and its judges, on made-up cases, and the catalogue as far as it can be checked without installing."""

import pytest

from cases import results, runner, verdicts
from cases.case import Case, Miss, NotReproduced
from cases.catalogue import all_cases
from cases.pins import MECHANISMS, Broken, Healthy, pinned_sets
from cases.scenario import judge
from cases.store import Store
from support import Report, Result, needs, write

COMMON = {"platform": "linux-x86_64", "why": "", "python": "3.12", "pins": []}
ORDERS = {"bad_order": ["a", "b"], "safe_order": ["b", "a"]}
CLASH = Broken(name="a-b", mechanism="soname", packages=["A_x", "b"], **ORDERS, **COMMON)


def test_the_manual_shows_the_list_of_known_misses():
    assert set(results.known_misses()) <= {case.name for case in all_cases()}
    assert results.table(all_cases(), results.known_misses()) + "\n" in results.PAGE.read_text()
    assert f" {results.headline(all_cases(), results.known_misses())}" in results.README.read_text()


def test_names_are_unique():
    assert len({case.name for case in all_cases()}) == len(all_cases())


def test_the_quick_cases_cover_every_mechanism_and_system():
    quick = [pinned for pinned in pinned_sets() if pinned.quick]
    assert {pinned.mechanism for pinned in quick if isinstance(pinned, Broken)} == set(MECHANISMS)
    assert {pinned.system for pinned in quick} == {"linux", "macos", "windows"}


def test_every_wheel_is_pinned_and_every_linux_clash_has_a_program_that_fails():
    for pinned in pinned_sets():
        assert all("==" in pin for pin in pinned.pins), pinned.name
        if isinstance(pinned, Broken) and pinned.system == "linux":
            assert all((pinned.fails, pinned.symptom)), pinned.name


def raising(error):
    def check(bench):
        raise error

    return check


@pytest.fixture
def status(tmp_path, monkeypatch):
    monkeypatch.setattr(results, "KNOWN_MISSES", write(tmp_path / "misses.toml", 'listed = "wrong"\nother = "wrong"'))
    monkeypatch.setattr(results, "PAGE", write(tmp_path / "page.md", f"Before\n\n{results.HEADING}| old |\n\nAfter\n"))
    monkeypatch.setattr(results, "README", write(tmp_path / "README.md", "Now 0 of 0 cases hold."))

    def status(name, check, *options):
        cases = [Case(name, "Group", check), Case("other", "Group", raising(Miss("wrong")))]
        return runner.main([name, f"--home={tmp_path}", *options], cases)

    return status


def test_only_a_change_fails_the_run(status):
    assert (status("plain", lambda bench: None), status("listed", raising(Miss("wrong")))) == (0, 0)
    assert (status("listed", lambda bench: None), status("plain", raising(Miss("wrong")))) == (1, 1)


@pytest.mark.parametrize("check", [raising(NotReproduced()), raising(OSError()), lambda bench: needs("no-such-tool")])
def test_a_case_that_cannot_be_judged_is_never_a_known_miss(status, check):
    assert (status("listed", check), status("plain", check, "--update")) == (1, 1)
    assert "plain" not in results.known_misses()


def test_an_update_keeps_what_was_not_run(status):
    assert status("plain", raising(Miss('a "new" miss')), "--update") == 0
    assert results.known_misses() == {"other": "wrong", "plain": 'a "new" miss'}
    assert status("plain", lambda bench: None, "--update") == 0
    assert results.known_misses() == {"other": "wrong"}
    assert results.PAGE.read_text() == f"Before\n\n{results.HEADING}| Group | 1 | 2 |\n| All | 1 | 2 |\n\nAfter\n"
    assert results.README.read_text() == "Now 1 of 2 cases hold."


def test_the_store_deletes_only_what_it_made(tmp_path):
    keeping, freeing = Store(tmp_path, keep=True), Store(tmp_path, keep=False)
    kept = keeping.folder("kept", 1, lambda path: path.mkdir())
    keeping.free()
    assert freeing.folder("kept", 1, raising(AssertionError("installed again"))) == kept
    made = freeing.folder("kept", 2, lambda path: path.mkdir())
    freeing.free()
    assert (kept.exists(), made.exists()) == (True, False)


def report(*changes, complete=True):
    finding = {"rule": "soname-collision", "severity": "error", "message": "", "packages": ["a-x", "B"], **ORDERS}
    findings = [finding | change for change in changes]
    return Report(int(any(f["severity"] == "error" for f in findings)), {"findings": findings, "complete": complete})


@pytest.mark.parametrize(
    ("wrong", "reason"),
    [
        (report(), "no error"),
        (report({"severity": "warning"}), "no error"),
        (report({"rule": "symbol-capture"}), "no error"),
        (report({"packages": ["b"]}), "no error"),
        (report({"packages": ["a-x", "b", *"cdef"]}), "no error"),
        (report({}, {"packages": ["c"]}), "other packages"),
        (report({"safe_order": ["a.core", "b"]}), "order that fails"),
        (report({"safe_order": []}), "does not advise"),
        (report({}, {}, {}, {}), "4 errors"),
        (report({}, complete=False), "incomplete"),
    ],
)
def test_the_verdict_on_a_clash(wrong, reason):
    verdicts.judge_broken(CLASH, report({}))
    with pytest.raises(Miss, match=reason):
        verdicts.judge_broken(CLASH, wrong)


def test_the_verdict_on_a_healthy_set():
    healthy, warnings = Healthy(name="healthy-a", **COMMON), [{"severity": "warning"}] * 3
    verdicts.judge_healthy(healthy, report(*warnings))
    for wrong in (report({}), report(*warnings, warnings[0])):
        with pytest.raises(Miss):
            verdicts.judge_healthy(healthy, wrong)


def test_the_verdict_on_a_scenario():
    warning = Result([], 0, "warning[a]: first\n  of libx\nnote[b]: about liby\n", "")
    clean = Result([], 0, "No problems found\n", "")
    judge(warning, clean, "libx", "warning")
    for arguments in ((clean, "libx", "error"), (clean, "liby", "warning"), (warning, "libx", "warning")):
        with pytest.raises(Miss):
            judge(warning, *arguments)

"""Finding and reading the configuration; choosing, grading and ignoring."""

import re

import pytest

from report.targets import CLASH, HEALTHY, incomplete
from support import ROOT, linkclash, scan, write

RULE = "soname-collision"


@pytest.fixture
def scan_with(tmp_path):
    def scan_with(config, *arguments, target=CLASH):
        write(tmp_path / "linkclash.toml", config)
        return scan(target, *arguments, cwd=tmp_path)

    return scan_with


def test_the_nearest_file_that_speaks_of_linkclash_counts(tmp_path):
    write(tmp_path / "linkclash.toml", 'fail-on = "error"')
    write(tmp_path / "a" / "pyproject.toml", '[tool.linkclash]\nfail-on = "never"')
    write(tmp_path / "a" / "b" / "pyproject.toml", '[project]\ndependencies = ["linkclash"]')
    write(tmp_path / "a" / "b" / "c" / "pyproject.toml", "not TOML")
    here = tmp_path / "a" / "b" / "c"
    assert scan(CLASH, cwd=here).status == 0
    assert scan(CLASH, "--no-config", cwd=here).status == 1
    assert scan(CLASH, "--config", tmp_path / "linkclash.toml", cwd=here).status == 1
    assert scan(CLASH, "--fail-on", "error", cwd=here).status == 1


def test_paths_start_from_the_files_folder(tmp_path):
    (tmp_path / "wheels").symlink_to(CLASH)
    write(tmp_path / "tests" / "test_a.py", "import planner\nimport router")
    write(tmp_path / "linkclash.toml", 'targets = "wheels"\nsource = ["tests"]')
    assert scan(cwd=tmp_path / "tests").one(RULE)["location"]["line"] == 2
    assert scan(HEALTHY, cwd=tmp_path / "tests").status == 0


@pytest.mark.parametrize(
    ("config", "arguments", "reported"),
    [
        ('select = ["openmp"]', [], False),
        ('select = ["loading"]', [], True),
        ('ignore = ["Soname_Collision"]', [], False),
        ('select = ["soname-collision"]\nignore = ["loading"]', [], True),
        ('select = ["loading"]\nignore = ["soname-collision"]', [], False),
        ('ignore = ["soname-collision"]', ["--select", "openmp,loading"], True),
        ('ignore = ["soname-collision"]', ["--ignore", "openmp"], False),
    ],
)
def test_choosing_rules(scan_with, config, arguments, reported):
    assert bool(scan_with(config, *arguments).of(RULE)) == reported


def test_a_severity_decides_the_exit_status(scan_with):
    report = scan_with('[severity]\nsoname-collision = "Warning"')
    assert (report.one(RULE)["severity"], report.status) == ("warning", 0)
    assert scan_with('[severity]\nsoname-collision = "note"', f"--severity={RULE}=error").status == 1


@pytest.mark.parametrize(
    ("keys", "ignored"),
    [
        ('rule = "loading"\npackage = "ROUTER"', True),
        ('rule = "openmp"\npackage = "router"', False),
        ('package = ["other", "plan*"]', True),
        ('package = "plan"', False),
        ('path = "libsolver.so.*"', True),
        ('path = "solver.so.1"', False),
        ('path = "/libsolver.so.1"', False),
        ('symbol = "*"', True),
        ('symbol = "other::*"', False),
    ],
)
def test_an_ignore_needs_all_its_keys_to_match_and_is_reported_when_unused(scan_with, keys, ignored):
    report = scan_with(f'# Accepted\n[[ignore]]\n{keys}\nreason = "known"\nexpires = 2999-01-01')
    assert (not report.of(RULE), report.json["suppressed"] > 0) == (ignored, ignored)
    assert [finding["location"]["line"] for finding in report.of("unused-ignore")] == ([] if ignored else [2])


def test_an_ignore_by_fingerprint(scan_with):
    fingerprint = scan(CLASH).one(RULE)["fingerprint"]
    assert scan_with(f'[[ignore]]\nfingerprint = "{fingerprint}"').status == 0


def test_an_expired_ignore_holds_no_longer(scan_with):
    report = scan_with(f'[[ignore]]\nrule = "{RULE}"\nreason = "until the fix"\nexpires = 2001-02-03')
    assert report.one(RULE) and not report.of("unused-ignore")
    assert "expired on 2001-02-03" in report.one("expired-ignore")["message"]


def test_an_ignore_for_a_rule_that_is_off_is_not_unused(scan_with):
    assert not scan_with('[[ignore]]\nrule = "openmp"', "--ignore", "openmp").of("unused-ignore")


def test_ignoring_does_not_make_an_audit_complete(scan_with, tmp_path):
    target = incomplete(tmp_path)
    assert scan_with('ignore = ["all"]', target=target).status == 2
    assert scan_with('ignore = ["all"]', "--allow-incomplete", target=target).status == 0
    report = scan_with('ignore = ["all"]\nallow-incomplete = true', target=target)
    assert (report.status, report.complete) == (0, False)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('#\nfail_on = "error"', ":2: unknown key 'fail_on'; did you mean 'fail-on'?"),
        ('#\n\nignore = ["soname-colision"]', ":3: unknown rule 'soname-colision'; did you mean 'soname-collision'?"),
        ('[severity]\nopenmpp = "note"', ":2: unknown rule 'openmpp'; did you mean 'openmp'?"),
        ('[severity]\nopenmp = "warn"', ":2: 'openmp' cannot be 'warn'"),
        ('[[ignore]]\nreason = "why not"', ":1: an ignore must name"),
        ('[[ignore]]\nrule = "openmp"\nexpires = "01/02/2030"', ":3: 'expires' must be a date"),
        ('[[policy]]\nrule = "forbidden-library"\nlibrary = "opensl"', ":3: unknown library 'opensl'; did you mean"),
        ('[[policy]]\nrule = "library-version"\nlibrary = "zlib"', ":1: a library-version policy needs 'version'"),
        ('[[policy]]\nrule = "library-version"\nlibrary = "zlib"\nversion = "new"', ":4: 'new' is not a range"),
        ('[[policy]]\nrule = "incompatible-libraries"\nlibrary = "zlib"', ":3: 'library' must name two"),
        ("select = []", ":1: 'select' is empty"),
        ("select = [", ":1: not valid TOML"),
        pytest.param("#\n" + "a." * 200_000 + "a = 1", ":2: a key has over 32 dotted parts", id="deep key"),
        pytest.param("[" + '\'a\' . "\\"".' * 100_000 + "a]", ":1: a key has over 32 dotted parts", id="deep table"),
    ],
)
def test_a_mistake_is_refused_with_its_line(tmp_path, config, message):
    path = write(tmp_path / "linkclash.toml", config)
    result = linkclash("scan", CLASH, cwd=tmp_path)
    assert (result.status, result.stdout) == (2, "")
    assert result.stderr.startswith(f"error: {path}{message}")


def test_many_dots_outside_a_key_are_no_mistake(scan_with):
    names = ", ".join(f'"lib{n}.so.1.2"' for n in range(100))
    assert scan_with(f"provided = [{names}]  # {'.' * 100}").one(RULE)


def test_a_file_saved_on_windows(tmp_path):
    text = '[tool.linkclash]\r\nfail-on = "never"\r\n'
    (tmp_path / "pyproject.toml").write_bytes(text.encode("utf-8-sig"))
    assert scan(CLASH, cwd=tmp_path).status == 0
    (tmp_path / "pyproject.toml").write_bytes(text.encode("utf-16"))
    assert "UTF-16" in linkclash("scan", CLASH, cwd=tmp_path).stderr


def test_the_manuals_examples_are_valid(scan_with, tmp_path):
    examples = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / "configuration.md").read_text(), re.DOTALL)
    write(tmp_path / "tests" / "test_a.py", "import planner, router")
    assert [scan_with(example).status for example in examples] == [1, 1]

"""Each format of `scan`, on a clash, on an incomplete audit and on hostile names."""

import json
import re
from xml.etree import ElementTree

import pytest

from report.targets import CLASH, hostile, incomplete, unfollowed
from support import linkclash, wheel, write

FORMATS = ["text", "concise", "json", "sarif", "github", "gitlab", "junit", "markdown", "html"]

HEADLINE = "planner 1.0 and router 1.0 ship different libraries named libsolver.so.1"


def every_format(folder, *arguments):
    outputs = [f"--output={name}={folder / name}" for name in FORMATS]
    linkclash("scan", *arguments, *outputs, cwd=folder)
    return {name: (folder / name).read_bytes().decode() for name in FORMATS}  # Strict UTF-8.


@pytest.fixture(scope="module")
def clash(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clash")
    write(folder / "requirements.txt", "planner\nrouter\n")
    return every_format(folder, CLASH, "--select", "soname-collision")


@pytest.fixture(scope="module")
def finding(clash):
    (only,) = json.loads(clash["json"])["findings"]
    return only


@pytest.fixture(scope="module")
def forged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    return every_format(folder, hostile(folder), "--verbose")


def test_text_says_what_happens_in_which_order_and_what_to_do(clash, finding):
    lines = clash["text"].splitlines()
    assert lines[0] == f"error[soname-collision]: {HEADLINE}"
    assert [line.split()[0] for line in lines[1:4]] == ["effect:", "order:", "fix:"]
    assert max(map(len, linkclash("scan", CLASH, "--verbose").stdout.splitlines())) <= 120
    labelled = dict(re.findall(r"^  (\w+): +(.*)$", clash["text"], re.MULTILINE))
    assert labelled["effect"] == finding["effect"]
    assert labelled["order"] == "router before planner is safe; planner before router is not"
    assert finding["fix"].startswith(labelled["fix"])
    assert "Found 1 error." in lines


def test_concise_has_one_line_for_a_finding(clash, finding):
    line = f"{finding['files'][0]}: error[soname-collision]: {finding['message']}"
    assert clash["concise"].splitlines() == [line, "Found 1 error."]


def test_sarif_has_what_github_needs(clash, finding):
    (run,) = json.loads(clash["sarif"])["runs"]
    (result,) = run["results"]
    assert (result["ruleId"], result["level"]) == ("soname-collision", "error")
    assert result["partialFingerprints"]["primaryLocationLineHash"] == finding["fingerprint"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "requirements.txt"
    rule = next(rule for rule in run["tool"]["driver"]["rules"] if rule["id"] == "soname-collision")
    assert rule["shortDescription"]["text"] and rule["fullDescription"]["text"] and rule["help"]["text"]


def test_github_and_gitlab_point_at_the_manifest(clash, finding):
    start = f"::error title=linkclash (soname-collision),file=requirements.txt,line=1::{HEADLINE}%0A"
    assert clash["github"].startswith(start)
    assert json.loads(clash["gitlab"]) == [
        {
            "check_name": "soname-collision",
            "description": finding["message"],
            "fingerprint": finding["fingerprint"],
            "severity": "critical",
            "location": {"path": "requirements.txt", "lines": {"begin": 1}},
        }
    ]


def test_a_source_line_is_given_from_the_top_of_the_checkout(tmp_path):
    (tmp_path / ".git").mkdir()
    write(tmp_path / "my tests" / "test_a.py", "import planner\nimport router\n")
    reports = every_format(tmp_path / "my tests", CLASH, "--source", "test_a.py", "--select", "soname-collision")
    place = json.loads(reports["sarif"])["runs"][0]["results"][0]["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("my%20tests/test_a.py", 2)
    assert "primaryLocationLineHash" not in reports["sarif"]
    assert ",file=my tests/test_a.py,line=2::" in reports["github"]


@pytest.mark.parametrize(("level", "failures", "skipped"), [("error", 1, 0), ("never", 0, 1)])
def test_junit_fails_exactly_when_the_run_does(level, failures, skipped):
    result = linkclash("scan", CLASH, "--select=soname-collision", "--format=junit", "--fail-on", level)
    suite = ElementTree.fromstring(result.stdout).find("testsuite")
    assert result.status == int(suite.get("failures")) == len(suite.findall("testcase/failure")) == failures
    assert int(suite.get("skipped")) == len(suite.findall("testcase/skipped")) == skipped


def test_markdown_has_a_section_for_a_finding(clash):
    assert "\n### error: soname-collision\n" in clash["markdown"]
    assert "\n- **order:** router before planner is safe" in clash["markdown"]


def test_every_format_names_the_unread_file_even_when_its_finding_is_ignored(tmp_path):
    for name, report in every_format(tmp_path, incomplete(tmp_path), "--ignore", "all").items():
        assert "torn/_core.so" in report, name
        assert "No problems found." not in report, name


@pytest.mark.parametrize("options", [[], ["--select", "soname-collision"], ["--ignore", "all"]])
def test_every_format_counts_what_was_not_followed(tmp_path, options):
    target = unfollowed(tmp_path)
    reports = every_format(tmp_path, target, *options)
    assert linkclash("scan", target, *options).status == 0
    assert len(json.loads(reports.pop("json"))["not_followed"]) == 1
    assert json.loads(reports.pop("sarif"))["runs"][0]["invocations"][0]["properties"] == {
        "unread": 0,
        "notFollowed": 1,
    }
    for name, report in reports.items():
        assert "0 files unread, 1 place not followed" in report and "No problems found." not in report, name


def test_sarif_of_an_incomplete_audit_is_still_accepted(tmp_path):
    (invocation,) = linkclash("scan", incomplete(tmp_path), "--format=sarif").json["runs"][0]["invocations"]
    assert invocation["executionSuccessful"] is True
    assert "torn/_core.so" in invocation["toolExecutionNotifications"][0]["message"]["text"]


def test_a_pure_python_target_passes_and_says_so(tmp_path):
    result = linkclash("scan", wheel(tmp_path, "plain", {"plain.py": ""}, tag="py3-none-any"))
    assert result.status == 0
    assert "pure Python" in result.stdout and "No problems found." in result.stdout


def test_notes_are_counted_unless_asked_for():
    arguments = ["scan", CLASH, "--select=soname-collision", "--severity=soname-collision=note"]
    quiet = linkclash(*arguments)
    assert "1 note not shown" in quiet.stdout and "note[" not in quiet.stdout
    assert "note[soname-collision]" in linkclash(*arguments, "--verbose").stdout
    failing = linkclash(*arguments, "--fail-on=note")
    assert failing.status == 1 and "note[soname-collision]" in failing.stdout


@pytest.mark.parametrize("name", FORMATS)
def test_a_hostile_name_forges_nothing(forged, name):
    report = forged[name]
    assert "forged" in report
    assert not re.search("[\x00-\x09\x0b-\x1f\u202e]|##\\[", report)
    commands = [line for line in report.splitlines() if line.lstrip().startswith("::")]
    assert len(commands) == (len(json.loads(forged["json"])["findings"]) if name == "github" else 0)


def test_a_hostile_name_breaks_no_syntax(forged):
    assert "x\n::error::forged" in json.loads(forged["json"])["findings"][0]["files"][0]
    assert "](y)" not in json.loads(forged["sarif"])["runs"][0]["results"][0]["message"]["text"]
    assert "<script>" in json.loads(forged["gitlab"])[0]["description"]
    assert "<script>" in ElementTree.fromstring(forged["junit"]).find(".//failure").get("message")
    assert "%250A" in forged["github"]
    assert "<script>document" not in forged["html"]
    prose = [line for line in forged["markdown"].splitlines() if not line.startswith("    ")]
    assert not re.search(r"(?<!\\)[<`\]]", re.sub(r"(?<![^ ])(`+)(?!`).*?[^`]\1(?!`)", "", "\n".join(prose)))

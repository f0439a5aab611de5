"""The commands, flags, rule ids, exit statuses and JSON keys of each release."""

import json
from pathlib import Path

import pytest

from compat import interface
from support import linkclash

RELEASES = {path.parent.name: json.loads(path.read_text()) for path in Path(__file__).parent.glob("*/interface.json")}


def each(part):
    rows = [(name, key, value) for name, release in sorted(RELEASES.items()) for key, value in release[part].items()]
    return [pytest.param(key, value, id=f"{name}-{key}") for name, key, value in rows]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return interface.make_project(tmp_path_factory.mktemp("project"))


@pytest.mark.parametrize(("command", "flags"), each("flags"))
def test_a_command_keeps_its_flags(command, flags):
    assert set(flags.split()) - set(interface.flags_of(command)) == set()


@pytest.mark.parametrize("release", RELEASES)
def test_a_rule_keeps_its_id_and_family(release):
    families = interface.rule_families()
    assert {rule: families.get(rule) for rule in RELEASES[release]["rules"]} == RELEASES[release]["rules"]
    assert [rule for rule in RELEASES[release]["rules"] if linkclash("explain", rule).status != 0] == []


@pytest.mark.parametrize(("line", "old"), each("lines"))
def test_a_command_line_keeps_its_status_and_keys(project, line, old):
    result = interface.run_line(line, project)
    assert result.status == old["status"], result

    shape = interface.shape_of(result.json) if "keys" in old else {}
    for place, types in old.get("keys", {}).items():
        parent, _, key = place.rpartition("/")
        if place in shape:
            assert set(shape[place]) <= {*types.split(), "NoneType"} or types == "NoneType", place
        else:  # A list may have become empty, and an object null.
            assert key == "[]" or "dict" not in shape.get(parent, ()), f"{place} is gone"

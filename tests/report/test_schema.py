"""docs/schema.json against real output."""

import json

import pytest

from report.targets import CLASH, HEALTHY, SAMPLES, zlib
from support import ROOT, elf, linkclash, write

jsonschema = pytest.importorskip("jsonschema")


def closed(schema):
    """The published schema allows new keys. This one does not, so that a key which it lacks is noticed."""
    if not isinstance(schema, dict):
        return schema
    result = {key: closed(value) for key, value in schema.items()}
    return {**result, "additionalProperties": False} if "required" in schema else result


def validate(document, kind):
    schema = json.loads((ROOT / "docs" / "schema.json").read_text())
    jsonschema.validate(document, schema)
    jsonschema.validate(document, {"$defs": closed(schema["$defs"]), "$ref": f"#/$defs/{kind}"})


@pytest.mark.parametrize(
    "arguments",
    [
        ["scan", SAMPLES],
        ["graph", SAMPLES],
        ["inventory", SAMPLES],
        ["simulate", CLASH, "--import=planner,router"],
        ["order", CLASH],
        ["order", SAMPLES / "openmp-linux", "--import=fastdot,fastsum"],
        ["diff", HEALTHY, CLASH],
        ["rules"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_a_document_follows_the_schema(arguments):
    validate(linkclash(*arguments, "--format=json").json, arguments[0])


def test_so_do_the_rarer_parts(tmp_path):
    old, new = zlib(tmp_path / "old" / "liba.so", "1.2.11"), zlib(tmp_path / "new" / "liba.so", "1.3.1")
    validate(linkclash("diff", old, new, "--format=json").json, "diff")
    validate(linkclash("graph", elf.shared(tmp_path / "libb.so", needs=[old])).json, "graph")
    script = write(tmp_path / "main.py", "import planner, router")
    result = linkclash("scan", CLASH, "--source", script, "--format=json")
    validate(result.json, "scan")
    for module in ("planner", "router"):
        write(tmp_path / "tests" / f"test_{module}.py", f"import {module}")
    groups = linkclash("isolate", CLASH, "--source", tmp_path / "tests", "--format=json").json
    assert groups["conflicts"]
    validate(groups, "isolate")
    linkclash("scan", CLASH, "--write-baseline", tmp_path / "baseline.json")
    validate(json.loads((tmp_path / "baseline.json").read_text()), "baseline")

"""Uses everything in the Python package of release 0.1.0."""

import sys
from pathlib import Path
from typing import get_args

import linkclash

samples = Path(sys.argv[1])
clash = samples / "soname-collision"
assert set(get_args(linkclash.Severity)) >= {"note", "warning", "error"}
assert set(get_args(linkclash.Confidence)) >= {"low", "medium", "high"}
assert Path(linkclash.program()).is_file()

Path("main.py").write_text("import planner, router")
report = linkclash.scan(
    clash,
    sources="main.py",
    python_path=["."],
    env={"A": "b"},
    provided=["libx*"],
    select=["all"],
    ignore=["openmp"],
    exclude=["*/x"],
    baseline=None,
    fail_on="warning",
    arguments=["--jobs", "1"],
)
assert (report.passed, report.complete, report.raw["schema"]) == (False, True, 1)
assert all(finding.severity == "warning" for finding in report.warnings)
assert linkclash.Report.from_json(report.raw, passed=False) == report
assert linkclash.Report(False, True, report.findings, report.components, report.raw).errors == report.errors

finding = report.errors[0]
assert (finding.rule, finding.severity, finding.confidence) == ("soname-collision", "error", "high")
assert (finding.bad_order, finding.safe_order) == (("planner", "router"), ("router", "planner"))
assert sorted(finding.packages) == ["planner", "router"]
assert "solver_presolve" in finding.symbols
assert all((finding.fix, finding.files, finding.fingerprint == finding.raw["fingerprint"]))
assert str(finding) == f"error[soname-collision]: {finding.message}"
assert linkclash.Finding("r", "note", "low", "m", "f", "0", (), (), (), (), ("a",), {}).safe_order == ("a",)

stored = Path(__file__).parents[1]
assert linkclash.scan(clash, baseline=stored / "baselines/sample-soname-collision.json").passed
old = linkclash.run_json("diff", stored / "reports/sample-soname-collision.json", clash, arguments=[])
assert (old[0], old[1]["schema"]) == (0, 1)

component = min(linkclash.inventory(samples / "openmp-linux", arguments=[]), key=lambda each: each.path)
assert (component.package, component.linkage, component.name) == ("fastdot", "shared", component.raw["name"])
assert linkclash.Component.from_json(component.raw).version == component.version

try:
    linkclash.scan("absent")
except linkclash.Error:
    print("passed")

"""Targets that hold many environments."""

import json

from support import ROOT, Venv, scan, wheel

SAMPLES = sorted((ROOT / "sample_wheels/symbol-capture").glob("*.whl"))


def test_the_pythons_of_a_folder_never_mix(tmp_path):
    for name, wheels in {"both": SAMPLES, "first": SAMPLES[:1], "second": SAMPLES[1:]}.items():
        Venv(tmp_path / name).install_wheels(*wheels)
    report = scan(tmp_path)
    [error] = report.errors

    assert len(report.json["environments"]) == 3
    assert all("/both/" in path for path in error["files"])


def wheelhouse(folder, count):
    """Many projects, and as many releases of one more. Its last release overwrites a file of the first project."""
    for number in range(count):
        wheel(folder, f"other{number}", {f"other{number}.py": ""}, tag="py3-none-any")
        files = {"nightly.py": ""} | ({"other0.py": "changed = True\n"} if number == count - 1 else {})
        wheel(folder, "nightly", files, version=f"1.{number:03}", tag="py3-none-any")
    return folder


def test_too_many_releases_are_tried_with_the_wheels_that_they_touch_and_it_is_said(tmp_path):
    few, many = (scan(wheelhouse(tmp_path / str(count), count)) for count in (3, 70))

    assert len(few.of("overwritten-file")) == len(many.of("overwritten-file")) == 1
    assert ["too many to try" in json.dumps(report.json) for report in (few, many)] == [False, True]

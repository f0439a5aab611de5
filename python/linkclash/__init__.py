"""Finds native libraries that will clash in one process, from the files alone.

import linkclash

for finding in linkclash.scan(".venv").errors:
    print(finding, finding.safe_order)
"""

from linkclash._commands import inventory, run_json, scan
from linkclash._program import Error, program
from linkclash._report import Component, Confidence, Finding, Report, Severity, Witness

__all__ = [
    "Component",
    "Confidence",
    "Error",
    "Finding",
    "Report",
    "Severity",
    "Witness",
    "inventory",
    "program",
    "run_json",
    "scan",
]

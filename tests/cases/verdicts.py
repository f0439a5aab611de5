"""What the report of a pinned set must say. Each function raises Miss if it does not."""

import re
from collections.abc import Iterable, Sequence

from cases.case import Miss
from cases.pins import MECHANISMS, Broken, Healthy
from support import Finding, Report

SEVERITIES = ("note", "warning", "error")
MOST_BYSTANDERS = 3  # Other packages that the finding of a clash may name.
MOST_ERRORS = 3  # For one clash.
MOST_WARNINGS = 3  # In a large healthy environment.


def _normal(packages: Iterable[str]) -> set[str]:
    return {re.sub(r"[-_.]+", "-", name).lower() for name in packages}


def _rules(findings: Iterable[Finding]) -> str:
    return ", ".join(sorted({finding["rule"] for finding in findings}))


def _follows(advice: Sequence[str], order: Sequence[str]) -> bool:
    """Whether the top-level packages of `order` first appear in `advice` in that order."""
    wanted = [module.partition(".")[0] for module in order]
    return [top for top in dict.fromkeys(module.partition(".")[0] for module in advice) if top in wanted] == wanted


def findings_of(clash: Broken, report: Report) -> list[Finding]:
    culprits = _normal(clash.packages)
    return [
        finding
        for finding in report.findings
        if finding["rule"] in MECHANISMS[clash.mechanism]
        and SEVERITIES.index(finding["severity"]) >= SEVERITIES.index(clash.least)
        and culprits <= _normal(finding["packages"])
        and len(_normal(finding["packages"]) - culprits) <= MOST_BYSTANDERS
    ]


def _judge_audit(report: Report) -> None:
    if report.status != int(bool(report.errors)):
        raise Miss(f"exit status {report.status} with {len(report.errors)} errors", report)
    if not report.complete:
        raise Miss("the audit is incomplete", report)


def judge_healthy(healthy: Healthy, report: Report) -> None:
    _judge_audit(report)
    if report.errors:
        raise Miss(f"false error: {_rules(report.errors)}", report)
    if healthy.repairs and (stale := findings_of(healthy.repairs, report)):
        raise Miss(f"still reports what was fixed: {_rules(stale)}", report)
    if healthy.name.startswith("healthy-") and len(report.problems) > MOST_WARNINGS:
        raise Miss(f"{len(report.problems)} warnings: {_rules(report.problems)}", report)


def judge_broken(clash: Broken, report: Report) -> None:
    _judge_audit(report)
    found = findings_of(clash, report)
    if not found:
        raise Miss(f"no {clash.least} for the {clash.mechanism} clash of {' and '.join(clash.packages)}", report)
    if unrelated := [error for error in report.errors if not _normal(error["packages"]) & _normal(clash.packages)]:
        raise Miss(f"errors about other packages: {_rules(unrelated)}", report)
    if clash.safe_order:
        if any(_follows(finding["safe_order"], clash.bad_order) for finding in found):
            raise Miss("advises the order that fails", report)
        if not any(
            _follows(finding["safe_order"], clash.safe_order) and _follows(finding["bad_order"], clash.bad_order)
            for finding in found
        ):
            raise Miss(f"does not advise {', '.join(clash.safe_order)}", report)
    if clash.every_order_fails and any(finding["safe_order"] for finding in found):
        raise Miss("advises an order, though every order fails", report)
    if len(report.errors) > MOST_ERRORS:
        raise Miss(f"{len(report.errors)} errors for one clash", report)

"""The JSON report as typed objects. Each keeps its whole JSON object in `raw`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

Severity = Literal["note", "warning", "error"]
Confidence = Literal["low", "medium", "high"]


@dataclass(frozen=True)
class Witness:
    """Why a finding has its severity."""

    conflict: str
    reach: str
    path: tuple[str, ...]
    difference: str


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    confidence: Confidence
    message: str
    fix: str
    fingerprint: str
    packages: tuple[str, ...]
    files: tuple[str, ...]
    symbols: tuple[str, ...]
    bad_order: tuple[str, ...]
    """Modules in an order that goes wrong, first import first."""
    safe_order: tuple[str, ...]
    """Empty when order does not matter, or none is safe."""
    raw: dict[str, Any] = field(repr=False, compare=False)

    @classmethod
    def from_json(cls, raw: dict[str, Any]) -> Finding:
        values = {key: raw[key] for key in ("rule", "severity", "confidence", "message", "fix", "fingerprint")}
        values.update({key: tuple(raw[key]) for key in ("packages", "files", "symbols", "bad_order", "safe_order")})
        return cls(**values, raw=raw)

    @property
    def versions(self) -> dict[str, str]:
        """Of `packages`, where known."""
        return dict(self.raw.get("versions", {}))

    @property
    def witness(self) -> Witness | None:
        raw = self.raw.get("witness")
        return Witness(raw["conflict"], raw["reach"], tuple(raw["path"]), raw["difference"]) if raw else None

    @property
    def former_fingerprints(self) -> tuple[str, ...]:
        return tuple(self.raw.get("former_fingerprints", ()))

    def __str__(self) -> str:
        return f"{self.severity}[{self.rule}]: {self.message}"


@dataclass(frozen=True)
class Component:
    """A known library that a file is (shared) or embeds (static)."""

    name: str
    version: str | None
    linkage: Literal["shared", "static"]
    path: str
    package: str | None
    raw: dict[str, Any] = field(repr=False, compare=False)

    @classmethod
    def from_json(cls, raw: dict[str, Any]) -> Component:
        return cls(raw["name"], raw["version"], raw["linkage"], raw["path"], raw["package"] or None, raw)


@dataclass(frozen=True)
class Report:
    passed: bool
    """The program's verdict: nothing at or above `fail_on`, in an audit that is complete or allowed not to be."""
    complete: bool
    """False when a file that something can load could not be read."""
    findings: tuple[Finding, ...]
    """Most severe first."""
    components: tuple[Component, ...]
    raw: dict[str, Any] = field(repr=False, compare=False)

    @classmethod
    def from_json(cls, raw: dict[str, Any], *, passed: bool) -> Report:
        findings = tuple(map(Finding.from_json, raw["findings"]))
        return cls(passed, raw["complete"], findings, tuple(map(Component.from_json, raw["components"])), raw)

    @property
    def unread(self) -> tuple[str, ...]:
        """The files that could not be read, or were skipped."""
        return tuple(self.raw["unread"])

    @property
    def not_followed(self) -> tuple[str, ...]:
        """One message for each load, import or piece of source that analysis could not follow."""
        return tuple(place["message"] for place in self.raw.get("not_followed", ()))

    @property
    def errors(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity == "error")

    @property
    def warnings(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity == "warning")

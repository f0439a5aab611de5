"""Runs one group to its end, in as many processes as its crashes call for, and replays its reports."""

from __future__ import annotations

import os
import sys
import warnings
from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Literal

import pytest

from linkclash.pytest_plugin.channel import Message
from linkclash.pytest_plugin.child import Child
from linkclash.pytest_plugin.crash import describe_crash
from linkclash.pytest_plugin.plan import Plan


class GroupRun:
    def __init__(self, session: pytest.Session, plan: Plan, index: int, sys_path: list[str]) -> None:
        self._session = session
        self._hook = session.config.hook
        self._plan = plan
        self._group = plan.groups[index]
        self._number = index + 1
        self._sys_path = sys_path
        self._child: Child | None = None
        self._done: set[str] = set()
        self._replayed: set[str] = set()
        self.nodeids: list[str] = []
        self.collection_errors = 0

    def collect(self, *, in_parallel: bool = False) -> None:
        """Leaves a process waiting to run the tests. A file that crashes it is reported and left out."""
        while self._group.files:
            self.close()
            orders = {"number": self._number, "group": asdict(self._group), "done": list(self._done)}
            self._child = Child(self._session.config, self._sys_path, {**orders, "in_parallel": in_parallel})
            current: Message = {"nodeid": "", "path": ""}
            for message in self._child.messages():
                if message["event"] == "collected":
                    self.nodeids = self.nodeids if in_parallel else message["nodeids"]
                    return
                if message["event"] == "collecting":
                    current = message
                else:
                    self._replay_collection(message)
            if self._child.wait() == pytest.ExitCode.USAGE_ERROR:
                raise pytest.UsageError(self._child.last_output().removeprefix("ERROR: "))
            if self._child.wait() == pytest.ExitCode.TESTS_FAILED and self._session.shouldfail:
                break
            self._drop_crashed(self._child, current)
        self.close()

    def skip(self, nodeids: set[str]) -> None:
        self._done |= nodeids
        if nodeids and self._done.issuperset(self.nodeids):
            self.close()

    def run(self, *, in_parallel: bool) -> None:
        if in_parallel and self._child is not None and self.nodeids:
            self.collect(in_parallel=True)
        while self._child is not None and self._run_until_crash(self._child):
            if self._session.shouldfail or self._done.issuperset(self.nodeids):
                break
            self.collect()
        self.close()

    def close(self) -> None:
        if self._child is not None:
            self._child.close()
        self._child = None

    def _drop_crashed(self, child: Child, current: Message) -> None:
        below = [name for name in self._group.files if current["path"] and Path(name).is_relative_to(current["path"])]
        lost = below or list(self._group.files)
        text = describe_crash(child, "while it imported the tests", self._plan, lost)
        nodeid = current["nodeid"] if below else self._nodeid_of(lost[0])
        self._hook.pytest_collectreport(report=pytest.CollectReport(nodeid, "failed", text, []))
        self._group.files = [name for name in self._group.files if name not in lost]
        self._group.others += lost

    def _replay_collection(self, message: Message) -> None:
        # A restarted process collects the same files again.
        key = str(message["data"]["nodeid"] if "data" in message else message)
        if key in self._replayed:
            return
        self._replayed.add(key)
        if message["event"] == "collect_report":
            report = self._report_in(message)
            self.collection_errors += report.failed
            self._hook.pytest_collectreport(report=report)
        elif message["event"] == "deselected":
            self._hook.pytest_deselected(items=[SimpleNamespace(nodeid=nodeid) for nodeid in message["nodeids"]])
        elif message["event"] == "warning":
            self._replay_warning(message)

    def _run_until_crash(self, child: Child) -> bool:
        """Whether a test crashed the process, so that those after it need another."""
        session = self._session
        maxfail = session.config.option.maxfail
        if session.config.getoption("stepwise", False):
            maxfail = session.testsfailed + (2 if session.config.getoption("stepwise_skip", False) else 1)
        child.send("run", maxfail=maxfail - session.testsfailed if maxfail else 0, done=list(self._done))
        running: Message | None = None
        has_been_called = False
        status = None
        for message in child.messages():
            event = message["event"]
            if event == "start":
                running, has_been_called = message, False
                self._start(message["nodeid"], message["location"])
            elif event == "report":
                report = self._report_in(message)
                has_been_called = has_been_called or report.when == "call" or not report.passed
                self._hook.pytest_runtest_logreport(report=report)
            elif event == "finish":
                self._hook.pytest_runtest_logfinish(nodeid=message["nodeid"], location=tuple(message["location"]))
                running = None
            elif event == "warning":
                self._replay_warning(message)
            elif event == "stopped":
                session.shouldstop = message["reason"]
            elif event == "finished":
                status = message["status"]
            if session.config.option.capture != "fd":
                sys.stderr.write(child.new_output())

        if running and status is None:
            file = os.path.realpath(session.config.rootpath / running["nodeid"].partition("::")[0])
            text = describe_crash(child, "during this test", self._plan, [file])
            self._fail(running["nodeid"], running["location"], "teardown" if has_been_called else "call", text)
            return True
        if child.wait() != status:
            self._fail_at_exit(child)
        return False

    def _fail_at_exit(self, child: Child) -> None:
        name = f"exit of process {self._number}"
        file = self._nodeid_of(self._group.files[0])
        self._session.testscollected += 1
        self._start(f"{file}::{name}", [file, None, name])
        text = describe_crash(child, "at exit, after its last test", self._plan, self._group.files)
        self._fail(f"{file}::{name}", [file, None, name], "call", text)

    def _start(self, nodeid: str, location: list[Any]) -> None:
        self._done.add(nodeid)
        self._hook.pytest_runtest_logstart(nodeid=nodeid, location=tuple(location))

    def _fail(self, nodeid: str, location: list[Any], when: Literal["call", "teardown"], text: str) -> None:
        place = (location[0], location[1], location[2])
        self._hook.pytest_runtest_logreport(report=pytest.TestReport(nodeid, place, {}, "failed", text, when))
        if when == "call":
            self._hook.pytest_runtest_logreport(report=pytest.TestReport(nodeid, place, {}, "passed", None, "teardown"))
        self._hook.pytest_runtest_logfinish(nodeid=nodeid, location=place)

    def _report_in(self, message: Message) -> Any:
        data = message["data"]
        data.pop("node", None)  # An xdist worker, which is not of this process.
        for key in ("location", "longrepr"):  # pytest insists on tuples, which JSON lacks.
            if isinstance(data.get(key), list):
                data[key] = tuple(data[key])
        return self._hook.pytest_report_from_serializable(config=self._session.config, data=data)

    def _replay_warning(self, message: Message) -> None:
        # The real class may live in a module that this process must not import.
        category = type(message["category"], (Warning,), {})
        warning = warnings.WarningMessage(message["text"], category, message["file"], message["line"])
        self._hook.pytest_warning_recorded.call_historic(
            kwargs={"warning_message": warning, "when": message["when"], "nodeid": message["nodeid"], "location": None}
        )

    def _nodeid_of(self, file: str) -> str:
        return os.path.relpath(file, self._session.config.rootpath)

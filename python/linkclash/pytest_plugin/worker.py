"""Runs inside a group's process, and passes all that happens there to the controller."""

from __future__ import annotations

import io
import json
import os
import socket
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pytest

from linkclash.pytest_plugin import parallel
from linkclash.pytest_plugin.channel import WORKER_VARIABLE, Channel
from linkclash.pytest_plugin.plan import Group
from linkclash.pytest_plugin.reruns import leave_to_controller


class Worker:
    _config: pytest.Config

    def __init__(self, channel: Channel, orders: dict[str, Any]) -> None:
        self._channel = channel
        self._orders = orders
        self._done = set(orders["done"])
        self._number = orders["number"]
        self.group = Group(**orders["group"])

    @classmethod
    def connect(cls) -> Worker | None:
        """None unless a controller started this process. Processes that the tests start are no workers."""
        descriptor = os.environ.pop(WORKER_VARIABLE, None)
        if descriptor is None:
            return None
        end = socket.socket(fileno=int(descriptor))
        end.set_inheritable(False)
        # pytest is capturing standard error by now, into a file that a crash would take with it.
        socket.send_fds(end, [b"."], [2])
        channel = Channel(end)
        orders = channel.receive()
        return cls(channel, orders) if orders else None

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        self._config = config
        config.option.xmlpath = None
        leave_to_controller(config)
        if coverage := config.pluginmanager.get_plugin("_cov"):  # The controller reports on all groups together.
            coverage.options.cov_report.clear()
            coverage.options.cov_fail_under = 0
        if self._orders["in_parallel"]:
            folder = tempfile.TemporaryDirectory()
            config.add_cleanup(folder.cleanup)
            path = Path(folder.name, "orders.json")
            path.write_text(json.dumps(self._orders), encoding="utf-8")
            os.environ[parallel.ORDERS_VARIABLE] = str(path)
        else:
            parallel.switch_off(config)
        if config.option.basetemp:  # Each process empties its own.
            os.makedirs(config.option.basetemp, exist_ok=True)
            config.option.basetemp = os.path.join(config.option.basetemp, f"process-{self._number}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        reporter = self._config.pluginmanager.get_plugin("terminalreporter")
        if reporter is not None:
            reporter._tw._file = io.StringIO()  # Other plug-ins count on the reporter, so it stays, unheard.

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        self._channel.send("collecting", nodeid=collector.nodeid, path=str(collector.path.resolve()))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._send_report("collect_report", report)

    def pytest_deselected(self, items: Sequence[pytest.Item]) -> None:
        self._channel.send("deselected", nodeids=[item.nodeid for item in items])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        session.items[:] = [item for item in session.items if item.nodeid not in self._done]
        self._channel.send("collected", nodeids=[item.nodeid for item in session.items])
        orders = self._channel.receive()
        if orders is None or orders["event"] != "run":
            return True
        # The controller has weighed the errors of collection, and counts failures across all groups.
        done = set(orders["done"])
        session.items[:] = [item for item in session.items if item.nodeid not in done]
        session.testsfailed = 0
        session.shouldfail = False
        self._config.option.maxfail = orders["maxfail"]
        if scheduler := self._config.pluginmanager.get_plugin("dsession"):
            scheduler.maxfail = orders["maxfail"]
        return None

    def pytest_runtest_logstart(self, nodeid: str, location: tuple[str, int | None, str]) -> None:
        self._channel.send("start", nodeid=nodeid, location=location)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._send_report("report", report)

    def pytest_runtest_logfinish(self, nodeid: str, location: tuple[str, int | None, str]) -> None:
        self._channel.send("finish", nodeid=nodeid, location=location)

    def pytest_warning_recorded(self, warning_message: warnings.WarningMessage, when: str, nodeid: str) -> None:
        if when != "config":  # The controller has met those itself.
            seen = warning_message
            fields = {"text": str(seen.message), "category": seen.category.__name__, "line": seen.lineno}
            self._channel.send("warning", when=when, nodeid=nodeid, file=seen.filename, **fields)

    def pytest_internalerror(self, excrepr: object) -> None:
        self._channel.send("stopped", reason=str(excrepr))

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._channel.send("stopped", reason=excinfo.exconly())

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, exitstatus: int) -> None:
        self._channel.send("finished", status=int(exitstatus))

    def _send_report(self, event: str, report: pytest.TestReport | pytest.CollectReport) -> None:
        self._channel.send(
            event, data=self._config.hook.pytest_report_to_serializable(config=self._config, report=report)
        )

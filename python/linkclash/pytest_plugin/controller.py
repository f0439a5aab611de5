"""Takes the place of pytest's collection and test loop when the files need more than one process."""

from __future__ import annotations

import sys

import pytest

from linkclash.pytest_plugin import parallel
from linkclash.pytest_plugin.group_run import GroupRun
from linkclash.pytest_plugin.plan import Plan
from linkclash.pytest_plugin.reruns import tests_to_skip
from linkclash.pytest_plugin.text import counted


class Controller:
    def __init__(self, config: pytest.Config, plan: Plan) -> None:
        options = config.known_args_namespace
        if getattr(options, "usepdb", False) or getattr(options, "trace", False):
            raise pytest.UsageError("--linkclash runs these tests in other processes, so debug one file without it")
        self._plan = plan
        self._sys_path = list(sys.path)
        self._runs: list[GroupRun] = []
        self._is_parallel = False

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        self._is_parallel = parallel.switch_off(config)

    def pytest_report_header(self) -> str:
        count = len(self._plan.groups)
        return f"linkclash: native libraries clash, so the tests run in {count} process{'es' if count > 1 else ''}"

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool:
        self._runs = [GroupRun(session, self._plan, index, self._sys_path) for index in range(len(self._plan.groups))]
        for run in self._runs:
            if not session.shouldfail:
                run.collect()
        nodeids = [nodeid for run in self._runs for nodeid in run.nodeids]
        skipped = tests_to_skip(session.config, nodeids)
        for run in self._runs:
            run.skip(skipped)
        nodeids = [nodeid for nodeid in nodeids if nodeid not in skipped]
        session.testscollected = len(nodeids)
        reporter = session.config.pluginmanager.get_plugin("terminalreporter")
        if reporter is not None and session.config.option.collectonly:
            reporter.write_line("\n".join(nodeids))
            reporter._numcollected = len(nodeids)  # Its closing line counts these.
        elif reporter is not None and session.config.option.verbose >= 0:
            reporter.write_line(f"collected {counted(len(nodeids), 'item')}")
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        errors = sum(run.collection_errors for run in self._runs)
        if errors and not session.config.option.continue_on_collection_errors:
            raise session.Interrupted(f"{counted(errors, 'error')} during collection")
        for run in [] if session.config.option.collectonly else self._runs:
            if not session.shouldfail:
                run.run(in_parallel=self._is_parallel)
            if session.shouldfail:
                raise session.Failed(session.shouldfail)
            if session.shouldstop:
                raise session.Interrupted(session.shouldstop)
        return True

    def pytest_unconfigure(self) -> None:
        for run in self._runs:
            run.close()

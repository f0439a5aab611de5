"""Says what the plan could not take into account, so that an incomplete audit never looks clean."""

from __future__ import annotations

import pytest

from linkclash.pytest_plugin.plan import Plan
from linkclash.pytest_plugin.text import counted, printable


class Unchecked:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    def _fails_the_run(self, config: pytest.Config) -> bool:
        return self._plan.is_incomplete and not config.option.linkclash_allow_incomplete

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if session.exitstatus == pytest.ExitCode.OK and self._fails_the_run(session.config):
            session.exitstatus = pytest.ExitCode.INTERRUPTED  # 2, which is linkclash's status for this too.

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
        unread, places = self._plan.unread, self._plan.not_followed
        lines = [f"could not read {path}" for path in unread]
        lines += [f"not followed: {place}" for place in places if config.option.verbose > 0]
        lines.append(
            f"not checked: {counted(len(unread), 'file')} unread, {counted(len(places), 'place')} not followed"
        )
        if self._fails_the_run(config):
            lines.append("the audit is incomplete, which fails the run unless --linkclash-allow-incomplete is given")
        for line in lines:
            terminalreporter.write_line(f"linkclash: {printable(line)}", yellow=True)

"""Fixtures for every test. The rest of the toolkit is imported from `support`."""

import os
from pathlib import Path

import pytest

from support import Venv
from support.index import serve

# It builds the wheel, so it runs only when it is named.
collect_ignore = ["package/test_installs.py"]


def pytest_sessionfinish(session: pytest.Session) -> None:
    """Where every tool should be installed, a skip means that something went untested."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("LINKCLASH_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped, which LINKCLASH_NO_SKIPS forbids.", red=True)
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


@pytest.fixture
def venv(tmp_path: Path) -> Venv:
    """An empty virtual environment in tmp_path/venv."""
    return Venv(tmp_path / "venv")


@pytest.fixture(scope="session")
def index(tmp_path_factory):
    """A package index on this machine, with releases that really clash."""
    with serve(tmp_path_factory.mktemp("index")) as served:
        yield served

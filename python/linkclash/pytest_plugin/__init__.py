"""`pytest --linkclash`: test files whose native libraries clash run in separate processes, under one report."""

from __future__ import annotations

import pytest

from linkclash.pytest_plugin.controller import Controller
from linkclash.pytest_plugin.parallel import ParallelWorker
from linkclash.pytest_plugin.plan import make_plan
from linkclash.pytest_plugin.selection import Selection, load_conftests_of
from linkclash.pytest_plugin.unchecked import Unchecked
from linkclash.pytest_plugin.worker import Worker


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("linkclash")
    group.addoption(
        "--linkclash",
        action="store_true",
        help="keep test files whose native libraries clash in separate processes, or import them in a safe order",
    )
    group.addoption(
        "--linkclash-allow-incomplete",
        action="store_true",
        help="pass although linkclash could not read some files of the environment",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """The plan is made this early because conftest.py files can clash too."""
    plugins = early_config.pluginmanager
    if worker := Worker.connect():
        plugins.register(worker, "linkclash-worker")
        plugins.register(Selection(early_config, worker.group), "linkclash-selection")
    elif node := ParallelWorker.connect():
        plugins.register(node, "linkclash-worker")
        plugins.register(Selection(early_config, node.group), "linkclash-selection")
    elif getattr(early_config.known_args_namespace, "linkclash", False):
        plan = make_plan(early_config)
        if plan.unread or plan.not_followed:
            plugins.register(Unchecked(plan), "linkclash-unchecked")
        if plan.needs_workers:
            load_conftests_of(early_config, plan.groups[0])
            plugins.register(Controller(early_config, plan), "linkclash-controller")
        elif plan.groups and plan.groups[0].order_matters:
            plugins.register(Selection(early_config, plan.groups[0]), "linkclash-selection")

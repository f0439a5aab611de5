"""pytest-xdist. The groups run one after another, and each has workers of its own, which import only its files."""

from __future__ import annotations

import json
import os
from pathlib import Path

import pytest

from linkclash.pytest_plugin.plan import Group
from linkclash.pytest_plugin.reruns import leave_to_controller

ORDERS_VARIABLE = "LINKCLASH_PYTEST_ORDERS"


def switch_off(config: pytest.Config) -> bool:
    """Whether it was on."""
    was_on = bool(getattr(config.option, "tx", None)) and config.option.dist != "no"
    if was_on:
        config.option.dist, config.option.tx, config.option.numprocesses = "no", [], 0
    return was_on


class ParallelWorker:
    def __init__(self, group: Group, done: set[str]) -> None:
        self.group = group
        self._done = done

    @classmethod
    def connect(cls) -> ParallelWorker | None:
        """None unless this is an xdist worker of one group."""
        path = os.environ.pop(ORDERS_VARIABLE, None) if "PYTEST_XDIST_WORKER" in os.environ else None
        if path is None:
            return None
        orders = json.loads(Path(path).read_text(encoding="utf-8"))
        return cls(Group(**orders["group"]), set(orders["done"]))

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        leave_to_controller(config)

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if item.nodeid not in self._done]

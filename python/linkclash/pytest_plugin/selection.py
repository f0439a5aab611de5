"""Holds one process to one group: its conftest.py files, its test files, and their order."""

from __future__ import annotations

import importlib
from pathlib import Path

import pytest

from linkclash.pytest_plugin.plan import Group, path_of


def load_conftests_of(config: pytest.Config, group: Group) -> None:
    """Before collection, pytest imports the conftest.py files above each of these arguments."""
    if group.others and group.files:
        config.known_args_namespace.file_or_dir = list(group.files)


class Selection:
    def __init__(self, config: pytest.Config, group: Group) -> None:
        self._group = group
        self._own = {path for name in group.files for path in (Path(name), *Path(name).parents)}
        self._foreign = {path for name in group.others for path in (Path(name), *Path(name).parents)}
        load_conftests_of(config, group)
        try:
            for module in group.import_first:
                importlib.import_module(module)
        except Exception:  # Whatever a package raises. The group's own order of files is safe without it.
            group.import_first = []

    def _is_left_out(self, path: Path) -> bool:
        return path not in self._own and (path in self._foreign or not self._group.takes_the_rest)

    def pytest_report_header(self) -> list[str]:
        early = ", ".join(self._group.import_first)
        return [f"linkclash: imported {early} first" if early else "linkclash: collecting the files in a safe order"]

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return self._is_left_out(collection_path.resolve()) or None

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        # What is named outright is collected without asking pytest_ignore_collect.
        config = session.config
        config.args[:] = [argument for argument in config.args if not self._is_left_out(path_of(config, argument))]
        if self._group.order_matters and not self._group.import_first:
            config.args[:] = [
                argument for name in self._group.files for argument in _arguments_for(session, Path(name))
            ]


def _arguments_for(session: pytest.Session, file: Path) -> list[str]:
    config = session.config
    named = [argument for argument in config.args if path_of(config, argument) == file]
    if named or session.gethookproxy(file.parent).pytest_ignore_collect(collection_path=file, config=config):
        return named
    return [str(file)]

"""Fixtures for every test. The rest of the toolkit is imported from `support`."""

from pathlib import Path

import pytest

from support import Venv


@pytest.fixture
def venv(tmp_path: Path) -> Venv:
    """An empty virtual environment in tmp_path/venv."""
    return Venv(tmp_path / "venv")

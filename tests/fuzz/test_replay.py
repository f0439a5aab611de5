"""Each fuzz target takes its seeds, and every input that once made it fail."""

from pathlib import Path

import pytest

from fuzz.seeds import MAKERS, write_seeds
from support import program, run

FOUND = Path(__file__).parent / "found"


def replay(name, inputs):
    result = run(program().parent / "tests" / "fuzzer", *inputs, env={"LINKCLASH_FUZZ": name}, timeout=60)
    assert (result.status, result.stderr.count("Running: ")) == (0, len(inputs)), result


@pytest.mark.parametrize("name", MAKERS)
def test_seeds(tmp_path, name):
    replay(name, write_seeds(name, tmp_path))


@pytest.mark.parametrize("path", sorted(FOUND.glob("*/*")), ids=lambda path: f"{path.parent.name}/{path.name}")
def test_an_input_that_once_failed(path):
    replay(path.parent.name, [path])

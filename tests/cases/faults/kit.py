"""A fault is a small input on which linkclash has been wrong. Its function raises Miss if that is still so."""

import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from cases.case import Bench, Case, Miss
from cases.programs import expect_failure
from support import ROOT, Result, Venv, program, run
from support.tools import Argument

SAMPLES = ROOT / "sample_wheels"
type Check = Callable[[Bench], None]


class Faults(list[Case]):
    """One group of them."""

    def __init__(self, group: str, *, quick: bool = True) -> None:
        super().__init__()
        self._group = group
        self._quick = quick

    def add(self, check: Check) -> Check:
        self.append(Case(check.__name__.replace("_", "-"), self._group, check, self._quick))
        return check


def audit(command: str, *arguments: Argument, **options: Any) -> Result:
    return run(program(), command, "--no-config", *arguments, **options)


def expect_status(status: int, result: Result) -> None:
    if result.status != status:
        raise Miss(f"exit status {result.status}, where {status} is right", result)


def expect_all(verdicts: Mapping[str, bool]) -> None:
    if wrong := [name for name, is_right in verdicts.items() if not is_right]:
        raise Miss(f"wrong for {', '.join(wrong)}")


def unpack(folder: Path, sample: str = "symbol-capture") -> Path:
    """With the default sample, `import jitter, shader` aborts."""
    for path in (SAMPLES / sample).glob("*.whl"):
        with zipfile.ZipFile(path) as archive:
            archive.extractall(folder)
    return folder


def expect_abort(venv: Venv, code: str = "import jitter, shader") -> None:
    expect_failure(venv.run(code), r"status -6\n")


def opener(library: str, mode: str = "LOCAL") -> str:
    """Python that opens a library beside it, as `library`."""
    return f"import ctypes, os\nlibrary = ctypes.CDLL(os.path.dirname(__file__) + '/{library}', ctypes.RTLD_{mode})\n"

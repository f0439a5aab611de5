"""What every kind of case has in common."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from cases.store import Store


class Miss(Exception):
    """linkclash is wrong. The reason goes into the list of known misses, and the detail only to the terminal."""

    def __init__(self, reason: str, detail: object = "") -> None:
        super().__init__(reason)
        self.detail = str(detail)


class NotReproduced(Exception):
    """The real program did not do what the case says, so the case cannot judge linkclash."""


@dataclass(frozen=True)
class Bench:
    """What a case works with."""

    folder: Path  # Empty, and deleted afterwards.
    store: Store
    reproduce: bool  # Whether to check that pinned wheels still fail and work as recorded.


@dataclass(frozen=True)
class Case:
    name: str
    group: str  # Its row in the table of results.
    check: Callable[[Bench], None]  # Returns if the case holds.
    quick: bool = False  # CI runs it.

    @property
    def family(self) -> str:
        """A clash and its repair share their downloads."""
        return self.name.removesuffix("-fixed")

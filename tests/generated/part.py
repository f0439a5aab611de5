"""One facility of the generated library, with the code that uses it."""

from dataclasses import dataclass
from typing import Literal

type Change = Literal["behaviour", "layout", "addition"]


@dataclass(frozen=True)
class Part:
    """In the texts, `@word` is a name of the library and `$user` is the name of the package that uses it.

    `$changed` is 1 in a release that has this part's change, and `$tidied` is 1 in any later release. Tidying alters
    no result. `use` is the body of a function that returns 0 if the library did as its header promised. It relies on
    no other call, so that one call cannot hide the failure of another.
    """

    name: str
    header: str
    source: str
    use: str
    user_globals: str = ""
    change: Change | None = None
    # When memory may be misused without a visible failure: if different releases meet, or if any two copies do.
    unsafe: Literal["never", "across releases", "across copies"] = "never"

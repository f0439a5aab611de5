"""Where the native program is."""

import os


class Error(Exception):
    """No audit could be done. The message gives the cause."""


def program() -> str:
    """The program that LINKCLASH names, or else the one in this package."""
    path = os.environ.get("LINKCLASH") or os.path.join(os.path.dirname(__file__), "bin", "linkclash")
    if not os.path.isfile(path):
        raise Error(f"{path} does not exist: install the linkclash wheel, or set LINKCLASH to a built program")
    return os.path.abspath(path)

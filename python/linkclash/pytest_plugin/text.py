"""Names from an environment can hold any characters, and pytest's output is often a CI log."""

from __future__ import annotations


def printable(text: str) -> str:
    """One line in which a terminal or a CI runner finds nothing to obey. Put words of your own before it."""
    line = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
    return line.replace("##[", r"##\x5b").replace("##vso[", r"##vso\x5b")

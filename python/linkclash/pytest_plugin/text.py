"""Text for pytest's output, which is often a CI log. Names from an environment can hold any characters."""

from __future__ import annotations


def printable(text: str) -> str:
    """One line in which a terminal or a CI runner finds nothing to obey. It must not start a line: "::" stays."""
    line = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
    return line.replace("##[", r"##\x5b").replace("##vso[", r"##vso\x5b")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"

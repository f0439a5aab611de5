"""The dependency graph, through `graph`, `tree` and `why`."""

import re

import pytest

from support import elf, linkclash


@pytest.fixture(scope="module")
def diamond(tmp_path_factory):
    """The program needs left and right, and both need the base. Only its RPATH leads to any of them."""
    folder = tmp_path_factory.mktemp("diamond")
    gone = elf.shared(tmp_path_factory.mktemp("elsewhere") / "libgone.so")
    base = elf.shared(folder / "lib/libbase-0a1b2c3d.so.1.2", needs=[gone])
    sides = [elf.shared(folder / f"lib/lib{name}.so", needs=[base]) for name in ("left", "right")]
    elf.executable(folder / "program", needs=[*sides, base], rpath="$ORIGIN/lib")
    return folder


def chains(*arguments):
    blocks = linkclash("why", *arguments).stdout.strip().split("\n\n")
    return [re.findall(r"^(?:\s*└── (?:lib)?)?([a-z]+)", block, re.MULTILINE) for block in blocks]


def test_a_need_that_only_a_parents_rpath_finds_is_inherited(diamond):
    graph = linkclash("graph", "--format", "json", diamond).json
    (left,) = [item for item in graph["objects"] if item["path"].endswith("libleft.so")]
    assert left["needs"][0]["path"] is None
    assert [need["path"] for need in left["inherited"]] == [str(diamond / "lib/libbase-0a1b2c3d.so.1.2")]
    assert graph["cycles"] == []


@pytest.mark.parametrize("name", ["base", "libbase", "libbase.so.1", "libbase-0a1b2c3d.so.1.2", "lib/libb*"])
def test_why_gives_every_chain_shortest_first(diamond, name):
    assert chains(name, diamond) == [["program", "base"], ["program", "left", "base"], ["program", "right", "base"]]


def test_why_reaches_a_missing_library_and_keeps_to_its_limit(diamond):
    assert chains("libgone", diamond, "--limit", "1") == [["program", "base", "gone"], []]
    assert linkclash("why", "libbas", diamond).status == 1


def test_a_tree_expands_each_library_once(diamond):
    text = linkclash("tree", diamond / "program").stdout
    assert text.count("libgone.so  not found") == 1
    assert text.count("── libbase") == 3


def test_a_cycle_is_listed_once_and_ends_each_walk(tmp_path):
    a = elf.shared(tmp_path / "liba.so")
    b = elf.shared(tmp_path / "libb.so", needs=[a], runpath="$ORIGIN")
    c = elf.shared(tmp_path / "libc2.so", needs=[b], runpath="$ORIGIN")
    elf.shared(a, needs=[c], runpath="$ORIGIN")

    assert linkclash("graph", "--format", "json", tmp_path).json["cycles"] == [[str(a), str(c), str(b)]]
    assert len(chains("liba", tmp_path)) == 1
    assert linkclash("tree", a).stdout.count("── liba.so") == 1

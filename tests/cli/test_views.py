"""The commands that show a target without judging it."""

import re

import pytest

from report.targets import CLASH, HEALTHY, SAMPLES, hostile, incomplete, zlib
from support import call, elf, linkclash, wheel


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    """libtop needs libmiddle, which needs libleaf, and a library that is gone."""
    folder = tmp_path_factory.mktemp("tree")
    bare = {"runpath": "$ORIGIN", "flags": ["-nostdlib"]}
    gone = elf.shared(tmp_path_factory.mktemp("elsewhere") / "libgone.so", **bare)
    middle = elf.shared(folder / "libmiddle.so", needs=[elf.shared(folder / "libleaf.so", **bare)], **bare)
    elf.shared(folder / "libtop.so", needs=[middle, gone], **bare)
    return folder


def test_tree_says_how_each_need_was_found_or_where_it_was_sought(tree):
    result = linkclash("tree", tree, "--file", "libtop")
    lines = result.stdout.splitlines()
    assert lines[0] == str(tree / "libtop.so")
    assert lines[1].startswith("├── libmiddle.so") and "RUNPATH" in lines[1]
    assert lines[2].startswith("│   └── libleaf.so")
    assert lines[3] == "└── libgone.so  not found"
    assert lines[4].startswith(f"    tried {tree}")


def test_a_miss_lists_each_place_once_and_only_so_many(tmp_path):
    gone = elf.shared(tmp_path / "built" / "libgone.so")
    folders = [f"/absent/{n}" for n in range(1000) for _ in range(2)]
    top = elf.shared(tmp_path / "libtop.so", needs=[gone], runpath=":".join(folders))
    tried = re.findall(r"tried (.*)", linkclash("tree", top).stdout)
    assert tried[:-1] == folders[:512:2]
    assert re.fullmatch(r"7\d\d more places", tried[-1])


def test_tree_shows_libc_only_as_a_direct_need_unless_verbose(tmp_path):
    inner = elf.shared(tmp_path / "libinner.so", needs=["-lc"])
    outer = elf.shared(tmp_path / "libouter.so", needs=[inner, "-lc"], runpath="$ORIGIN")
    assert [line.split(" =>")[0].split("  [")[0] for line in linkclash("tree", outer).stdout.splitlines()[1:]] == [
        "├── libinner.so",
        "└── libc.so.6",
    ]
    assert "│   └── libc.so.6" in linkclash("tree", outer, "--verbose").stdout


def test_why_follows_the_chain_down(tree):
    result = linkclash("why", "leaf", tree)
    assert re.findall(r"^[ └─]*(lib\w+)", result.stdout, re.MULTILINE) == ["libtop", "libmiddle", "libleaf"]
    assert (result.status, linkclash("why", "libother", tree).status) == (0, 1)


@pytest.mark.parametrize(("name", "arrow"), [("dot", "->"), ("mermaid", "-->")])
def test_a_drawing_has_the_edges_of_the_json(tree, name, arrow):
    text = linkclash("graph", tree, "--format", name).stdout
    labels = dict(re.findall(r'(n\d+) ?\[(?:label=)?"([^" ]+)', text))
    drawn = {(labels[a], labels[b]) for a, b in re.findall(rf"(n\d+) {arrow} (n\d+)", text)}
    objects = linkclash("graph", tree).json["objects"]
    assert drawn == {(one["path"].split("/")[-1], need["name"]) for one in objects for need in one["needs"]}
    assert len(drawn) == 3 and "libgone.so (not found)" in text


def test_hostile_names_stay_text_in_every_view(tmp_path):
    target = hostile(tmp_path)
    for arguments in (["tree"], ["why", "libx*"], ["graph"], ["graph", "-f", "dot"], ["graph", "-f", "mermaid"]):
        text = linkclash(*arguments, target).stdout
        assert "forged" in text and not re.search(r"[\r\x1b]|##\[|^\s*::", text, re.MULTILINE), arguments
    assert "<script>" not in linkclash("graph", "-f", "mermaid", target).stdout
    assert "&lt;script&gt;" in call("dot", "-Tsvg", stdin=linkclash("graph", "-f", "dot", target).stdout)


@pytest.mark.parametrize("command", [["tree"], ["graph"], ["inventory"], ["order"], ["why", "libc"]])
def test_a_view_warns_of_what_it_could_not_read(tmp_path, command):
    assert re.search(r"^warning: cannot read .*torn/_core\.so: ", linkclash(*command, incomplete(tmp_path)).stderr)


def test_inventory(tmp_path):
    target = wheel(tmp_path, "My_Codec", {"codec/libcodec.so": zlib(tmp_path / "libcodec.so", "1.3.1")}, version="2.0")
    row = linkclash("inventory", target).stdout.splitlines()[1]
    assert re.split("  +", row) == ["zlib", "1.3.1", "static, exported", "My_Codec", "codec/libcodec.so"]
    bill = linkclash("inventory", target, "--format", "cyclonedx").json
    purls = {component["bom-ref"]: component["purl"] for component in bill["components"]}
    held = {purls[entry["ref"]]: [purls[ref] for ref in entry["dependsOn"]] for entry in bill["dependencies"]}
    assert held == {"pkg:pypi/my-codec@2.0": ["pkg:generic/zlib@1.3.1"]}


def test_simulate_says_where_files_came_from_and_what_is_not_loaded(tmp_path):
    source = """\
        import ctypes, os, sys
        here = os.path.dirname(__file__)
        ctypes.CDLL(os.path.join(here, "libnow.so"), ctypes.RTLD_GLOBAL)
        ctypes.CDLL(sys.argv[1])
        def start():
            ctypes.CDLL(os.path.join(here, "liblater.so"))
    """
    files = {f"alpha/{name}": elf.shared(tmp_path / name) for name in ("libnow.so", "liblater.so")}
    target = wheel(tmp_path, "alpha", {"alpha/__init__.py": source, **files})
    text = linkclash("simulate", target, "--import", "alpha").stdout
    assert re.search(r"import alpha\n  global +alpha/libnow.so +opened by alpha/__init__.py:3\n", text)
    assert re.search(r"Possible later.*\n  alpha/liblater.so +alpha/__init__.py:6", text)
    assert re.search(r"Unresolved.*\n  .* alpha/__init__.py:4", text)
    (loaded,) = linkclash("simulate", target, "--import=alpha", "--format=json").json["objects"]
    assert loaded["path"].endswith(".whl!alpha/libnow.so") and loaded["global"]


def test_simulate_shows_the_load_that_fails():
    assert "undefined symbol" in linkclash("simulate", CLASH, "--import=planner,router").stdout
    assert "Loads that fail" not in linkclash("simulate", CLASH, "--import=router", "--import=planner").stdout


def test_the_environment_is_the_one_with_the_modules_or_the_one_named():
    def used(*arguments):
        return linkclash("simulate", SAMPLES, "--format=json", *arguments).json["environment"]

    assert "symbol-capture" in used("--import=jitter")
    assert "soname-collision" in used("--import=planner", "--environment=soname")


def test_order_prints_the_imports_or_fails():
    safe = linkclash("order", CLASH, "--import=planner,router")
    assert safe.status == 0 and safe.stdout.startswith("import router\nimport planner\n")
    assert linkclash("order", HEALTHY).stdout == "Any import order is safe.\n"
    none = linkclash("order", SAMPLES / "openmp-linux", "--import=fastdot,fastsum")
    assert none.status == 1 and "No import order is safe" in none.stdout and "openmp-duplicate-runtime" in none.stdout


def test_every_rule_is_listed_and_explained():
    listing = linkclash("rules").stdout
    rules = linkclash("rules", "--format=json").json["rules"]
    assert all(re.search(f"^  {rule['id']} +{rule['severity']} ", listing, re.MULTILINE) for rule in rules)
    words = " ".join(linkclash("explain", rules[0]["id"].upper()).stdout.split())
    assert " ".join(rules[0]["explanation"].split()) in words and " ".join(rules[0]["fix"].split()) in words

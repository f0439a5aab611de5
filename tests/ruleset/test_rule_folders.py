"""--rules DIR, and the examples in docs/example-rules."""

import pytest

from support import ROOT, elf, linkclash, write

SOURCE = 'const char* widget_version(void) { return "2.7.1"; } int widget_open(void) { return 0; }'


def example():
    return (ROOT / "docs/example-rules/library.toml").read_text()


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("libraries/widget.toml", str.encode),
        ("widget.toml", str.encode),
        ("libraries/Widget.TOML", lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")),
    ],
)
def test_a_folder_teaches_a_library(tmp_path, name, saved):
    library = elf.shared(tmp_path / "libwidget.so.2", SOURCE)
    write(tmp_path / "rules" / name, saved(example()))
    write(tmp_path / "rules" / "._widget.toml", b"\0\5\26\7")

    result = linkclash("inventory", "--format", "json", "--rules", "rules", library, cwd=tmp_path)

    assert [(c["name"], c["version"], c["linkage"]) for c in result.json["components"]] == [
        ("widget", "2.7.1", "shared")
    ]


def test_a_file_replaces_the_built_in_one_of_its_name(tmp_path):
    text = (ROOT / "rules" / "checks" / "double-initialization.toml").read_text()
    write(tmp_path / "checks" / "mine.toml", text.replace("-Bsymbolic-functions does not help", "Ask the build team"))

    assert "Ask the build team" in " ".join(
        linkclash("explain", "double-initialization", "--rules", tmp_path).stdout.split()
    )


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("libraries/x.toml", 'name = "x"\nmarker = ["x"]', "x.toml:2: unknown key 'marker'; did you mean 'markers'?"),
        ("hints/x.toml", "[[module]]\nmodule = 1", "x.toml:2: 'module' must be text in quotes"),
        ("checks/x.toml", 'id = "x\n', "x.toml:1: not valid TOML"),
        ("notes.txt", "", "no .toml file"),
    ],
)
def test_a_bad_folder_is_refused(tmp_path, name, text, message):
    write(tmp_path / name, text)

    result = linkclash("rules", "--rules", tmp_path)

    assert result.status == 2
    assert message in result.stderr

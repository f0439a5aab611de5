"""Users' own rules: each fires, and has a near miss."""

import pytest

from report.targets import zlib
from support import elf, scan, wheel, write


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    """alpha ships zlib 1.2.11; beta embeds 1.3.1, and needs a library from elsewhere."""
    built = tmp_path_factory.mktemp("built")
    outside = elf.shared(built / "libvendor.so.2")
    code = elf.shared(
        built / "libcode.so", "namespace inner { int secret(int) { return 1; } }", cc="g++", needs=[outside]
    )
    wheel(built / "dist", "alpha", {"alpha/libz-0123abcd.so.1": zlib(built / "libz-0123abcd.so.1", "1.2.11")})
    wheel(built / "dist", "Beta", {"beta/libb.so": zlib(built / "libb.so", "1.3.1"), "beta/libcode.so": code})
    return built / "dist"


@pytest.mark.parametrize(
    ("rule", "keys", "packages"),
    [
        ("forbidden-library", 'library = "ZLIB"', [["Beta"], ["alpha"]]),
        ("forbidden-library", 'library = "zlib"\npackage = "beta"', [["Beta"]]),
        ("forbidden-library", 'library = "libvendor.so*"', [["Beta"]]),
        ("forbidden-library", 'library = ["zstd", "libother*"]', []),
        ("multiple-copies", 'library = "zlib"', [["Beta", "alpha"]]),
        ("multiple-copies", 'library = "zlib"\npath = "alpha"', []),
        ("library-version", 'library = "zlib"\nversion = ">=1.2.12"', [["alpha"]]),
        ("library-version", 'library = "zlib"\nversion = ">=1.2.9, <2"', []),
        ("forbidden-export", 'symbol = "inner::secret"', [["Beta"]]),
        ("forbidden-export", 'symbol = "inflate*"\npackage = "alpha"', [["alpha"]]),
        ("forbidden-export", 'symbol = ["secret", "__cxa_finalize"]', []),
        ("incompatible-libraries", 'library = ["libz-*", "libvendor*"]', [["Beta", "alpha"]]),
        ("incompatible-libraries", 'library = ["zlib", "zstd"]', []),
    ],
)
def test_a_demand(wheels, tmp_path, rule, keys, packages):
    write(tmp_path / "linkclash.toml", f'[[policy]]\nrule = "{rule}"\n{keys}')
    report = scan(wheels, "--select=policy", cwd=tmp_path)
    assert sorted(sorted(finding["packages"]) for finding in report.of(rule)) == packages
    assert report.status == bool(packages)


def test_a_finding_has_the_policys_line_reason_and_severity(wheels, tmp_path):
    config = '# Ours\n[[policy]]\nrule = "multiple-copies"\nlibrary = "zlib"\nseverity = "warning"\nreason = "Size."'
    path = write(tmp_path / "linkclash.toml", config)
    finding = scan(wheels, cwd=tmp_path).one("multiple-copies")
    assert finding["severity"] == "warning"
    assert finding["location"] == {"file": str(path), "line": 2}
    assert finding["details"] == [{"label": "reason", "text": "Size."}]


def test_a_version_that_cannot_be_read_neither_passes_nor_fails(wheels, tmp_path):
    write(tmp_path / "linkclash.toml", '[[policy]]\nrule = "library-version"\nlibrary = "libcode.so"\nversion = ">=1"')
    assert scan(wheels, cwd=tmp_path).one("library-version")["severity"] == "warning"

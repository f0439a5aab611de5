import pytest

from check.packages import LOADS_LOCALLY
from support import install, macho, scan

STATE = "namespace proto { inline long& state() { static long value; return value; } long use() { return state(); } }"


def package(tmp_path, name, functions, flags=()):
    source = STATE + "".join(f"namespace proto {{ void call{number}() {{}} }}" for number in functions)
    source += 'extern "C" int getppid(); static int work() { return getppid() ? proto::use() : 0; }'
    core = macho.extension(tmp_path / name / "_core.so", source, functions=["work"], language="c++", flags=flags)
    files = {f"{name}/__init__.py": LOADS_LOCALLY, f"{name}/_core.so": core}
    return install(tmp_path / "site-packages", name, files, tag="cp312-cp312-macosx_11_0_arm64")


@pytest.mark.parametrize(
    ("functions", "severity"), [(range(10, 30), "warning"), (range(40), "note")], ids=["two releases", "more of one"]
)
def test_shared_state_of_copies_with_other_names_is_indicated(tmp_path, functions, severity):
    package(tmp_path, "alpha", range(20))
    finding = scan(package(tmp_path, "beta", functions)).one("weak-coalescing")

    assert (finding["severity"], sorted(finding["packages"])) == (severity, ["alpha", "beta"])
    assert "__ZZN5proto5stateEvE5value" in finding["symbols"] and finding["safe_order"] == []


def test_a_hidden_copy_shares_nothing(tmp_path):
    package(tmp_path, "alpha", range(20))

    assert scan(package(tmp_path, "beta", range(10, 30), ["-fvisibility=hidden"])).of("weak-coalescing") == []

"""`cmake --install`, and a project that uses what it installs."""

import re

import pytest

from support import ROOT, TOOLCHAIN, call, program, run, write_files

CMAKE = TOOLCHAIN / "bin/cmake"
CTEST = TOOLCHAIN / "bin/ctest"
SAMPLES = ROOT / "sample_wheels"
PROJECT = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.25)
        project(user CXX)
        find_package(linkclash REQUIRED)
        add_executable(user user.cpp)
        target_link_libraries(user PRIVATE linkclash::linkclash)
        add_library(plain SHARED plain.cpp)
        enable_testing()
        linkclash_add_test(NAME target TARGETS plain)
        linkclash_add_test(NAME clash PATHS ${SAMPLES}/soname-collision ARGS --format concise)
    """,
    "plain.cpp": "int plain() { return 0; }",
    "user.cpp": """
        #include <cstdio>
        #include <linkclash/linkclash.hpp>
        #include <stdexcept>

        int main(int, char** argv) try {
          linkclash::Options options;
          options.targets = {argv[1]};
          std::puts(linkclash::to_json(linkclash::scan(options)).c_str());
        } catch (const std::runtime_error& error) {
          std::puts(error.what());
          return 3;
        }
    """,
}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    if not any(program().parent.glob("liblinkclash.*")):
        pytest.skip("needs the library, which ./dev build all makes")
    prefix = tmp_path_factory.mktemp("prefix")
    call(CMAKE, "--install", program().parent, "--prefix", prefix)
    return prefix


@pytest.fixture(scope="module")
def user_build(prefix, tmp_path_factory):
    source = write_files(tmp_path_factory.mktemp("user"), PROJECT)
    cache = (program().parent / "CMakeCache.txt").read_text()
    same_tools = re.findall(r"^CMAKE_(?:CXX_COMPILER|CXX_FLAGS|MAKE_PROGRAM|EXE_LINKER_FLAGS):.*", cache, re.MULTILINE)
    settings = [f"-D{setting}" for setting in [*same_tools, f"CMAKE_PREFIX_PATH={prefix}", f"SAMPLES={SAMPLES}"]]
    call(CMAKE, "-G", "Ninja", "-S", source, "-B", source / "build", *settings)
    call(CMAKE, "--build", source / "build")
    return source / "build"


def test_only_the_public_header_is_installed(prefix):
    assert [path.name for path in prefix.rglob("*.hpp")] == ["linkclash.hpp"]


@pytest.mark.parametrize(
    "path",
    [
        "man/man1/linkclash.1",
        "bash-completion/completions/linkclash",
        "zsh/site-functions/_linkclash",
        "fish/vendor_completions.d/linkclash.fish",
    ],
)
def test_the_man_page_and_completions_know_the_options(prefix, path):
    assert "fail-on" in (prefix / "share" / path).read_text().replace("\\-", "-")


def test_the_library_reports_what_the_program_does(prefix, user_build):
    sample = SAMPLES / "soname-collision"
    findings = run(user_build / "user", sample).json["findings"]
    assert "soname-collision" in [finding["rule"] for finding in findings]
    assert findings == run(prefix / "bin/linkclash", "scan", "--format", "json", sample).json["findings"]


def test_the_library_throws_when_there_is_nothing_to_audit(user_build, tmp_path):
    result = run(user_build / "user", tmp_path / "absent")
    assert result.status == 3
    assert "absent" in result.stdout


def test_the_audit_is_a_ctest_test(user_build):
    call(CTEST, "--test-dir", user_build, "--no-tests=error", "--output-on-failure", "-R", "target")
    clash = run(CTEST, "--test-dir", user_build, "--output-on-failure", "-R", "clash")
    assert clash.status != 0
    assert "soname-collision" in clash.stdout

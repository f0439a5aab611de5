import pytest

from check.packages import LOADS_GLOBALLY, LOADS_LOCALLY, native_package
from support import ROOT, call, elf, run, scan, write, write_files

ENGINE = (ROOT / "tests/samples/sources/engine.c").read_text()


def engine_package(venv, name, version, python=LOADS_LOCALLY, flags=()):
    native_package(venv, name, ENGINE, python=python, flags=[f"-DVERSION={version}", *flags])


def test_a_global_copy_replaces_a_different_one(venv):
    engine_package(venv, "alpha", 1, LOADS_GLOBALLY)
    engine_package(venv, "beta", 2)

    assert (venv.imports("alpha", "beta").status, venv.imports("beta", "alpha").status) == (-6, 0)
    finding = scan(venv).one("symbol-capture")
    assert (finding["severity"], finding["packages"]) == ("error", ["alpha", "beta"])
    assert (finding["bad_order"], finding["safe_order"]) == (["alpha", "beta"], ["beta", "alpha"])
    assert finding["symbols"][0] == "engine_passes"
    assert "alpha/__init__.py:5" in str(finding["details"])


def test_no_order_is_advised_when_both_copies_are_global(venv):
    engine_package(venv, "alpha", 1, LOADS_GLOBALLY)
    engine_package(venv, "beta", 2, LOADS_GLOBALLY)

    assert venv.imports("alpha", "beta").status == venv.imports("beta", "alpha").status == -6
    assert scan(venv).one("symbol-capture")["safe_order"] == []


@pytest.mark.parametrize(
    ("python", "flags"),
    [(LOADS_LOCALLY, []), (LOADS_GLOBALLY, ["-fvisibility=hidden"]), (LOADS_GLOBALLY, ["-Wl,-Bsymbolic"])],
    ids=["local", "hidden", "symbolic"],
)
def test_copies_that_stay_apart_are_healthy(venv, python, flags):
    engine_package(venv, "alpha", 1, python)
    engine_package(venv, "beta", 2, flags=flags)

    assert venv.imports("alpha", "beta").status == 0
    assert scan(venv).problems == []


def test_a_checkout_that_opens_its_build_globally(venv, tmp_path):
    engine_package(venv, "beta", 2)
    checkout = tmp_path / "checkout"
    elf.shared(checkout / "build/libx.so", ENGINE, flags=["-DVERSION=1"])
    loader = """
        import ctypes
        import os

        def find_library():
            here = os.path.dirname(os.path.realpath(__file__))
            places = [os.path.join(here, folder, "libx.so") for folder in (".", "../../build")]
            return [place for place in places if os.path.isfile(place)]

        library = ctypes.CDLL(find_library()[0], ctypes.RTLD_GLOBAL)
    """
    write_files(checkout, {"python/alpha/__init__.py": "from . import base", "python/alpha/base.py": loader})
    env = {"PYTHONPATH": checkout / "python"}

    assert (venv.imports("alpha", "beta", env=env).status, venv.imports("beta", "alpha", env=env).status) == (-6, 0)
    assert scan(venv).problems == []
    finding = scan(venv, "--python-path", checkout / "python").one("symbol-capture")
    assert (finding["severity"], finding["safe_order"]) == ("error", ["beta", "alpha"])


HASH_MAP = """
#include <unordered_map>
#include <unordered_set>
static int work() { std::unordered_map<int, VALUE> map; map[1]; return map.size(); }
int (*keep)() = work;
"""


@pytest.mark.parametrize(
    ("compiler", "value", "severities"),
    [
        ("4.8.2", "std::unordered_set<int>", ["error"]),
        ("4.8.2", "int", ["warning"]),
        ("5.4.0", "std::unordered_set<int>", []),
    ],
)
def test_a_hash_table_shared_across_its_change_of_layout(venv, tmp_path, compiler, value, severities):
    options = {"cc": "g++", "flags": ["-O2", f"-DVALUE={value}"]}
    native_package(venv, "alpha", HASH_MAP, python=LOADS_GLOBALLY, **options)
    core = native_package(venv, "beta", HASH_MAP, **options)
    call("objcopy", "--update-section", f".comment={write(tmp_path / 'comment', f'GCC: (GNU) {compiler}\0')}", core)

    found = [(finding["severity"], finding["safe_order"]) for finding in scan(venv).problems]
    assert found == [(severity, ["beta", "alpha"]) for severity in severities]


REGEX = '#include <regex>\nstatic int work() { return std::regex_match("abc", std::regex("a[a-z]{2}")); }'


def test_regex_internals_shared_between_the_two_string_abis(venv):
    options = {"cc": "g++", "functions": ["work"]}
    native_package(venv, "alpha", REGEX, python=LOADS_GLOBALLY, flags=["-D_GLIBCXX_USE_CXX11_ABI=0"], **options)
    native_package(venv, "beta", REGEX, **options)
    native_package(venv, "gamma", REGEX, flags=["-D_GLIBCXX_USE_CXX11_ABI=0"], **options)

    assert venv.run("import alpha, beta; beta.work()").status < 0
    assert venv.run("import beta, alpha, gamma; print(beta.work(), gamma.work())").stdout == "1 1\n"
    assert [(f["packages"], f["safe_order"]) for f in scan(venv).errors] == [(["alpha", "beta"], ["beta", "alpha"])]


NULL_WIDEN = """
asm(".weak _ZNKSt5ctypeIcE8do_widenEc; .type _ZNKSt5ctypeIcE8do_widenEc, @function;"
    ".set _ZNKSt5ctypeIcE8do_widenEc, 0");
"""
# Calls do_widen through the vtable that libstdc++ filled in, as std::endl does.
WIDENS = """
#include <locale>
int work() {
  const auto& facet = std::use_facet<std::ctype<char>>(std::locale());
  using Widen = char (*)(const void*, char);
  return (*reinterpret_cast<Widen* const*>(&facet))[6](&facet, 'a');
}
"""


def test_a_function_at_address_zero_captures_the_standard_library(venv):
    native_package(venv, "alpha", NULL_WIDEN, cc="g++", needs=["-lstdc++"])
    native_package(venv, "beta", WIDENS, cc="g++", functions=["work"])

    assert venv.run("import alpha, beta; beta.work()").status == -11
    assert venv.run("import beta, alpha; print(beta.work())").stdout == "97\n"
    finding = scan(venv).one("symbol-capture")
    assert (finding["severity"], finding["safe_order"]) == ("error", ["beta", "alpha"])


# Another implementation of one member, which leaves the object in a state that libstdc++'s own members reject.
OTHER_RANDOM_DEVICE = """
extern "C" void _ZNSt13random_device7_M_initERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE(long* device) {
  device[0] = device[1] = 0;
  device[2] = -1;
}
"""
DRAWS = "#include <random>\nint work() { return std::random_device()() | 1; }"


@pytest.mark.parametrize("abi", [0, 1], ids=["forwards to the captor", "stays in libstdc++"])
def test_one_interface_split_between_two_copies(venv, abi):
    native_package(venv, "alpha", OTHER_RANDOM_DEVICE, cc="g++", needs=["-lstdc++"])
    native_package(venv, "beta", DRAWS, cc="g++", functions=["work"], flags=[f"-D_GLIBCXX_USE_CXX11_ABI={abi}"])

    fails = venv.run("import alpha, beta; beta.work()").status != 0
    assert fails == (abi == 0)
    assert venv.run("import beta, alpha; beta.work()").status == 0
    assert [finding["safe_order"] for finding in scan(venv).errors] == [["beta", "alpha"]] * fails


OTHER_CALL_ONCE = """
__thread void (*_ZSt11__once_call)(void);
__thread void* _ZSt15__once_callable;
"""
CALLS_ONCE = "#include <mutex>\nint work() { static std::once_flag flag; std::call_once(flag, [] {}); return 1; }"


def test_call_once_stores_in_one_copy_and_reads_from_the_other(venv):
    native_package(venv, "alpha", OTHER_CALL_ONCE, needs=["-lstdc++"])
    native_package(venv, "beta", CALLS_ONCE, cc="g++", functions=["work"])

    assert venv.run("import alpha, beta; beta.work()").status == -11
    assert venv.run("import beta, alpha; beta.work()").status == 0
    assert [finding["safe_order"] for finding in scan(venv).errors] == [["beta", "alpha"]]


def test_a_split_that_takes_one_particular_submodule_is_a_warning(venv, tmp_path):
    files = {
        "alpha/__init__.py": "",
        "alpha/inner.so": elf.extension(tmp_path / "inner.so", OTHER_CALL_ONCE, needs=["-lstdc++"]),
        "alpha/usual.so": elf.extension(tmp_path / "usual.so", needs=["-lstdc++"]),
    }
    venv.install("alpha", files)
    native_package(venv, "beta", CALLS_ONCE, cc="g++", functions=["work"])

    assert venv.run("import alpha.usual, alpha.inner, beta; beta.work()").status == 0
    assert [(f["severity"], f["bad_order"]) for f in scan(venv).problems] == [("warning", ["alpha.inner", "beta"])]


FETCHES_API = """
void* PyCapsule_Import(const char*, int);
static void** table;
void fetch_api(void) { table = PyCapsule_Import("datetime.datetime_CAPI", 0); }
static int works(void) { return *table != 0; }
char padding[300000] = {1};
"""


@pytest.mark.parametrize(("flags", "fails"), [([], True), (["-fvisibility=hidden"], False)])
def test_flags_that_are_left_behind_make_one_packages_modules_capture_each_other(venv, tmp_path, flags, fails):
    modules = {
        f"beta/{name}.so": elf.extension(
            tmp_path / f"{name}.so", FETCHES_API, init="fetch_api();", functions=["works"], flags=flags
        )
        for name in ("one", "two")
    }
    venv.install("beta", {"beta/__init__.py": "from . import one, two", **modules})
    native_package(venv, "alpha", python=LOADS_GLOBALLY.rpartition("sys.setdlopenflags")[0])

    assert venv.run("import beta, alpha; beta.two.works()").status == 0
    assert (venv.run("import alpha, beta; beta.two.works()").status != 0) == fails
    assert [finding["safe_order"] for finding in scan(venv).errors] == fails * [["beta", "alpha"]]


@pytest.mark.parametrize(("second", "fails"), [("long", True), ("int", False)])
def test_two_libraries_outside_the_build_that_it_links_together(tmp_path, second, fails):
    users = []
    for name, index in (("one", "int"), ("two", second)):
        source = f"void order({index}* all) {{ all[0] = 7, all[1] = 8; }}"
        library = elf.shared(tmp_path / f"opt/liborder{name}.so", source)
        source = f"void order(); int {name}(void) {{ {index} all[2] = {{0}}; order(all); return all[0] != 7; }}"
        users.append(elf.shared(tmp_path / f"opt/lib{name}.so", source, needs=[library], rpath="$ORIGIN"))
    source = "int one(void), two(void); int main(void) { return one() || two(); }"
    app = elf.executable(tmp_path / "build/app", source, needs=users, rpath=str(tmp_path / "opt"))

    assert (run(app).status != 0) == fails == bool(scan(tmp_path / "build").errors)

"""The model of Apple's loader, on files from a real linker. What to expect comes from dyld's source, not a run."""

import pytest

from loader.predictions import Simulation, needs_of
from support import install, macho, scan, write

TAG = "cp312-cp312-macosx_11_0_arm64"
DEFINES = "int shared(void) { return 1; }"
CALLS = "int shared(void); int use(void) { return shared(); }"
WEAK = "__attribute__((weak)) int shared(void) { return 1; } int use(void) { return shared(); }"


@pytest.fixture
def site(tmp_path):
    return tmp_path / "site-packages"


def package(site, name, source="", *, loads="", **options):
    """Installs a package whose import runs `loads`, and then imports the extension _NAME.so."""
    module = macho.extension(site / name / f"_{name}.so", source, **options)
    files = {str(path.relative_to(site)): path for path in (site / name).rglob("*") if path.is_file()}
    start = f"import ctypes, os\nhere = os.path.dirname(__file__)\n{loads}\nfrom . import _{name}\n"
    install(site, name, {**files, f"{name}/__init__.py": start}, tag=TAG)
    return module


def test_run_paths_are_tried_in_order_and_a_foreign_slice_is_skipped(site):
    macho.dylib(site / "a/intel/libx.dylib", arch="x86_64")
    wanted = macho.dylib(site / "a/one/libx.dylib")
    macho.dylib(site / "a/two/libx.dylib")
    module = package(
        site, "a", needs=[wanted], rpaths=[f"@loader_path/{name}" for name in ("none", "intel", "one", "two")]
    )
    assert needs_of(module, site)["@rpath/libx.dylib"] == str(wanted)


def test_the_library_path_comes_before_an_absolute_name(site, tmp_path):
    named = macho.dylib(site / "a/libx.dylib", install_name=str(site / "a/libx.dylib"))
    override = macho.dylib(tmp_path / "override/libx.dylib")
    module = package(site, "a", needs=[named])
    assert needs_of(module, site)[str(named)] == str(named)
    assert needs_of(module, site, "--env", f"DYLD_LIBRARY_PATH={override.parent}")[str(named)] == str(override)


def test_a_library_inherits_run_paths_and_loads_depth_first(site):
    def library(name, *needs):
        return macho.dylib(site / f"a/lib/lib{name}.dylib", needs=needs)

    left = library("left", library("middle", library("deep")))
    package(site, "a", needs=[left, library("right", library("last"))], rpaths=["@loader_path/lib"])
    loaded = [name[3:-6] for name in Simulation(site, "a").names if name.endswith(".dylib") and "System" not in name]
    assert loaded == ["left", "right", "middle", "deep", "last"]


@pytest.mark.parametrize(("install_name", "copies"), [("@rpath/libx.dylib", 1), ("@loader_path/libx.dylib", 2)])
def test_an_install_name_that_depends_on_its_loader_is_not_reused(site, install_name, copies):
    for name in "ab":
        library = macho.dylib(site / name / "libx.dylib", install_name=install_name)
        package(site, name, needs=[library], rpaths=["@loader_path"])
    assert Simulation(site, "a,b").names.count("libx.dylib") == copies


def test_homebrew_is_assumed_only_when_nothing_real_is_found(site):
    library = macho.dylib(site / "a/libomp.dylib")
    package(site, "a", needs=[library], rpaths=["@loader_path"])
    package(site, "b", needs=[library], rpaths=["/opt/homebrew/opt/libomp/lib", "/opt/local/lib/libomp"])
    package(site, "c", needs=[library], rpaths=["/opt/homebrew/opt/libomp/lib", "@loader_path/../a"])

    def runtimes(order):
        simulated = Simulation(site, order)
        return [path for path in [*simulated.assumed, *simulated.objects] if path.endswith("libomp.dylib")]

    assert runtimes("a,b") == runtimes("c") == [str(library)]
    assert runtimes("b,a") == ["/opt/homebrew/opt/libomp/lib/libomp.dylib", str(library)]


@pytest.mark.parametrize("chained", [False, True])
def test_a_two_level_import_stays_with_its_library_and_a_flat_one_takes_the_first(site, chained):
    package(site, "a", DEFINES, chained=chained)
    own = macho.dylib(site / "b/libown.dylib", DEFINES)
    package(site, "b", CALLS, needs=[own], rpaths=["@loader_path"], chained=chained)
    package(site, "c", CALLS, chained=chained)

    simulated = Simulation(site, "a,b,c")
    assert simulated.target("_b.so", "_shared") == "libown.dylib"
    assert simulated.target("_c.so", "_shared") == "_a.so"
    assert Simulation(site, "b,a,c").target("_c.so", "_shared") == "libown.dylib"
    assert "_c.so" not in Simulation(site, "c").names


def test_an_import_follows_a_re_export(site):
    inner = macho.dylib(site / "a/libinner.dylib", DEFINES, install_name="@loader_path/libinner.dylib")
    outer = macho.dylib(site / "a/libouter.dylib", needs=["-reexport_library", inner])
    package(site, "a", CALLS, needs=[outer], rpaths=["@loader_path"])
    assert Simulation(site, "a").target("_a.so", "_shared") == "libinner.dylib"


@pytest.mark.parametrize("chained", [False, True])
def test_weak_definitions_coalesce_to_the_first_image(site, chained):
    for name in "ab":
        package(site, name, WEAK, chained=chained)
    assert Simulation(site, "a,b").target("_b.so", "_shared") == "_a.so"
    assert Simulation(site, "b,a").target("_a.so", "_shared") == "_b.so"


def test_a_hidden_image_offers_nothing_but_still_takes(site):
    macho.dylib(site / "a/libhidden.dylib", WEAK)
    package(site, "a", loads="ctypes.CDLL(os.path.join(here, 'libhidden.dylib'), ctypes.RTLD_LOCAL)")
    package(site, "b", WEAK)

    hidden_first = Simulation(site, "a,b")
    assert hidden_first.objects[str(site / "a/libhidden.dylib")] is False
    assert hidden_first.target("_b.so", "_shared") == "_b.so"
    assert Simulation(site, "b,a").target("libhidden.dylib", "_shared") == "_b.so"


@pytest.mark.parametrize(("option", "errors"), [("-weak_library", 0), ("-needed_library", 1)])
def test_only_a_weak_library_may_be_absent(site, tmp_path, option, errors):
    gone = macho.dylib(tmp_path / "libgone.dylib", DEFINES, install_name="@loader_path/libgone.dylib")
    package(site, "a", CALLS, needs=[option, gone])
    assert [finding["rule"] for finding in scan(site).errors] == ["missing-library"] * errors


@pytest.mark.parametrize(("sdk", "errors"), [("11.3", 0), ("15.2", 0), ("15.4", 1), ("26.0", 1), ("0.0", 1)])
def test_a_repeated_run_path_is_fatal_with_a_new_sdk(site, sdk, errors):
    module = package(site, "a", rpaths=["/one", "/two"], link_flags=["-platform_version", "macos", "11.0", sdk])
    write(module, module.read_bytes().replace(b"/two", b"/one"))  # A recent linker would drop a repeat.
    assert ["twice" in finding["message"] for finding in scan(site).errors] == [True] * errors


@pytest.mark.parametrize(("sdk", "errors"), [("14.5", 0), ("15.0", 1), ("0.0", 1)])
def test_so_is_a_library_that_is_linked_twice(site, sdk, errors):
    needs = [macho.dylib(site / f"a/lib{name}.dylib") for name in "xy"]
    version = ["-platform_version", "macos", "11.0", sdk]
    module = package(site, "a", needs=needs, rpaths=["@loader_path"], link_flags=version)
    write(module, module.read_bytes().replace(b"@rpath/liby", b"@rpath/libx"))
    assert ["duplicate linked dylib" in finding["effect"] for finding in scan(site).errors] == [True] * errors


@pytest.mark.parametrize("install_name", ["libx.dylib", "out/bin/libx.dylib"])
@pytest.mark.parametrize("preloads", [True, False])
def test_a_loaded_image_answers_to_a_relative_install_name(site, install_name, preloads):
    library = macho.dylib(site / "a/lib/libx.dylib", DEFINES, install_name=install_name)
    package(site, "a", CALLS, needs=[library], loads="ctypes.CDLL(os.path.join(here, 'lib/libx.dylib'))" * preloads)
    assert ("_a.so" in Simulation(site, "a").names) == preloads


def test_opening_a_leaf_name_takes_the_loaded_rpath_image(site):
    macho.dylib(site / "a/lib/libx.dylib")
    package(site, "a", loads="ctypes.CDLL(os.path.join(here, 'lib/libx.dylib'))\nctypes.CDLL('libx.dylib')")
    assert "_a.so" in Simulation(site, "a").names
    assert scan(site).of("missing-library") == []


@pytest.mark.parametrize(
    ("symbol", "links_framework", "errors"),
    [("CVDisplayLinkStart", True, 0), ("kCVZeroTime", True, 0), ("CVDisplayLinkStart", False, 1), ("SSL_new", True, 1)],
)
def test_a_framework_may_bring_in_what_a_flat_import_seeks(site, tmp_path, symbol, links_framework, errors):
    framework = macho.dylib(tmp_path / "AppKit", install_name="/System/Library/Frameworks/AppKit.framework/AppKit")
    package(site, "a", CALLS.replace("shared", symbol), needs=[framework] * links_framework)
    assert [finding["rule"] for finding in scan(site).errors] == ["missing-symbol"] * errors

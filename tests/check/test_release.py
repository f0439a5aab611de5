"""The rules that hold a wheel to its own tags."""

import platform

import pytest

from support import elf, macho, scan, wheel

ARCH = platform.machine()
MANYLINUX = f"cp38-abi3-manylinux_2_34_{ARCH}"
MACOS = "cp38-abi3-macosx_11_0_arm64"
IMPORT = "from . import _core"
FALLBACK = "try:\n    from . import _core\nexcept ImportError:\n    _core = None\n"
ZLIB = "int inflateInit2_(void) { return 0; } int inflate(void) { return 0; } int inflateEnd(void) { return 0; }"

pytestmark = pytest.mark.skipif(platform.system() != "Linux", reason="builds ELF files for the host")


@pytest.fixture
def release(tmp_path):
    """Writes the wheel of a package whose import loads `core`."""

    def make(core, *, init=IMPORT, files=(), tag=MANYLINUX, **metadata):
        members = {"alpha/__init__.py": init, "alpha/_core.so": core, **dict(files)}
        return wheel(tmp_path / "dist", "alpha", members, tag=tag, **metadata)

    return make


@pytest.fixture
def library(tmp_path):
    return elf.shared(tmp_path / "libhelper.so.1", "int help(void) { return 1; }")


def user_of(library, **options):
    return elf.extension(library.parent / "_core.so", "int help(void);", init="help();", needs=[library], **options)


def grades(report, rule):
    return [finding["severity"] for finding in report.of(rule)]


def test_a_repaired_wheel_has_no_findings(release, tmp_path):
    bundled = elf.shared(tmp_path / "libhelper-0123abcd.so.1", "int help(void) { return 1; }")
    core = user_of(bundled, rpath="$ORIGIN/../alpha.libs")
    assert scan(release(core, files={f"alpha.libs/{bundled.name}": bundled})).findings == []


def test_installed_packages_are_left_alone(release, library, venv):
    path = release(user_of(library, rpath="/project/build:$ORIGIN"), files={f"alpha/{library.name}": library})
    assert {finding["rule"] for finding in scan(path).problems} == {"unmangled-soname", "escaping-search-path"}
    venv.install_wheels(path)
    assert venv.imports("alpha").status == 0
    assert scan(venv).problems == []


def test_sibling_wheels_share_one_finding(release, library, tmp_path):
    for python in ("cp311", "cp312"):
        release(user_of(library), tag=f"{python}-{python}-manylinux_2_34_{ARCH}")
    cross = elf.shared(tmp_path / "arm" / library.name, "int help(void) { return 1; }", cc="aarch64-linux-gnu-gcc")
    release(user_of(cross, cc="aarch64-linux-gnu-gcc"), tag="cp313-cp313-manylinux_2_34_aarch64")
    assert len(scan(tmp_path / "dist").one("external-dependency")["files"]) == 3


def test_a_library_named_after_its_package_is_a_note(release, tmp_path):
    own = elf.shared(tmp_path / "libalpha_core.so", "int help(void) { return 1; }")
    report = scan(release(user_of(own, rpath="$ORIGIN"), files={f"alpha/{own.name}": own}))
    assert grades(report, "unmangled-soname") == ["note"]


@pytest.mark.parametrize(
    ("entry", "escapes"),
    [
        ("/project/build", True),
        ("lib", True),
        ("$ORIGIN::$ORIGIN/lib", True),
        ("$ORIGIN/../../../../../../outside", True),
        ("${ORIGIN}/../beta/lib", False),
        ("$ORIGIN/../../..", False),
    ],
)
def test_search_paths(release, tmp_path, entry, escapes):
    report = scan(release(elf.extension(tmp_path / "_core.so", runpath=entry)))
    assert grades(report, "escaping-search-path") == ["warning"] * escapes


@pytest.mark.parametrize(("entry", "escapes"), [("/opt/homebrew/lib", True), ("/usr/lib/swift", False)])
def test_search_paths_on_macos(release, tmp_path, entry, escapes):
    report = scan(release(macho.extension(tmp_path / "_core.so", rpaths=[entry, "@loader_path"]), tag=MACOS))
    assert grades(report, "escaping-search-path") == ["warning"] * escapes


def test_an_outside_library(release, library, venv):
    path = release(user_of(library))
    venv.install_wheels(path)
    assert library.name in venv.imports("alpha").stderr
    assert [(finding["rule"], finding["severity"]) for finding in scan(path).problems] == [
        ("external-dependency", "error")
    ]
    assert not scan(path, "--provided", "libhelper*").of("external-dependency")


@pytest.mark.parametrize(
    ("options", "grade"),
    [
        ({"init": ""}, "error"),
        ({"init": FALLBACK}, "warning"),
        ({"tag": f"cp38-abi3-linux_{ARCH}"}, "warning"),
        ({"requires": ["beta>=1"]}, "note"),
        ({"requires": ['beta; extra == "plots"']}, "error"),
    ],
)
def test_the_grade_of_an_outside_library(release, library, options, grade):
    assert grades(scan(release(user_of(library), **options)), "external-dependency") == [grade]


def test_an_optional_back_end_is_no_error(release, library, tmp_path):
    backend = elf.extension(tmp_path / "_fast.so", "int help(void);", init="help();", needs=[library])
    path = release(elf.extension(tmp_path / "_core.so"), files={"alpha/_fast.so": backend})
    assert grades(scan(path), "external-dependency") == ["warning"]


@pytest.mark.parametrize(("variants", "grade"), [(["fast"], "error"), (["fast", "plain"], "warning")])
def test_libraries_that_may_be_alternatives(library, tmp_path, variants, grade):
    files = {
        f"alpha/{name}/libalpha.so": elf.shared(tmp_path / name / "libalpha.so", needs=[library] * (name == "fast"))
        for name in variants
    }
    assert grades(scan(wheel(tmp_path / "dist", "alpha", files, tag=MANYLINUX)), "external-dependency") == [grade]


@pytest.mark.parametrize(("requires", "expected"), [(["beta"], []), ([], ["error"])])
def test_a_library_of_another_wheel(release, library, tmp_path, requires, expected):
    release(user_of(library, rpath="$ORIGIN/../beta"), requires=requires)
    wheel(tmp_path / "dist", "beta", {f"beta/{library.name}": library}, tag=MANYLINUX)
    assert grades(scan(tmp_path / "dist"), "external-dependency") == expected


def test_this_machines_libraries_do_not_count(release, tmp_path, venv):
    path = release(elf.extension(tmp_path / "_core.so", needs=["-lgomp", "-lm", "-lstdc++"]))
    assert "libgomp.so.1" in scan(path, venv).one("external-dependency")["message"]


def test_a_bundled_library_that_is_not_found(release, library):
    path = release(user_of(library), files={f"alpha/libs/{library.name}": library})
    finding = scan(path).one("external-dependency")
    assert finding["severity"] == "error"
    assert f"alpha/libs/{library.name}" in finding["fix"]


def test_a_file_that_uses_one_library_of_a_dependency_may_take_others_from_it(release, library, tmp_path):
    core = elf.extension(tmp_path / "_core.so", needs=[library, elf.shared(tmp_path / "libbeta_cpu.so")])
    path = release(core, files={f"alpha/libs/{library.name}": library}, requires=["beta"])
    assert grades(scan(path), "external-dependency") == ["note", "note"]


def test_a_bundled_library_that_is_opened_first(release, library, venv):
    init = f"import ctypes, os\nctypes.CDLL(os.path.join(os.path.dirname(__file__), '{library.name}'))\n{IMPORT}"
    path = release(user_of(library), init=init, files={f"alpha/{library.name}": library})
    venv.install_wheels(path)
    assert venv.imports("alpha").status == 0
    assert not scan(path).of("external-dependency")


def test_a_wheel_that_holds_only_a_program(library, tmp_path):
    files = {"alpha-1.0.data/scripts/tool": elf.executable(tmp_path / "tool", needs=[library])}
    assert grades(scan(wheel(tmp_path / "dist", "alpha", files, tag=MANYLINUX)), "external-dependency") == ["error"]


def test_musllinux_guarantees_no_cxx_runtime(release, tmp_path):
    runtime = elf.shared(tmp_path / "libstdc++.so.6", "int help(void) { return 1; }", cc="musl-gcc")
    path = release(user_of(runtime, cc="musl-gcc"), tag=f"cp38-abi3-musllinux_1_2_{ARCH}")
    assert "libstdc++.so.6" in scan(path).one("external-dependency")["message"]


@pytest.mark.parametrize(
    ("install_name", "rules"),
    [
        ("/opt/homebrew/lib/libhelper.dylib", ["external-dependency"]),
        ("/Library/Frameworks/Python.framework/Versions/3.12/Python", ["links-libpython"]),
        ("/usr/lib/libz.1.dylib", []),
    ],
)
def test_outside_libraries_on_macos(release, tmp_path, install_name, rules):
    outside = macho.dylib(tmp_path / "outside.dylib", install_name=install_name)
    report = scan(release(macho.extension(tmp_path / "_core.so", needs=[outside]), tag=MACOS, requires=["beta"]))
    assert [finding["rule"] for finding in report.errors] == rules


def test_libpython(release, tmp_path):
    python = elf.shared(tmp_path / "libpython3.99.so.1.0", "int help(void) { return 1; }")
    assert [finding["rule"] for finding in scan(release(user_of(python))).errors] == ["links-libpython"]

    program = elf.executable(tmp_path / "tool", needs=[python], rpath="$ORIGIN")
    files = {"alpha/tool": program, f"alpha/{python.name}": python}
    assert not scan(release(elf.extension(tmp_path / "_core.so"), files=files)).of("links-libpython")


@pytest.mark.parametrize(("flags", "expected"), [([], ["warning"]), (["-Wl,--exclude-libs,ALL"], [])])
def test_an_exported_static_library(release, tmp_path, flags, expected):
    archive = elf.archive(tmp_path / "libz.a", ZLIB)
    core = elf.extension(tmp_path / "_core.so", "int inflate(void);", init="inflate();", needs=[archive], flags=flags)
    assert grades(scan(release(core)), "leaked-symbols") == expected


@pytest.mark.parametrize(("flags", "expected"), [([], ["warning"]), (["-Wl,--exclude-libs,ALL"], [])])
def test_an_exported_cxx_runtime(release, tmp_path, flags, expected):
    source, flags = "#include <locale>\n", ["-static-libstdc++", *flags]
    core = elf.extension(tmp_path / "_core.so", source, init="std::locale::classic();", cc="g++", flags=flags)
    assert [grade for grade in grades(scan(release(core)), "leaked-symbols") if grade != "note"] == expected


def test_a_function_at_address_zero(release, tmp_path):
    name = "_ZNKSt5ctypeIcE8do_widenEc"
    core = elf.extension(tmp_path / "_core.so", f'__asm__(".weak {name}\\n.set {name}, 0");')
    finding = scan(release(core)).one("leaked-symbols")
    assert (finding["severity"], finding["symbols"]) == ("warning", [name])


@pytest.mark.parametrize(
    ("soname", "version", "tag", "fits"),
    [
        ("libm.so.6", "GLIBC_2.29", "manylinux_2_28", False),
        ("libm.so.6", "GLIBC_2.28", "manylinux_2_28", True),
        ("libm.so.6", "GLIBC_2.28", f"manylinux2014_{ARCH}.manylinux_2_28", False),
        ("libm.so.6", "GLIBC_2.99", "linux", True),
        ("libstdc++.so.6", "GLIBCXX_3.4.20", "manylinux2014", False),
        ("libstdc++.so.6", "GLIBCXX_3.4.19", "manylinux2014", True),
    ],
)
def test_symbol_versions(release, tmp_path, soname, version, tag, fits):
    (tmp_path / "versions").write_text(f"{version} {{ help; }};")
    flags = ["-nostdlib", f"-Wl,--version-script={tmp_path / 'versions'}"]
    system = elf.shared(tmp_path / soname, "int help(void) { return 1; }", flags=flags)
    report = scan(release(user_of(system, flags=["-nostdlib"]), tag=f"cp38-abi3-{tag}_{ARCH}"))
    assert grades(report, "wheel-tag-mismatch") == ([] if fits else ["error"])
    assert version.replace("_", " ") in report.json["environments"][0]["description"]


@pytest.mark.parametrize(
    ("compiler", "tag"),
    [
        ("aarch64-linux-gnu-gcc", "manylinux_2_34_x86_64"),
        ("musl-gcc", f"manylinux_2_34_{ARCH}"),
        ("gcc", f"musllinux_1_2_{ARCH}"),
        ("gcc", "macosx_11_0_x86_64"),
        ("gcc", "any"),
    ],
)
def test_a_module_for_another_platform(release, tmp_path, compiler, tag):
    core = elf.extension(tmp_path / "_core.so", "int getpid(void);", init="getpid();", cc=compiler)
    report = scan(release(core, tag=f"py3-none-{tag}"))
    assert [finding["rule"] for finding in report.errors] == ["wheel-tag-mismatch"]


def test_a_foreign_library_that_is_only_data(release, tmp_path):
    files = {"alpha/attach.dylib": macho.dylib(tmp_path / "attach.dylib")}
    assert scan(release(elf.extension(tmp_path / "_core.so"), files=files)).problems == []


@pytest.mark.parametrize(
    ("slices", "tag", "expected"),
    [
        ({"arm64": "11.0", "x86_64": "10.13"}, "10_13_universal2", []),
        ({"arm64": "11.0", "x86_64": "10.15"}, "10_13_universal2", ["warning"]),
        ({"arm64": "11.0"}, "11_0_universal2", ["error"]),
        ({"arm64": "14.0"}, "11_0_arm64", ["error"]),
        ({"arm64": "11.3"}, "11_0_arm64", []),
    ],
)
def test_macos_versions_and_slices(release, tmp_path, slices, tag, expected):
    thin = [macho.extension(tmp_path / arch / "_core.so", arch=arch, minimum=oldest) for arch, oldest in slices.items()]
    report = scan(release(macho.fat(tmp_path / "_core.so", *thin), tag=f"cp38-abi3-macosx_{tag}"))
    assert grades(report, "wheel-tag-mismatch") == expected

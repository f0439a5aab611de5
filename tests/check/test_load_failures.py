"""missing-library, wrong-architecture and static-tls-exhaustion, against what really happens."""

import pytest

from support import call, elf, install, run, scan, wheel

IMPORT = "from . import _core"
GUARDED = "try:\n    from . import _core\nexcept ImportError:\n    pass"
PRELOAD = "import ctypes, os\nctypes.CDLL(os.path.join(os.path.dirname(__file__), 'lib', 'libx.so'))\n"
FOREIGN = "aarch64-linux-gnu-gcc"


@pytest.fixture
def library(tmp_path):
    return elf.shared(tmp_path / "elsewhere/libx.so")


@pytest.fixture
def core(tmp_path, library):
    """An extension that needs libx.so, and seeks it beside itself."""
    return elf.extension(tmp_path / "_core.so", needs=[library], runpath="$ORIGIN")


@pytest.mark.parametrize(("source", "severity"), [(IMPORT, "error"), (GUARDED, "note"), ("", "note")])
def test_an_absent_library_is_an_error_only_when_the_import_fails(venv, core, source, severity):
    venv.install("alpha", {"alpha/__init__.py": source, "alpha/_core.so": core})
    finding = scan(venv).one("missing-library")
    assert ("libx.so: cannot open" in venv.imports("alpha").stderr) == (severity == "error")
    assert (finding["severity"], finding["packages"]) == (severity, ["alpha"])


@pytest.mark.parametrize(
    ("name", "is_shipped", "severities"),
    [("libx-0a1b2c3d.so", False, ["error"]), ("libx-0a1b2c3d.so", True, []), ("libx.so", False, ["note"])],
    ids=["lost", "bundled", "system"],
)
def test_a_public_extension_module_must_find_what_its_wheel_bundled(venv, tmp_path, name, is_shipped, severities):
    needed = elf.shared(tmp_path / name)
    module = elf.extension(tmp_path / "gui.so", needs=[needed], runpath="$ORIGIN")
    shipped = {f"alpha/{name}": needed} if is_shipped else {}
    venv.install("alpha", {"alpha/__init__.py": "", "alpha/gui.so": module, **shipped})
    assert (venv.imports("alpha.gui").status == 0) == is_shipped
    assert [finding["severity"] for finding in scan(venv).of("missing-library")] == severities


def test_a_library_that_the_package_opens_first_is_not_missing(venv, core, library):
    venv.install("alpha", {"alpha/__init__.py": PRELOAD + IMPORT, "alpha/_core.so": core, "alpha/lib/libx.so": library})
    assert venv.imports("alpha").status == 0
    assert scan(venv).of("missing-library") == []


def test_a_library_that_another_package_opens_gives_an_order(venv, core, library):
    venv.install("alpha", {"alpha/__init__.py": IMPORT, "alpha/_core.so": core})
    venv.install("beta", {"beta/__init__.py": PRELOAD, "beta/lib/libx.so": library})
    finding = scan(venv).one("missing-library")
    assert finding["safe_order"] == ["beta", "alpha"]
    assert venv.imports(*finding["safe_order"]).status == 0
    assert venv.imports(*finding["bad_order"]).status == 1


def test_the_library_path_or_provided_settles_it(venv, core, library):
    venv.install("alpha", {"alpha/__init__.py": IMPORT, "alpha/_core.so": core})
    assert scan(venv, "--env", f"LD_LIBRARY_PATH={library.parent}").of("missing-library") == []
    assert scan(venv, "--provided", "libx.so").of("missing-library") == []


def test_what_a_wheel_lacks_is_left_to_the_release_rules(tmp_path, core):
    report = scan(wheel(tmp_path / "dist", "alpha", {"alpha/__init__.py": IMPORT, "alpha/_core.so": core}))
    assert report.of("missing-library") == []


def test_a_system_that_was_not_seen_may_have_the_library(tmp_path):
    core = elf.extension(tmp_path / "_core.so", needs=[elf.shared(tmp_path / "libx.so", cc=FOREIGN)], cc=FOREIGN)
    files = {"alpha/__init__.py": IMPORT, "alpha/_core.so": core}
    site = install(tmp_path / "site-packages", "alpha", files, tag="cp38-abi3-linux_aarch64")
    assert scan(site).one("missing-library")["severity"] == "note"


@pytest.mark.parametrize("lacks", ["library", "loader"])
def test_a_program_that_cannot_start(tmp_path, library, lacks):
    options = {"needs": [library]} if lacks == "library" else {"flags": ["-Wl,--dynamic-linker=/nowhere/ld-linux.so"]}
    program = elf.executable(tmp_path / "build/program", **options)
    assert run("sh", "-c", program).status == 127
    assert scan(program.parent).one("missing-library")["severity"] == "error"


def test_a_foreign_library_in_place_of_a_needed_one(venv, tmp_path, core):
    foreign = elf.shared(tmp_path / "libx.so", cc=FOREIGN)
    venv.install("alpha", {"alpha/__init__.py": IMPORT, "alpha/_core.so": core, "alpha/libx.so": foreign})
    assert venv.imports("alpha").status == 1
    assert [finding["rule"] for finding in scan(venv).problems] == ["wrong-architecture"]


@pytest.mark.parametrize(
    ("name", "severity"), [("_core.so", "error"), ("_core.cpython-312-aarch64-linux-gnu.so", "warning")]
)
def test_a_foreign_extension(venv, tmp_path, name, severity):
    foreign = elf.extension(tmp_path / "_core.so", cc=FOREIGN)
    venv.install("alpha", {"alpha/__init__.py": IMPORT, f"alpha/{name}": foreign})
    assert venv.imports("alpha").status == 1
    assert scan(venv).one("wrong-architecture")["severity"] == severity


def test_a_helper_for_another_architecture_is_a_note(venv, tmp_path):
    files = {
        "alpha/_core.so": elf.extension(tmp_path / "_core.so"),
        "alpha/attach.so": elf.shared(tmp_path / "a.so", cc=FOREIGN),
    }
    venv.install("alpha", {"alpha/__init__.py": IMPORT, **files})
    assert scan(venv).one("wrong-architecture")["severity"] == "note"


def install_with_tls(site, name, size, model="initial-exec", tag=None, **options):
    source = (
        f'static __thread char block[{size}] __attribute__((tls_model("{model}"))); char *get(void) {{ return block; }}'
    )
    core = elf.extension(site / name / "_core.so", source, **options)
    install(site, name, {f"{name}/__init__.py": IMPORT, f"{name}/_core.so": core}, **({"tag": tag} if tag else {}))


@pytest.mark.parametrize(
    ("sizes", "model", "severity"),
    [
        ([1600], "initial-exec", None),
        ([1800], "initial-exec", "error"),
        ([1800], "global-dynamic", None),
        ([800, 800], "initial-exec", None),
        ([900, 900], "initial-exec", "error"),
        ([600, 600, 600], "initial-exec", "error"),
        ([136] * 11, "initial-exec", None),
        ([136] * 13, "initial-exec", "error"),
    ],
)
def test_static_tls_runs_out_when_it_really_does(venv, sizes, model, severity):
    names = [f"package{number}" for number in range(len(sizes))]
    for name, size in zip(names, sizes, strict=True):
        install_with_tls(venv.site, name, size, model)

    findings = scan(venv).of("static-tls-exhaustion")

    assert ("static TLS block" in venv.imports(*names).stderr) == (severity is not None)
    assert [finding["severity"] for finding in findings] == ([severity] if severity else [])


def test_both_advised_fixes_for_static_tls_work(venv):
    for name in "alpha", "beta":
        install_with_tls(venv.site, name, 1000)
    advice = scan(venv).one("static-tls-exhaustion")["fix"]
    settings = [word.rstrip(",;") for word in advice.split() if word.startswith(("LD_PRELOAD=", "GLIBC_TUNABLES="))]

    assert len(settings) == 2
    for setting in settings:
        call("env", setting, venv.python, "-B", "-c", "import alpha, beta")
        assert scan(venv, "--env", setting).of("static-tls-exhaustion") == []


def test_on_aarch64_descriptors_take_the_room_that_a_later_library_needs(tmp_path):
    site = tmp_path / "site-packages"
    install_with_tls(site, "alpha", 400, "global-dynamic", tag="cp38-abi3-linux_aarch64", cc=FOREIGN)
    install_with_tls(site, "beta", 1400, tag="cp38-abi3-linux_aarch64", cc=FOREIGN)
    assert scan(site).one("static-tls-exhaustion")["safe_order"] == ["beta", "alpha"]


def test_musl_has_no_static_tls_to_spare(tmp_path):
    site = tmp_path / "site-packages"
    install_with_tls(site, "alpha", 8, tag="cp38-abi3-musllinux_1_2_x86_64", cc="musl-gcc")
    source = "void *dlopen(const char *, int); int main(int n, char **words) { return !dlopen(words[1], 1); }"
    host = elf.executable(tmp_path / "host", source, cc="musl-gcc")
    assert run(host, site / "alpha/_core.so").status == 1
    assert scan(site).one("static-tls-exhaustion")["severity"] == "error"


@pytest.mark.parametrize(("function", "severity"), [("get", "warning"), ("malloc", "note")])
def test_a_loose_allocator_is_meant_to_be_preloaded(tmp_path, function, severity):
    source = f"static __thread char block[4096]; void *{function}(unsigned long size) {{ return block + size; }}"
    elf.shared(tmp_path / "libx.so", source, flags=["-ftls-model=initial-exec"])
    assert scan(tmp_path).one("static-tls-exhaustion")["severity"] == severity


@pytest.mark.parametrize("host_links_it", [False, True])
def test_a_plug_in_needs_a_host_that_starts_with_its_allocator(tmp_path, host_links_it):
    source = "static __thread char block[4096]; void *get(void) { return block; } void *__libc_malloc(unsigned long);"
    source += "void *malloc(unsigned long size) { return __libc_malloc(size); }"
    allocator = elf.shared(tmp_path / "liballoc.so", source, flags=["-ftls-model=initial-exec"])
    elf.shared(tmp_path / "plugin.so", needs=[allocator], rpath="$ORIGIN")
    source = 'void *dlopen(const char *, int); int main(void) { return !dlopen("$ORIGIN/plugin.so", 2); }'
    host = elf.executable(tmp_path / "host", source, needs=[allocator] * host_links_it, rpath="$ORIGIN")

    assert (run(host).status == 0) == host_links_it
    problems = [(finding["rule"], finding["severity"]) for finding in scan(tmp_path).problems]
    assert problems == ([] if host_links_it else [("static-tls-exhaustion", "warning")])

import pytest

from check.packages import native_package
from support import elf, scan, write

BOTH = "int old_call(void) { return 1; } int new_call(void) { return 2; }"


def solver_package(venv, tmp_path, name, library, call, soname="libsolver.so.1", flags=()):
    solver = elf.shared(tmp_path / name / soname, library, flags=flags)
    native_package(venv, name, f"int {call}(void);", init=f"{call}();", bundles=[solver])


def test_the_winner_lacks_a_symbol_in_one_order(venv, tmp_path):
    solver_package(venv, tmp_path, "alpha", "int old_call(void) { return 1; }", "old_call")
    solver_package(venv, tmp_path, "beta", BOTH, "new_call")

    assert "undefined symbol: new_call" in venv.imports("alpha", "beta").stderr
    assert venv.imports("beta", "alpha").status == 0
    [finding] = scan(venv).problems
    assert (finding["rule"], finding["severity"], finding["symbols"]) == ("soname-collision", "error", ["new_call"])
    assert (finding["bad_order"], finding["safe_order"]) == (["alpha", "beta"], ["beta", "alpha"])


def test_each_lacks_a_symbol_of_the_other(venv, tmp_path):
    solver_package(venv, tmp_path, "alpha", "int old_call(void) { return 1; }", "old_call")
    solver_package(venv, tmp_path, "beta", "int new_call(void) { return 2; }", "new_call")

    assert venv.imports("alpha", "beta").status == venv.imports("beta", "alpha").status == 1
    finding = scan(venv).one("soname-collision")
    assert (finding["severity"], finding["safe_order"]) == ("error", [])


def test_the_winner_lacks_a_version(venv, tmp_path):
    for name, version in (("alpha", "V1"), ("beta", "V2")):
        script = write(tmp_path / f"{name}.map", f"V1 {{ old_call; }}; {version}_NEW {{ new_call; }};")
        call = "old_call" if name == "alpha" else "new_call"
        solver_package(venv, tmp_path, name, BOTH, call, flags=[f"-Wl,--version-script={script}"])

    assert "version `V2_NEW' not found" in venv.imports("alpha", "beta").stderr
    assert [(f["rule"], f["safe_order"]) for f in scan(venv).problems] == [("soname-collision", ["beta", "alpha"])]


@pytest.mark.parametrize(("extra", "notes"), [("", 0), ("int other;", 1)], ids=["equal", "compatible"])
def test_a_shared_name_alone_is_no_error(venv, tmp_path, extra, notes):
    solver_package(venv, tmp_path, "alpha", BOTH, "old_call")
    solver_package(venv, tmp_path, "beta", BOTH + extra, "new_call")

    report = scan(venv)
    assert (report.problems, len(report.of("soname-collision"))) == ([], notes)


STORE = "static int own; void* store_open(void) { return &own; } int store_owns(void* it) { return it == &own; }"
HELPER = "int store_owns(void*); int helper_accepts(void* handle) { return store_owns(handle); }"
USER = "void* store_open(void); int helper_accepts(void*); int work(void) { return helper_accepts(store_open()); }"


@pytest.mark.parametrize("shared_name", [True, False])
def test_a_helper_bound_to_the_other_packages_core(venv, tmp_path, shared_name):
    for name, digest in (("alpha", "11111111"), ("beta", "22222222")):
        core = elf.shared(tmp_path / name / f"libstore-{digest}.so", STORE)
        helper_name = f"libstore_hl-{'aaaaaaaa' if shared_name else digest}.so"
        helper = elf.shared(tmp_path / name / helper_name, HELPER, needs=[core], rpath="$ORIGIN")
        native_package(venv, name, USER, functions=["work"], bundles=[helper, core])

    assert venv.run("import alpha, beta; print(beta.work())").stdout == ("0\n" if shared_name else "1\n")
    assert [(f["rule"], f["safe_order"]) for f in scan(venv).errors] == [("soname-collision", [])] * shared_name

from check.packages import LOADS_GLOBALLY, native_package
from support import elf, scan, write

CALLS = {"source": "int gone(void);", "init": "gone();"}


def test_an_import_that_meets_an_undefined_symbol(venv):
    native_package(venv, "alpha", **CALLS)

    assert "undefined symbol: gone" in venv.imports("alpha").stderr
    finding = scan(venv).one("missing-symbol")
    assert (finding["severity"], finding["symbols"]) == ("error", ["gone"])


def test_an_optional_back_end_is_a_note(venv):
    native_package(venv, "alpha", python="try:\n    from . import _core\nexcept ImportError:\n    pass\n", **CALLS)

    assert venv.imports("alpha").status == 0
    assert scan(venv).one("missing-symbol")["severity"] == "note"


def test_a_symbol_that_an_earlier_import_made_global(venv):
    native_package(venv, "base", "int gone(void) { return 1; }", python=LOADS_GLOBALLY)
    native_package(venv, "alpha", python="import base\nfrom . import _core\n", **CALLS)

    assert venv.imports("alpha").status == 0
    assert scan(venv).of("missing-symbol") == []


def test_a_library_that_is_older_than_the_one_linked_against(venv, tmp_path):
    def library(version):
        script = write(tmp_path / "map", f"{version} {{ gone; }};")
        code = "int gone(void) { return 1; }"
        return elf.shared(tmp_path / version / "libv.so", code, flags=[f"-Wl,--version-script={script}"])

    native_package(venv, "alpha", needs=[library("V2")], bundles=[library("V1")], **CALLS)

    assert "version `V2' not found" in venv.imports("alpha").stderr
    assert [(finding["rule"], finding["symbols"]) for finding in scan(venv).errors] == [("missing-symbol", ["V2"])]


def test_a_plug_in_may_take_functions_from_its_host(tmp_path):
    elf.shared(tmp_path / "build/libplugin.so", "extern int host_data; int run(void) { return host_data; }")

    assert scan(tmp_path / "build").problems == []

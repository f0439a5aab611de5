"""The imports that extension modules make, and the ways into a package."""

import bz2
import zlib

import pytest

from python.facts import Analysis, really_loads
from support import elf

CYTHON = 'const char marker[] = "cython_runtime", failure[] = "LZSS string data decompression failed";'
# Text first, which may mention any module, and then the identifiers.
TABLE = b"See pkg._core for more. " * 20 + b"__main____name____test__pkg._extrapoprange"


def lzss(data):
    """Cython's format, using only its shortest kind of reference."""
    items, position = [], 0
    while position < len(data):
        piece = data[position : position + 8]
        start = data.find(piece, max(0, position - 100), position) if len(piece) == 8 else -1
        items.append(bytes([position - start - 8, 8 - 3]) if start >= 0 else piece[:1])
        position += 8 if start >= 0 else 1
    groups = [items[index : index + 8] for index in range(0, len(items), 8)]
    return b"".join(
        bytes([sum(1 << bit for bit, item in enumerate(g) if len(item) == 1)]) + b"".join(g) for g in groups
    )


def install(venv, native, tmp_path, source, init="", files=None):
    main = elf.extension(tmp_path / "_main.so", source, init=init)
    venv.install("pkg", {"pkg/__init__.py": "from . import _main", "pkg/_main.so": main, **native, **(files or {})})
    return Analysis(venv, "find", "pkg").loads("pkg")


def test_an_import_from_c(venv, native, tmp_path):
    declaration = "void* PyImport_ImportModule(const char*);"
    loads = install(venv, native, tmp_path, declaration, 'PyImport_ImportModule("pkg._core");')
    assert loads == really_loads(venv, "import pkg") == ["_main", "_core"]


def test_another_package_that_is_only_named_is_not_imported(venv, native, tmp_path):
    files = {"other/__init__.py": "", "other/heavy.py": "import pkg._core"}
    assert install(venv, native, tmp_path, 'const char name[] = "other.heavy";', files=files) == ["_main"]


def test_the_c_api_of_numpy(venv, native, tmp_path):
    source = 'const char error[] = "_ARRAY_API is not PyCapsule object";'
    assert install(venv, native, tmp_path, source, files={"numpy.py": "import pkg._core"}) == ["_main", "_core"]


@pytest.mark.parametrize("pack", [bytes, lzss, lambda data: zlib.compress(data, 9), bz2.compress])
def test_the_string_table_of_cython(venv, native, tmp_path, pack):
    table = f"const unsigned char table[] = {{0, {', '.join(map(str, pack(TABLE)))}, 0, 0, 0, 0, 0, 0, 0, 0}};"
    assert install(venv, native, tmp_path, CYTHON + table) == ["_main", "_extra"]


@pytest.mark.parametrize(("requires", "loads"), [(["other"], ["_main", "_core"]), ([], ["_main"])])
def test_cython_imports_what_its_package_requires_and_may_import_the_rest(venv, native, tmp_path, requires, loads):
    names = ["__main__", "__name__", "other", "others", "__test__"]
    tables = f"""
        const char table[] = "{"".join(names)}";
        const unsigned lengths[] = {{{", ".join(str(len(name)) for name in names)}}};"""
    main = elf.extension(tmp_path / "_main.so", CYTHON + tables)
    venv.install("other", {"other.py": "import pkg._core"})
    venv.install("pkg", {"pkg/__init__.py": "", "pkg/_main.so": main, **native}, requires=requires)
    analysis = Analysis(venv, "find", "pkg._main")

    assert analysis.loads("pkg._main") == loads
    assert [place["text"] for place in analysis.module("pkg._main")["unfollowed"]] == ([] if requires else ["other"])


def test_a_compiled_module_does_what_the_source_beside_it_does(venv, native, tmp_path):
    files = {"pkg/_main.py": "from . import _core\ndef f():\n    from . import _extra"}
    assert install(venv, native, tmp_path, CYTHON, files=files) == ["_main", "_core"]


def test_shipped_cython_source_tells_which_imports_are_at_start_up(venv, native, tmp_path):
    files = {
        "pkg/_main.pyx": 'include "more.pxi"\ndef f():\n    import pkg._extra',
        "pkg/more.pxi": "try:\n    from . import _core\nexcept ImportError:\n    pass",
    }
    assert install(venv, native, tmp_path, CYTHON, files=files) == ["_main", "_core"]


def test_entries_are_the_nearest_public_modules(venv, native, tmp_path):
    def extension(name):
        return elf.extension(tmp_path / f"{name}.so")

    files = {
        "pkg/__init__.py": "from . import _core",
        "pkg/_core.so": extension("_core"),
        "pkg/spatial/__init__.py": "from ._impl import tree",
        "pkg/spatial/_impl/__init__.py": "",
        "pkg/spatial/_impl/tree.abi3.so": extension("tree"),
        "pkg/solver/__init__.py": "",
        "pkg/solver/wrap.py": "from . import _wrap",
        "pkg/solver/_wrap.abi3.so": extension("_wrap"),
        "pkg/solver/_orphan.abi3.so": extension("_orphan"),
        "pkg/plugins/__init__.py": "",
        "pkg/plugins/gpu.py": "import ctypes, os\ndef use(): ctypes.CDLL(os.path.dirname(__file__) + '/libgpu.so')",
        "pkg/plugins/libgpu.so": native["pkg/lib/liba.so"],
        "pkg/tests/__init__.py": "",
        "pkg/tests/_helper.abi3.so": extension("_helper"),
        "pkg/plain.py": "",
    }
    venv.install("pkg", files)
    entries = Analysis(venv, "entries", "pkg").json["entries"]["pkg"]
    assert entries[0] == "pkg"
    assert sorted(entries[1:]) == ["pkg.plugins.gpu", "pkg.solver._orphan", "pkg.solver.wrap", "pkg.spatial"]


def test_a_pure_package_has_entries_only_if_it_opens_a_library(venv):
    venv.install("plain", {"plain/__init__.py": "import json", "plain/_macos.py": "import ctypes\nctypes.CDLL('x')"})
    venv.install("binding", {"space/binding/__init__.py": "import ctypes\nctypes.CDLL('libz.so.1')"})
    assert Analysis(venv, "entries", "*").json["entries"] == {"binding": ["space.binding"], "plain": []}

"""What importing a package loads, predicted and then observed in the real Python."""

import tempfile
import textwrap
from pathlib import Path

import pytest

from python.facts import Analysis, flatten, really_loads
from support import Venv, elf, wheel, write_files

PRELUDE = (
    "import ctypes, os, sys\nHERE = os.path.dirname(__file__)\nA = HERE + '/lib/liba.so'\nB = HERE + '/lib/libb.so.1'\n"
)

# Each is the source of pkg/__init__.py after the prelude, what it loads, and any other files.
IDIOMS = {
    "parents first, in the order written": (
        "import pkg.sub.deep\nfrom . import _core",
        "_extra liba _core",
        {"pkg/sub/__init__.py": "from .. import _extra", "pkg/sub/deep.py": "import pkg\npkg.ctypes.CDLL(pkg.A)"},
    ),
    "a cycle": (
        "from . import one",
        "_core _extra",
        {"pkg/one.py": "from . import two, _extra", "pkg/two.py": "from . import one, _core"},
    ),
    "a namespace package": ("import space.part", "_core", {"space/part.py": "import pkg._core"}),
    "a star import of listed submodules": (
        "from .sub import *",
        "_core",
        {"pkg/sub/__init__.py": "__all__ = ['a']", "pkg/sub/a.py": "import pkg._core"},
    ),
    "TYPE_CHECKING and __main__": (
        """
        from typing import TYPE_CHECKING
        if TYPE_CHECKING or __name__ == "__main__":
            from . import _extra
        else:
            from . import _core
        """,
        "_core",
    ),
    "platform and version": (
        """
        import platform
        if sys.platform.startswith("win") or os.name == "nt" or sys.version_info < (3, 6):
            ctypes.CDLL(A)
        elif platform.system() == "Linux" and sys.version_info[:2] >= (3, 8) and sys.version_info.major == 3:
            ctypes.CDLL(B)
        match sys.platform:
            case "darwin" | "win32": from . import _extra
            case _: from . import _core
        """,
        "libb _core",
    ),
    "a missing module takes the handler": (
        """
        try:
            import no_such_module
            from . import _extra
        except ImportError:
            from . import _core
        else:
            ctypes.CDLL(A)
        finally:
            ctypes.CDLL(B)
        """,
        "_core libb",
    ),
    "a module that fails half way": (
        "import contextlib\nwith contextlib.suppress(ImportError):\n    from . import half\n    ctypes.CDLL(A)",
        "_core",
        {"pkg/half.py": "from . import _core\nimport no_such_module\nfrom . import _extra"},
    ),
    "the folder of a module's loader": (
        """
        import pkgutil
        folder = os.path.dirname(pkgutil.get_loader("pkg").path)
        ctypes.CDLL(A.replace(os.path.dirname(__file__), folder))
        """,
        "liba",
    ),
    "an absent marker module": (
        """
        from ._core import *
        def preload():
            try:
                from . import _gpu_build
            except ImportError:
                return
            ctypes.CDLL(A, ctypes.RTLD_GLOBAL)
        preload()
        """,
        "_core",
    ),
    "flags around one import": (
        """
        old = sys.getdlopenflags()
        sys.setdlopenflags(old | os.RTLD_GLOBAL)
        from . import _core
        sys.setdlopenflags(old)
        from . import _extra
        """,
        "_core! _extra",
    ),
    "flags set by a context manager": (
        """
        import contextlib
        @contextlib.contextmanager
        def globally():
            old = sys.getdlopenflags()
            sys.setdlopenflags(old | ctypes.RTLD_GLOBAL)
            try:
                yield
            finally:
                sys.setdlopenflags(old)
        with globally():
            from . import _core
        from . import _extra
        """,
        "_core! _extra",
    ),
    "flags behind a variable that is not set": (
        "if os.getenv('PKG_GLOBAL'):\n    sys.setdlopenflags(os.RTLD_GLOBAL | os.RTLD_NOW)\nfrom . import _core",
        "_core",
    ),
    "a guard on the package's own state": (
        """
        def deployed():
            return sys.modules.get("pkg._marker", None) is object
        def load():
            if deployed():
                return
            ctypes.CDLL(A, mode=ctypes.RTLD_GLOBAL)
        load()
        """,
        "liba!",
    ),
    "a search through candidates in another module": (
        "from .find import find\nLIB = ctypes.cdll.LoadLibrary(find('a')[0])",
        "liba",
        {
            "pkg/find.py": """
            import os.path as osp, sys
            def find(name, optional=False):
                here = osp.dirname(osp.realpath(osp.expanduser(__file__)))
                folders = [osp.join(here, "..", "build"), osp.join(sys.prefix, "lib")]
                folders += [osp.join(here, "lib")]
                found = [p for p in (osp.join(f, "lib%s.so" % name) for f in folders) if osp.isfile(p)]
                if not found and not optional:
                    raise RuntimeError("not found")
                return found
            """
        },
    ),
    "pathlib and glob": (
        """
        import glob
        from pathlib import Path
        for path in sorted((Path(__file__).resolve().parents[0] / "lib").glob("*.so.[0-9]")):
            ctypes.CDLL(str(path), getattr(ctypes, "RTLD_" + "global".upper()))
        [ctypes.CDLL(p) for p in glob.glob(f"{HERE}/*/{'lib{}.so'.format('a')}")]
        """,
        "libb! liba",
    ),
    "the first candidate that opens": (
        """
        for name in ["libgone.so", *sorted(os.listdir(HERE + "/lib"))]:
            try:
                lib = ctypes.CDLL(os.path.join(HERE, "lib", name))
            except OSError:
                continue
            break
        """,
        "liba",
    ),
    "a wrapper that loads at its first attribute": (
        """
        import importlib.resources as resources
        class Base:
            def __init__(self):
                self._handle = None
        class Wrapper(Base):
            def __init__(self, name):
                super().__init__()
                self._name = name
            @property
            def _lib(self):
                if not self._handle:
                    with resources.as_file(resources.files(__name__) / "lib" / self._name) as path:
                        self._handle = ctypes.CDLL(str(path))
                return self._handle
            def __getattr__(self, name):
                return getattr(self._lib, name)
        unused, used = Wrapper("libb.so.1"), Wrapper("liba.so")
        used.a.restype = ctypes.c_int
        """,
        "liba",
    ),
    "a subclass of CDLL": ("from ctypes import *\nclass Library(CDLL): pass\nLibrary(A, RTLD_GLOBAL)", "liba!"),
    "a path from the package's RECORD": (
        """
        import importlib.metadata
        dist = importlib.metadata.distribution("pkg")
        for line in dist.read_text("RECORD").splitlines():
            path, *_ = line.split(",")
            if path.endswith(("liba.so",)):
                ctypes.CDLL(str(dist.locate_file(path)))
        """,
        "liba",
    ),
    "importlib": (
        """
        import importlib, importlib.util
        if importlib.util.find_spec("no_such_module") is None:
            importlib.import_module("._core", __package__)
        __import__(__name__, fromlist=["_extra"])
        """,
        "_core _extra",
    ),
    "a module by its file": (
        """
        import importlib.util as util
        spec = util.spec_from_file_location("_core", HERE + "/_core.so")
        spec.loader.exec_module(util.module_from_spec(spec))
        """,
        "_core",
    ),
    "a module's __getattr__": (
        "from .lazy import used\nfrom . import lazy",
        "_core",
        {
            "pkg/lazy.py": """
            import importlib
            TARGETS = {"used": "pkg._core", "unused": "pkg._extra"}
            def __getattr__(name):
                if name in TARGETS:
                    return importlib.import_module(TARGETS[name])
                raise AttributeError(name)
            """
        },
    ),
    "an object in the module's place": (
        "from .lazy import _extra",
        "_extra",
        {
            "pkg/lazy.py": """
            import importlib, sys, types
            class Lazy(types.ModuleType):
                def __getattr__(self, name):
                    if name.startswith("__"):
                        raise AttributeError(name)
                    return importlib.import_module("pkg." + name)
            sys.modules[__name__] = Lazy(__name__)
            """
        },
    ),
    "LazyLoader": (
        """
        import importlib.util as util
        def lazily(name):
            spec = util.find_spec(name)
            spec.loader = util.LazyLoader(spec.loader)
            module = sys.modules[name] = util.module_from_spec(spec)
            spec.loader.exec_module(module)
            return module
        one, two = lazily("pkg.one"), lazily("pkg.two")
        two.x
        """,
        "_extra",
        {"pkg/one.py": "import pkg._core", "pkg/two.py": "import pkg._extra\nx = 1"},
    ),
    "a class body": ("class A:\n    from . import _core\n    def method(self):\n        from . import _extra", "_core"),
    "a vendored folder on sys.path": (
        "sys.path.insert(0, HERE + '/vendor')\nimport inner",
        "_core",
        {"pkg/vendor/inner.py": "import pkg._core"},
    ),
    "settings that are executed": (
        """
        names = {}
        with open(HERE + '/settings.py') as file:
            exec(file.read(), names)
        ctypes.CDLL(HERE + names['LIB'])
        """,
        "libb",
        {"pkg/settings.py": "LIB = '/lib/libb.so.1'"},
    ),
    "pathlib's parts of a name": (
        """
        import importlib.metadata, pathlib
        for file in importlib.metadata.files("pkg"):
            if file.parent.name == "lib" and file.stem.startswith("libb") and ".so" in file.suffixes:
                ctypes.CDLL(str(pathlib.Path(file.locate())))
        """,
        "libb",
    ),
    "os.path by its own name": (
        "from os.path import dirname, join\nctypes.CDLL(join(dirname(__file__), 'lib/liba.so'))",
        "liba",
    ),
    "a check of the process's memory map": (
        """
        ctypes.CDLL(A)
        with open('/proc/self/maps') as maps:
            if 'liba.so' in maps.read():
                ctypes.CDLL(B)
        """,
        "liba libb",
    ),
    "a proxy that forwards to another package": (
        """
        import importlib, types
        class Forward(types.ModuleType):
            def __getattr__(self, name):
                if name == "__spec__":
                    raise AttributeError(name)
                return getattr(importlib.import_module(self.__name__), name)
        sys.modules["pkg.old"] = Forward("real.inner")
        import pkg.old.deep
        """,
        "_core",
        {"real/__init__.py": "", "real/inner/__init__.py": "", "real/inner/deep.py": "import pkg._core"},
    ),
    "a loop that climbs": (
        """
        folder = HERE + '/a/b/c'
        while not os.path.isdir(folder + '/lib'):
            folder = os.path.dirname(folder)
        ctypes.CDLL(folder + '/lib/liba.so')
        """,
        "liba",
    ),
}


def install(venv, native, source, files=None):
    venv.install("pkg", {"pkg/__init__.py": PRELUDE + textwrap.dedent(source), **native, **(files or {})})


def analyse(venv, native, source, *words):
    install(venv, native, source)
    return Analysis(venv, "find", "pkg", *words)


@pytest.mark.parametrize("idiom", IDIOMS)
def test_idioms_load_what_the_real_python_loads(venv, native, idiom):
    source, loads, *files = IDIOMS[idiom]
    install(venv, native, source, *files)
    assert Analysis(venv, "find", "pkg").loads("pkg") == really_loads(venv, "import pkg") == loads.split()


def test_a_variable_of_the_environment_decides(venv, native):
    source = IDIOMS["flags behind a variable that is not set"][0]
    predicted = analyse(venv, native, source, "env", "PKG_GLOBAL=1").loads("pkg")
    assert predicted == really_loads(venv, "import pkg", env={"PKG_GLOBAL": "1"}) == ["_core!"]


def test_an_environment_in_shared_memory_is_no_device(native):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        analysis = analyse(Venv(Path(folder)), native, IDIOMS["pathlib and glob"][0])
        assert analysis.loads("pkg") == ["libb!", "liba"]


def test_a_checkout_opens_its_build(venv, native, tmp_path):
    source = "import ctypes, os\nctypes.CDLL(os.path.join(os.path.dirname(__file__), '../../build/libx.so'), 0x100)"
    write_files(tmp_path / "project", {"python/mine/__init__.py": source, "build/libx.so": native["pkg/lib/liba.so"]})
    folder = tmp_path / "project/python"
    analysis = Analysis(venv, "path", folder, "find", "mine")
    assert analysis.loads("mine") == really_loads(venv, "import mine", env={"PYTHONPATH": str(folder)}) == ["libx!"]
    opened = analysis.module("mine")["at_import"][-1]
    assert (opened["file"], opened["line"]) == (str(folder / "mine/__init__.py"), 2)


def test_a_package_that_swaps_itself_for_an_extension(venv, tmp_path):
    source = """
        import importlib, os, sys
        saved = list(sys.path)
        sys.path.insert(1, os.path.dirname(__file__))
        package = sys.modules.pop("swap")
        importlib.import_module("swap")
        sys.modules["swap"], sys.path = package, saved
    """
    venv.install("swap", {"swap/__init__.py": source, "swap/swap.so": elf.extension(tmp_path / "swap.so")})
    analysis = Analysis(venv, "find", "swap", "entries", "swap")
    assert analysis.loads("swap") == really_loads(venv, "import swap") == ["swap"]
    assert analysis.json["entries"]["swap"] == ["swap"]


@pytest.mark.parametrize(
    "source",
    [
        "if os.cpu_count() == 1:\n    ctypes.CDLL(A, ctypes.RTLD_GLOBAL)",
        "if os.cpu_count() != 1:\n    ctypes.CDLL(A, ctypes.RTLD_GLOBAL)",
        "mode = ctypes.RTLD_GLOBAL\nif os.cpu_count() == 1:\n    mode = 0\nctypes.CDLL(A, mode)",
        "def load():\n    if os.cpu_count() == 1:\n        return\n    ctypes.CDLL(A, ctypes.RTLD_GLOBAL)\nload()",
        "wanted = os.cpu_count() > 1\nwanted and ctypes.CDLL(A, ctypes.RTLD_GLOBAL)",
    ],
)
def test_a_guess_makes_nothing_global_at_import(venv, native, source):
    analysis = analyse(venv, native, source)
    assert "liba!" not in analysis.loads("pkg")
    assert analysis.later("pkg") == ["liba!"]


def test_a_guess_sets_no_global_flag(venv, native):
    source = "if os.cpu_count() > 0:\n    sys.setdlopenflags(os.RTLD_GLOBAL)\nfrom . import _core"
    analysis = analyse(venv, native, source)
    assert analysis.loads("pkg") == ["_core"]
    assert [(each["kind"], each["global"]) for each in analysis.module("pkg")["later"]] == [("flags", True)]


def test_a_check_that_would_fail_the_import_is_no_guess(venv, native):
    source = "def load():\n    if os.cpu_count() > 0:\n        raise OSError\n    ctypes.CDLL(A, 0x100)\nload()"
    assert analyse(venv, native, source).loads("pkg") == ["liba!"]


def test_a_function_that_import_does_not_call_loads_later(venv, native):
    source = """
        def _open(name):
            return ctypes.CDLL(os.path.join(HERE, "lib", name))
        def use():
            from . import _core
            return _open("liba.so")
        class Model:
            def fit(self):
                ctypes.CDLL(B, ctypes.RTLD_GLOBAL)
    """
    analysis = analyse(venv, native, source)
    assert (analysis.loads("pkg"), analysis.later("pkg")) == ([], ["liba", "libb!"])


def test_a_library_that_is_kept_counts_for_each_caller(venv, native):
    source = (
        "_lib = None\ndef lib():\n    global _lib\n    if _lib is None:\n        _lib = ctypes.CDLL(A)\n    return _lib"
    )
    install(venv, native, source, {"pkg/one.py": "import pkg\npkg.lib()", "pkg/two.py": "import pkg\npkg.lib()"})
    analysis = Analysis(venv, "find", "pkg.one", "find", "pkg.two")
    assert analysis.loads("pkg.one") == analysis.loads("pkg.two") == ["liba"]


def test_an_unknown_library_is_reported_as_written(venv, native):
    last = analyse(venv, native, "ctypes.CDLL(input())").module("pkg")["at_import"][-1]
    assert (last["kind"], last["text"], last["line"]) == ("unresolved", "ctypes.CDLL(input())", 5)


def test_fallbacks_are_left_to_the_loader(venv, native):
    source = """
        for name in "libz9.so.2", "libz9.so.1":
            try:
                ctypes.CDLL(name)
                break
            except OSError:
                pass
        try:
            from . import _core
        except ImportError:
            from . import _extra
    """
    analysis = analyse(venv, native, source)
    names, modules = analysis.module("pkg")["at_import"][-2:]
    assert [next(flatten(names[part]))["text"] for part in ("body", "fallback")] == ["libz9.so.2", "libz9.so.1"]
    assert analysis.json["modules"][modules["fallback"][-1]["module"]]["name"] == "pkg._extra"


def test_variables_are_recorded(venv, native):
    source = """
        os.environ.setdefault('KMP_DUPLICATE_LIB_OK', 'True')
        os.environ['B'] = os.environ['KMP_DUPLICATE_LIB_OK'] * 1
        os.environ.update(C='c')
    """
    operations = analyse(venv, native, source).module("pkg")["at_import"]
    found = [(each["text"], each["value"]) for each in operations if each["kind"] == "variable"]
    assert found == [("KMP_DUPLICATE_LIB_OK", "True"), ("C", "c")]


def test_cffi_and_numpy_open_libraries(venv, native):
    source = """
        import cffi, numpy.ctypeslib
        ffi = cffi.FFI()
        ffi.dlopen(B, ffi.RTLD_GLOBAL)
        numpy.ctypeslib.load_library("liba", HERE + "/lib")
    """
    assert analyse(venv, native, source).loads("pkg") == ["libb!", "liba"]


def test_an_old_swig_wrapper(venv, native):
    source = """
        import imp
        file, path, description = imp.find_module("_core", [HERE])
        if file is not None:
            imp.load_module("_core", file, path, description)
    """
    assert analyse(venv, native, source).loads("pkg") == ["_core"]


def test_a_wheel_has_a_standard_library_all_the_same(native, tmp_path):
    source = "try:\n    import json, _ssl\n    from . import _core\nexcept ImportError:\n    from . import _extra"
    assert Analysis(wheel(tmp_path, "pkg", {"pkg/__init__.py": source, **native}), "find", "pkg").loads("pkg") == [
        "_core"
    ]


def test_start_up_runs_pth_lines_and_sitecustomize(venv, native):
    install(venv, native, "", {"hook.pth": "# comment\nimport pkg._core\n", "sitecustomize.py": "import pkg._extra"})
    analysis = Analysis(venv, "startup", "site")
    assert analysis.loads("site") == ["_core", "_extra"]
    assert [each["line"] for each in analysis.module("site")["at_import"] if each["file"].endswith("hook.pth")] == [2]


def test_a_hint_adds_what_source_does_not_show(venv, native, tmp_path):
    hint = (
        '[[module]]\nmodule = "pkg"\nimports = ["pkg._core"]\nopens = ["lib/libb.*"]\nglobal = true\nreason = "a test"'
    )
    rules = write_files(tmp_path / "rules", {"hints/pkg.toml": hint})
    assert analyse(venv, native, "", "rules", rules).loads("pkg") == ["_core", "libb!"]


@pytest.mark.parametrize(
    "source",
    [
        "while True: pass",
        "def f(n): return f(n) + f(n)\nf(1)",
        "def f():\n    ctypes.CDLL(None); f(); f(); f()\nf()",
        "s = 'ab'\nfor i in range(200):\n    s = s + s",
        "a = [1]\nfor i in range(200):\n    a += a\n    a = [a, a, *a]\nb = a == a[:]",
        "class A: pass\nclass A(A, A): pass\nA().x",
        "class A:\n    def __getattr__(self, n): return self.x + self.y\nA().z",
        "code = 'exec(code); exec(code)'\nexec(code)",
        "x = 1" + " + 1" * 50_000,
        "if os.x: pass\n" + "elif os.x: ctypes.CDLL(None)\n" * 5_000,
        "def __getattr__(n): return getattr(sys.modules[__name__], n + 'x')\nsys.modules[__name__].a",
    ],
    ids=range(11),
)
def test_runaway_code_does_not_hide_what_follows(venv, native, source):
    assert analyse(venv, native, source + "\nfrom . import _core").loads("pkg") == ["_core"]


def test_a_very_long_chain_of_imports_is_followed(venv, native):
    chain = {f"pkg/m{index}.py": f"from . import m{index + 1}" for index in range(400)}
    install(venv, native, "from . import m0", {**chain, "pkg/m400.py": "from . import _core"})
    assert Analysis(venv, "find", "pkg").loads("pkg") == ["_core"]


def test_source_that_does_not_parse_is_noted_and_still_read(venv, native):
    analysis = analyse(venv, native, "print 'old'\nfrom . import _core")
    assert (analysis.module("pkg")["problem"], analysis.loads("pkg")) == ("invalid syntax at line 5", ["_core"])

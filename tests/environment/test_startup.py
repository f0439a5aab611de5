"""What Python does to its module path before a program's first line."""

import json
import zipfile

import pytest

from environment import broken
from support import ROOT, elf, install, scan, wheel, write, write_files

LINES = {
    "addsitedir": "import site; site.addsitedir({folder!r})",
    "uv": "import site; site.addsitedir(__import__('os').fsdecode(b{folder!r}))",
    "append": "import sys; sys.path.append({folder!r})",
    "insert": "import sys; sys.path.insert(0, {folder!r})",
    "assign": "import sys; sys.path = [{folder!r}] + sys.path",
    "exec": 'import sys; exec("if True:\\n sys.path.extend([{folder!r}])")',
    "prefix": "import os, sys; sys.path.append(os.path.join(sys.prefix, '..', 'extra'))",
    "sitedir": "import os, sys; sys.path.append(os.path.join(sitedir, '../../../../extra'))",
}


@pytest.mark.parametrize("line", LINES.values(), ids=LINES)
def test_a_line_that_adds_a_folder(tmp_path, venv, line):
    folder = install(tmp_path / "extra", "alpha", broken.files())
    write(venv.site / "extra.pth", line.format(folder=str(folder)))
    assert broken.fails(venv.imports("alpha"))
    report = scan(venv)
    assert broken.is_caught(report) and report.of("unresolved-load") == []


@pytest.mark.parametrize("call", ["site.addsitedir", "sys.path.append"])
def test_only_a_site_folder_has_its_own_path_files_run(tmp_path, venv, call):
    inner = install(tmp_path / "inner", "alpha", broken.files())
    write(tmp_path / "outer/a.pth", f"import site; site.addsitedir({str(inner)!r})")
    write(venv.site / "a.pth", f"import site, sys; {call}({str(tmp_path / 'outer')!r})")
    assert broken.fails(venv.imports("alpha")) == (scan(venv).status == 1) == (call == "site.addsitedir")


@pytest.mark.parametrize("module", ["prefix_path", "sitecustomize"])
def test_a_module_that_adds_a_folder(venv, module):
    code = """
        import sys
        from pathlib import Path
        for entry in sys.path.copy():
            own = Path(entry) / "own.prefix" / ("python" + ".".join(sys.version.split(".")[:2]))
            if own.exists() and str(own) not in sys.path:
                sys.path.append(str(own))
    """
    venv.install("paths", {f"{module}.py": code, "paths.pth": "import prefix_path" * (module == "prefix_path")})
    venv.install("alpha", broken.files(f"own.prefix/{venv.site.parent.name}/"))
    assert broken.fails(venv.imports("alpha"))
    assert broken.is_caught(scan(venv))


def test_a_folder_that_is_put_first_wins(tmp_path, venv):
    venv.install("alpha", broken.files())
    write(tmp_path / "extra/alpha/__init__.py", "")
    write(venv.site / "a.pth", f"import sys; sys.path.insert(0, {str(tmp_path / 'extra')!r})")
    assert venv.imports("alpha").status == 0
    assert scan(venv).errors == []


@pytest.mark.parametrize(
    "line",
    [
        "import subprocess, sys; sys.path.append(subprocess.getoutput('echo {folder}'))",
        "import site, subprocess; site.addsitedir(subprocess.getoutput('echo {folder}'))",
        "import sys; sys.path.append('../extra')",
        "import codecs, sys; exec(codecs.decode('flf.cngu.nccraq', 'rot13') + '({folder!r})')",
        "import random, sys; random.random() < 2 and sys.path.append({folder!r})",
    ],
)
def test_a_line_that_cannot_be_followed_is_named(tmp_path, venv, line):
    folder = str(install(tmp_path / "extra", "alpha", broken.files()))
    write(venv.site / "extra.pth", "# A comment\n" + line.replace("{folder!r}", f'"{folder}"').format(folder=folder))
    assert broken.fails(venv.imports("alpha"))
    report = scan(venv)
    assert report.errors or any("extra.pth:2" in note["message"] for note in report.of("unresolved-load")), report


def test_lines_that_add_no_folder_give_no_note(venv):
    renamer = """
        import importlib, importlib.util, sys
        class Finder:
            def find_spec(self, name, path, target=None):
                return importlib.util.spec_from_loader(name, self) if name == "old" else None
        def add():  # It makes no SourceFileLoader.
            sys.meta_path.insert(0, Finder())
    """
    lines = [
        "import os; on = os.environ.get('SHIM', 'on') == 'on'; on and __import__('renamer').add()",
        """import sys; exec('import os\\nif os.getenv("MEASURE"):\\n import measure\\n measure.start()')""",
        "import os, sys, types; p = os.path.join(sys._getframe(1).f_locals['sitedir'], 'space');"
        "m = sys.modules.setdefault('space', types.ModuleType('space')); "
        "m.__dict__.setdefault('__path__', []).append(p)",
    ]
    venv.install("shims", {"renamer.py": renamer, "shims.pth": "\n".join(lines)})
    assert venv.imports("space").stderr == ""
    assert scan(venv).findings == []


def test_an_import_hook_that_cannot_be_read_is_named(tmp_path, venv):
    write_files(tmp_path / "store", broken.files())
    hook = """
        import importlib.machinery, os, sys
        class Finder:
            def find_spec(name, path=None, target=None):
                return importlib.machinery.PathFinder.find_spec(name, path or [os.path.dirname(sys.prefix) + "/store"])
        sys.meta_path.append(Finder)
    """
    venv.install("alpha", {"alpha_hook.py": hook, "alpha.pth": "import alpha_hook"})
    assert broken.fails(venv.imports("alpha"))
    assert "alpha.pth:1 installs an import hook" in scan(venv).one("unresolved-load")["message"]


@pytest.mark.parametrize(("version", "runs"), [("3.14", False), ("3.15", True)])
def test_start_files_take_over_from_import_lines(tmp_path, version, runs):
    folder = install(tmp_path / "extra", "alpha", broken.files())
    files = {
        "paths.py": f"import sys\ndef add():\n    sys.path.append({str(folder)!r})\n",
        "paths.start": "\ufeff# A comment\r\npaths:add\r\n".encode(),
    }
    install(tmp_path / f"env/lib/python{version}/site-packages", "paths", files)
    assert bool(scan(tmp_path / "env").errors) == runs


HOOK = """
import importlib.util, json, os, sys
FILES = {}
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, FILES[name]) if name in FILES else None
sys.meta_path.insert(0, Finder)
"""


def editable(project):
    return {
        "alpha-1.0.dist-info/direct_url.json": json.dumps({"url": project.as_uri(), "dir_info": {"editable": True}})
    }


def test_a_hook_with_sources_and_built_files(tmp_path, venv):
    """The form that scikit-build-core writes."""
    source = write(tmp_path / "project/src/alpha/__init__.py", "from . import _core")
    hook = f"""{HOOK}
def install(sources, built, path):
    FILES.update(sources, **{{name: os.path.join(os.path.dirname(__file__), file) for name, file in built.items()}})

install({{'alpha': {str(source)!r}}}, {{'alpha._core': 'alpha/_core.so'}}, None)
"""
    files = {"_hook.py": hook, "_hook.pth": f"import _hook\n{source.parents[1]}\n", "alpha/_core.so": broken.core()}
    venv.install("alpha", files | editable(tmp_path / "project"))
    assert broken.fails(venv.imports("alpha"))
    report = scan(venv)
    assert broken.is_caught(report) and report.of("unresolved-load") == []


def test_a_hook_that_imports_from_a_meson_build_folder(tmp_path, venv):
    source = write(tmp_path / "project/python/__init__.py", "from . import _core")
    built = write(tmp_path / "elsewhere/_core.so", broken.core())
    plan = {
        "install_subdirs": {str(source.parent): {"destination": "{py_platlib}/alpha"}},
        "targets": {str(built): {"destination": "{py_platlib}/alpha/_core.so"}},
    }
    record = write(built.parent / "meson-info/intro-install_plan.json", json.dumps(plan))
    hook = f"""{HOOK}
def install(build):
    plan = json.load(open(os.path.join(build, 'meson-info', 'intro-install_plan.json')))
    FILES.update({{'alpha': [*plan['install_subdirs']][0] + '/__init__.py', 'alpha._core': [*plan['targets']][0]}})

install(
    {str(built.parent)!r},
)
"""
    venv.install("alpha", {"_hook.py": hook, "alpha.pth": "import _hook"} | editable(tmp_path / "project"))
    assert broken.fails(venv.imports("alpha"))
    assert broken.is_caught(scan(venv))
    record.unlink()
    assert (scan(venv).status, scan(venv).complete) == (2, False)


def test_an_editable_install_whose_library_is_in_its_build_folder(tmp_path, venv):
    venv.install_wheels(*(ROOT / "sample_wheels/symbol-capture").glob("*.whl"))
    project = tmp_path / "project"
    (project / "src").mkdir(parents=True)
    (venv.site / "jitter.libs").rename(project / "build")
    module = (venv.site / "jitter").rename(project / "src/jitter") / "__init__.py"
    module.write_text(module.read_text().replace('"jitter.libs"', '"..", "build"'))
    origin = {name.replace("alpha", "jitter"): text for name, text in editable(project).items()}
    venv.install("jitter", {"jitter.pth": str(project / "src")} | origin)
    assert venv.imports("jitter", "shader").status < 0
    assert scan(venv).one("symbol-capture")["severity"] == "error"


def test_an_editable_install_whose_source_is_gone(tmp_path, venv):
    venv.install("alpha", {"alpha.pth": str(tmp_path / "gone")} | editable(tmp_path / "gone"))
    report = scan(venv)
    assert report.status == 2 and "gone, which is not there" in report.one("unreadable-object")["message"]


@pytest.mark.parametrize("entry", ["lib.zip", "lib.zip/python", "lib-1.0-py3.egg"])
def test_zipped_modules_are_followed(tmp_path, venv, entry):
    name, _, inner = entry.partition("/")
    with zipfile.ZipFile(venv.site / name, "w") as archive:
        archive.writestr(f"{inner}/opener.py".lstrip("/"), "import ctypes\ndef load(path): ctypes.CDLL(path)\n")
    library = elf.shared(tmp_path / "libneedy.so", "int gone(void); int needy(void) { return gone(); }")
    line = f"import sys; sys.path.append({str(venv.site / entry)!r})" if inner else entry
    code = "import opener, os\nopener.load(os.path.dirname(__file__) + '/libneedy.so')"
    venv.install("alpha", {"alpha/__init__.py": code, "alpha/libneedy.so": library, "lib.pth": line})
    assert broken.fails(venv.imports("alpha"))
    assert broken.is_caught(scan(venv))
    write(venv.site / name, b"PK\3\4 and no more")
    assert not scan(venv).complete


def test_a_wheel_brings_its_own_path_file(tmp_path):
    line = "import os, sys; sys.path.append(os.path.join(sitedir, 'own.prefix'))"
    assert broken.is_caught(scan(wheel(tmp_path, "alpha", broken.files("own.prefix/") | {"alpha.pth": line})))

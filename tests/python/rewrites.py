"""Ordinary ways to write the load of the sample `jitter`, which makes its libengine global.

A rewrite is one of each: a way to compute PATH, a way to open it, and a place for that code. The tables named
`..._UNKNOWN` hold those that the analysis is not expected to work out, but must own up to.
"""

NAME = "libengine-1a2b3c4d.so.1"

PRELUDE = f"""
import ctypes, os, sys
HERE = os.path.dirname(os.path.abspath(__file__))
LIBS = os.path.join(os.path.dirname(HERE), "jitter.libs")
NAME = "{NAME}"
"""

FILES = {
    "jitter/libs.json": f'{{"linux": {{"preload": ["{NAME}"]}}}}',
    "jitter/libs.txt": f"# load order\n{NAME}\n",
    "jitter/libs.ini": f"[engine]\nfile = {NAME}\n",
    "jitter/_config.py": f"ENGINE = '{NAME}'\nTABLE = {{'linux': ENGINE}}",
}

PATHS = {
    "join": "PATH = os.path.join(LIBS, NAME)",
    "percent": "PATH = '%s/%s' % (LIBS, NAME)",
    "format": "PATH = '{}{sep}lib{}-1a2b3c4d.so.{}'.format(LIBS, 'engine', 1, sep=os.sep)",
    "pathlib": "import pathlib\nPATH = str(pathlib.Path(__file__).resolve().parent.with_name('jitter.libs') / NAME)",
    "glob": "import glob\nPATH, = glob.glob(LIBS + '/libengine*')",
    "rglob": "import pathlib\nPATH = os.fspath(next(pathlib.Path(LIBS).rglob('*.so*')))",
    "scandir": "with os.scandir(LIBS) as entries:\n    PATH = [e.path for e in entries if e.is_file()][0]",
    "walk": "for top, _, names in os.walk(LIBS):\n    for name in names:\n        PATH = os.path.join(top, name)",
    "regex": "import re\nPATH = LIBS + '/' + [n for n in os.listdir(LIBS) if re.match(r'libengine-\\w+\\.so', n)][0]",
    "regex group": """
        import re
        pattern = re.compile(r'(lib.*)[.]so[.](\\d+)$')
        found = next(filter(None, map(pattern.search, os.listdir(LIBS))))
        PATH = f'{LIBS}/{found.group(1)}.so.{found.group(2)}'
    """,
    "fnmatch": "import fnmatch\nPATH = os.path.join(LIBS, fnmatch.filter(os.listdir(LIBS), '*engine*')[-1])",
    "longest name": "PATH = os.path.join(LIBS, max(os.listdir(LIBS), key=len))",
    "json": """
        import json
        with open(HERE + '/libs.json') as file:
            PATH = os.path.join(LIBS, json.load(file)[sys.platform]['preload'][0])
    """,
    "lines of a file": """
        for line in open(HERE + '/libs.txt'):
            if not line.startswith('#'):
                PATH = os.path.join(LIBS, line.strip())
    """,
    "settings module": "from jitter._config import TABLE\nPATH = os.path.join(LIBS, TABLE.get(sys.platform))",
    "runpy": "import runpy\nPATH = os.path.join(LIBS, runpy.run_path(HERE + '/_config.py')['ENGINE'])",
    "variable with a default": "PATH = os.environ.get('JITTER_ENGINE') or os.path.join(LIBS, NAME)",
    "sysconfig": "import sysconfig\nPATH = os.path.join(sysconfig.get_paths()['platlib'], 'jitter.libs', NAME)",
    "sys.path": "PATH = next(p for p in (os.path.join(d, 'jitter.libs', NAME) for d in sys.path) if os.path.exists(p))",
    "metadata": (
        "import importlib.metadata as m\nPATH = [str(f.locate()) for f in m.files('jitter') if f.name == NAME][0]"
    ),
    "resources": "import importlib.resources as r\nPATH = str(r.files('jitter').parent / 'jitter.libs' / NAME)",
    "namedtuple": (
        "import collections\nLib = collections.namedtuple('Lib', 'dir name')\nPATH = '/'.join(Lib(LIBS, NAME))"
    ),
    "namespace": "import types\nPATH = types.SimpleNamespace(path=LIBS + '/' + NAME).path",
    "defaultdict": (
        "import collections\nPATH = LIBS + '/' + collections.defaultdict(lambda: NAME, win32='x')[sys.platform]"
    ),
    "reduce": "import functools\nPATH = functools.reduce(os.path.join, [LIBS, '.', NAME])",
    "path-like object": "class Where:\n    def __fspath__(self): return LIBS + '/' + NAME\nPATH = os.fspath(Where())",
}

PATHS_UNKNOWN = {
    "configparser": """
        import configparser
        config = configparser.ConfigParser()
        config.read(HERE + '/libs.ini')
        PATH = os.path.join(LIBS, config['engine']['file'])
    """,
    "a program's output": "PATH = os.popen('echo ' + LIBS + '/' + NAME).read().strip()",
    "template": "import string\nPATH = string.Template('$d/$n').substitute(d=LIBS, n=NAME)",
    "enum": "import enum\nclass Lib(enum.Enum):\n    ENGINE = NAME\nPATH = os.path.join(LIBS, Lib.ENGINE.value)",
    "working folder": "os.chdir(LIBS)\nPATH = './' + NAME",
    "a guess at the name": "name = 'libnone.so'\nif os.getpid():\n    name = NAME\nPATH = os.path.join(LIBS, name)",
}

OPENS = {
    "CDLL": "ctypes.CDLL(PATH, mode=ctypes.RTLD_GLOBAL)",
    "os's flags": "ctypes.CDLL(PATH, os.RTLD_NOW | os.RTLD_GLOBAL)",
    "a number": "ctypes.PyDLL(PATH, 0x102)",
    "renamed": "from ctypes import CDLL as Library, RTLD_GLOBAL as SHARED\nLibrary(PATH, SHARED)",
    "getattr": "getattr(ctypes, 'CDLL')(PATH, getattr(os, 'RTLD_GLOBAL', 0))",
    "partial": "import functools\nfunctools.partial(ctypes.CDLL, mode=ctypes.RTLD_GLOBAL)(PATH)",
    "keywords": "ctypes.CDLL(**dict(name=PATH, mode=ctypes.RTLD_GLOBAL))",
    "map": "list(map(ctypes.CDLL, [PATH], [ctypes.RTLD_GLOBAL]))",
    "starmap": "import itertools\nlist(itertools.starmap(ctypes.CDLL, [(PATH, ctypes.RTLD_GLOBAL)]))",
    "_ctypes": "import _ctypes\n_ctypes.dlopen(PATH, os.RTLD_GLOBAL)",
    "subclass": "class Engine(ctypes.CDLL):\n    def __init__(self, p): super().__init__(p, mode=256)\nEngine(PATH)",
    "libc's dlopen": "ctypes.CDLL(None).dlopen(PATH.encode(), os.RTLD_NOW | os.RTLD_GLOBAL)",
    "exec": "exec('ctypes.CDLL(p, ctypes.RTLD_GLOBAL)', {'ctypes': ctypes, 'p': PATH})",
    "promotion": "ctypes.CDLL(PATH)\nctypes.CDLL(NAME, os.RTLD_NOLOAD | os.RTLD_GLOBAL)",
    "flags": (
        "old = sys.getdlopenflags()\nsys.setdlopenflags(old | os.RTLD_GLOBAL)\n"
        "import jitter._core\nsys.setdlopenflags(old)"
    ),
}

OPENS_UNKNOWN = {
    "computed mode": "ctypes.CDLL(PATH, int(float('256')))",
    "a guess at the mode": "mode = 0\nif os.getpid():\n    mode = ctypes.RTLD_GLOBAL\nctypes.CDLL(PATH, mode)",
    "more flags": "ctypes.CDLL(PATH, abs(-2) | ctypes.RTLD_GLOBAL)",
    "computed function": "getattr(ctypes, 'cdll'.swapcase())(PATH, 256)",
    "computed flags": "sys.setdlopenflags(abs(-258))\nimport jitter._core\nsys.setdlopenflags(2)",
    "a guess at the flags": """
        old = sys.getdlopenflags()
        if os.getpid():
            sys.setdlopenflags(old | os.RTLD_GLOBAL)
        import jitter._core
        if os.getpid():
            sys.setdlopenflags(old)
    """,
    "timer": "import threading\ntimer = threading.Timer(0, ctypes.CDLL, (PATH, 256))\ntimer.start()\ntimer.join()",
    "encoded source": "exec(bytes.fromhex(b'ctypes.CDLL(p, 256)'.hex()), {'ctypes': ctypes, 'p': PATH})",
}

# BODY stands for the code. After a line `--- FILE` comes another file of the package, and after `--- run` the program.
PLACES = {
    "top level": "BODY",
    "function": "def load():\n    BODY\nload()",
    "pointer size": "import struct\nif struct.calcsize('P') * 8 in (32, 64):\n    BODY",
    "sizeof": "if ctypes.sizeof(ctypes.c_void_p) >= 4:\n    BODY",
    "C library": "import platform\nif platform.libc_ver()[0] != 'musl':\n    BODY",
    "try": "try:\n    BODY\nexcept OSError:\n    pass",
    "handler": "try:\n    import no_such_module\nexcept ImportError:\n    BODY",
    "class body": "def load():\n    BODY\nclass Holder:\n    handle = load()",
    "constructor": "class Loader:\n    def __init__(self): self.go()\n    def go(self):\n        BODY\nLoader()",
    "singleton": """
        class Loader:
            one = None
            def __new__(cls):
                if cls.one is None:
                    cls.one = super().__new__(cls)
                    BODY
                return cls.one
        Loader()
    """,
    "dataclass": """
        import dataclasses
        @dataclasses.dataclass
        class Loader:
            wanted: bool
            tries: int = 1
            def __post_init__(self):
                if self.wanted and self.tries:
                    BODY
        Loader(True)
    """,
    "metaclass": """
        class Meta(type):
            def __init__(cls, name, bases, names):
                BODY
        class Engine(metaclass=Meta): pass
    """,
    "subclass hook": "class Base:\n    def __init_subclass__(cls):\n        BODY\nclass Engine(Base): pass",
    "decorator that calls": "def now(f):\n    return f()\n@now\ndef handle():\n    BODY",
    "decorator that loads": "def needs(f):\n    BODY\n    return f\n@needs\ndef api(): pass",
    "wrapped": """
        import functools
        def logged(f):
            @functools.wraps(f)
            def wrapper(*a, **k): return f(*a, **k)
            return wrapper
        @logged
        @functools.lru_cache(maxsize=None)
        def load():
            BODY
        load()
    """,
    "default argument": "def load():\n    BODY\ndef api(handle=load()): pass",
    "thread": "import threading\ndef load():\n    BODY\nt = threading.Thread(target=load)\nt.start()\nt.join()",
    "thread class": (
        "import threading\nclass T(threading.Thread):\n    def run(self):\n        BODY\nt = T()\nt.start()\nt.join()"
    ),
    "executor": """
        from concurrent.futures import ThreadPoolExecutor
        def load(n):
            BODY
        with ThreadPoolExecutor() as pool:
            pool.submit(load, 1).result()
    """,
    "coroutine": "import asyncio\nasync def load():\n    BODY\nasyncio.run(load())",
    "generator": "def steps():\n    yield 1\n    BODY\nfor _ in steps(): pass",
    "context manager": (
        "import contextlib\n@contextlib.contextmanager\ndef ready():\n    BODY\n    yield\nwith ready(): pass"
    ),
    "table of steps": "def load():\n    BODY\nfor step in {'linux': [load]}[sys.platform]: step()",
    "deep calls": "".join(f"def f{n}(): f{n + 1}()\n" for n in range(30)) + "def f30():\n    BODY\nf0()",
    "after costly work": """
        def table():
            for a in range(200):
                for b in range(200):
                    for c in range(3): a ^= b
        def load():
            BODY
        def start():
            table()
            load()
        start()
    """,
    "helper module": "from . import _boot\n_boot.load()\n--- _boot.py\ndef load():\n    BODY",
    "computed import": "import importlib\nimportlib.import_module('._' + sys.platform, __name__)\n--- _linux.py\nBODY",
    "public submodule": "--- fast.py\nBODY\n--- run\nimport jitter.fast, shader",
    "a large package": "--- a/__init__.py\n--- a/b/__init__.py\n--- a/b/speed.py\nHERE = os.path.dirname(HERE[:-2])\n"
    + "LIBS = HERE + '.libs'\nif 1:\n    BODY\n"
    + "".join(f"--- m{n}.py\n" for n in range(101))
    + "--- run\nimport jitter.a.b.speed, shader",
}

PLACES_UNKNOWN = {
    "unknown condition": "if os.getpid():\n    BODY",
    "early return": "def load():\n    if not os.getpid():\n        return\n    BODY\nload()",
    "conditional expression": "def load():\n    BODY\nload() if os.getpid() else None",
    "unknown handler": "try:\n    int('x')\nexcept ValueError:\n    BODY",
    "unknown loop": "def load():\n    BODY\nfor _ in bytearray(1): load()",
    "long loop": "for n in range(1000):\n    if n == 999:\n        BODY",
    "sort key": "import heapq\ndef load(n):\n    BODY\n    return n\nheapq.nsmallest(1, [1], key=load)",
    "descriptor": "class D:\n    def __set_name__(self, owner, name):\n        BODY\nclass A:\n    d = D()",
    "operator": "class A:\n    def __bool__(self):\n        BODY\n        return True\nif A(): pass",
    "on use": "def start():\n    BODY\n--- run\nimport jitter; jitter.start(); import shader",
    "method on use": (
        "class A:\n    def fit(self):\n        BODY\n--- run\nimport jitter; jitter.A().fit(); import shader"
    ),
    "unknown import": "if os.getpid():\n    from . import _boot\n--- _boot.py\nBODY",
    "import on use": (
        "def start():\n    from . import _boot\n--- _boot.py\n"
        "BODY\n--- run\nimport jitter; jitter.start(); import shader"
    ),
    "import by unknown name": "__import__(__name__ + '._BOOT'.swapcase())\n--- _boot.py\nBODY",
}

# Ways for the samples `planner` and `router` to get to their extension modules, in place of the plain import.
IMPORTS = {
    "star": "from ._core import *",
    "absolute": "import {name}._core as core",
    "import_module": "import importlib\nimportlib.import_module('._core', __package__)",
    "__import__": "__import__('_core', globals(), level=1)",
    "fallback": "try:\n    from . import _core_avx\nexcept ImportError:\n    from . import _core",
    "iter_modules": (
        "import pkgutil\nfor m in pkgutil.iter_modules(__path__):\n    __import__(f'{{__name__}}.{{m.name}}')"
    ),
    "loader": """
        import importlib.machinery as m, importlib.util as u
        loader = m.ExtensionFileLoader('_core', __path__[0] + '/_core.abi3.so')
        u.module_from_spec(u.spec_from_loader('_core', loader))
    """,
    "sys.path": "import sys\nsys.path.append(__path__[0])\nimport _core\ndel sys.modules['_core']\nsys.path.pop()",
    "eval": "eval('__import__(\"{name}._core\")')",
    "unknown condition": "import os\nif os.getpid():\n    from . import _core",
    "unknown name": "__import__(__name__ + '._CORE'.swapcase())",
    "preload": "import ctypes\nctypes.cdll[__path__[0] + '.libs/libsolver.so.1']\nfrom . import _core",
}

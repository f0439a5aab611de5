"""Loads that were lost, or predicted wrongly."""

import zipfile
from collections.abc import Mapping

from cases.case import Bench
from cases.faults.kit import Faults, audit, expect_abort, expect_all, opener, unpack
from cases.programs import expect_failure
from support import Venv, elf, macho, wheel, write

FAULTS = Faults("Small inputs that once misled it")
MACOS = "cp39-abi3-macosx_11_0_arm64"
PREAMBLE = """import ctypes, os
folder = os.path.join(os.path.dirname(os.path.dirname(__file__)), "jitter.libs")
engine = os.path.join(folder, "libengine-1a2b3c4d.so.1")
"""
LOAD = "ctypes.CDLL(engine, ctypes.RTLD_GLOBAL)"


def _expect_no_silence(venv: Venv, loaders: Mapping[str, str]) -> None:
    """Each is a way for jitter to open its engine globally. One that defines `start` leaves the call to the user."""
    unpack(venv.site)
    verdicts = {}
    for name, code in loaders.items():
        write(venv.site / "jitter/__init__.py", f"{PREAMBLE}{code}\nfrom ._core import work\nwork()\n")
        expect_abort(venv, f"import jitter; {'jitter.start(); ' * code.startswith('def start')}import shader")
        report = audit("scan", venv, "--format=json").json
        verdicts[name] = bool(report["findings"]) or not report["complete"]
    expect_all(verdicts)


@FAULTS.add
def global_load_later_silent(bench: Bench) -> None:
    busy = "def table():\n for n in range(256):\n  for _ in range(8): n = (n >> 1) ^ (0xEDB88320 if n & 1 else 0)\n"
    loaders = {
        "calcsize": f"import struct\nif struct.calcsize('P') == 8: {LOAD}",
        "sizeof": f"if ctypes.sizeof(ctypes.c_void_p) == 8: {LOAD}",
        "libc_ver": f"import platform\nif platform.libc_ver()[0] == 'glibc': {LOAD}",
        "re.match": "import re\nfor name in os.listdir(folder):\n"
        " if re.match('libengine', name): ctypes.CDLL(os.path.join(folder, name), ctypes.RTLD_GLOBAL)",
        "a long loop": f"{busy}def load(): {LOAD}\ndef set_up(): table(); load()\nset_up()",
        "a function": f"def start(): {LOAD}",
    }
    _expect_no_silence(Venv(bench.folder / "venv"), loaders)


@FAULTS.add
def global_load_lost(bench: Bench) -> None:
    venv = Venv(bench.folder / "venv")
    with zipfile.ZipFile(venv.site / "helpers.zip", "w") as archive:
        archive.writestr("helper.py", f"import ctypes\ndef load(engine): {LOAD}\n")
    write(venv.site / "helpers.pth", "helpers.zip\n")
    calls = "".join(f"def step{depth}(path): return step{depth + 1}(path)\n" for depth in range(16))
    loaders = {
        "scandir": "for entry in os.scandir(folder):\n if entry.is_file(): ctypes.CDLL(entry.path, ctypes.RTLD_GLOBAL)",
        "a dataclass": "import dataclasses\n@dataclasses.dataclass\nclass Library:\n path: str\n"
        " def __post_init__(self): ctypes.CDLL(self.path, ctypes.RTLD_GLOBAL)\nLibrary(engine)",
        "deep calls": f"{calls}def step16(engine): return {LOAD}\nstep0(engine)",
        "a zipped module": "import helper\nhelper.load(engine)",
    }
    _expect_no_silence(venv, loaders)


@FAULTS.add
def dyld_names(bench: Bench) -> None:
    """By dyld's source: which SDKs may not repeat an LC_RPATH, and that an image answers to any install name."""
    verdicts = {}
    for name, sdk in (("SDK 26", "26.0"), ("SDK 15.4", "15.4"), ("no SDK", "0.0")):
        versions = ["-platform_version", "macos", "11.0", sdk]
        core = macho.extension(bench.folder / "_core.abi3.so", rpaths=["@loader_path"] * 2, link_flags=versions)
        files = {"alpha/__init__.py": b"from . import _core", f"alpha/{core.name}": core.read_bytes()}
        verdicts[name] = audit("scan", "--fail-on=warning", wheel(bench.folder, "alpha", files, tag=MACOS)).status == 1
    for name in ("@rpath/libcore.dylib", "libcore.dylib", "bazel-out/bin/libcore.dylib"):
        library = macho.dylib(bench.folder / "libcore.dylib", "void work(void) {}", install_name=name)
        core = macho.extension(bench.folder / "_core.abi3.so", "void work(void);", init="work();", needs=[library])
        files = {
            "alpha/__init__.py": f"{opener('lib/libcore.dylib', 'GLOBAL')}from . import _core".encode(),
            "alpha/lib/libcore.dylib": library.read_bytes(),
            f"alpha/{core.name}": core.read_bytes(),
        }
        verdicts[name] = audit("scan", wheel(bench.folder, "alpha", files, tag=MACOS)).status == 0
    expect_all(verdicts)


@FAULTS.add
def not_loadable(bench: Bench) -> None:
    plain = elf.shared(bench.folder / "libplain.so").read_bytes()
    files = {
        "a PIE": elf.executable(bench.folder / "pie", flags=["-fPIE", "-pie"]).read_bytes(),
        "a fixed program": elf.executable(bench.folder / "fixed", flags=["-no-pie"]).read_bytes(),
        "nodlopen": elf.shared(bench.folder / "libclosed.so", flags=["-Wl,-z,nodlopen"]).read_bytes(),
        "FreeBSD's ABI": plain[:7] + b"\x09" + plain[8:],
    }
    venv, verdicts = Venv(bench.folder / "venv"), {}
    for name, content in files.items():
        venv.install("alpha", {"alpha/__init__.py": opener("libx.so"), "alpha/libx.so": content})
        expect_failure(venv.imports("alpha"), "OSError")
        verdicts[name] = audit("scan", venv).status == 1
    expect_all(verdicts)


@FAULTS.add
def tls_tunables(bench: Bench) -> None:
    venv = Venv(bench.folder / "venv")
    source = "__thread char block[3000]; char* get(void) { return block; }"
    core = elf.extension(bench.folder / "_core.so", source, flags=["-ftls-model=initial-exec"])
    venv.install("alpha", {"alpha/__init__.py": "from . import _core", "alpha/_core.so": core})
    expect_failure(venv.imports("alpha"), "static TLS")
    room = "glibc.rtld.optional_static_tls"
    verdicts = {}
    for value in ("other=1", f"{room}=0x2000", "glibc.rtld.nns=16", f"{room}=512:{room}=8192"):
        real = venv.imports("alpha", env={"GLIBC_TUNABLES": value})
        verdicts[value] = audit("scan", venv, f"--env=GLIBC_TUNABLES={value}").status == real.status
    expect_all(verdicts)

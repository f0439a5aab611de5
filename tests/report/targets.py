"""Small targets for the tests of reports, configuration and commands."""

from pathlib import Path

from support import ROOT, elf, wheel

SAMPLES = ROOT / "sample_wheels"
CLASH = SAMPLES / "soname-collision"  # One error: import planner, router fails, and the other order works.
HEALTHY = SAMPLES / "healthy"

# Each part would forge or break something in one of the formats.
HOSTILE = "x\n::error::forged\r\x1b[31m##[error]<script>document.title='forged'</script>&\"'`|%0A](y)\u202e\udcff"


def incomplete(folder: Path) -> Path:
    """A wheel whose only extension module is cut short."""
    whole = elf.extension(folder / "build" / "_core.so").read_bytes()
    return wheel(folder, "torn", {"torn/__init__.py": "from . import _core", "torn/_core.so": whole[:200]})


def hostile(folder: Path) -> Path:
    """A program, in a folder with a hostile name, that needs a missing library with one."""
    gone = elf.shared(folder / "libgone.so", soname=f"lib{HOSTILE}.so".replace("/", ""))
    target = folder / "target"
    elf.executable(target / HOSTILE.replace("/", "") / "::error::program", needs=[gone])
    return target


def zlib(path: Path, version: str) -> Path:
    """A library that zlib's signature recognises: shared if it is named libz, and otherwise embedded."""
    source = f'const char* zlibVersion(void) {{ return "{version}"; }} int inflateInit_(void) {{ return 0; }}'
    return elf.shared(path, source + " int other(void) { return 1; }", flags=["-O1"])


def unfollowed(folder: Path) -> Path:
    """A wheel that opens a library whose name is only known at run time."""
    source = "import ctypes, sys\nfrom . import _core\nctypes.CDLL(sys.stdin.readline())\n"
    return wheel(
        folder, "blind", {"blind/__init__.py": source, "blind/_core.so": elf.extension(folder / "build" / "_core.so")}
    )

"""Clashes whose grade did not follow what really happens."""

import shutil
from pathlib import Path

from cases.case import Bench
from cases.faults.kit import Faults, audit, expect_abort, expect_all, opener, unpack
from support import Venv, elf, wheel

FAULTS = Faults("Small inputs that once misled it")
REGISTRY = """
void abort(void);
const char* names[16 * SCALE];
int name_count;
#ifdef COUNTS_CALLS
int call_count;
#endif
int is_known(const char* name) {
  for (int at = 0; at < name_count; ++at) if (!__builtin_strcmp(names[at], name)) return 1;
  return 0;
}
void add_name(const char* name) {
#ifdef COUNTS_CALLS
  ++call_count;
#endif
  if (is_known(name)) abort();
  names[name_count++] = name;
}
__attribute__((constructor)) static void start(void) { add_name("own"); }
"""
HARMLESS = "char line[64 * SCALE]; int a, b, c, d; int work(void) { line[0] = 1; return 1 + a + b + c + d; }"
STORE = "static int own; void* store_open(void) { return &own; } int store_owns(void* it) { return it == &own; }"
HELPER = "int store_owns(void*); int accepts(void* it) { return store_owns(it); }"
USER = "void* store_open(void); int accepts(void*); int work(void) { return accepts(store_open()); }"


@FAULTS.add
def capture_within_one_package(bench: Bench) -> None:
    parts = unpack(bench.folder / "parts")
    for metadata in list(parts.glob("*.dist-info")):
        shutil.rmtree(metadata)
    files = {f"both/{file.relative_to(parts)}": file.read_bytes() for file in parts.rglob("*") if file.is_file()}
    files["both/__init__.py"] = b"from . import jitter, shader"
    built = wheel(bench.folder, "both", files, tag="cp39-abi3-manylinux_2_17_x86_64")
    venv = Venv(bench.folder / "venv")
    venv.install_wheels(built)
    expect_abort(venv, "import both")
    expect_all({"the environment": audit("scan", venv).status == 1, "the wheel": audit("scan", built).status == 1})


def _install(venv: Venv, name: str, mode: str, *libraries: Path) -> None:
    files = {f"{name}/{library.name}": library for library in libraries}
    venv.install(name, {f"{name}/__init__.py": opener(libraries[0].name, mode), **files})


def _two_copies(folder: Path, source: str, scale: int, *flags: str) -> Venv:
    venv = Venv(folder)
    for name, mode, size in (("alpha", "GLOBAL", 1), ("beta", "LOCAL", scale)):
        _install(venv, name, mode, elf.shared(folder / f"lib{name}.so", source, flags=[f"-DSCALE={size}", *flags]))
    return venv


def _one_helper_for_two_cores(folder: Path, helper_name: str) -> Venv:
    venv = Venv(folder)
    for name, digest in (("alpha", "11111111"), ("beta", "22222222")):
        core = elf.shared(folder / name / f"libstore-{digest}.so", STORE)
        helper = elf.shared(core.with_name(f"{helper_name}-aaaaaaaa.so"), HELPER, needs=[core], runpath="$ORIGIN")
        user = elf.shared(core.with_name(f"lib{name}.so"), USER, needs=[helper, core], runpath="$ORIGIN")
        _install(venv, name, "LOCAL", user, helper, core)
    return venv


@FAULTS.add
def grading_cliffs(bench: Bench) -> None:
    """Neither the number of symbols nor a file's name may decide."""
    environments = [
        _two_copies(bench.folder / "four-symbols", REGISTRY, 2),
        _two_copies(bench.folder / "five-symbols", REGISTRY, 2, "-DCOUNTS_CALLS"),
        _two_copies(bench.folder / "equal-copies", REGISTRY, 1, "-DCOUNTS_CALLS"),
        _two_copies(bench.folder / "harmless", HARMLESS, 2),
        *(_one_helper_for_two_cores(bench.folder / name, name) for name in ("libstore_hl", "libhl_store")),
    ]
    use = "import alpha, beta; assert getattr(beta.library, 'work', lambda: 1)()"
    expect_all({venv.path.name: audit("scan", venv).status == int(venv.run(use).status != 0) for venv in environments})

"""What the decoder makes of the code that real compilers write."""

import sys

import pytest

from binary.facts import read_mapped
from support import call, elf, macho, needs

BUILDS = [
    "gcc -O0",
    "gcc -O2",
    "gcc -O2 -fno-plt",
    "clang -O0",
    "clang -O2 -fuse-ld=lld",
    "aarch64-linux-gnu-gcc -O0",
    "aarch64-linux-gnu-gcc -O2",
    "arm64 -O0",
    "arm64 -O2 chained",
    "x86_64 -O2",
]

FLOAT_MODE = """
#ifdef __x86_64__
#define FLUSH 0x8000
#define ROUNDING 0x6000
static inline unsigned long get(void) { return __builtin_ia32_stmxcsr(); }
static inline void put(unsigned long mode) { __builtin_ia32_ldmxcsr(mode); }
#else
#define FLUSH (1 << 24)
#define ROUNDING (3 << 22)
static inline unsigned long get(void) { unsigned long r; __asm__ volatile("mrs %0, fpcr" : "=r"(r)); return r; }
static inline void put(unsigned long mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode)); }
#endif
#define AT_LOAD __attribute__((constructor)) static void
int work(void), fegetenv(void*), fesetenv(void*);
"""

HARMLESS = """
AT_LOAD saves_and_restores(void) { unsigned long saved = get(); put(saved | FLUSH); work(); put(saved); }
AT_LOAD sets_and_clears(void) { put(get() | FLUSH); work(); put(get() & ~FLUSH); }
AT_LOAD restores_by_libm(void) { char saved[64]; fegetenv(saved); put(get() | FLUSH); work(); fesetenv(saved); }
AT_LOAD rounds(void) { put(get() | ROUNDING); }
__attribute__((noinline)) void choose(int on) { unsigned long mode = get(); put(on ? mode | FLUSH : mode & ~FLUSH); }
AT_LOAD turns_off(void) { choose(0); }
__attribute__((noinline)) void enter(unsigned* saved) { *saved = get(); put(*saved | FLUSH); }
__attribute__((noinline)) void leave(unsigned* saved) { put(*saved); }
AT_LOAD guards(void) { unsigned saved; enter(&saved); work(); leave(&saved); }
void only_on_request(void) { put(get() | FLUSH); }
"""

OBJECTS = """
struct Text { Text(const char*); ~Text(); char* data; };
struct Plain { Plain(); int value; };
extern "C" int choice(), record(const char*);
Text first("a");
int chosen = choice() ? record("b") : 0;
Text second("c"), several[2] = {"d", "e"};
static Text private_one("f");
Plain undestroyed;
extern Text elsewhere;
extern "C" Text* not_at_load() { return &elsewhere; }
extern "C" int inner() { return record("g"); }
extern "C" int outer() { return inner(); }
extern "C" int number() { return 0x1020304; }
extern "C" const char* text() { return "1.2.3"; }
extern "C" int varies(int which) { return which ? 1 : 2; }
"""


def build(path, how, source, language="c"):
    tool, *flags = how.split()
    if tool in ("arm64", "x86_64"):
        return macho.dylib(path, source, arch=tool, language=language, flags=flags[:1], chained="chained" in flags)
    if "-fuse-ld=lld" in flags:
        needs("ld.lld")
    if language == "c++":
        # The toolchain's cross compiler has no C++.
        cross = ["--target=aarch64-linux-gnu", "-nostdlib", "-fuse-ld=lld"] if tool.startswith("aarch64") else []
        tool, flags = "g++" if tool == "gcc" else "clang++", [*flags, *cross]
    return elf.shared(path, source, cc=tool, flags=flags)


def flush_source(path):
    return read_mapped(path, "--code")["flush_to_zero"]


@pytest.mark.parametrize("how", BUILDS)
def test_flush_to_zero_counts_only_when_left_on(tmp_path, how):
    harmful = "__attribute__((noinline)) void go(void) { put(get() | FLUSH); } AT_LOAD start(void) { go(); work(); }"
    assert flush_source(build(tmp_path / "harmful", how, FLOAT_MODE + harmful)) == "an initialiser"
    assert flush_source(build(tmp_path / "harmless", how, FLOAT_MODE + HARMLESS)) == ""


@pytest.mark.parametrize("linked", [False, True])
def test_the_compilers_own_fast_math_code_as_the_processor_sees_it(tmp_path, linked):
    startup = call("gcc", "-print-file-name=crtfastmath.o").strip()
    library = elf.shared(tmp_path / "liba.so", flags=["-s", startup] if linked else ["-s"])
    code = f"import ctypes, sys; ctypes.CDLL({str(library)!r}); print(sys.float_info.min / 4 == 0)"
    assert call(sys.executable, "-c", code) == f"{linked}\n"
    assert bool(flush_source(library)) == linked


@pytest.mark.parametrize("how", ["gcc -O0", "clang -O2 -fuse-ld=lld", "aarch64-linux-gnu-gcc -O2", "arm64 -O2 chained"])
def test_flush_to_zero_in_a_modules_exec_slot(tmp_path, how):
    source = """
    static int run(void* module) { put(get() | FLUSH); return 0; }
    static struct { int id; void* value; } slots[] = {{3, 0}, {2, run}, {0, 0}};
    static void* definition[13] = {[9] = slots};
    void* PyModuleDef_Init(void*);
    void* PyInit_fast(void) { return PyModuleDef_Init(definition); }
    """
    assert flush_source(build(tmp_path / "fast.so", how, FLOAT_MODE + source)) == "PyInit_fast"


def test_flush_to_zero_in_a_modules_init_function(tmp_path):
    module = elf.extension(
        tmp_path / "fast.so", FLOAT_MODE, init="put(get() | FLUSH); put(get() | ROUNDING);", flags=["-O2"]
    )
    assert flush_source(module) == "PyInit_fast"


@pytest.mark.parametrize("how", BUILDS)
def test_initialisers_and_functions(tmp_path, how):
    functions = [f"--function={name}" for name in ("outer", "not_at_load", "number", "text", "varies")]
    facts = read_mapped(build(tmp_path / "liba", how, OBJECTS, "c++"), "--code", *functions)
    about = facts["functions"]

    # A two-level Mach-O file reaches its own strong symbols with no help from the loader.
    if facts["format"] == "elf":
        assert facts["destroyed_at_exit"] == facts["destroyed_when_asked"] == ["first", "second", "several"]
        assert "undestroyed" in facts["addressed"]
    else:
        assert facts["destroyed_at_exit"] == ["first", "second"]
    assert "elsewhere" not in facts["addressed"]
    assert {"choice", "record", "_ZN5PlainC1Ev"} <= set(facts["called"])
    assert "record" in about["outer"]["uses"]
    assert about["not_at_load"]["uses"] == ["elsewhere"]
    assert (about["number"]["returns"], about["text"]["text"]) == (0x1020304, "1.2.3")
    assert about["varies"]["returns"] is about["outer"]["returns"] is None

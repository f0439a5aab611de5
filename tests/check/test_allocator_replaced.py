import pytest

from support import elf, scan

POOL = """
alignas(16) static char pool[1 << 20];
static unsigned long used = 16;
static void* take(unsigned long size) { used += (size + 31) & ~15UL; return pool + used - ((size + 15) & ~15UL); }
"""
OWN_NEW = f"""{POOL}
void* operator new(unsigned long size) {{ return take(size); }}
void operator delete(void* memory) noexcept {{ if (memory < pool || memory > pool + used) __builtin_trap(); }}
"""
PLAIN_NEW = """
extern "C" void* malloc(unsigned long); extern "C" void free(void*);
void* operator new(unsigned long size) { return malloc(size); }
void operator delete(void* memory) noexcept { free(memory); }
"""
USES_STRINGS = """
#include <string>
#include <vector>
static int work() { std::string text; text.append(100, 'x'); return std::vector<char>(text.begin(), text.end())[0]; }
"""


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    return elf.extension(
        tmp_path_factory.mktemp("user") / "beta.so", USES_STRINGS, init="work();", cc="g++", flags=["-O2"]
    )


def install(venv, tmp_path, source, user):
    alpha = elf.extension(tmp_path / "alpha.so", source, cc="g++", needs=["-lstdc++"])
    venv.install("alpha", {"alpha.so": alpha})
    venv.install("beta", {"beta.so": user})


def test_the_first_module_to_need_libstdcxx_gives_it_another_heap(venv, tmp_path, user):
    install(venv, tmp_path, OWN_NEW, user)
    finding = scan(venv).one("allocator-replaced")

    assert (finding["severity"], finding["packages"]) == ("error", ["alpha", "beta"])
    assert venv.imports(*finding["bad_order"]).status < 0
    assert venv.imports(*finding["safe_order"]).status == 0


def test_an_operator_new_that_calls_malloc_is_no_replacement(venv, tmp_path, user):
    install(venv, tmp_path, PLAIN_NEW, user)
    assert venv.imports("alpha", "beta").status == 0
    assert not scan(venv).of("allocator-replaced")


def test_new_replaced_without_delete(venv, tmp_path):
    source = POOL + "void* operator new(unsigned long size) { return take(size); } int* volatile kept;"
    alpha = elf.extension(tmp_path / "alpha.so", source, init="kept = new int; delete kept;", cc="g++")
    venv.install("alpha", {"alpha.so": alpha})

    assert venv.imports("alpha").status < 0
    assert scan(venv).one("allocator-replaced")["severity"] == "error"


@pytest.mark.parametrize("deep", [False, True])
def test_a_bundled_malloc_takes_effect_only_with_deepbind(venv, tmp_path, deep):
    source = POOL + 'extern "C" { void* malloc(unsigned long size) { return take(size); } void free(void*) {} }'
    heap = elf.shared(tmp_path / "libheap.so", source, cc="g++")
    code = "void *malloc(unsigned long), free(void*); char* strdup(const char*);"
    code += 'void work(void) { free(malloc(1)); free(strdup("text")); }'
    library = elf.shared(tmp_path / "libwork.so", code, needs=[heap], rpath="$ORIGIN", flags=["-fno-builtin"])
    mode = "os.RTLD_DEEPBIND" if deep else "os.RTLD_GLOBAL"
    opener = f"import ctypes, os\nctypes.CDLL(os.path.join(os.path.dirname(__file__), 'libwork.so'), {mode})"
    venv.install("alpha", {"alpha/__init__.py": opener, "alpha/libwork.so": library, "alpha/libheap.so": heap})
    assert bool(scan(venv).of("allocator-replaced")) == deep

"""The comparison of two copies, where no rehearsal can decide: each library first asks the system something."""

import pytest

from check.packages import LOADS_GLOBALLY, native_package
from support import scan

OPAQUE = "extern int getppid(void); static int unknown(void) { return getppid() > -1; }\n"
OPAQUE_CXX = OPAQUE.replace("extern", 'extern "C"')


def copies(venv, source, first, second, *, at_load=False, cc="cc", python=LOADS_GLOBALLY):
    source = (
        (OPAQUE_CXX if cc == "g++" else OPAQUE) + source + "\nstatic int work(void) { return unknown() ? run() : 0; }"
    )
    options = {"cc": cc, "functions": ["work"], "init": "work();" if at_load else ""}
    native_package(venv, "alpha", source, python=python, flags=first, **options)
    native_package(venv, "beta", source, flags=second, **options)
    return venv.run("import alpha, beta; print(beta.work())")


def verdicts(venv):
    found = [f for f in scan(venv).problems if f["rule"] == "symbol-capture"]
    return [(f["severity"], f["witness"]["conflict"], f["witness"]["reach"]) for f in found]


TABLE = "char table[SIZE]; static int run(void) { table[USED] = 1; return 1; }"


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize(
    ("used", "verdict"), [(50_000_000, ("error", "proven", "on use")), (0, ("warning", "indicated", "on use"))]
)
def test_a_variable_of_two_sizes(venv, level, used, verdict):
    result = copies(venv, TABLE, [level, "-DSIZE=8", "-DUSED=0"], [level, "-DSIZE=60000000", f"-DUSED={used}"])

    assert (result.status != 0) == (used > 0)
    assert verdicts(venv) == [verdict]


RECORD = """
struct record { long padding[PADDING]; long value; long tail[4]; };
long record_value(struct record* it) { return it->value; }
struct record* record_new(void) {
  struct record* it = __builtin_calloc(1, sizeof *it);
  it->value = 7;
  return it;
}
#ifdef DOUBLES
void record_double(struct record* it) { it->value *= 2; }
#else
#define record_double(it)
#endif
static int run(void) { struct record* it = record_new(); record_double(it); return record_value(it); }
"""


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_an_object_that_passes_through_both_copies(venv, level):
    result = copies(venv, RECORD, ["-DPADDING=1", level], ["-DPADDING=3", "-DDOUBLES", level])

    assert result.stdout == "7\n"
    assert venv.run("import beta; print(beta.work())").stdout == "14\n"
    assert verdicts(venv) == [("error", "proven", "on use")]
    assert "record_double" in scan(venv).errors[0]["witness"]["difference"]


def test_a_c_interface_that_is_replaced_whole(venv):
    assert copies(venv, RECORD, ["-DPADDING=1"], ["-DPADDING=3"], at_load=True).stdout == "7\n"
    assert verdicts(venv) == []


SHAPE = """
#include <vector>
struct Shape {
  long padding[PADDING];
  std::vector<int> sides{1, 2, 3};
  long area = 6;
  __attribute__((noipa)) long total() const { return area + static_cast<long>(sides.size()); }
};
static int run() { Shape shape{}; return static_cast<int>(shape.total()); }
"""


@pytest.mark.parametrize(("first", "second"), [("-O0", "-O2"), ("-O2", "-O0")])
def test_one_class_from_two_optimisation_levels(venv, first, second):
    assert copies(venv, SHAPE, ["-DPADDING=1", first], ["-DPADDING=1", second], cc="g++", at_load=True).stdout == "9\n"
    assert verdicts(venv) == []


@pytest.mark.parametrize(("at_load", "reach"), [(True, "at load"), (False, "on use")])
def test_a_member_function_of_another_layout(venv, at_load, reach):
    result = copies(venv, SHAPE, ["-DPADDING=1", "-O2"], ["-DPADDING=9", "-O2"], cc="g++", at_load=at_load)

    assert result.stdout == "0\n"
    assert verdicts(venv) == [("error", "proven", reach)]
    assert scan(venv).problems[0]["witness"]["path"][-1] == "Shape::total() const"


def test_code_that_nothing_leads_to_is_a_note(venv):
    source = "char table[SIZE]; int unused(void) { return table[SIZE - 1]; } static int run(void) { return 1; }"

    assert copies(venv, source, ["-DSIZE=8"], ["-DSIZE=64"]).stdout == "1\n"
    assert scan(venv).one("symbol-capture")["witness"]["reach"] == "never"


CURSOR = """
struct Done {};
struct Cursor { int left = 0; __attribute__((noipa)) int next() {
#ifdef THROWS
  if (left == 0) throw Done();
#endif
  return left;
} };
static int run() {
#ifdef THROWS
  return 0;
#endif
  return Cursor().next();
}
int (Cursor::*keep)() = &Cursor::next;
"""


def test_a_replacement_that_throws_what_the_caller_does_not_know(venv):
    assert copies(venv, CURSOR, ["-DTHROWS"], [], cc="g++").status == -6
    assert verdicts(venv) == [("warning", "indicated", "on use")]


PARSER = """
int default_message;
int parse(const int* message) { return message == &default_message; }
struct Table { int (*parser)(const int*); const int* defaults; };
inline Table table = {parse, &default_message};
static int run() { return table.parser(&default_message); }
"""


def test_a_unique_table_that_leads_to_the_other_copys_state(venv):
    result = copies(venv, PARSER, ["-std=c++17"], ["-std=c++17"], cc="g++", python="from ._core import *")

    assert result.stdout == "0\n"
    assert verdicts(venv) == [("error", "proven", "on use")]

"""The generator's labels, on plans whose outcome is known."""

from dataclasses import replace

import pytest

from generated import parts_c, parts_cxx
from generated.build import build
from generated.label import CANNOT_FAIL, FAILS, UNDEFINED, label
from generated.plan import VARIANTS, User, plan_of, vary

EARLIER = User("alpha", "ctypes", False, "static", "all", "no", "gcc", "-O0", "global", ("use",))
LATER = replace(EARLIER, name="beta", form="extension", is_later=True)


def pair(part, *, is_cxx=False, **traits):
    users = (replace(EARLIER, **traits), replace(LATER, **traits))
    difference = part.change or "harmless"
    return replace(plan_of(0), shape="packages", is_cxx=is_cxx, parts=(part,), difference=difference, users=users)


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        (pair(parts_c.INSERTED_FIELD), FAILS),
        (pair(parts_c.INSERTED_FIELD, mode="local"), CANNOT_FAIL),
        (pair(parts_c.INSERTED_FIELD, symbolic="all"), CANNOT_FAIL),
        (pair(parts_c.INSERTED_FIELD, calls=("never",)), CANNOT_FAIL),
        (pair(parts_c.OPAQUE_HANDLE), CANNOT_FAIL),
        (pair(parts_c.FREED_GLOBAL, calls=("never",)), FAILS),
        (pair(parts_c.COUNTED_GLOBAL), CANNOT_FAIL),
        # GCC makes a function's static unique in the process, even among local libraries.
        (pair(parts_cxx.SINGLETON, is_cxx=True, mode="local"), FAILS),
        (pair(parts_cxx.SINGLETON, is_cxx=True, mode="local", compiler="clang"), CANNOT_FAIL),
        # The array is overrun, but nobody looks at what lies behind it.
        (pair(replace(parts_c.GROWN_ARRAY, use="return @squares[SQUARE_COUNT - 1] == -1;")), UNDEFINED),
    ],
)
def test_label(tmp_path, plan, expected):
    found, evidence = label(build(plan, tmp_path))
    assert found == expected, evidence


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_is_another_binary_with_the_same_fault(tmp_path, variant):
    plan = pair(parts_c.CHECKSUM)
    plain, varied = build(plan, tmp_path / "plain"), build(vary(plan, variant), tmp_path / "varied")
    one, other = (next(iter(layout.files.values())).binary.read_bytes() for layout in (plain, varied))
    assert one != other
    assert label(varied)[0] == FAILS

from check.packages import native_package
from support import ROOT, elf, linkclash


def order(venv, *options):
    result = linkclash("order", venv, "--format", "json", *options)
    return result.status, result.json


def install_samples(venv, *folders):
    for folder in folders:
        venv.install_wheels(*(ROOT / "sample_wheels" / folder).glob("*.whl"))


def test_one_order_satisfies_every_finding(venv):
    install_samples(venv, "symbol-capture", "soname-collision", "double-free")

    status, advice = order(venv)
    assert (status, len(advice["order"])) == (0, 6)
    assert venv.imports(*advice["order"]).status == 0
    assert venv.imports(*reversed(advice["order"])).status != 0


def test_a_module_stands_for_what_it_imports(venv):
    install_samples(venv, "symbol-capture")
    venv.install("app", {"app.py": "import jitter"})

    assert order(venv, "--import", "json,app,shader")[1]["order"] == ["json", "shader", "app"]


def test_no_order_helps_two_runtimes(venv):
    install_samples(venv, "openmp-linux")

    status, advice = order(venv)
    assert (status, advice["order"]) == (1, [])


def test_a_cycle_of_three_is_named(venv, tmp_path):
    names = ["alpha", "beta", "gamma"]
    for name, previous in zip(names, [names[-1], *names], strict=False):
        # Each needs the newer copy of its own library, and ships an older copy of its neighbour's.
        new = elf.shared(tmp_path / name / f"lib{name}.so", f"int {name}_new(void) {{ return 1; }}")
        old = elf.shared(tmp_path / name / f"lib{previous}.so")
        native_package(venv, name, f"int {name}_new(void);", init=f"{name}_new();", bundles=[new, old])

    status, advice = order(venv)
    assert (status, advice["order"]) == (1, [])
    assert {(step["first"], step["second"]) for step in advice["cycle"]} == {
        ("alpha", "beta"),
        ("beta", "gamma"),
        ("gamma", "alpha"),
    }

"""Random graphs of libraries, opened in random orders and modes: each binding must be the one that glibc makes.

LINKCLASH_SEEDS=500 tries more graphs than the usual run does.
"""

import os
import random

import pytest

from loader.predictions import Simulation
from support import Venv, elf, write
from tools.real_loader import trace

FUNCTIONS = ["f0", "f1", "f2"]
VARIABLES = ["v0", "v1", "v2"]
MODES = ["os.RTLD_LOCAL"] * 3 + ["os.RTLD_GLOBAL"] * 2 + ["os.RTLD_DEEPBIND", "os.RTLD_DEEPBIND | os.RTLD_GLOBAL"]
ATTRIBUTES = {
    "strong": "",
    "weak": "__attribute__((weak))",
    "protected": '__attribute__((visibility("protected")))',
    "hidden": '__attribute__((visibility("hidden")))',
}
VERSION_SCRIPTS = ["", "", "A { global: *; };", "B { global: *; };", "A { global: f0; v0; }; B { global: *; } A;"]


def define(name, kind):
    if kind == "unique":
        directives = f".globl {name}; .type {name}, %gnu_unique_object; .size {name}, 4; {name}: .long 1"
        return f'extern int {name}; __asm__(".pushsection .data; {directives}; .popsection");'
    if kind == "old version":
        return f'int old_{name}(void) {{ return 1; }} __asm__(".symver old_{name}, {name}@A");'
    return f"{ATTRIBUTES[kind]} int {name}" + ("(void) { return 1; }" if name in FUNCTIONS else " = 1;")


def build_library(chance, path, exports_by_library):
    needs = chance.sample(sorted(exports_by_library), chance.randint(0, min(3, len(exports_by_library))))
    offered = {name for need in needs for name in exports_by_library[need]}
    script = chance.choice(VERSION_SCRIPTS)
    lines, exports = [], set()
    for name in FUNCTIONS + VARIABLES:
        special = ["unique"] * 4 if name in VARIABLES else ["old version"] * script.startswith("A")
        kind = chance.choice(["import"] * 4 + ["absent", "strong", *ATTRIBUTES, *special])
        if kind == "import":
            # A strong import that no need offers makes the load succeed or fail by what came before.
            weak = chance.random() < (0.2 if name in offered else 0.85)
            lines.append(f"extern {ATTRIBUTES['weak'] * weak} int {name}{'(void)' * (name in FUNCTIONS)};")
        elif kind != "absent":
            lines.append(define(name, kind))
        if kind in ("strong", "weak", "protected", "unique"):
            exports.add(name)
        if kind == "import" or (name in exports and chance.random() < 0.8):
            use = f"int use_{name}(void) {{ return {name}(); }}" if name in FUNCTIONS else f"int *use_{name} = &{name};"
            lines.append(use)
    flags = chance.choice([[], [], [], ["-Wl,-Bsymbolic"], ["-Wl,-Bsymbolic-functions"]])
    if script:
        flags.append(f"-Wl,--version-script={write(path.with_suffix('.map'), script)}")
    exports_by_library[elf.shared(path, "\n".join(lines), needs=needs, runpath="$ORIGIN", flags=flags)] = exports


@pytest.fixture(scope="module")
def shared_venv(tmp_path_factory):
    return Venv(tmp_path_factory.mktemp("property") / "venv")


@pytest.mark.parametrize("seed", range(int(os.environ.get("LINKCLASH_SEEDS", "8"))))
def test_every_binding_is_the_one_glibc_makes(shared_venv, tmp_path, seed):
    chance = random.Random(seed)
    libraries = {}
    for number in range(7):
        build_library(chance, tmp_path / f"lib{number}.so", libraries)

    for order in range(3):
        lines = ["import ctypes, os"]
        for library in chance.choices(sorted(libraries), k=7):
            lines += ["try:", f"    ctypes.CDLL('{library}', {chance.choice(MODES)})", "except OSError:", "    pass"]
        module = f"order_{seed}_{order}"
        write(shared_venv.site / f"{module}.py", "\n".join(lines))

        real = trace(shared_venv.python, "-B", "-c", f"import {module}")
        simulated = Simulation(shared_venv, module)

        ours = {str(library) for library in libraries}
        assert real.status == 0
        assert ours & set(simulated.objects) == ours & real.objects
        assert {b for b in simulated.bindings if b[0] in ours} == {b for b in real.bindings if b.source in ours}

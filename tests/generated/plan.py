"""What a seed stands for: the library, its users, and how each is built, loaded and called."""

import random
from dataclasses import dataclass, replace

from generated import parts_c, parts_cxx
from generated.part import Part

LIBRARIES = ["quill", "marrow", "tessel", "orbit", "kelp", "fathom", "sprig", "lumen"]
USERS = ["atlas", "birch", "comet", "delta", "ember", "fjord", "grove", "heron", "islet", "juno"]
VARIANTS = ["renamed", "padded", "stripped", "optimised"]


@dataclass(frozen=True)
class User:
    """A package, library, plug-in or program, with its own copy of the library."""

    name: str
    form: str  # ctypes, extension, library, plug-in or program
    is_later: bool  # Which of the library's two releases it has.
    copy: str  # static, or shared under a plain or a hashed SONAME
    exports: str  # all, api (the rest is hidden), hidden (a static copy only), or by a version script
    symbolic: str  # no, functions or all
    compiler: str
    optimisation: str
    mode: str  # For a package: local, global, deep, or preload (its shared copy is opened globally first).
    # For each part: in an initialiser, at the start (by import code, or main), on use, from dead code, or never.
    calls: tuple[str, ...]

    @property
    def runs(self) -> list[bool]:
        return [call not in ("dead", "never") for call in self.calls]


@dataclass(frozen=True)
class Plan:
    seed: int
    shape: str  # packages, linked or plug-ins
    library: str
    is_cxx: bool
    parts: tuple[Part, ...]
    difference: str  # none, harmless, or the kind of the first part's change
    bumps_soname: bool  # Whether the later release has another SONAME and version node.
    users: tuple[User, ...]
    plugin_flags: str
    lists_plugins: bool  # Whether the host names its plug-ins itself, or takes them from its command line.
    exports_program: bool  # -rdynamic
    variant: str = ""

    def has_change(self, user: User, part: Part) -> bool:
        return user.is_later and part is self.parts[0] and self.difference == part.change

    def features(self) -> list[str]:
        """Short words by which programs are described and grouped."""
        words = [self.shape, "c++" if self.is_cxx else "c", f"difference={self.difference}"]
        words += [f"{'changed' if self.difference == self.parts[0].change else 'part'}={self.parts[0].name}"]
        words += [f"part={part.name}" for part in self.parts[1:]]
        return words + ([f"dlopen={self.plugin_flags}"] if self.shape == "plug-ins" else [])

    def describe_users(self) -> list[str]:
        return [
            f"{user.name}: {user.form} mode={user.mode} release={1 + user.is_later} copy={user.copy} "
            f"exports={user.exports} symbolic={user.symbolic} {user.compiler} {user.optimisation} "
            f"calls={','.join(user.calls)}"
            for user in self.users
        ]


def _pick(dice: random.Random, **weights: int) -> str:
    return dice.choices(list(weights), list(weights.values()))[0]


def _user(dice: random.Random, name: str, form: str, *, is_later: bool, copy: str, part_count: int) -> User:
    is_static = copy == "static"
    mode = "local"
    if form in ("ctypes", "extension"):
        mode = _pick(dice, local=8, deep=1, preload=0 if is_static else 3, **{"global": 9})
    # Anything that a ctypes library or a plug-in exports could be asked for by name, so none of it is surely dead.
    dead = 0 if form in ("ctypes", "plug-in") else 1
    return User(
        name=name,
        form=form,
        is_later=is_later,
        copy=copy,
        exports=_pick(dice, all=12, api=4, hidden=2 if is_static else 0, script=2),
        # A program takes its own copy of a library's variables, so -Bsymbolic would break it with no clash at all.
        symbolic=_pick(dice, no=15, functions=3, all=0 if form == "program" else 2),
        compiler=_pick(dice, gcc=3, clang=1),
        optimisation="-" + _pick(dice, O0=4, O1=1, O2=4, Os=1),
        mode=mode,
        calls=tuple(_pick(dice, initialiser=2, start=3, use=5, dead=dead, never=2) for _ in range(part_count)),
    )


def plan_of(seed: int) -> Plan:
    dice = random.Random(seed)
    shape = _pick(dice, packages=3, linked=1, **{"plug-ins": 1})
    is_cxx = dice.random() < 0.45
    groups = dice.sample(parts_cxx.GROUPS if is_cxx else parts_c.GROUPS, dice.randint(1, 2))
    groups += [group for group in dice.sample(parts_c.GROUPS, dice.randint(0, 1)) if group not in groups]
    parts = tuple(dice.choice(group) for group in groups)
    difference = _pick(dice, none=2, harmless=2, changed=7 if parts[0].change else 0)

    names = dice.sample(USERS, 3 if dice.random() < 0.2 else 2)
    if shape == "packages":
        forms = [_pick(dice, ctypes=1, extension=1) for _ in names]
    else:
        forms = ["library" if shape == "linked" else "plug-in" for _ in names]
        if dice.random() < 0.35:
            forms[0] = "program"
    later = dice.sample([False, True, dice.random() < 0.5][: len(names)], len(names))
    usual_copy = _pick(dice, static=3, plain=2, hashed=1)
    users = []
    for name, form, is_later in zip(names, forms, later, strict=True):
        copy = usual_copy if dice.random() < 0.7 else _pick(dice, static=1, plain=1, hashed=1)
        users.append(
            _user(dice, name, form, is_later=is_later and difference != "none", copy=copy, part_count=len(parts))
        )
    return Plan(
        seed=seed,
        shape=shape,
        library=dice.choice(LIBRARIES),
        is_cxx=is_cxx,
        parts=parts,
        difference=parts[0].change or "" if difference == "changed" else difference,
        bumps_soname=difference == "changed" and dice.random() < 0.4,
        users=tuple(users),
        plugin_flags=f"{_pick(dice, RTLD_NOW=2, RTLD_LAZY=1)}|{_pick(dice, RTLD_GLOBAL=1, RTLD_LOCAL=1)}",
        lists_plugins=dice.random() < 0.5,
        exports_program=dice.random() < 0.6,
    )


def vary(plan: Plan, variant: str) -> Plan:
    """The same program in another guise. Optimising can change what it does, so a variant is labelled afresh."""
    if variant == "renamed":
        # Spelled backwards, the names also sort in another order.
        users = tuple(replace(user, name=f"{user.name[::-1]}_x") for user in plan.users)
        plan = replace(plan, library=f"zz{plan.library[::-1]}", users=users)
    if variant == "optimised":
        plan = replace(plan, users=tuple(replace(user, optimisation="-O2") for user in plan.users))
    return replace(plan, variant=variant)

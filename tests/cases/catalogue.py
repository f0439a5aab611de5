"""Every case, in the order of the table."""

from cases import build_trees, library_builds, mixed_systems, rust_builds, systems, wheel_cases
from cases.case import Case
from cases.faults import costs, grades, loads, outputs, targets


def all_cases() -> list[Case]:
    wheels = sorted(wheel_cases.cases(), key=lambda case: case.group.lower())
    faults = [*targets.FAULTS, *loads.FAULTS, *grades.FAULTS, *outputs.FAULTS, *costs.FAULTS]
    builds = [*build_trees.SCENARIOS, *library_builds.SCENARIOS, *rust_builds.SCENARIOS]
    return [*wheels, *builds, *systems.SCENARIOS, *mixed_systems.SCENARIOS, *faults]

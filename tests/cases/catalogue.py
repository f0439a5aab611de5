"""Every case, in the order of the table."""

from cases import build_trees, systems, wheel_cases
from cases.case import Case
from cases.faults import costs, grades, loads, outputs, targets


def all_cases() -> list[Case]:
    wheels = sorted(wheel_cases.cases(), key=lambda case: case.group.lower())
    faults = [*targets.FAULTS, *loads.FAULTS, *grades.FAULTS, *outputs.FAULTS, *costs.FAULTS]
    return [*wheels, *build_trees.SCENARIOS, *systems.SCENARIOS, *faults]

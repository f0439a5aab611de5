"""Every case, in the order of the table."""

from cases import (
    build_trees,
    data_systems,
    database_builds,
    desktop_systems,
    library_builds,
    mixed_systems,
    rust_builds,
    science_systems,
    solver_builds,
    system_library_builds,
    systems,
    wheel_cases,
)
from cases.case import Case
from cases.faults import costs, grades, loads, outputs, targets

BUILDS = [build_trees, library_builds, rust_builds, database_builds, solver_builds, system_library_builds]
SYSTEMS = [systems, mixed_systems, data_systems, science_systems, desktop_systems]


def all_cases() -> list[Case]:
    wheels = sorted(wheel_cases.cases(), key=lambda case: case.group.lower())
    faults = [*targets.FAULTS, *loads.FAULTS, *grades.FAULTS, *outputs.FAULTS, *costs.FAULTS]
    return [*wheels, *(case for module in BUILDS + SYSTEMS for case in module.SCENARIOS), *faults]

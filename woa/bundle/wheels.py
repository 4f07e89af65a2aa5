"""The wheels that the build's venv and its tests take, and those that its wheel will require."""

from dataclasses import replace
from pathlib import Path

from woa.jobs.session import Session
from woa.stages.python import wheel_request
from woa.wheelhouse.fill import fill_wheelhouse


def gather_wheels(session: Session, python_root: Path | None) -> tuple[list[Path], list[str]]:
    """Returns the wheels, and a line for each that could not be had."""
    setup = session.setup
    python, wheel = setup.recipe.python, setup.recipe.wheel
    compiled = [entry.requirement for entry in python.compiled.values()]
    wanted = [*python.requirements, *compiled, *wheel.runtime, *wheel.require]
    wanted += setup.recipe.test.requirements
    alone = [*python.no_deps, *python.optional]
    wheels, failures = [], []
    for requirements, no_deps in ((wanted, False), (alone, True)):
        if requirements:
            request = replace(
                wheel_request(session, requirements), no_deps=no_deps, python_root=python_root
            )
            outcome = fill_wheelhouse(
                request, setup.host, session.store, setup.pins, session.reporter
            )
            wheels += [provided.path for provided in outcome.wheels]
            failures += [f"a wheel of {f.package}: {f.first_error}" for f in outcome.failures]
    return wheels, failures

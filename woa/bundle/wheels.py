"""The wheels that the build's venv and its tests take, and those that its wheel will require."""

from dataclasses import replace
from pathlib import Path

from woa.engine.session import Session
from woa.python.wheelhouse.fill import fill_wheelhouse
from woa.stages.python.installer import wheelhouse_request


def gather_wheels(session: Session, python_root: Path | None) -> tuple[list[Path], list[str]]:
    """Fill the home's wheelhouse. Returns the wheels, and a line for each that is missing."""
    toolset = session.toolset
    python, wheel = toolset.recipe.python, toolset.recipe.wheel
    compiled = [entry.requirement for entry in python.compiled.values()]
    wanted = [*python.requirements, *compiled, *wheel.runtime, *wheel.require]
    wanted += toolset.recipe.test.requirements
    alone = [*python.no_deps, *python.optional]
    wheels, failures = [], []
    for requirements, no_deps in ((wanted, False), (alone, True)):
        if requirements:
            request = replace(
                wheelhouse_request(session, requirements), no_deps=no_deps, python_root=python_root
            )
            result = fill_wheelhouse(
                request, toolset.host, session.store, toolset.pins, session.reporter
            )
            wheels += [provided.path for provided in result.wheels]
            failures += [f"a wheel of {f.package}: {f.first_error}" for f in result.failures]
    return wheels, failures

"""Makes the wheel's requirements ones that the target can meet."""

from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from woa.jobs.session import Session
from woa.jobs.steps import Call, Job, fingerprint
from woa.python.local_wheels import fitting_wheels
from woa.recipes.setup import Setup
from woa.system.files import remove
from woa.wheels.fix import fix_wheel
from woa.wheels.metadata import requirements_of


def plan(setup: Setup) -> list[Job]:
    settings = setup.recipe.wheel
    folder = setup.workspace / "wheel"

    def fix(session: Session) -> None:
        packaged = Path(session.facts["packaged"])
        drop = _to_drop(session, packaged)
        remove(Path(folder))
        fixed = fix_wheel(
            packaged,
            Path(folder),
            drop=drop,
            require=settings.require,
            platform=settings.platform or None,
            optional_imports=settings.optional_imports,
        )
        for warning in fixed.warnings:
            session.reporter.warn(warning)
        session.learn("wheel", str(fixed.path))
        session.made(fixed.path)

    def inputs(session: Session) -> object:
        packaged = session.facts["packaged"]
        return [packaged, fingerprint(Path(packaged)), _found(setup), repr(settings)]

    lines = [f"copy the wheel to {folder}"]
    lines += [f"without {name}" for name in settings.drop]
    lines += [f"requiring {text}" for text in settings.require]
    lines += [f"tagged {settings.platform}"] if settings.platform else []
    for module, packages in settings.optional_imports.items():
        lines += [f"letting {module} be imported without {name}" for name in packages]
    if settings.unless_found:
        lines.append(f"keeping {', '.join(settings.unless_found)} if --find-links has wheels")
    return [Job("wheel", [Call("\n  ".join(lines), fix)], inputs)]


def _to_drop(session: Session, wheel: Path) -> list[str]:
    settings = session.setup.recipe.wheel
    declared = {canonicalize_name(requirement.name) for requirement in requirements_of(wheel)}
    drop = {canonicalize_name(name) for name in settings.drop}
    found = _found(session.setup)
    for name, loss in settings.unless_found.items():
        group = {canonicalize_name(member) for member in (name, *loss.also)}
        drop -= group
        if name not in found and group & declared:
            drop |= group & declared
            session.reporter.note(f"  {name} has no wheel here, so you do without {loss.costs}")
    return sorted(drop)


def _found(setup: Setup) -> list[str]:
    """Those of `unless-found` that the user has a wheel of, for the target."""
    names, folders = setup.recipe.wheel.unless_found, setup.options.find_links
    return [name for name in names if fitting_wheels(setup, folders, Requirement(name))]

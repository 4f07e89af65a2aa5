"""Checks the wheel, and only then hands it over."""

from pathlib import Path, PurePath

from woa.builders.project import Project
from woa.engine.delivery.files import own_file
from woa.engine.facts import DELIVERED_WHEEL, FIXED_WHEEL, PACKAGED_WHEEL, WHEEL_SHA256
from woa.engine.job import Job
from woa.engine.session import Session
from woa.engine.steps import Call
from woa.errors import Finding
from woa.migrations import m004_first_delivery
from woa.recipes.model import Recipe
from woa.stages.preflight import stop_on_errors
from woa.system.files import copy_file, fingerprint, sha256_of


def plan(project: Project) -> list[Job]:
    jobs = [_audit(project.recipe)]
    if project.options.out:
        jobs.append(_delivery(project.options.out))
    return jobs


def _audit(recipe: Recipe) -> Job:
    external = recipe.wheel.external_dlls

    def audit(session: Session) -> None:
        from woa.audit.wheel import audit_wheel

        wheel = Path(session.facts[FIXED_WHEEL])
        stop_on_errors(session, _wrong_tag(recipe, wheel) + audit_wheel(wheel, external))
        session.learn(WHEEL_SHA256, sha256_of(wheel))

    step = Call(
        f"check that the wheel's binaries are for {recipe.target}, its DLLs and RECORD", audit
    )
    return Job("audit", [step], lambda session: [_the_wheel(session), recipe.target, external])


def _delivery(out: PurePath) -> Job:
    def copy(session: Session) -> None:
        wheel = Path(session.facts[FIXED_WHEEL])
        target, home = Path(out, wheel.name), session.host.home
        hashes = m004_first_delivery.wheel_hashes(target)
        # The project's own command may have written its wheel there.
        hashes.append(sha256_of(Path(session.facts[PACKAGED_WHEEL])))
        with own_file(target, home, session.reporter, own_hashes=hashes) as new:
            copy_file(wheel, new)
        session.learn(DELIVERED_WHEEL, str(out / wheel.name))
        session.made(out / wheel.name)

    step = Call(f"copy it to {out}", copy)
    return Job("delivery", [step], lambda session: [_the_wheel(session), out])


def _the_wheel(session: Session) -> object:
    wheel = session.facts[FIXED_WHEEL]
    return [wheel, fingerprint(Path(wheel))]


def _wrong_tag(recipe: Recipe, wheel: Path) -> list[Finding]:
    """The finding for a wheel that may be sound in itself, but is for another machine."""
    wanted = recipe.wheel_platform
    platform = wheel.stem.rpartition("-")[2]
    if not wanted or {wanted, "any"} & set(platform.split(".")):
        return []
    message = f"{wheel.name} is for {platform}, but the recipe's target is {recipe.target}"
    fix = f'Package it with the target\'s Python, or set [wheel] platform = "{wanted}".'
    return [Finding("wrong-target", "error", message, fix)]

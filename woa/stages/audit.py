"""Checks the wheel, and only then hands it over."""

from pathlib import Path, PurePath

from woa.errors import Finding
from woa.jobs.session import Session
from woa.jobs.steps import Call, Job, fingerprint
from woa.recipes.setup import Setup
from woa.stages.preflight import stop_on_errors
from woa.system.files import copy_file, sha256_of
from woa.wheels.audit import audit_wheel


def plan(setup: Setup) -> list[Job]:
    def audit(session: Session) -> None:
        wheel = Path(session.facts["wheel"])
        findings = audit_wheel(wheel, setup.recipe.wheel.external_dlls)
        stop_on_errors(session, _wrong_tag(setup, wheel) + findings)
        session.learn("wheel-sha256", sha256_of(wheel))

    text = f"check that the wheel's binaries are for {setup.recipe.target}, its DLLs and RECORD"
    jobs = [Job("audit", [Call(text, audit)], _the_wheel)]
    return [*jobs, _delivery(setup.options.out)] if setup.options.out else jobs


def _delivery(out: PurePath) -> Job:
    def copy(session: Session) -> None:
        wheel = Path(session.facts["wheel"])
        copy_file(wheel, Path(out, wheel.name))
        session.learn("delivered", str(out / wheel.name))
        session.made(out / wheel.name)

    return Job("delivery", [Call(f"copy it to {out}", copy)], _the_wheel)


def _the_wheel(session: Session) -> object:
    return [session.facts["wheel"], fingerprint(Path(session.facts["wheel"]))]


def _wrong_tag(setup: Setup, wheel: Path) -> list[Finding]:
    """A wheel for another machine can be sound in itself."""
    wanted = setup.recipe.wheel_platform
    platform = wheel.stem.rpartition("-")[2]
    if not wanted or {wanted, "any"} & set(platform.split(".")):
        return []
    message = f"{wheel.name} is for {platform}, but the recipe's target is {setup.recipe.target}"
    fix = f'Package it with the target\'s Python, or set [wheel] platform = "{wanted}".'
    return [Finding("wrong-target", "error", message, fix)]

"""Requirements that may have no wheel for the target, and are then built from source."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PurePath

from packaging.requirements import Requirement

from woa.engine.facts import BUILT, BuiltFile
from woa.engine.session import Session
from woa.engine.steps import Call, Step
from woa.errors import CommandError
from woa.python.resolve.local_wheels import fitting_wheels
from woa.recipes.model import Compiled, Recipe
from woa.recipes.toolset import Toolset
from woa.stages.python.installer import Installer, wheel_folders, wheelhouse_request
from woa.system.environment import network_environment
from woa.system.files import fingerprint
from woa.system.visual_studio import vcvars_environment


def compiled_step(installer: Installer, name: str, entry: Compiled) -> Step:
    toolset = installer.environment.toolset
    check = installer.in_venv([toolset.workspace.interpreter, "-c", entry.check])

    def try_out(session: Session, wheel: Path) -> None:
        session.run(
            installer.command("--force-reinstall", "--no-deps", wheel), f"installing {name}"
        )
        session.run(check, f"exercising {name}")
        session.learn(BUILT[name], BuiltFile(wheel=wheel.name))

    def provide(session: Session) -> None:
        from woa.python.build.cross.tagging import is_cross_built

        at_hand = _wheels_in(wheel_folders(toolset), toolset.recipe, entry)
        wheel = (
            at_hand[0] if at_hand else _obtain(session, installer, name, entry, from_source=False)
        )
        try:
            try_out(session, wheel)
        except CommandError as error:
            if not is_cross_built(wheel):
                raise
            session.reporter.warn(
                f"the cross-built {wheel.name} does not work here (see {error.log}); "
                f"building {name} on this machine instead"
            )
            try_out(session, _obtain(session, installer, name, entry, from_source=True))

    text = (
        f"install {entry.requirement}: a wheel from --find-links or {toolset.host.home.wheels}, "
        f"or else\nbuilt from source under vcvarsall.bat {' '.join(installer.environment.vcvars)}; "
        "one that was cross-built and fails this check is built again here"
    )
    return Call(text, provide, [check])


def offered_wheels(toolset: Toolset, entry: Compiled) -> list[object]:
    """The name and fingerprint of each wheel of it in the user's folders."""
    wheels = _wheels_in(toolset.options.find_links, toolset.recipe, entry)
    return [[wheel.name, fingerprint(wheel)] for wheel in wheels]


def _wheels_in(folders: Iterable[PurePath], recipe: Recipe, entry: Compiled) -> list[Path]:
    wanted = Requirement(entry.requirement)
    return fitting_wheels(folders, wanted, recipe.wheel_platform, recipe.python.version)


def _obtain(
    session: Session, installer: Installer, name: str, entry: Compiled, from_source: bool
) -> Path:
    from woa.python.wheelhouse.fill import fill_wheelhouse

    toolset, host = session.toolset, session.host
    env = {**network_environment(host), **installer.env}
    if toolset.vc:
        env = vcvars_environment(host, toolset.vc, installer.environment.vcvars, env)
    request = replace(
        wheelhouse_request(session, [entry.requirement]),
        python_root=Path(toolset.tools["python"].root),
        no_deps=True,
        native_env=env,
        from_source=[name] if from_source else [],
    )
    result = fill_wheelhouse(request, host, session.store, toolset.pins, session.reporter)
    if result.failures:
        failure = result.failures[0]
        error = CommandError(f"there is no wheel of {name}", 1, failure.first_error, failure.log)
        error.fix = failure.fix
        raise error
    return result.wheels[0].path

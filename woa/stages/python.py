"""A venv of the target's Python, with what the build imports."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from packaging.requirements import Requirement

from woa.errors import CommandError, fix_lines
from woa.jobs.session import Session
from woa.jobs.steps import Call, Job, Run, Step, fingerprint
from woa.python.local_wheels import fitting_wheels
from woa.recipes.environment import network_environment
from woa.recipes.model import Compiled
from woa.recipes.setup import Setup
from woa.system.files import copy_file, write_file
from woa.system.process import Argv, Command
from woa.system.visual_studio import vcvars_environment
from woa.wheelhouse.model import WheelhouseRequest


def plan(setup: Setup) -> list[Job]:
    python = setup.recipe.python
    create = Command(
        [setup.program("python"), "-m", "venv", "--clear", setup.venv], None, _env(setup)
    )
    steps: list[Step] = [Run("making the venv", create, [setup.interpreter])]
    steps += [_compiled(setup, name, entry) for name, entry in python.compiled.items()]
    if python.requirements:
        steps.append(_installing(setup, *python.requirements))
    if python.no_deps:
        steps.append(_installing(setup, "--no-deps", *python.no_deps))

    def inputs(session: Session) -> object:
        # Not --offline or --find-links themselves: a new venv can make Bazel start over.
        offered = [_offered(setup, entry) for entry in python.compiled.values()]
        return [str(setup.program("python")), repr(python), offered]

    jobs = [Job("venv", steps, inputs, inputs_only=True)]
    if setup.host.is_windows:
        jobs.append(_import_libraries(setup))
    if python.optional:
        jobs.append(_optional(setup))
    return jobs


def wheelhouse(setup: Setup) -> PurePath:
    """Wheels that woa has built or been handed. Every recipe looks here."""
    return setup.host.home / "wheels"


def pip_install(setup: Setup, *arguments: str | PurePath) -> Command:
    options: Argv = ["--disable-pip-version-check", "--no-input", "--prefer-binary"]
    for folder in (*setup.options.find_links, wheelhouse(setup)):
        options += ["--find-links", folder]
    if setup.options.offline:
        options.append("--no-index")
    argv: Argv = [setup.interpreter, "-m", "pip", "install", *options, *arguments]
    return Command(argv, setup.workspace, _env(setup))


def install(session: Session, *arguments: str | PurePath) -> None:
    """The wheels at hand are tried alone first, so that what a bundle holds is not downloaded."""
    setup = session.setup
    if not setup.options.offline:
        alone = pip_install(setup, "--no-index", *arguments)
        if session.run(alone, "installing from folders", check=False).returncode == 0:
            return
    session.run(pip_install(setup, *arguments), "installing")


def wheel_request(session: Session, requirements: Sequence[str]) -> WheelhouseRequest:
    setup = session.setup
    return WheelhouseRequest(
        requirements=requirements,
        python=setup.recipe.python.version,
        out=Path(wheelhouse(setup)),
        platform=setup.recipe.wheel_platform,
        find_links=[Path(folder) for folder in setup.options.find_links],
        offline=setup.options.offline,
        logs=session.logs,
        jobs=setup.jobs,
    )


def _installing(setup: Setup, *arguments: str) -> Step:
    text = "install from the wheels at hand, or else:"
    return Call(
        text, lambda session: install(session, *arguments), [pip_install(setup, *arguments)]
    )


def _import_libraries(setup: Setup) -> Job:
    """Python's own folder may have a space in its path, at which Bazel splits a linker option."""
    source, target = setup.program("python").parent / "libs", setup.venv / "libs"

    def copy(session: Session) -> None:
        for library in Path(source).glob("python*.lib"):
            copy_file(library, Path(target, library.name))
            session.made(target / library.name)

    return Job("libs", [Call(f"copy Python's import libraries from {source} to {target}", copy)])


def _optional(setup: Setup) -> Job:
    wanted = setup.recipe.python.optional
    # Inside the venv, so that a new venv lacks it.
    marker = setup.venv / "woa-optional.txt"

    def add(session: Session) -> None:
        Path(marker).unlink(missing_ok=True)
        try:
            install(session, "--no-deps", *wanted)
        except CommandError:
            if not setup.options.offline:
                raise
            session.reporter.warn(
                f"going on without {', '.join(wanted)}, which the build may need at its end"
                + fix_lines("Run this once without --offline, or give wheels with --find-links.")
            )
        else:
            write_file(Path(marker), "".join(f"{each}\n" for each in wanted))

    text = "install from the wheels at hand, or else (under --offline, a failure is a warning):"
    step = Call(text, add, [pip_install(setup, "--no-deps", *wanted)])
    return Job("optional", [step], lambda _: wanted, inputs_only=True, holds=Path(marker).is_file)


def _env(setup: Setup) -> dict[str, str]:
    return setup.environment_of(["python"])


def _offered(setup: Setup, entry: Compiled) -> list[object]:
    wheels = fitting_wheels(setup, setup.options.find_links, Requirement(entry.requirement))
    return [[wheel.name, fingerprint(wheel)] for wheel in wheels]


def _compiled(setup: Setup, name: str, entry: Compiled) -> Step:
    check = Command([setup.interpreter, "-c", entry.check], setup.workspace, _env(setup))

    def try_out(session: Session, wheel: Path) -> None:
        session.run(
            pip_install(setup, "--force-reinstall", "--no-deps", wheel), f"installing {name}"
        )
        session.run(check, f"exercising {name}")
        session.learn(f"built.{name}", {"wheel": wheel.name})

    def provide(session: Session) -> None:
        from woa.wheelhouse.fill import is_cross_built

        wheel = _obtain(session, name, entry, from_source=False)
        try:
            try_out(session, wheel)
        except CommandError as error:
            if not is_cross_built(wheel):
                raise
            session.reporter.warn(
                f"the cross-built {wheel.name} does not work here (see {error.log}); "
                f"building {name} on this machine instead"
            )
            try_out(session, _obtain(session, name, entry, from_source=True))

    text = (
        f"install {entry.requirement}: a wheel from --find-links or {wheelhouse(setup)}, or else\n"
        f"built from source under vcvarsall.bat {' '.join(setup.vcvars)}; "
        "one that was cross-built and fails this check is built again here"
    )
    return Call(text, provide, [check])


def _obtain(session: Session, name: str, entry: Compiled, from_source: bool) -> Path:
    from woa.wheelhouse.fill import fill_wheelhouse

    setup = session.setup
    if not from_source and (wheel := _at_hand(setup, entry)):
        return wheel
    env = {**network_environment(setup.host), **_env(setup)}
    if setup.vc:
        env = vcvars_environment(setup.host, setup.vc, setup.vcvars, env)
    request = replace(
        wheel_request(session, [entry.requirement]),
        python_root=Path(setup.tools["python"].root),
        no_deps=True,
        native_env=env,
        from_source=[name] if from_source else [],
    )
    outcome = fill_wheelhouse(request, setup.host, session.store, setup.pins, session.reporter)
    for failure in outcome.failures:
        error = CommandError(f"there is no wheel of {name}", 1, failure.first_error, failure.log)
        error.fix = failure.fix
        raise error
    return outcome.wheels[0].path


def _at_hand(setup: Setup, entry: Compiled) -> Path | None:
    """The user's folders come first."""
    wanted = Requirement(entry.requirement)
    folders = [*setup.options.find_links, wheelhouse(setup)]
    return next(iter(fitting_wheels(setup, folders, wanted)), None)

"""Calls a project's build backend, in a native build and a cross build alike."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from pyproject_hooks import BackendUnavailable, BuildBackendHookCaller, BuildBackendWarning

from woa.engine.facts import BUILD_PACKAGES, BUILD_REQUIRES
from woa.errors import CommandError, WoaError
from woa.python.build.environment import BuildEnvironment
from woa.python.build.sdist import Sdist
from woa.python.build.source_build import SourceBuild
from woa.python.model import ConfigSettings
from woa.system.process import Command
from woa.system.progress import Task
from woa.toolchain.ninja import follow_ninja


def build_wheel(
    job: SourceBuild,
    source: Sdist,
    environment: BuildEnvironment,
    env: Mapping[str, str],
    settings: ConfigSettings,
    task: Task,
    after_install: Callable[[], None] = lambda: None,
) -> Path:
    """Install what else the backend asks for, and have it build the wheel."""

    def run(
        cmd: Sequence[str], cwd: str | None = None, extra_environ: Mapping[str, str] | None = None
    ) -> None:
        command = Command(cmd, source.root, {**env, **(extra_environ or {})})
        job.run(command, partial(follow_ninja, task))

    hooks, built = _caller(source, environment.python, run), job.work / "built"
    built.mkdir(exist_ok=True)
    try:
        after_install()
        if more := hooks.get_requires_for_build_wheel(settings or None):
            environment.install(more)
            after_install()
        job.session.learn(BUILD_REQUIRES, environment.required)
        job.session.learn(BUILD_PACKAGES, environment.packages)
        return built / hooks.build_wheel(str(built), settings or None)
    except BackendUnavailable as error:
        with job.log.open("a", encoding="utf-8") as log:
            log.write(error.traceback or f"error: {error}\n")
        raise CommandError(f"cannot import {source.backend}", 1, log=job.log) from error


def _caller(source: Sdist, python: Path, run: Callable[..., None]) -> BuildBackendHookCaller:
    # A backend's warnings are for the project's authors.
    warnings.simplefilter("ignore", BuildBackendWarning)
    try:
        return BuildBackendHookCaller(
            str(source.root), source.backend, source.backend_path, run, str(python)
        )
    except ValueError as error:
        fix = "Correct build-system.backend-path in its pyproject.toml."
        raise WoaError("bad-value", f"its backend-path cannot be used: {error}", fix) from error

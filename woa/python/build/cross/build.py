"""Builds a wheel for a Windows that this machine is not."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from woa.errors import CommandError
from woa.python.build.acceptance import fallback_after_trial
from woa.python.build.backends.backend import Configuration
from woa.python.build.backends.choose import backend_for
from woa.python.build.cross.compilers import Compilers, describe_python
from woa.python.build.cross.tagging import StableAbi, mark, stable_from
from woa.python.build.environment import BuildEnvironment
from woa.python.build.hooks import build_wheel
from woa.python.build.sdist import Sdist
from woa.python.build.source_build import SourceBuild
from woa.python.model import ConfigSettings
from woa.python.resolve.uv import Uv
from woa.python.target import PythonTarget
from woa.system.files import remove
from woa.toolchain import ccache
from woa.wheels.linking import has_compiled_code, unstable_imports
from woa.wheels.wheel import some_of


@dataclass(frozen=True)
class CrossBuild:
    """A build with woa's compiler.

    `compilers` is called only for a project that has something to compile.
    """

    target: PythonTarget
    uv: Uv
    compilers: Callable[[SourceBuild, Sdist], Compilers]
    jobs: int
    remote_cache: str

    def build(self, job: SourceBuild, source: Sdist) -> Path:
        backend, log = backend_for(source), job.log
        backend.check(source)
        environment = BuildEnvironment(job, self.uv)
        environment.install([*source.requires, *job.settings.requires])
        if not backend.compiles(source):
            # cffi and mypyc write their C as they go, which only trying shows.
            try:
                wheel = self._run(job, source, environment, None)
                if not backend.attempted_extensions(log):
                    return self._finish(job, wheel, None)
            except CommandError:
                if not backend.attempted_extensions(log):
                    raise
            remove(log)
            source = job.patched(job.fresh_source())
        compilers = self.compilers(job, source)
        compilers = compilers.with_wrappers(backend.fixed_options(compilers))
        wheel = self._run(job, source, environment, compilers)
        wheel = self._finish(job, wheel, compilers)
        if not (has_compiled_code(wheel) or backend.attempted_extensions(log)):
            if compilers.were_used and not backend.probes_compiler:
                raise fallback_after_trial(wheel, job.name, self.target, log)
            if source.languages:
                job.reporter.warn(f"{job.name} has C or C++ sources, but compiled none; see {log}")
        return wheel

    def _run(
        self,
        job: SourceBuild,
        source: Sdist,
        environment: BuildEnvironment,
        compilers: Compilers | None,
    ) -> Path:
        backend = backend_for(source)
        own = Configuration()
        if compilers:
            own = backend.configure(compilers, job.settings, self.jobs)
        options = _merged(own.config_settings, job.settings.config_settings)
        variables = {**own.environment, **job.observing()}
        variables["WOA_TARGET_VIEW"] = json.dumps(asdict(backend.target_view(source)))
        if compilers:
            variables |= ccache.variables(compilers.toolchain, job.work, self.remote_cache)
        env = environment.cross_variables(describe_python(self.target, compilers), variables)
        adapt = partial(environment.take_platform_files, self.target.machine)
        with job.reporter.task(f"Building {job} for Python {self.target.name}") as task:
            return build_wheel(job, source, environment, env, options, task, adapt)

    def _finish(self, job: SourceBuild, wheel: Path, compilers: Compilers | None) -> Path:
        if wheel.name.endswith("-none-any.whl"):
            return wheel
        stable = stable_from(wheel, self.target)
        if stable and compilers and (obstacle := self._not_stable(wheel, stable, compilers)):
            job.reporter.warn(f"{job} is tagged for {self.target} alone, because {obstacle}")
            stable = None
        return mark(wheel, self.target, job.work, stable=stable)

    def _not_stable(self, wheel: Path, stable: StableAbi, compilers: Compilers) -> str:
        """Why a wheel that claims the stable ABI cannot have it; empty if it can."""
        stable_dll = compilers.python.stable_dll(stable.dll)
        names = unstable_imports(wheel, f"{self.target.library}.dll", stable_dll)
        return f"it imports what the stable ABI lacks: {some_of(names)}" if names else ""


def _merged(own: ConfigSettings, users: ConfigSettings) -> dict[str, str | Sequence[str]]:
    merged = {**own, **users}
    for key, value in users.items():
        if key in own and not isinstance(own[key], str):
            merged[key] = [*own[key], *([value] if isinstance(value, str) else value)]
    return merged

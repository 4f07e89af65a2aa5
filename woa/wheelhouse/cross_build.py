"""Builds a wheel for a Windows that this machine is not."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from woa.errors import CommandError
from woa.system.files import remove
from woa.system.progress import Reporter
from woa.toolchain.ninja import follow_ninja
from woa.wheelhouse.acceptance import fallback_after_trial
from woa.wheelhouse.backends.backend import Configuration
from woa.wheelhouse.backends.choose import backend_for
from woa.wheelhouse.build_job import BuildJob
from woa.wheelhouse.compilers import Compilers, describe_python
from woa.wheelhouse.environment import BuildEnvironment
from woa.wheelhouse.extensions import has_compiled_code, unstable_imports
from woa.wheelhouse.model import ConfigSettings
from woa.wheelhouse.sdist import Sdist
from woa.wheelhouse.tagging import StableAbi, mark, stable_from
from woa.wheelhouse.target import PythonTarget
from woa.wheelhouse.uv import Uv
from woa.wheels.wheel import some_of


@dataclass(frozen=True)
class CrossBuild:
    """A build with woa's compiler.

    `compilers` is called only for a project that has something to compile.
    """

    target: PythonTarget
    uv: Uv
    compilers: Callable[[BuildJob, Sdist], Compilers]
    jobs: int
    reporter: Reporter

    def build(self, job: BuildJob, source: Sdist) -> Path:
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
                self.reporter.warn(f"{job.name} has C or C++ sources, but compiled none; see {log}")
        return wheel

    def _run(
        self,
        job: BuildJob,
        source: Sdist,
        environment: BuildEnvironment,
        compilers: Compilers | None,
    ) -> Path:
        backend, built = backend_for(source), job.work / "built"
        own = Configuration()
        if compilers:
            own = backend.configure(compilers, job.settings, self.jobs)
        options = _merged(own.config_settings, job.settings.config_settings) or None
        built.mkdir(exist_ok=True)
        with self.reporter.task(f"Building {job} for Python {self.target.name}") as task:
            call = partial(
                environment.call,
                source,
                python=describe_python(self.target, compilers),
                pretence=backend.pretence(source),
                variables=own.environment,
                on_line=partial(follow_ninja, task),
            )
            environment.take_platform_files(self.target.machine)
            if more := call("get_requires_for_build_wheel", options):
                environment.install(more)
                environment.take_platform_files(self.target.machine)
            return built / str(call("build_wheel", str(built), options))

    def _finish(self, job: BuildJob, wheel: Path, compilers: Compilers | None) -> Path:
        if wheel.name.endswith("-none-any.whl"):
            return wheel
        stable = stable_from(wheel, self.target)
        if stable and compilers and (obstacle := self._not_stable(wheel, stable, compilers)):
            self.reporter.warn(f"{job} is tagged for {self.target} alone, because {obstacle}")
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

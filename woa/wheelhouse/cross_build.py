"""Builds a wheel for a Windows that this machine is not."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from woa.errors import CommandError
from woa.patching.apply import apply_series
from woa.system.files import remove
from woa.system.progress import Reporter
from woa.system.resources import PATCHES
from woa.toolchain.ninja import follow_ninja
from woa.wheelhouse.acceptance import attempted_extensions, binaries_in
from woa.wheelhouse.backends.choose import backend_for
from woa.wheelhouse.compilers import Compilers, describe_python
from woa.wheelhouse.environment import BuildEnvironment
from woa.wheelhouse.quirks import CrossSettings, quirks_of
from woa.wheelhouse.resolve import ResolvedPackage
from woa.wheelhouse.sdist import Sdist
from woa.wheelhouse.tagging import mark
from woa.wheelhouse.target import PythonTarget
from woa.wheelhouse.uv import Uv


@dataclass(frozen=True)
class CrossBuild:
    """A build with woa's compiler.

    `compilers` is called only for a project that has something to compile.
    """

    target: PythonTarget
    uv: Uv
    compilers: Callable[[Sdist], Compilers]
    jobs: int
    reporter: Reporter

    def build(self, package: ResolvedPackage, archive: Path, work: Path, log: Path) -> Path:
        settings = quirks_of(package.name).for_version(package.version)
        source = self._unpack(package, archive, work, settings)
        environment = BuildEnvironment(work / "env", self.uv, log)
        environment.install(source.requires)
        if not backend_for(source).compiles(source):
            # cffi and mypyc write their C as they go, which only trying shows.
            try:
                wheel = self._run(package, source, environment, None, settings)
                if not attempted_extensions(log):
                    return self._finish(wheel, work)
            except CommandError:
                if not attempted_extensions(log):
                    raise
            remove(log)
            source = self._unpack(package, archive, work, settings)
        wheel = self._run(package, source, environment, self.compilers(source), settings)
        if not (binaries_in(wheel) or attempted_extensions(log)) and source.languages:
            self.reporter.warn(f"{package.name} has C or C++ sources, but compiled none; see {log}")
        return self._finish(wheel, work)

    def _unpack(
        self, package: ResolvedPackage, archive: Path, work: Path, wanted: CrossSettings
    ) -> Sdist:
        remove(work / "src")
        with self.reporter.task(f"Unpacking {archive.name}") as task:
            source = Sdist.unpack(archive, work / "src", task)
        apply_series(
            [(PATCHES / package.name / name, False) for name in wanted.patches], source.root
        )
        return source

    def _run(
        self,
        package: ResolvedPackage,
        source: Sdist,
        environment: BuildEnvironment,
        compilers: Compilers | None,
        settings: CrossSettings,
    ) -> Path:
        work, options = source.root.parent, None
        if compilers:
            options = backend_for(source).config_settings(source, compilers, settings, self.jobs)
        python, built = describe_python(self.target, compilers), work / "built"
        built.mkdir(exist_ok=True)
        with self.reporter.task(f"Building {package.name} {package.version}") as task:
            show = partial(follow_ninja, task)
            hook = "get_requires_for_build_wheel"
            environment.install(environment.call(source, python, hook, options, on_line=show))
            name = environment.call(
                source, python, "build_wheel", str(built), options, on_line=show
            )
        return built / str(name)

    def _finish(self, wheel: Path, work: Path) -> Path:
        return wheel if wheel.name.endswith("-none-any.whl") else mark(wheel, self.target, work)

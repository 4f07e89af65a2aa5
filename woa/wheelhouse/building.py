"""Builds one package, natively or across, and says what to do if that fails."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from packaging.utils import canonicalize_name, parse_wheel_filename

from woa.errors import CommandError, WoaError
from woa.formats.pe import DamagedBinary, machine_of
from woa.system.files import locked, remove
from woa.toolchain.toolchain import choose_toolchain, prepare
from woa.wheelhouse.acceptance import accept, first_error
from woa.wheelhouse.advice import advice_for
from woa.wheelhouse.backends.choose import backend_for
from woa.wheelhouse.build_job import BuildJob
from woa.wheelhouse.compilers import Compilers
from woa.wheelhouse.context import Context
from woa.wheelhouse.cross_build import CrossBuild
from woa.wheelhouse.model import Failure, Origin, Provided
from woa.wheelhouse.native_build import NativeBuild
from woa.wheelhouse.python_root import WindowsPython, pinned_root
from woa.wheelhouse.quirks import Settings, settings_for
from woa.wheelhouse.repacking import repack
from woa.wheelhouse.sdist import Sdist
from woa.wheelhouse.written import write_wheel


@dataclass
class SourceBuilds:
    context: Context
    _no_pinned_python: WoaError | None = None

    def build(self, origin: Path, name: str = "", version: str = "") -> Provided | Failure:
        """Build an archive or a folder into `out`. A failed build's folder stays.

        Without `name` and `version`, the source is asked for them.
        """
        context, job = self.context, self._job(origin.absolute(), name, version)
        lock = job.work.with_name(f"{job.work.name}.lock")
        with locked(lock, f"the build of {job.name}", context.reporter):
            remove(job.work)
            remove(job.log)
            job.work.mkdir()
            try:
                source = job.fresh_source()
                job = replace(job, name=name or source.name or job.name)
                job = replace(job, version=version or source.version)
                job = replace(job, settings=self.settings(job.name, job.version))
                wheel = self._wheel_of(job, job.patched(source))
                accept(wheel, name, context.target, job.log, context.reporter)
                path = context.out / wheel.name
                write_wheel(context.host.home, wheel, path)
            except WoaError as error:
                return self._failure(job, error)
            remove(job.work)
        project, built_version = parse_wheel_filename(path.name)[:2]
        how: Origin = "built-natively" if self._is_native else "cross-built"
        return Provided(project, version or str(built_version), path, how, ())

    def settings(self, name: str, version: str) -> Settings:
        return settings_for(name, version, self.context.request.build, cross=not self._is_native)

    def _job(self, origin: Path, name: str, version: str) -> BuildJob:
        context, stem = self.context, f"{name}-{version}"
        if not (name and version):
            name = name or canonicalize_name(origin.resolve().name.removesuffix(".tar.gz"))
            stem = f"{name[:40]}-{hashlib.sha256(os.fsencode(origin.resolve())).hexdigest()[:6]}"
        title = f"{stem}-{context.target.abi}-{context.target.machine.name}"
        work, log = context.home / "build" / title, context.logs / f"{title}.log"
        skip = [Path(context.host.home.root), context.out, context.logs]
        return BuildJob(name, version, origin, skip, work, log, context.libraries, context.reporter)

    def _wheel_of(self, job: BuildJob, source: Sdist) -> Path:
        self.context.target.check(source.requires_python, "it")
        wheel = self._builder().build(job, source)
        wheel = job.libraries.add_dlls(wheel, job.work / "repaired", job.log)
        return repack(wheel, job.work / "wheel" / wheel.name, self.context.date(job.settings))

    @cached_property
    def _is_native(self) -> bool:
        """Whether the build can use the target's own Python.

        An Arm machine whose --python-root is an x64 Python can only cross-build.
        """
        target, root, machine = self.context.target, self.context.request.python_root, None
        if self.context.host.name != target.host_name:
            return False
        if root and (root / "python.exe").is_file():
            with suppress(DamagedBinary):
                machine = machine_of(root / "python.exe")
        return machine in (None, target.machine.name)

    def _builder(self) -> NativeBuild | CrossBuild:
        context = self.context
        if self._is_native:
            root = self._python_root()
            # Where both kinds of Python share a folder, the free-threaded one has its version.
            named = root / f"python{context.target.name}.exe"
            python = named if named.is_file() else root / "python.exe"
            return NativeBuild(python, context.request.native_env, context.uv, context.reporter)
        jobs = context.request.jobs or context.host.cores
        return CrossBuild(context.target, context.uv, self._compilers, jobs, context.reporter)

    def _python_root(self) -> Path:
        context = self.context
        if context.request.python_root:
            return context.request.python_root.absolute()
        # One fruitless download is enough for all packages.
        if self._no_pinned_python:
            raise self._no_pinned_python
        try:
            return pinned_root(context.target, context.store, context.pins)
        except WoaError as error:
            self._no_pinned_python = error
            raise

    def _compilers(self, job: BuildJob, source: Sdist) -> Compilers:
        context, target = self.context, self.context.target
        python = WindowsPython.inside(self._python_root(), target)
        machine = target.machine.name
        toolchain = choose_toolchain(context.host, context.pins, flavour="mingw", target=machine)
        needs_cxx = backend_for(source).needs_cxx(source)
        prepare(toolchain, context.store, context.reporter, cxx=needs_cxx)
        library = python.import_library(toolchain.tool("dlltool"), job.work)
        return Compilers(toolchain, target, python, library, job.libraries, job.work)

    def _failure(self, job: BuildJob, error: WoaError) -> Failure:
        log = job.log if job.log.exists() else None
        failure = replace(Failure.of(job.name, job.version, error), log=log)
        if not isinstance(error, CommandError):
            return failure
        said = (log and first_error(log)) or error.output.rpartition("\n")[2] or failure.first_error
        cause = advice_for(said, log, job.name, self.context.target)
        return replace(failure, first_error=said, fix=cause.fix, id=cause.id)

"""Builds one package, natively or across, and says what to do if that fails."""

import hashlib
import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from packaging.utils import canonicalize_name, parse_wheel_filename

from woa.errors import CommandError, WoaError
from woa.explain.disks import temp_folder, with_full_disk
from woa.formats.pe import DamagedBinary, machine_of
from woa.system.files import locked, remove
from woa.toolchain.toolchain import choose_toolchain, prepare
from woa.wheelhouse.acceptance import accept, first_error
from woa.wheelhouse.advice import advice_for
from woa.wheelhouse.backends.choose import backend_for
from woa.wheelhouse.build_job import BuildJob, distutils_settings_for
from woa.wheelhouse.compilers import Compilers
from woa.wheelhouse.context import Context
from woa.wheelhouse.cross_build import CrossBuild
from woa.wheelhouse.environment import BuildEnvironment
from woa.wheelhouse.model import Failure, Origin, Provided
from woa.wheelhouse.native_build import NativeBuild
from woa.wheelhouse.project_commands import CommandFailed, ProjectCommands, cross_variables
from woa.wheelhouse.project_copy import clone
from woa.wheelhouse.project_plan import ProjectPlan
from woa.wheelhouse.python_root import WindowsPython, pinned_root
from woa.wheelhouse.quirks import Settings, settings_for
from woa.wheelhouse.repacking import repack
from woa.wheelhouse.sdist import Sdist
from woa.wheelhouse.snapshot import Snapshot
from woa.wheelhouse.written import write_wheel

# Beside the wheel: the source after before-build, whose files the project's tests may need.
KEPT_SOURCE = "source"


@dataclass
class SourceBuilds:
    """With a `plan`, it builds one project as the project's own settings say."""

    context: Context
    plan: ProjectPlan | None = None
    _no_pinned_python: WoaError | None = None

    def build(self, origin: Path, name: str = "", version: str = "") -> Provided | Failure:
        """Build an archive or a folder into `out`. A failed build's folder stays.

        Without `name` and `version`, the source is asked for them.
        """
        context, job = self.context, self._job(origin.absolute(), name, version)
        lock = job.work.with_name(f"{job.work.name}.lock")
        with locked(lock, f"the build of {job.name}", context.reporter):
            for path in (job.work, job.log, job.commands_log):
                remove(path)
            job.work.mkdir()
            try:
                source = job.fresh_source()
                copy = self.plan.snapshot.at(job.work / "src") if self.plan else None
                job = replace(job, name=name or source.name or job.name)
                job = self._settled(replace(job, version=version or source.version), source, copy)
                commands = self._commands(job, source, copy)
                wheel = self._wheel_of(job, source, commands)
                accept(wheel, name, context.target, job.log, context.reporter)
                if commands:
                    commands.audit(wheel)
                path = context.out / wheel.name
                write_wheel(context.host.home, wheel, path)
            except WoaError as error:
                return self._failure(job, error)
            if self.plan and self.plan.before_build:
                clone(job.work / "src", context.out / KEPT_SOURCE)
            remove(job.work)
        project, built_version = parse_wheel_filename(path.name)[:2]
        how: Origin = "built-natively" if self._is_native else "cross-built"
        return Provided(project, version or str(built_version), path, how, ())

    def before_all(self, origin: Path, work: Path) -> Path | Failure:
        """Run the plan's before-all in its snapshot. Returns the folder of its venv's programs."""
        assert self.plan
        snapshot, job = self.plan.snapshot, self._job(origin.absolute(), "", "")
        job = replace(job, work=work, log=job.log.with_suffix(".before-all.log"))
        for path in (job.log, job.commands_log):
            remove(path)
        work.mkdir()
        try:
            source = Sdist.at(snapshot.package)
            commands = self._commands(self._settled(job, source, snapshot), source, snapshot)
            assert commands
            commands.prepare(self.plan.before_all, source)
        except WoaError as error:
            return self._failure(job, error)
        return commands.programs

    def settings(self, name: str, version: str) -> Settings:
        return settings_for(name, version, self.context.request.build, cross=not self._is_native)

    def _job(self, origin: Path, name: str, version: str) -> BuildJob:
        context, stem = self.context, f"{name}-{version}"
        if not (name and version):
            name = name or canonicalize_name(origin.resolve().name.removesuffix(".tar.gz"))
            mark = hashlib.sha256(os.fsencode(origin.resolve())).hexdigest()[:6]
            # A space would split an option such as -I$(pwd)/include.
            stem = f"{re.sub(r'[^a-z0-9]', '-', name[:40])}-{mark}"
        title = f"{stem}-{context.target.abi}-{context.target.machine.name}"
        work, log = context.home / "build" / title, context.logs / f"{title}.log"
        skip = [Path(context.host.home.root), context.logs, *context.out.glob("*.whl")]
        return BuildJob(
            name,
            version,
            origin,
            skip,
            work,
            log,
            context.libraries,
            context.reporter,
            plan=self.plan,
        )

    def _settled(self, job: BuildJob, source: Sdist, copy: Snapshot | None) -> BuildJob:
        """The job with the settings for this source."""
        options = self.plan.options(copy) if self.plan and copy else self.context.request.build
        return replace(
            job,
            settings=settings_for(job.name, job.version, options, cross=not self._is_native),
            folder=copy.project if copy else source.root,
            distutils_settings=distutils_settings_for(job.origin),
        )

    def _wheel_of(self, job: BuildJob, source: Sdist, commands: ProjectCommands | None) -> Path:
        self.context.target.check(source.requires_python, "it")
        if commands:
            job = replace(job, before_build=partial(commands.prepare, commands.plan.before_build))
        wheel = self._builder().build(job, job.patched(source))
        if commands:
            wheel = commands.repaired(wheel)
        else:
            wheel = job.libraries.add_dlls(wheel, job.work / "repaired", job.log)
        return repack(wheel, job.work / "wheel" / wheel.name, self.context.date(job.settings))

    def _commands(
        self, job: BuildJob, source: Sdist, copy: Snapshot | None
    ) -> ProjectCommands | None:
        if not (self.plan and copy):
            return None

        def open_environment() -> tuple[BuildEnvironment, dict[str, str]]:
            builder = self._builder()
            if isinstance(builder, NativeBuild):
                return BuildEnvironment(job, builder.uv, builder.python), builder.variables(job)
            environment, compilers = BuildEnvironment(job, builder.uv), None
            try:
                needs_cxx = bool(source.languages) and backend_for(source).needs_cxx(source)
                compilers = self._prepared_compilers(job, needs_cxx).with_wrappers()
            except WoaError:
                # Most commands compile nothing, and one that does will fail.
                if backend_for(source).compiles(source):
                    raise
            return environment, cross_variables(environment, builder.target, compilers)

        return ProjectCommands(self.plan, job, copy, open_environment)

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
        return self._prepared_compilers(job, backend_for(source).needs_cxx(source))

    def _prepared_compilers(self, job: BuildJob, needs_cxx: bool) -> Compilers:
        context, target = self.context, self.context.target
        python = WindowsPython.inside(self._python_root(), target)
        machine = target.machine.name
        toolchain = choose_toolchain(context.host, context.pins, flavour="mingw", target=machine)
        prepare(toolchain, context.store, context.reporter, cxx=needs_cxx)
        library = python.import_library(toolchain.tool("dlltool"), job.work)
        return Compilers(toolchain, target, python, library, job.libraries, job.work)

    def _failure(self, job: BuildJob, error: WoaError) -> Failure:
        log = job.log if job.log.exists() else None
        failure = replace(Failure.of(job.name, job.version, error), log=log)
        if isinstance(error, CommandFailed):
            failure = replace(failure, log=error.log)
        # A tool that runs out of room often blames its input.
        if full := with_full_disk([], [job.work, temp_folder()]):
            return replace(failure, first_error=full[0].message, fix=full[0].fix, id=full[0].id)
        if not isinstance(error, CommandError):
            return failure
        said = (log and first_error(log)) or error.output.rpartition("\n")[2] or failure.first_error
        cause = advice_for(said, log, job.name, self.context.target)
        return replace(failure, first_error=said, fix=cause.fix, id=cause.id)

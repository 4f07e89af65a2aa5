"""Builds one package, natively or across, and says what to do if that fails."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from woa.errors import CommandError, WoaError
from woa.formats.pe import DamagedBinary, machine_of
from woa.store.pins import Pins
from woa.store.store import Store
from woa.system.files import copy_file, locked, remove
from woa.system.host import Host
from woa.system.progress import Reporter
from woa.toolchain.toolchain import choose_toolchain, prepare
from woa.wheelhouse.acceptance import accept, first_error
from woa.wheelhouse.backends.choose import backend_for
from woa.wheelhouse.compilers import Compilers
from woa.wheelhouse.cross_build import CrossBuild
from woa.wheelhouse.model import Failure, Origin, Provided, WheelhouseRequest
from woa.wheelhouse.native_build import NativeBuild
from woa.wheelhouse.python_root import WindowsPython, pinned_root
from woa.wheelhouse.resolve import ResolvedPackage
from woa.wheelhouse.sdist import Sdist
from woa.wheelhouse.target import PythonTarget
from woa.wheelhouse.uv import Uv


@dataclass
class SourceBuilds:
    request: WheelhouseRequest
    target: PythonTarget
    host: Host
    store: Store
    pins: Pins
    uv: Uv
    logs: Path
    reporter: Reporter
    _no_pinned_python: WoaError | None = None

    def build(self, package: ResolvedPackage, archive: Path) -> Provided | Failure:
        """Build one package. The folder of a build that fails stays, to be looked into."""
        title = f"{package.name}-{package.version}-{self.target.abi}-{self.target.machine.name}"
        work, log = Path(self.host.home.wheelhouse, "build", title), self.logs / f"{title}.log"
        with locked(work.with_name(f"{title}.lock"), f"the build of {package.name}", self.reporter):
            remove(work)
            remove(log)
            work.mkdir()
            try:
                wheel = self._builder().build(package, archive, work, log)
                accept(wheel, package.name, self.target, log, self.reporter)
            except WoaError as error:
                return self._failure(package, error, log)
            path = self.request.out.absolute() / wheel.name
            copy_file(wheel, path)
            remove(work)
        origin: Origin = "built-natively" if self._is_native else "cross-built"
        return Provided(package.name, package.version, path, origin, package.required_by)

    @cached_property
    def _is_native(self) -> bool:
        """Whether the build can use the target's own Python.

        An Arm machine whose --python-root is an x64 Python can only cross-build.
        """
        root, machine = self.request.python_root, None
        if self.host.name != self.target.host_name:
            return False
        if root and (root / "python.exe").is_file():
            with suppress(DamagedBinary):
                machine = machine_of(root / "python.exe")
        return machine in (None, self.target.machine.name)

    def _builder(self) -> NativeBuild | CrossBuild:
        if self._is_native:
            python = self._python_root() / "python.exe"
            return NativeBuild(python, self.request.native_env, self.uv, self.reporter)
        jobs = self.request.jobs or self.host.cores
        return CrossBuild(self.target, self.uv, self._compilers, jobs, self.reporter)

    def _python_root(self) -> Path:
        if self.request.python_root:
            return self.request.python_root.absolute()
        # One fruitless download is enough for all packages.
        if self._no_pinned_python:
            raise self._no_pinned_python
        try:
            return pinned_root(self.target, self.store, self.pins)
        except WoaError as error:
            self._no_pinned_python = error
            raise

    def _compilers(self, source: Sdist) -> Compilers:
        python = WindowsPython.inside(self._python_root(), self.target)
        machine = self.target.machine.name
        toolchain = choose_toolchain(self.host, self.pins, flavour="mingw", target=machine)
        prepare(toolchain, self.store, self.reporter, cxx=backend_for(source).needs_cxx(source))
        library = python.import_library(toolchain.tool("dlltool"), source.root.parent)
        return Compilers(toolchain, python.include, library)

    def _failure(self, package: ResolvedPackage, error: WoaError, log: Path) -> Failure:
        cause, kept = " ".join(error.message.split()), log if log.exists() else None
        if isinstance(error, CommandError):
            cause = (kept and first_error(kept)) or error.output.rpartition("\n")[2] or cause
        fix = error.fix or self._way_out(package)
        return Failure(package.name, package.version, package.required_by, cause, kept, fix)

    def _way_out(self, package: ResolvedPackage) -> str:
        ways = [
            "Check that Visual Studio's C++ tools for this machine are installed."
            if self._is_native
            else "Run the same command on the device, to build with Visual Studio.",
            f"Or ask for a version of {package.name} that has a wheel for {self.target}, "
            "or give a wheel's folder with --find-links.",
        ]
        if package.required_by:
            ways.append(f"Or do without it: woa wheel fix WHEEL -o DIR --drop {package.name}")
        return "\n".join(ways)

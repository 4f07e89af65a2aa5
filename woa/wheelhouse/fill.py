"""Fills a folder from which `pip install --no-index` succeeds on the device."""

import filecmp
import hashlib
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from woa.errors import WoaError
from woa.store.download import fetch
from woa.store.pins import Pins
from woa.store.store import Store
from woa.system.files import remove, staged
from woa.system.host import Host
from woa.system.progress import SILENT, Reporter
from woa.wheelhouse.building import SourceBuilds
from woa.wheelhouse.context import Context, target_of
from woa.wheelhouse.files import File, best_wheel, local_files
from woa.wheelhouse.model import Failure, Missing, Provided, WheelhouseRequest, WheelhouseResult
from woa.wheelhouse.requirements import parse_name, parse_requirement
from woa.wheelhouse.resolve import ResolvedPackage, Resolver


def fill_wheelhouse(
    request: WheelhouseRequest, host: Host, store: Store, pins: Pins, reporter: Reporter = SILENT
) -> WheelhouseResult:
    """Fill the folder.

    A package that cannot be had is in the outcome. Bad input and conflicts are raised.
    """
    wanted = [parse_requirement(given, target_of(request)) for given in request.requirements]
    request = replace(request, from_source=[parse_name(name) for name in request.from_source])
    context = Context.open(request, host, store, pins, reporter)
    target, uv, out, home, logs = (
        context.target,
        context.uv,
        context.out,
        context.home,
        context.logs,
    )
    filler = _Filler(SourceBuilds(context), out, home)
    results: dict[tuple[str, str], Provided | Missing | Failure] = {}
    while True:
        with tempfile.TemporaryDirectory(dir=home) as scratch, reporter.task("Resolving"):
            packages, failures = Resolver(request, target, uv, Path(scratch), logs).resolve(wanted)
        new = [package for package in packages if (package.name, package.version) not in results]
        # Downloads first: they are quick, and a build may need them.
        for package in sorted(new, key=lambda package: filler.wheel_for(package) is None):
            results[package.name, package.version] = filler.provide(package)
        # A wheel that was just built may require more on Windows than its source said here.
        fresh = (results[package.name, package.version] for package in new)
        if request.no_deps or not any(isinstance(it, Provided) and it.was_built for it in fresh):
            break
    outcome = WheelhouseResult(failures=failures)
    for package in packages:
        outcome.add(
            replace(results[package.name, package.version], required_by=package.required_by)
        )
    return outcome


class _Filler:
    def __init__(self, builds: SourceBuilds, out: Path, home: Path) -> None:
        self._builds = builds
        self._out = out
        self._downloads = home / "downloads"
        self._from_source = builds.context.request.from_source

    def wheel_for(self, package: ResolvedPackage) -> File | None:
        if package.name in self._from_source:
            return None
        local = [file for file in package.files if file.path]
        target = self._builds.context.target
        return best_wheel(local, target) or best_wheel(package.files, target)

    def provide(self, package: ResolvedPackage) -> Provided | Missing | Failure:
        name, version, required_by = package.name, package.version, package.required_by
        wheel = self.wheel_for(package)
        if wheel and self._holds(wheel):
            return Provided(name, version, self._out / wheel.name, "found", required_by)
        if self._builds.context.request.check:
            if wheel is None:
                return Missing(name, version, "build", required_by)
            return Missing(name, version, "copy" if wheel.path else "download", required_by)
        try:
            if wheel is None:
                return self._build(package)
            path = self._out / wheel.name
            with staged(path) as partial:
                shutil.copy2(self._obtain(wheel), partial)
        except WoaError as error:
            first_error = " ".join(error.message.split())
            return Failure(name, version, required_by, first_error, None, error.fix)
        return Provided(name, version, path, "found" if wheel.path else "downloaded", required_by)

    def _holds(self, wheel: File) -> bool:
        held = self._out / wheel.name
        return bool(wheel.path and held.is_file() and filecmp.cmp(wheel.path, held))

    def _obtain(self, file: File) -> Path:
        """The file on this machine. A download is kept for later runs."""
        if file.path:
            return file.path
        uv = self._builds.context.uv
        key = hashlib.sha256((file.sha256 or file.location).encode()).hexdigest()
        path = self._downloads / key[:16] / file.name
        fetch(
            [uv.settings.with_login(file.location)],
            path,
            file.sha256,
            offline=uv.offline,
            reporter=self._builds.context.reporter,
            connection=uv.settings.connection,
        )
        return path

    def _build(self, package: ResolvedPackage) -> Provided | Failure:
        archive = next((file for file in package.files if not file.is_wheel), None)
        if archive is None:
            raise WoaError(
                "no-wheel",
                "it has neither a wheel that fits nor a source archive",
                "Make a wheel of it, and give its folder with --find-links.",
            )
        result = self._builds.build(self._obtain(archive), package.name, package.version)
        if isinstance(result, Provided) and package.name in self._from_source:
            self._remove_rivals(result)
        return result

    def _remove_rivals(self, built: Provided) -> None:
        """Delete the package's other wheels, one of which pip might prefer."""
        for (name, _), files in local_files([self._out], self._builds.context.target).items():
            for file in files:
                if name == built.package and file.is_wheel and file.name != built.path.name:
                    remove(self._out / file.name)

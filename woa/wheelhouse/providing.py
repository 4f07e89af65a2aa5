"""Gets one resolved package's wheel into the folder: found, downloaded or built."""

import filecmp
import hashlib
from dataclasses import replace
from multiprocessing.pool import ThreadPool
from pathlib import Path
from threading import Lock

from packaging.utils import parse_wheel_filename

from woa.advice import about_path
from woa.errors import WoaError
from woa.store.download import fetch
from woa.system.files import remove
from woa.system.progress import SILENT, Reporter
from woa.wheelhouse.building import SourceBuilds
from woa.wheelhouse.damage import DamagedWheels, check_wheel
from woa.wheelhouse.files import File, ResolvedPackage, best_wheel, local_files
from woa.wheelhouse.hashes import FOR_ALL, wrong_hash
from woa.wheelhouse.model import Failure, Missing, Provided
from woa.wheelhouse.provenance import options_digest, provenance_of, record
from woa.wheelhouse.wanted import Wanted
from woa.wheelhouse.written import is_woas, write_wheel

Outcome = Provided | Missing | Failure
_AT_ONCE = 6


class Provider:
    """`outdated` are the packages of which the folder has a wheel built with other settings."""

    def __init__(
        self, builds: SourceBuilds, wanted: Wanted, damaged: DamagedWheels, outdated: set[str]
    ) -> None:
        self.damaged = damaged
        self._outdated = outdated
        self._lock = Lock()
        self._builds = builds
        self._context = builds.context
        self._wanted = wanted

    def provide_all(self, packages: list[ResolvedPackage]) -> list[Outcome]:
        """Downloads come first, side by side: they are quick, and a build may need them."""
        allowed = [replace(package, files=self._allowed(package)) for package in packages]
        ready = [package for package in allowed if self._wheel_for(package)]
        outcomes = dict(zip(ready, self._side_by_side(ready), strict=True))
        left = [pair for pair in zip(allowed, packages, strict=True) if pair[0] not in outcomes]
        # A single build has its own line of progress, and needs no count.
        counter = self._context.reporter if len(left) > 1 else SILENT
        with counter.task("Building wheels", len(left)) as task:
            for done, (package, original) in enumerate(left):
                task.update(done, detail=package.name)
                outcomes[package] = self._without_wheel(package, original)
        return [outcomes[package] for package in allowed]

    def _allowed(self, package: ResolvedPackage) -> tuple[File, ...]:
        """Its files without those that the user's hashes rule out."""
        hashes, name = self._wanted.hashes, package.name
        if hashes.lacks(name):
            return ()
        if hashes and name not in hashes and package.required_by:
            self._context.reporter.warn(f"no hash was given for {name}")

        def is_allowed(file: File) -> bool:
            if file.path is None or not file.path.is_file():
                return hashes.may_allow(name, file.sha256)
            if hashes.allows_file(name, file.path):
                return True
            made = provenance_of(self._context, file.path)
            return made is not None and hashes.allows(name, made.source)

        return tuple(filter(is_allowed, package.files))

    def _wheel_for(self, package: ResolvedPackage) -> File | None:
        local = [file for file in package.files if file.path]
        target = self._context.target
        if package.name in self._outdated:
            return best_wheel((file for file in local if self._is_current(package, file)), target)
        if self._wanted.from_source(package.name):
            return None
        return best_wheel(local, target) or best_wheel(package.files, target)

    def _is_current(self, package: ResolvedPackage, file: File) -> bool:
        made = provenance_of(self._context, file.path) if file.path else None
        wanted = options_digest(self._context, package.name, package.version)
        return made is not None and made.options == wanted

    def _side_by_side(self, packages: list[ResolvedPackage]) -> list[Outcome]:
        reporter = self._context.reporter
        if len(packages) < 2:
            return [self._take_wheel(package, reporter) for package in packages]
        # This pool's threads are daemons, so Ctrl-C does not wait for a slow server.
        with reporter.task("Getting wheels", len(packages)) as task, ThreadPool(_AT_ONCE) as pool:
            pending = [pool.apply_async(self._take_wheel, (it, SILENT)) for it in packages]
            for done, (package, result) in enumerate(zip(packages, pending, strict=True)):
                task.update(done, detail=package.name)
                while not result.ready():
                    result.wait(0.2)  # An endless wait on Windows does not see Ctrl-C.
            return [result.get() for result in pending]

    def _take_wheel(self, package: ResolvedPackage, reporter: Reporter) -> Outcome:
        name, version, wheel = package.name, package.version, self._wheel_for(package)
        assert wheel
        path = self._context.out / wheel.name
        if wheel.path and self._is_in_place(wheel.path, path):
            return Provided(name, version, path, "found", ())
        if self._context.request.check:
            return Missing(name, version, "copy" if wheel.path else "download", ())
        try:
            obtained = self._obtain(name, wheel, reporter)
            check_wheel(obtained)
            self._set_aside(package)
            write_wheel(self._context.host.home, obtained, path)
        except WoaError as error:
            return Failure.of(name, version, error)
        return Provided(name, version, path, "found" if wheel.path else "downloaded", ())

    def _is_in_place(self, wheel: Path, path: Path) -> bool:
        if path in self.damaged.releases or not (wheel.is_file() and path.is_file()):
            return False
        return wheel.samefile(path) or filecmp.cmp(wheel, path, shallow=False)

    def _set_aside(self, package: ResolvedPackage) -> None:
        with self._lock:
            self.damaged.set_aside(package.name, package.version)

    def _without_wheel(self, package: ResolvedPackage, original: ResolvedPackage) -> Outcome:
        name, version, context = package.name, package.version, self._context
        archive = next((file for file in package.files if not file.is_wheel), None)
        ruled_out = self._wheel_for(original)
        try:
            if archive is None:
                raise self._no_source(original, ruled_out)
            if context.request.check:
                return Missing(name, version, "build", ())
            if ruled_out:
                context.reporter.warn(f"no given hash fits {ruled_out.name}, so it is built")
            source = self._obtain(name, archive, context.reporter)
            self._set_aside(package)
        except WoaError as error:
            return Failure.of(name, version, error)
        result = self._builds.build(source, name, version)
        if isinstance(result, Provided):
            record(context, result.path, source, name, version)
            if self._wanted.from_source(name):
                self._remove_rivals(result)
        return result

    def _no_source(self, package: ResolvedPackage, wheel: File | None) -> WoaError:
        """Why a package is left with no file."""
        if self._wanted.hashes.lacks(package.name):
            return WoaError("missing-hash", "--require-hashes is set, and it has none", FOR_ALL)
        if not package.files and (damaged := self.damaged.of(package.name, package.version)):
            fix = "Delete it, or give a folder that has a whole one with --find-links."
            return WoaError("damaged-zip", f"{damaged[0]} is damaged, and there is no other", fix)
        if files := [file for file in package.files if file == wheel or not file.is_wheel]:
            return wrong_hash(str(file.path or file.name) for file in files)
        fix = "Make a wheel of it, and give its folder with --find-links."
        if package.name in self._wanted.locked:
            fix = "Make the lock file for every platform, as 'uv export --format pylock.toml' does."
        return WoaError("no-wheel", "it has neither a wheel that fits nor a source archive", fix)

    def _obtain(self, package: str, file: File, reporter: Reporter) -> Path:
        """The file on this machine. A download is kept for later runs."""
        if file.path:
            if not file.path.is_file():
                raise WoaError(
                    "no-such-file", f"there is no file {file.path}", about_path(file.path, "file")
                )
            return file.path
        uv = self._context.uv
        key = hashlib.sha256((file.sha256 or file.location).encode()).hexdigest()
        path = self._context.home / "downloads" / key[:16] / file.name
        try:
            fetch(
                [uv.settings.with_login(file.location)],
                path,
                file.sha256,
                offline=uv.offline,
                reporter=reporter,
                connection=uv.settings.connection,
            )
        except WoaError as error:
            if error.id == "wrong-hash":
                error.fix = "The file is not the one that its index or the lock file describes."
            raise
        if not self._wanted.hashes.allows_file(package, path):
            remove(path)
            raise wrong_hash([file.name])
        return path

    def _remove_rivals(self, built: Provided) -> None:
        """Delete the other wheels of this version that woa wrote, as pip might prefer one."""
        context = self._context
        _, version, _, _ = parse_wheel_filename(built.path.name)
        held = local_files([context.out], context.target).get((built.package, version), [])
        for path in (Path(file.location) for file in held if file.is_wheel):
            if path != built.path and is_woas(context.host.home, path):
                remove(path)

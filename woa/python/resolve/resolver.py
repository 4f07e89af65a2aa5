"""Has uv choose versions for the target. A package that stops uv is set aside, and named."""

import sys
import tempfile
import tomllib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from woa.errors import CommandError
from woa.python.model import Failure
from woa.python.resolve.errors import blocking_package, unresolvable
from woa.python.resolve.files import File, ResolvedPackage, local_files
from woa.python.resolve.local_project import empty_wheel
from woa.python.resolve.unusable import UnusableWheels
from woa.python.resolve.uv import Uv
from woa.python.resolve.wanted import Wanted
from woa.python.wheel_context import WheelContext
from woa.system.files import link_or_copy
from woa.system.process import run
from woa.system.redact import has_secret


class Resolver:
    """`projects` are the lines that stand for the user's projects; stand-ins lie in `scratch`."""

    def __init__(
        self,
        context: WheelContext,
        wanted: Wanted,
        projects: Sequence[str],
        scratch: Path,
        unusable: UnusableWheels,
    ) -> None:
        self._unusable = unusable
        self.context = context
        self.wanted = wanted
        self._projects = projects
        self._target = context.target
        self._platform = f"--python-platform={self._target.machine.cpu}-pc-windows-msvc"
        self._uv = context.uv
        self._scratch = scratch
        self._local: dict[tuple[str, Version], list[File]] = {}
        self._set_aside: dict[str, Failure] = {}
        self._earlier: set[Requirement] = set()
        self._secrets: dict[str, str] = {}

    def resolve(self) -> tuple[list[ResolvedPackage], list[Failure]]:
        """What is wanted. A lock file's packages are taken as they are."""
        self._local, self._set_aside = self._sound_files(), {}
        self._uv = self.context.uv
        if self._target.free_threaded or self._unusable.releases:
            self._uv = replace(self._uv, folders=[self._linked()])
        locked = self.wanted.locked
        packages, failures = (
            self._resolve() if self.wanted.requirements or self._projects else ([], [])
        )
        packages = [package for package in packages if package.name not in locked]
        for name, package in locked.items():
            at_hand = self._local.get((name, Version(package.version or "0")), [])
            packages.append(replace(package, files=(*at_hand, *package.files)))
        return packages, failures

    def _sound_files(self) -> dict[tuple[str, Version], list[File]]:
        unusable = {path.resolve() for path in self._unusable.releases}
        found = {
            release: [file for file in files if Path(file.location).resolve() not in unusable]
            for release, files in local_files(self.context.uv.folders, self._target).items()
        }
        return {release: files for release, files in found.items() if files}

    @property
    def _lost(self) -> set[tuple[str, Version]]:
        """The releases whose only wheels at hand are unusable."""
        releases = self._unusable.releases.values()
        return {it for it in releases if not any(f.is_wheel for f in self._local.get(it, ()))}

    def _with_stand_ins(self) -> Uv:
        """uv with an empty wheel for each lost release, which it then prefers as it did before."""
        if not self._lost:
            return self._uv
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        for name, version in self._lost:
            empty_wheel(folder, name, str(version))
        return replace(self._uv, folders=[*self._uv.folders, folder])

    def _linked(self) -> Path:
        """A folder of the local files, as uv takes them. It knows only its own Python's ABI."""
        folder, target = Path(tempfile.mkdtemp(dir=self._scratch)), self._target
        files = {file.name: file for files in self._local.values() for file in reversed(files)}
        for name, file in files.items():
            usual = name.replace(f"-{target.abi}-", f"-{target.interpreter}-")
            usual = usual.replace("-abi3t-", "-abi3-")
            link_or_copy(Path(file.location).resolve(), folder / usual)
        return folder

    def _resolve(self) -> tuple[list[ResolvedPackage], list[Failure]]:
        wanted = self.wanted
        self._write("wanted.in", [*map(self._line, wanted.requirements), *self._projects])
        pins = (f"{it.name}=={it.version}" for it in wanted.locked.values() if it.version)
        self._write("limits.txt", [*map(self._line, wanted.constraints), *pins])
        uv = self._choose_versions()
        self._earlier = self._pins()
        named = [*wanted.requirements, *wanted.constraints]
        given: dict[str, str] = {canonicalize_name(it.name): it.url for it in named if it.url}
        packages, failures = [], []
        for pin, parents in self._chosen():
            if pin.name in self._set_aside:
                failures.append(replace(self._set_aside[pin.name], required_by=parents))
            elif not pin.url:
                version = next(iter(pin.specifier)).version
                files = self._local.get((pin.name, Version(version)), [])
                packages.append(ResolvedPackage(pin.name, version, parents, tuple(files)))
            elif pin.name in given:
                file = File(given[pin.name])
                packages.append(ResolvedPackage(pin.name, file.version, parents, (file,)))
            elif not self._is_project(pin.url):
                problem = f"it is required by address, which pip fetches even offline: {pin.url}"
                fix = f"woa wheel fix WHEEL -o DIR --drop {pin.name} --require {pin.name}"
                failures.append(Failure(pin.name, "", parents, problem, None, fix))
        settled = given.keys() | wanted.locked.keys()
        lacking = [
            p for p in packages if not (p.name in settled or self._is_ready(p.name, p.files))
        ]
        lost = [p for p in lacking if (p.name, Version(p.version)) in self._lost]
        others = [package for package in lacking if package not in lost]
        listed = self._listed(replace(uv, folders=self._uv.folders), others)
        for package in lost:
            # If no index has it, it is left with no file, and fails by itself.
            with suppress(CommandError):
                listed |= self._listed(self._uv, [package])
        return [replace(p, files=p.files + listed.get(p.name, ())) for p in packages], failures

    def _is_project(self, url: str) -> bool:
        path = File(url).path
        places = (self._scratch, self.context.out)
        return path is not None and any(
            path.resolve().is_relative_to(it.resolve()) for it in places
        )

    def _choose_versions(self) -> Uv:
        """Write chosen.txt. No index is asked if the user's folders have everything."""
        uv = self._with_stand_ins()
        if self._local and not uv.offline:
            offline = replace(uv, offline=True)
            # A wheel that has just arrived must not give way because it requires more.
            if self._obstacle(offline) is None and self._earlier <= self._pins():
                return offline
        while (report := self._obstacle(uv)) is not None:
            failure = blocking_package(
                report, self._target, self.context.logs, offline=self._uv.offline
            )
            if failure is None or failure.package in self._set_aside:
                raise unresolvable(report, self._target)
            self._set_aside[failure.package] = failure
        return uv

    def _obstacle(self, uv: Uv) -> str | None:
        # uv keeps the versions in its output file where it can.
        self._write("chosen.txt", self._preferences())
        # An empty wheel in a package's place lets uv go on, and say who requires the package.
        self._write("aside.txt", (empty_wheel(self._scratch, it, "0") for it in self._set_aside))
        options = [
            "--output-file=chosen.txt",
            "--annotation-style=line",
            "--constraints=limits.txt",
        ]
        if self._set_aside:
            options += ["--overrides=aside.txt"]
        if self.context.request.no_deps:
            options += ["--no-deps"]
        options += [f"--constraints={place}" for place in uv.places("constraint")]
        try:
            self._compile(uv, "wanted.in", self._platform, *options)
        except CommandError as error:
            return error.output or error.message
        return None

    def _compile(self, uv: Uv, *arguments: str) -> str:
        target = [
            f"--python={sys.executable}",
            f"--python-version={self._target.full_version}",
            *(f"--no-binary={name}" for name in sorted(self.wanted.no_binary)),
            *(f"--only-binary={name}" for name in sorted(self.wanted.only_binary)),
            *(["--prerelease=allow"] if self.wanted.prereleases else []),
            "--no-sources",
        ]
        command = uv.pip("compile", *arguments, *target, "--no-header", cwd=self._scratch)
        variables = {name: url for url, name in self._secrets.items()}
        return run(replace(command, env={**(command.env or {}), **variables}), capture=True).text

    def _line(self, requirement: Requirement) -> str:
        """A line for uv. An address with a secret goes by a variable, as a kill leaves the file."""
        url = requirement.url
        if not (url and has_secret(url)):
            return str(requirement)
        name = self._secrets.setdefault(url, f"WOA_SECRET_{len(self._secrets) + 1}")
        return str(requirement).replace(url, f"${{{name}}}")

    def _is_ready(self, name: str, files: Iterable[File]) -> bool:
        return any(file.is_wheel != self.wanted.from_source(name) for file in files)

    def _preferences(self) -> list[str]:
        """The local versions that need no build, or else any that can be built."""
        ready = [key for key, files in self._local.items() if self._is_ready(key[0], files)]
        ready += [release for release in self._lost if not self.wanted.from_source(release[0])]
        covered = {name for name, _ in ready} | self.wanted.no_binary
        preferred = ready + [release for release in self._local if release[0] not in covered]
        return [f"{name}=={version}" for name, version in sorted(preferred, reverse=True)]

    def _chosen(self) -> list[tuple[Requirement, tuple[str, ...]]]:
        """Each pin, with the packages that require it."""
        lines = (self._scratch / "chosen.txt").read_text("utf-8").splitlines()
        parts = [line.partition(" # via ") for line in lines if line[:1].isalnum()]
        pins = [(Requirement(pin.strip()), via.strip().split(", ")) for pin, _, via in parts]
        names = {pin.name for pin, _ in pins}
        return [(pin, tuple(name for name in via if name in names)) for pin, via in pins]

    def _pins(self) -> set[Requirement]:
        return {pin for pin, _ in self._chosen() if not pin.url}

    def _listed(self, uv: Uv, packages: list[ResolvedPackage]) -> dict[str, tuple[File, ...]]:
        """What the indexes have of these. Only a lock file gives addresses and hashes."""
        if not packages:
            return {}
        self._write("pins.in", (f"{package.name}=={package.version}" for package in packages))
        # For one platform, uv would leave out the free-threaded wheels.
        scope = "--universal" if self._target.free_threaded else self._platform
        options = (scope, "--no-deps", "--format=pylock.toml")
        lock = tomllib.loads(self._compile(uv, "pins.in", *options))
        return {entry["name"]: self._files(entry) for entry in lock["packages"]}

    def _files(self, entry: dict[str, Any]) -> tuple[File, ...]:
        return tuple(
            File(
                file.get("url") or str((self._scratch / file["path"]).resolve()),
                file.get("hashes", {}).get("sha256"),
            )
            for file in filter(None, [*entry.get("wheels", []), entry.get("sdist")])
        )

    def _write(self, name: str, lines: Iterable[str]) -> None:
        (self._scratch / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")

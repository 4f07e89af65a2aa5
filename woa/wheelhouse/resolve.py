"""Has uv choose versions for the target. A package that stops uv is set aside, and named."""

import sys
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from woa.errors import CommandError
from woa.system.process import run
from woa.wheelhouse.files import File, local_files
from woa.wheelhouse.model import Failure, WheelhouseRequest
from woa.wheelhouse.resolver_errors import blocking_package, unresolvable
from woa.wheelhouse.target import PythonTarget
from woa.wheelhouse.uv import Uv
from woa.wheels.writer import new_wheel


@dataclass(frozen=True)
class ResolvedPackage:
    """A chosen version. `files` has those in the user's folders first."""

    name: str
    version: str
    required_by: tuple[str, ...]
    files: tuple[File, ...]


class Resolver:
    def __init__(
        self, request: WheelhouseRequest, target: PythonTarget, uv: Uv, scratch: Path, logs: Path
    ) -> None:
        self._request = request
        self._target = target
        self._uv = uv
        self._scratch = scratch
        self._logs = logs
        self._local = local_files(uv.folders, target)
        self._set_aside: dict[str, Failure] = {}

    def resolve(self, wanted: Sequence[Requirement]) -> tuple[list[ResolvedPackage], list[Failure]]:
        self._write("wanted.in", map(str, wanted))
        uv = self._choose_versions()
        given = {canonicalize_name(requirement.name) for requirement in wanted if requirement.url}
        packages, failures = [], []
        for pin, parents in self._chosen():
            if pin.name in self._set_aside:
                failures.append(replace(self._set_aside[pin.name], required_by=parents))
            elif not pin.url:
                version = next(iter(pin.specifier)).version
                files = self._local.get((pin.name, Version(version)), [])
                packages.append(ResolvedPackage(pin.name, version, parents, tuple(files)))
            elif pin.name in given:
                packages.append(
                    ResolvedPackage(pin.name, File(pin.url).version, parents, (File(pin.url),))
                )
            else:
                problem = f"it is required by address, which pip fetches even offline: {pin.url}"
                fix = f"Run: woa wheel fix WHEEL -o DIR --drop {pin.name} --require {pin.name}"
                failures.append(Failure(pin.name, "", parents, problem, None, fix))
        lacking = [p for p in packages if not (p.name in given or self._is_ready(p.name, p.files))]
        listed = self._listed(uv, lacking)
        return [replace(p, files=p.files + listed.get(p.name, ())) for p in packages], failures

    def _choose_versions(self) -> Uv:
        """Write chosen.txt. No index is asked if the user's folders have everything."""
        if self._local and not self._uv.offline:
            offline = replace(self._uv, offline=True)
            if self._obstacle(offline) is None:
                return offline
        while (report := self._obstacle(self._uv)) is not None:
            failure = blocking_package(report, self._target, self._logs, offline=self._uv.offline)
            if failure is None or failure.package in self._set_aside:
                raise unresolvable(report, self._target)
            self._set_aside[failure.package] = failure
        return self._uv

    def _obstacle(self, uv: Uv) -> str | None:
        # uv keeps the versions in its output file where it can.
        self._write("chosen.txt", self._preferences())
        self._write("aside.txt", map(self._stand_in, self._set_aside))
        options = ["--output-file=chosen.txt", "--annotation-style=line"]
        if self._set_aside:
            options += ["--overrides=aside.txt"]
        if self._request.no_deps:
            options += ["--no-deps"]
        options += [f"--constraints={place}" for place in uv.places("constraint")]
        try:
            self._compile(uv, "wanted.in", *options)
        except CommandError as error:
            return error.output or error.message
        return None

    def _compile(self, uv: Uv, *arguments: str) -> str:
        target = [
            f"--python={sys.executable}",
            f"--python-version={self._target.full_version}",
            f"--python-platform={self._target.machine.cpu}-pc-windows-msvc",
            *(f"--no-binary={name}" for name in self._request.from_source),
        ]
        command = uv.pip("compile", *arguments, *target, "--no-header", cwd=self._scratch)
        return run(command, capture=True).text

    def _is_ready(self, name: str, files: Iterable[File]) -> bool:
        return any(file.is_wheel != (name in self._request.from_source) for file in files)

    def _preferences(self) -> list[str]:
        """The local versions that need no build, or else any that can be built."""
        ready = [key for key, files in self._local.items() if self._is_ready(key[0], files)]
        covered = {name for name, _ in ready} | set(self._request.from_source)
        preferred = ready + [release for release in self._local if release[0] not in covered]
        return [f"{name}=={version}" for name, version in sorted(preferred, reverse=True)]

    def _stand_in(self, name: str) -> str:
        """An override by an empty wheel, which lets uv go on and say who requires the package."""
        stem = f"{name.replace('-', '_')}-0"
        path = self._scratch / f"{stem}-py3-none-any.whl"
        with new_wheel(path, f"{stem}.dist-info") as wheel:
            metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: 0\n"
            wheel.write(f"{stem}.dist-info/METADATA", metadata.encode())
        return f"{name} @ {path.as_uri()}"

    def _chosen(self) -> list[tuple[Requirement, tuple[str, ...]]]:
        """Each pin, with the packages that require it."""
        lines = (self._scratch / "chosen.txt").read_text("utf-8").splitlines()
        parts = [line.partition(" # via ") for line in lines if line[:1].isalnum()]
        pins = [(Requirement(pin.strip()), via.strip().split(", ")) for pin, _, via in parts]
        names = {pin.name for pin, _ in pins}
        return [(pin, tuple(name for name in via if name in names)) for pin, via in pins]

    def _listed(self, uv: Uv, packages: list[ResolvedPackage]) -> dict[str, tuple[File, ...]]:
        """What the indexes have of these. Only a lock file gives addresses and hashes."""
        if not packages:
            return {}
        self._write("pins.in", (f"{package.name}=={package.version}" for package in packages))
        lock = tomllib.loads(self._compile(uv, "pins.in", "--no-deps", "--format=pylock.toml"))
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

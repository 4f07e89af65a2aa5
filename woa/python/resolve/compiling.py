"""Runs `uv pip compile` for the target in a scratch folder, and reads its answers."""

import sys
import tempfile
import tomllib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from packaging.markers import Marker
from packaging.requirements import Requirement

from woa.errors import CommandError
from woa.python.resolve.files import File, ResolvedPackage
from woa.python.resolve.local_project import empty_wheel
from woa.python.resolve.uv import Uv
from woa.python.resolve.wanted import Wanted
from woa.python.wheel_context import WheelContext
from woa.system.process import run
from woa.system.redact import has_secret

# Each chosen requirement, with the packages that require it.
Chosen = dict[Requirement, tuple[str, ...]]
_NEEDS_BACKEND = "only its build backend knows the requirements"
# uv passes over a version whose wheels are all for Pythons older than the one that it is given.
FOR_ANY_PLATFORM = ("--universal", "--python-version=3.8")
WITHOUT_BACKENDS = {"PYTHONPATH": str(Path(__file__).with_name("guest"))}


class Compiler:
    """Under `check`, uv runs no source archive's code if the archive states its requirements."""

    def __init__(self, context: WheelContext, wanted: Wanted, scratch: Path) -> None:
        self.context, self.wanted, self.scratch = context, wanted, scratch
        self.target = target = context.target
        self.for_target = [
            f"--python-platform={target.machine.cpu}-pc-windows-msvc",
            f"--python-version={target.full_version}",
        ]
        self._secrets: dict[str, str] = {}
        self._runs_backends = not context.request.check

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def line(self, requirement: Requirement) -> str:
        """A line for uv, without the marker, which holds for the target.

        An address with a secret goes by a variable, as a kill leaves the file.
        """
        bare = Requirement(str(requirement))
        bare.marker = None
        url = bare.url
        if not (url and has_secret(url)):
            return str(bare)
        name = self._secrets.setdefault(url, f"WOA_SECRET_{len(self._secrets) + 1}")
        return str(bare).replace(url, f"${{{name}}}")

    def binary_options(self, from_source: Collection[str] = ()) -> list[str]:
        no_binary = self.wanted.no_binary.union(from_source)
        return [
            *(f"--no-binary={name}" for name in sorted(no_binary)),
            *(f"--only-binary={it}" for it in sorted(self.wanted.only_binary - set(from_source))),
        ]

    def choose(
        self,
        uv: Uv,
        lines: Iterable[str],
        options: Sequence[str],
        *,
        limits: Iterable[str] = (),
        preferred: Iterable[str] = (),
        set_aside: Collection[str] = (),
        expected: Sequence[str] = (),
    ) -> Chosen:
        """Resolve these lines, within the user's constraints and `limits`.

        The `expected` pins must hold. uv fetches them all at once, rather than level by level.
        """
        wanted, folder = self.wanted, self.folder()
        pins = (f"{it.name}=={it.version}" for it in wanted.locked.values() if it.version)
        _write(folder / "limits.txt", [*map(self.line, wanted.constraints), *pins, *limits])
        # uv keeps the versions in its output file where it can.
        _write(folder / "chosen.txt", preferred)
        options = [*options, "--output-file=chosen.txt", "--annotation-style=line"]
        options += [f"--constraints={it}" for it in ("limits.txt", *uv.places("constraint"))]
        if set_aside:
            # An empty wheel in a package's place lets uv go on, and say who requires the package.
            _write(folder / "aside.txt", (empty_wheel(folder, it, "0") for it in set_aside))
            options += ["--overrides=aside.txt"]
        if expected:
            _write(folder / "expected.in", expected)
            options += ["expected.in"]
        if self.context.request.no_deps:
            options += ["--no-deps"]
        self._run(uv, folder, lines, options)
        written = (folder / "chosen.txt").read_text("utf-8").splitlines()
        parts = [line.partition(" # via ") for line in written if line[:1].isalnum()]
        chosen, applies = {}, cache(lambda marker: Marker(marker).evaluate(self.target.markers))
        for text, _, via in parts:
            pin, _, marker = text.partition(" ; ")
            if not marker or applies(marker.strip()):
                chosen[Requirement(pin.strip())] = via.strip().split(", ")
        names = _required(chosen) if expected else {pin.name for pin in chosen}
        return {
            pin: tuple(it for it in via if it in names)
            for pin, via in chosen.items()
            if pin.name in names
        }

    def look_up(
        self, uv: Uv, lines: Iterable[str], options: Sequence[str]
    ) -> dict[str, ResolvedPackage]:
        """Each line's version with its files. Only a lock file gives addresses and hashes."""
        folder = self.folder()
        text = self._run(uv, folder, lines, [*options, "--no-deps", "--format=pylock.toml"])
        return {
            it["name"]: ResolvedPackage(it["name"], it["version"], (), files_in(it, folder))
            for it in tomllib.loads(text).get("packages", ())
        }

    def _run(self, uv: Uv, folder: Path, lines: Iterable[str], options: Sequence[str]) -> str:
        _write(folder / "wanted.in", lines)
        arguments = ["wanted.in", *options, f"--python={sys.executable}", "--no-sources"]
        variables = {name: url for url, name in self._secrets.items()}
        if self.wanted.prereleases:
            arguments.append("--prerelease=allow")
        if self.context.request.check:
            # A run that builds must not find these answers in its cache.
            uv = replace(uv, cache=uv.cache.with_name("uv-check"))
            variables |= WITHOUT_BACKENDS

        def attempt(*more: str, **more_variables: str) -> str:
            command = uv.pip("compile", *arguments, "--no-header", *more, cwd=folder)
            env = {**(command.env or {}), **variables, **more_variables}
            return run(replace(command, env=env), capture=True).text

        if not self._runs_backends:
            try:
                return attempt("--no-build-isolation", WOA_REFUSAL=_NEEDS_BACKEND)
            except CommandError as error:
                if _NEEDS_BACKEND not in error.output:
                    raise
            self._runs_backends = True
        return attempt()


def versions_in(chosen: Iterable[Requirement]) -> dict[str, str]:
    """The version of each package that is not taken from an address."""
    return {pin.name: next(iter(pin.specifier)).version for pin in chosen if not pin.url}


def _required(chosen: Mapping[Requirement, list[str]]) -> set[str]:
    """The packages that the wanted lines lead to."""
    reached = {"-r wanted.in"}
    while new := {it.name for it, via in chosen.items() if reached.intersection(via)} - reached:
        reached |= new
    return reached - {"-r wanted.in"}


def files_in(entry: dict[str, Any], folder: Path) -> tuple[File, ...]:
    """The files of one package in a lock file that lies in `folder`."""
    return tuple(
        File(
            file.get("url") or str((folder / file["path"]).resolve()),
            file.get("hashes", {}).get("sha256"),
            size=file.get("size"),
        )
        for file in filter(None, [*entry.get("wheels", []), entry.get("sdist")])
    )


def _write(path: Path, lines: Iterable[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")

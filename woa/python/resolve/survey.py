"""Finds the versions that the requirements would get if every package had a wheel for the target.

Left to itself, uv answers a package with neither a wheel nor source by going back through the
versions of all that requires it, as far as it takes. So uv first resolves without regard to
wheels, and is then held to that answer.
"""

import io
import tarfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from packaging.utils import canonicalize_name
from packaging.version import Version

from woa.errors import CommandError
from woa.python.resolve.compiling import FOR_ANY_PLATFORM, Compiler, versions_in
from woa.python.resolve.errors import blocking_package, unresolvable
from woa.python.resolve.files import File, ResolvedPackage, best_wheel, tags_of
from woa.python.resolve.local_project import empty_wheel
from woa.python.resolve.releases import Releases
from woa.python.resolve.uv import Uv
from woa.python.resolve.wanted import ALL

_FORK = "woa-fork"
_MARKERS = (
    *("sys_platform", "platform_system", "os_name", "platform_machine", "python_full_version"),
    *("implementation_name", "platform_python_implementation"),
)


class Survey:
    """`usable` has the surveyed releases with their files for the target, unless those are at hand.

    `sourceless` has the releases with no such file, and their files for other platforms.
    """

    def __init__(self, compiler: Compiler, uv: Uv) -> None:
        self._compiler = compiler
        self.releases = Releases(compiler, uv)
        self.versions: dict[str, str] = {}
        self.usable: dict[tuple[str, str], ResolvedPackage] = {}
        self.sourceless: dict[tuple[str, str], ResolvedPackage] = {}
        # For a package that is held back: its newer version, and which package was sourceless.
        self._passed_over: dict[str, tuple[str, str]] = {}
        self.set_aside: set[str] = set()

    def take(
        self,
        uv: Uv,
        lines: Sequence[str],
        preferred: Sequence[str],
        is_at_hand: Callable[[str, str], bool],
    ) -> None:
        """Survey the requirements. If they conflict, the survey stays empty."""
        limits: list[str] = []
        tried: set[str] = set()
        self.versions = self._newest(uv, lines, preferred, limits)
        older = self._sort({it: at for it, at in self.versions.items() if not is_at_hand(it, at)})
        while name := min(older.keys() - tried, default=""):
            tried.add(name)
            limit = f"{name}=={older[name]}"
            versions = self._newest(uv, lines, preferred, [*limits, limit], may_set_aside=False)
            moved = {it: at for it, at in self.versions.items() if versions.get(it, at) != at}
            others = moved.keys() - {name}
            if name not in versions or not all(
                _same_series(moved[it], versions[it]) for it in others
            ):
                continue
            limits.append(limit)
            self._passed_over = {it: (at, name) for it, at in moved.items()} | self._passed_over
            self.versions = versions
            older = self._sort({it: at for it, at in versions.items() if not is_at_hand(it, at)})

    def held_back(self) -> dict[str, str]:
        """Why each package that is held back for want of a wheel has not got its newest version."""
        lacks, notes = "neither source nor a wheel that fits", {}
        for name, (version, culprit) in self._passed_over.items():
            link = "" if culprit == name else f"goes with a version of {culprit} that "
            notes[name] = f"{name} {version} {link}has {lacks}"
        return notes

    def with_stand_ins(self, uv: Uv) -> Uv:
        """uv with an empty source archive for each sourceless release.

        uv then accepts the release, and reads its requirements from another platform's wheel.
        """
        if not self.sourceless:
            return uv
        folder = self._compiler.folder()
        for name, version in self.sourceless:
            stem = f"{name.replace('-', '_')}-{version}"
            text = f"Metadata-Version: 2.2\nName: {name}\nVersion: {version}\n".encode()
            with tarfile.open(folder / f"{stem}.tar.gz", "w:gz") as archive:
                member = tarfile.TarInfo(f"{stem}/PKG-INFO")
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text))
        return replace(uv, folders=[*uv.folders, folder])

    def _newest(
        self,
        uv: Uv,
        lines: Sequence[str],
        preferred: Sequence[str],
        limits: Sequence[str],
        may_set_aside: bool = True,
    ) -> dict[str, str]:
        compiler, target = self._compiler, self._compiler.target
        marker = " and ".join(f"{name} == '{target.markers[name]}'" for name in _MARKERS)
        # One package under two markers makes uv resolve the target apart from all other platforms,
        # for which nothing is required. Only a project's settings could say that outright.
        fork = empty_wheel(compiler.folder(), _FORK, "0")
        lines = [*(f"{line} ; {marker}" for line in (*lines, fork)), f"{fork} ; os_name == 'none'"]
        options = [*FOR_ANY_PLATFORM, *compiler.binary_options()]
        while True:
            try:
                chosen = compiler.choose(
                    uv,
                    lines,
                    options,
                    limits=limits,
                    preferred=preferred,
                    set_aside=self.set_aside,
                )
                break
            except CommandError as error:
                report = error.output or error.message
            failure = blocking_package(report, target, compiler.context.logs, offline=uv.offline)
            if failure is None and "Failed to fetch" in report:
                raise unresolvable(report, target)
            if failure is None or failure.package in self.set_aside or not may_set_aside:
                return {}
            self.set_aside.add(failure.package)
        versions = versions_in(chosen)
        self.releases.fresh |= versions.keys() | self.set_aside
        return versions

    def _sort(self, versions: Mapping[str, str]) -> dict[str, str]:
        """Sort these into usable and sourceless, and return the older versions worth trying."""
        was_cached = bool(self.releases.fresh)
        best = self.releases.usable(versions)
        doubtful = {
            it: at for it, at in versions.items() if it not in best or best[it].version != at
        }
        self.usable = {(it, at): best[it] for it, at in versions.items() if it not in doubtful}
        self.sourceless, older = {}, {}
        listed = self.releases.files(doubtful)
        if was_cached and not self.releases.fresh:
            return self._sort(versions)
        for name, files in listed.items():
            version = doubtful[name]
            # A yanked version, for one, is usable though only if it is asked for exactly.
            kind = self.usable if self._has_file(name, files) else self.sourceless
            kind[name, version] = ResolvedPackage(name, version, (), files)
            if kind is self.sourceless and name in best and self._may_replace(best[name], version):
                older[name] = best[name].version
        return older

    def _has_file(self, name: str, files: Sequence[File]) -> bool:
        wanted = self._compiler.wanted
        if wanted.from_source(name):
            return not all(file.is_wheel for file in files)
        may_build = wanted.only_binary.isdisjoint([name, ALL])
        has_source = may_build and not all(file.is_wheel for file in files)
        return has_source or best_wheel(files, self._compiler.target) is not None

    def _may_replace(self, older: ResolvedPackage, version: str) -> bool:
        """Whether an older release may stand for a sourceless one.

        Source or a pure wheel from an earlier series is mostly a placeholder, or long obsolete.
        """
        wanted = self._compiler.wanted
        named = [
            it
            for it in (*wanted.requirements, *wanted.constraints)
            if canonicalize_name(it.name) == older.name
        ]
        if not all(it.specifier.contains(older.version, prereleases=True) for it in named):
            return False
        is_ported = any(
            tag.platform == self._compiler.target.platform for tag in tags_of(older.files)
        )
        return is_ported or _same_series(older.version, version)


def _same_series(one: str, other: str) -> bool:
    """Whether two versions agree in the first number, or in the first two if that is 0."""
    first, second = Version(one), Version(other)
    return first.major == second.major and (first.major > 0 or first.minor == second.minor)

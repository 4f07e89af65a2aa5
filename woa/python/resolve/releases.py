"""What the indexes and the folders have of a package: its files, and its other versions."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import zip_longest

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from woa.errors import CommandError
from woa.python.resolve.compiling import FOR_ANY_PLATFORM, Compiler
from woa.python.resolve.files import File, ResolvedPackage, best_wheel
from woa.python.resolve.uv import Uv
from woa.system.threads import in_parallel

_LOWEST, _HIGHEST = "0", "9999!0"
_MOST_VERSIONS_TRIED = 10


class Releases:
    """Asks uv about many packages at once. Each method takes a version for each name.

    `fresh` names the packages whose pages uv has fetched in this run, and so has in its cache.
    It is emptied if the index turns out to forbid caching.
    """

    def __init__(self, compiler: Compiler, uv: Uv) -> None:
        self._compiler, self._uv = compiler, uv
        self.fresh: set[str] = set()

    def files(self, versions: Mapping[str, str]) -> dict[str, tuple[File, ...]]:
        """The files of these versions, for every platform. A version that is absent raises."""
        if not versions:
            return {}
        compiler = self._compiler
        python = f"python_full_version == '{compiler.target.full_version}'"
        lines = [f"{name}=={version} ; {python}" for name, version in versions.items()]
        found = None
        if self.fresh.issuperset(versions):
            with suppress(CommandError):
                found = compiler.look_up(self._for(versions), lines, FOR_ANY_PLATFORM)
            if found is None:
                self.fresh.clear()
        found = found or compiler.look_up(self._uv, lines, FOR_ANY_PLATFORM)
        return {name: package.files for name, package in found.items()}

    def usable(self, versions: Mapping[str, str]) -> dict[str, ResolvedPackage]:
        """The highest version up to each that has a wheel for the target, or else source."""
        limits = {name: f"<={Version(version).public}" for name, version in versions.items()}
        return self._best(limits, _LOWEST, takes_source=True)

    def nearest_wheels(self, versions: Mapping[str, str]) -> dict[str, str]:
        """The nearest version that has a wheel for the target. For an empty one, the newest."""
        public = {name: version and Version(version).public for name, version in versions.items()}
        below = {name: version and f"<={version}" for name, version in public.items()}
        above = {name: f">{version}" for name, version in public.items() if version}
        work = [partial(self._with_wheel, above, True), partial(self._with_wheel, below, False)]
        sides, nearest = in_parallel(work, len(work)), {}
        for name, version in versions.items():
            if found := [side[name] for side in sides if name in side]:
                nearest[name] = min(found, key=partial(_distance, version or _LOWEST))
        return nearest

    def _with_wheel(self, limits: Mapping[str, str], upwards: bool) -> dict[str, str]:
        target, found = self._compiler.target, dict[str, str]()
        for _ in range(_MOST_VERSIONS_TRIED):
            best = self._best(limits, _HIGHEST if upwards else _LOWEST)
            versions = {name: package.version for name, package in best.items()}
            if not target.free_threaded:
                return versions
            # uv goes by the wheels of the usual Python.
            files = self.files(versions)
            found |= {it: versions[it] for it in files if best_wheel(files[it], target)}
            sign = ">" if upwards else "<"
            limits = {it: sign + Version(versions[it]).public for it in best if it not in found}
        return found

    def _best(
        self, limits: Mapping[str, str], last_resort: str, *, takes_source: bool = False
    ) -> dict[str, ResolvedPackage]:
        """uv's choice within each limit, for the packages that have one.

        Each also gets an empty file of the version `last_resort`, or one package would fail all.
        """
        limits = {name: it for name, it in limits.items() if last_resort in SpecifierSet(it)}
        if not limits:
            return {}
        compiler, uv = self._compiler, self._for(limits)
        folder = compiler.folder()
        for name in limits:
            needs_source = takes_source and compiler.wanted.from_source(name)
            end = ".tar.gz" if needs_source else "-py3-none-any.whl"
            (folder / f"{name.replace('-', '_')}-{last_resort}{end}").touch()
        options = compiler.binary_options() if takes_source else ["--only-binary=:all:"]
        options.append(f"--resolution={'lowest' if last_resort == _HIGHEST else 'highest'}")
        lines = [name + limit for name, limit in limits.items()]
        uv = replace(uv, folders=[*uv.folders, folder])
        found = compiler.look_up(uv, lines, [*compiler.for_target, *options])
        return {
            name: it for name, it in found.items() if Version(it.version) != Version(last_resort)
        }

    def _for(self, names: Collection[str]) -> Uv:
        return self._uv.from_cache() if self.fresh.issuperset(names) else self._uv


def _distance(version: str, other: str) -> list[int]:
    """How far apart two versions are: in the first number that differs, and by how much."""
    pairs = zip_longest(Version(version).release, Version(other).release, fillvalue=0)
    for place, (mine, theirs) in enumerate(pairs):
        if mine != theirs:
            return [-place, abs(mine - theirs)]
    return []

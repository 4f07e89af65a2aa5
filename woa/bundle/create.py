"""Gathers what a recipe needs on the machine that can build it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath

from woa import __version__
from woa.builders.project import Project
from woa.bundle.archive import SCHEMA, Index, write_bundle
from woa.bundle.kit import KIT_HOST, write_kit
from woa.bundle.wheels import gather_wheels
from woa.engine.facts import BUILT, Facts
from woa.engine.records import read_record
from woa.engine.session import Session
from woa.errors import UsageError, WoaError
from woa.pipeline.workspace import new_log_folder, using_workspace
from woa.recipes.model import Source
from woa.recipes.toolset import Toolset
from woa.stages.bazel import built_bazel
from woa.stages.patch import mirror_with
from woa.stages.sources import fetch_commit
from woa.stages.sources.archives import archive_pin, debian_or_upstream, fetch_archive
from woa.store.msys2 import fetch_packages, packages_folder
from woa.store.pins import Pin
from woa.store.sevenzip import require_py7zr
from woa.system.files import sha256_of, walk
from woa.system.host import named_host
from woa.system.progress import Reporter
from woa.system.redact import redact


@dataclass(frozen=True)
class CreatedBundle:
    index: Index
    beside: list[Path]


def create_bundle(
    project: Project, file: Path, python_root: Path | None, reporter: Reporter
) -> CreatedBundle:
    """Write a bundle. Without its tools or sources there is none; other gaps are only listed."""
    require_py7zr()
    if file.suffix.lower() != ".7z" or file.is_dir():
        raise UsageError(
            "bad-option", f"{file} cannot be a bundle's name", "Name a file that ends in .7z."
        )
    hosts = project.recipe.build_hosts
    if not hosts:
        raise UsageError(
            "bad-recipe",
            f"{project.file}: no host can run every stage",
            "Under [stages], list one host in every stage that the recipe has.",
        )
    name = project.recipe.target if project.recipe.target in hosts else hosts[0]
    there = replace(project, host=replace(named_host(name), live=False))
    with using_workspace(project.workspace, reporter):
        session = Session.of_recipe(project.toolset, reporter, new_log_folder(project.workspace))
        session.stage = "bundle"
        contents = _BundleContents(session, there.toolset, project.builder.download_cache())
        contents.add_tools()
        contents.add_sources()
        contents.add_packages()
        contents.add_wheels(python_root)
        contents.add_bazels_work()
        beside = contents.add_kit(file.parent) if name == KIT_HOST else []
        index = contents.index()
        write_bundle(file, index, contents.members, reporter)
    return CreatedBundle(index, beside)


class _BundleContents:
    """The members so far. `there` is the toolset of the machine that will import them."""

    def __init__(self, session: Session, there: Toolset, builders_cache: PurePath | None) -> None:
        self.members: dict[str, Path] = {}
        self._tools: dict[str, Pin] = {}
        self._missing: list[str] = []
        self._session = session
        self._there = there
        self._builders_cache = builders_cache
        self._home = session.host.home

    def index(self) -> Index:
        there, workspace = self._there, self._there.workspace
        recipe = workspace.reference
        if recipe != there.recipe.name:
            recipe = workspace.file.name
            self._missing.append(f"{recipe} and the files that it names: copy them too")
        if there.options.pins:
            self._missing.append(f"{there.options.pins.name}: give the same --pins there")
        with self._session.reporter.task("hashing"):
            files = {name: sha256_of(path) for name, path in self.members.items()}
        missing = tuple(map(redact, self._missing))
        return Index(SCHEMA, __version__, recipe, there.host.name, self._tools, files, missing)

    def add_tools(self) -> None:
        tools = self._there.tools.values()
        for pin in self._there.downloads:
            self._add_download(pin)
        self._missing += [f"{tool.name}, which has no pin" for tool in tools if not tool.pin]
        if year := self._there.recipe.visual_studio.year:
            self._missing.append(f"Visual Studio {year}, which is licensed")

    def _add_download(self, pin: Pin) -> None:
        member = f"downloads/{pin.name}/{pin.file_name}"
        if member in self.members:  # Two archives may both be called v1.0.tar.gz.
            member = f"downloads/{pin.name}-{len(self.members)}/{pin.file_name}"
        self.members[member] = self._session.store.download(pin)
        # URLs may hold passwords, and the store has no need of them.
        self._tools[member] = replace(pin, urls=(pin.file_name,), file=pin.file_name)

    def add_sources(self) -> None:
        session = self._session
        if (git := session.toolset.tools.get("git")) and git.pin:
            session.store.install([git.pin])
        for name, source in self._there.workspace.sources.items():
            if source.path:
                self._missing.append(f"the source {name}, which is your own folder")
            upstream = partial(self._add_upstream, name, source)
            debian_or_upstream(session, name, source, self._add_download, upstream)
            for patch in source.series:
                if patch.commit:
                    self._add(walk(mirror_with(session, source, patch).git.folder))

    def _add_upstream(self, name: str, source: Source) -> None:
        if source.archive_is_url:
            fetch_archive(self._session, name, source)
            self._add_download(archive_pin(source))
        if source.url:
            mirror = self._session.mirror(source.url, self._session.new_log(name))
            fetch_commit(mirror, source)
            self._add(walk(mirror.git.folder))

    def add_packages(self) -> None:
        session = self._session
        for tool in self._there.tools.values():
            if tool.pin and tool.choice.packages:
                with self._optional("MSYS2's packages"):
                    base = session.store.download(tool.pin)
                    offline = session.toolset.options.offline
                    names = tool.choice.packages
                    folder = packages_folder(self._home, tool.pin)
                    fetch_packages(base, names, Path(folder), offline, session.reporter)
                    self._add(walk(Path(folder)))

    def add_wheels(self, python_root: Path | None) -> None:
        if self._there.recipe.python.version:
            with self._optional("Python wheels"):
                wheels, failures = gather_wheels(self._session, python_root)
                self._add(wheels)
                self._missing += failures

    def add_bazels_work(self) -> None:
        recipe, workspace = self._there.recipe, self._session.toolset.workspace
        if recipe.bazel_from_source.source:
            job = read_record(workspace.root, "bazel").jobs.get("bazel")
            if job and job.intact:
                self._add([built_bazel(self._home, Facts(job.facts)[BUILT["bazel"]]["key"])])
            else:
                self._missing.append("the cross-built Bazel: 'woa bootstrap' on Windows makes it")
        if self._builders_cache:
            cache = Path(self._builders_cache)
            self._add(walk(cache) if cache.is_dir() else ())
            self._missing.append("whatever Bazel has not yet downloaded on this machine")

    def add_kit(self, folder: Path) -> list[Path]:
        with self._optional("the files beside the bundle that a machine with no network needs"):
            return write_kit(self._session, folder)
        return []

    @contextmanager
    def _optional(self, what: str) -> Iterator[None]:
        try:
            yield
        except UsageError:
            raise
        except WoaError as error:
            self._missing.append(f"{what}: {error.message}")

    def _add(self, paths: Iterable[PurePath]) -> None:
        self.members |= {path.relative_to(self._home.root).as_posix(): Path(path) for path in paths}

"""Gathers what a recipe needs on the machine that can build it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from woa import __version__
from woa.builders.bazel.command_line import repository_cache
from woa.bundle.archive import SCHEMA, Index, write_bundle
from woa.bundle.kit import KIT_HOST, write_kit
from woa.bundle.wheels import gather_wheels
from woa.errors import UsageError, WoaError
from woa.jobs.records import read_record
from woa.jobs.session import Session
from woa.pipeline.workspace import new_log_folder, using_workspace
from woa.recipes.compiler import cross_toolchain
from woa.recipes.setup import Setup
from woa.stages.bazel import built_bazel
from woa.stages.patch import mirror_with
from woa.stages.sources import fetch_commit
from woa.store.msys2 import fetch_packages, packages_folder
from woa.store.pins import Pin
from woa.system.files import sha256_of, walk
from woa.system.host import named_host
from woa.system.progress import Reporter
from woa.system.redact import redact


@dataclass(frozen=True)
class Created:
    index: Index
    beside: list[Path]


def create_bundle(
    setup: Setup, file: Path, python_root: Path | None, reporter: Reporter
) -> Created:
    """Without its tools or sources there is no bundle. Any other gap is only listed."""
    if file.suffix.lower() != ".7z" or file.is_dir():
        raise UsageError(
            "bad-option", f"{file} cannot be a bundle's name", "Name a file that ends in .7z."
        )
    hosts = setup.recipe.build_hosts
    if not hosts:
        raise UsageError(
            "bad-recipe", f"{setup.file}: no host can run every stage", "Correct [stages]."
        )
    name = setup.recipe.target if setup.recipe.target in hosts else hosts[0]
    there = replace(setup, host=replace(named_host(name), live=False))
    with using_workspace(setup, reporter):
        contents = _BundleContents(Session(setup, reporter, new_log_folder(setup), "bundle"), there)
        contents.add_tools()
        contents.add_sources()
        contents.add_packages()
        contents.add_wheels(python_root)
        contents.add_bazels_work()
        beside = contents.add_kit(file.parent) if name == KIT_HOST else []
        index = contents.index()
        write_bundle(file, index, contents.members, reporter)
    return Created(index, beside)


class _BundleContents:
    def __init__(self, session: Session, there: Setup) -> None:
        self.members: dict[str, Path] = {}
        self._tools: dict[str, Pin] = {}
        self._missing: list[str] = []
        self._session = session
        self._there = there
        self._home = Path(session.setup.host.home)

    def index(self) -> Index:
        setup = self._there
        if setup.reference != setup.recipe.name:
            self._missing.append(f"{setup.file.name} and the files that it names: copy them too")
        if setup.options.pins:
            self._missing.append(f"{setup.options.pins.name}: give the same --pins there")
        with self._session.reporter.task("hashing"):
            files = {name: sha256_of(path) for name, path in self.members.items()}
        recipe = setup.recipe.name if setup.reference == setup.recipe.name else setup.file.name
        missing = tuple(map(redact, self._missing))
        return Index(SCHEMA, __version__, recipe, setup.host.name, self._tools, files, missing)

    def add_tools(self) -> None:
        tools, toolchain = self._there.tools.values(), cross_toolchain(self._there)
        pins = [tool.pin for tool in tools if tool.pin] + list(toolchain.pins if toolchain else ())
        for pin in pins:
            member = f"downloads/{pin.name}/{pin.file_name}"
            self.members[member] = self._session.store.download(pin)
            # URLs may hold passwords, and the store has no need of them.
            self._tools[member] = replace(pin, urls=(pin.file_name,), file=pin.file_name)
        self._missing += [f"{tool.name}, which has no pin" for tool in tools if not tool.pin]
        if year := self._there.recipe.visual_studio.year:
            self._missing.append(f"Visual Studio {year}, which is licensed")

    def add_sources(self) -> None:
        session = self._session
        if (git := session.setup.tools.get("git")) and git.pin:
            session.store.install([git.pin])
        for name, source in self._there.sources.items():
            if source.path:
                self._missing.append(f"the source {name}, which is your own folder")
            mirrors = [mirror_with(session, source, p) for p in source.series if p.commit]
            if source.url:
                mirrors.append(session.mirror(source.url, session.new_log(name)))
                fetch_commit(mirrors[-1], source)
            for mirror in mirrors:
                self._add(walk(mirror.git.folder))

    def add_packages(self) -> None:
        session = self._session
        for tool in self._there.tools.values():
            if tool.pin and tool.choice.packages:
                with self._optional("MSYS2's packages"):
                    base = session.store.download(tool.pin)
                    offline = session.setup.options.offline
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
        recipe, setup = self._there.recipe, self._session.setup
        if recipe.bazel_from_source.source:
            job = read_record(setup.workspace, "bazel").jobs.get("bazel")
            if job and job.intact:
                self._add([built_bazel(self._home, job.facts["built.bazel"]["key"])])
            else:
                self._missing.append("the cross-built Bazel: 'woa bootstrap' on Windows makes it")
        if recipe.bazel.targets and not recipe.bazel.stub_rules:
            cache = Path(repository_cache(self._home))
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
        self.members |= {path.relative_to(self._home).as_posix(): Path(path) for path in paths}

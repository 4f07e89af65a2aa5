"""Keeps the build folder of CMake or Meson equal to one that is made from nothing.

An edit of a file that the compiler read is left to Ninja, after the build system has configured
again with its cache. After any other change the folder is emptied and configured from nothing.
Only the objects stay whose sources are as they were; Ninja still compares their commands.
"""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path, PurePath

from woa.builders.build_command import BuildCommand
from woa.builders.generated import GeneratedFiles
from woa.builders.project import Project
from woa.builders.watching import watch_sources
from woa.engine.job import Job
from woa.engine.session import Session
from woa.engine.steps import Call
from woa.engine.watch import OBJECTS, real_path
from woa.formats.ninja import description_files, read_deps
from woa.formats.stored import read_stored, write_stored
from woa.sources.tree import state_of
from woa.sources.work_tree import ignored_by_git
from woa.system.files import remove
from woa.system.links import is_link
from woa.system.process import Argv

_RECORD, _DESCRIPTION, _OUTSIDE = "woa-sources.json", "woa-description.json", "woa-outside.json"
_ALWAYS_KEPT = (".ninja_deps", ".ninja_log", _RECORD)
_COMPILED = (*OBJECTS, ".pch", ".gch")
# With more new names than this, compiling again is as quick as searching the sources for them.
_MOST_NAMES = 50


class NinjaFolder:
    """One run's view of a build folder. `downloads` are patterns for what need not come again."""

    def __init__(self, project: Project, folder: PurePath, downloads: Sequence[str] = ()) -> None:
        self._project, self._folder, self._downloads = project, Path(folder), downloads
        self._is_current = False
        self._generated = GeneratedFiles()
        self._watch = watch_sources(
            project, folder / _RECORD, project.environment.variables(), also_read=self._read_outside
        )

    def jobs(self, configure: Job, reconfigure: BuildCommand) -> list[Job]:
        """The build system's own job, which configures an empty folder, and one for edits."""
        empty = Call(f"empty {self._folder}, but for the objects that are current", self._empty)
        note_configured = partial(self._note_configured, reconfigure)
        note = Call("note which files describe the build", note_configured)
        from_nothing = replace(
            configure,
            steps=[empty, *configure.steps, note],
            holds=lambda: self._has_only_edits() and configure.holds(),
            record_in=self._folder,
        )

        def follow_edits(session: Session) -> None:
            if self._is_current or not self._watch.changes:
                return
            for stale in self._stale_objects():
                remove(self._folder / stale)
            reconfigure.run(session)
            note_configured(session)

        text = "if a compiled file has been edited, delete its objects and configure with the cache"
        edits = Job(
            "edits",
            [Call(text, follow_edits)],
            holds=lambda: self._is_current or not self._watch.changes,
            after_run=self._watch.end,
        )
        return [from_nothing, edits]

    def _has_only_edits(self) -> bool:
        if not (changes := self._watch.changes):
            return True
        if (
            changes.is_new
            or changes.is_backdated
            or not changes.files.isdisjoint(self._description)
        ):
            return False
        others = changes.added_or_removed | (changes.edited - self._compiled)
        # An editor's swap file, a log or another build's folder describes nothing.
        return others <= ignored_by_git(Path(real_path(self._project.workspace.tree)), others)

    def _empty(self, session: Session) -> None:
        objects = set()
        if not (self._watch.changes.is_new or session.forced):
            objects = self._objects.keys() - self._stale_objects()
        inside = real_path(self._folder) + os.sep
        read = {path for path in self._read_by(objects) if path.startswith(inside)}
        self._generated = GeneratedFiles(read - {real_path(self._folder / it) for it in objects})
        kept = {self._folder / name for name in (*_ALWAYS_KEPT, *objects)}
        kept.update(path for pattern in self._downloads for path in self._folder.glob(pattern))
        _remove_all_but(self._folder, kept, {up for path in kept for up in path.parents})

    def _note_configured(self, reconfigure: BuildCommand, session: Session) -> None:
        toolset, jobs = self._project.toolset, self._project.hardware.jobs
        argv: Argv = [toolset.program("ninja"), f"-j{jobs}"]
        command = replace(reconfigure.step.command, argv=argv, cwd=self._folder)
        ninja = replace(reconfigure, step=replace(reconfigure.step, command=command))
        for name in self._readers_of(self._generated.restore(ninja, self._folder, session)):
            remove(self._folder / name)
        files = list(map(real_path, description_files(self._folder)))
        write_stored(self._folder / _DESCRIPTION, {"files": files})
        self._watch.save()
        self._is_current = True

    def _stale_objects(self) -> set[str]:
        """The objects that may have read a changed file, whether the compiler says so or not."""
        changes = self._watch.changes
        names = {os.fsencode(os.path.basename(path)) for path in changes.added_or_removed}
        if len(names) > _MOST_NAMES:
            return set(self._objects)
        # A new header may hide another or answer __has_include, and .incbin reads any file.
        if changes.files - self._compiled:
            names.add(b"incbin")
        suspects = {path for path in self._compiled if _mentions(path, names)} if names else set()
        # The resource compiler does not say all that it reads.
        suspects.update(path for path in self._compiled if path.lower().endswith(".rc"))
        silent = {name for name, inputs in self._objects.items() if not inputs}
        return silent | self._readers_of(suspects | changes.files)

    def _readers_of(self, files: Collection[str]) -> set[str]:
        indexes = {index for index, path in enumerate(self._real_paths) if path in files}
        objects = self._objects.items() if indexes else ()
        return {name for name, inputs in objects if not indexes.isdisjoint(inputs)}

    def _read_by(self, objects: Iterable[str]) -> set[str]:
        indexes = set[int]().union(*(self._objects[name] for name in objects))
        return {self._real_paths[index] for index in indexes}

    def _read_outside(self) -> list[str]:
        """What the build has read. WOA_HOME's files are in other jobs' keys, or are sources."""
        own = real_path(self._project.host.home.root) + os.sep
        # Ninja's log takes long to read, so the answer is kept while the log stays as it is.
        file, state = self._folder / _OUTSIDE, state_of([self._folder / ".ninja_deps"])
        if (stored := read_stored(file)).get("state") != state:
            stored = {
                "state": state,
                "files": [p for p in self._real_paths if not p.startswith(own)],
            }
            if self._real_paths:
                write_stored(file, stored)
        return [*stored["files"], *(it for it in self._description if not it.startswith(own))]

    @cached_property
    def _description(self) -> list[str]:
        return list(read_stored(self._folder / _DESCRIPTION).get("files", []))

    @cached_property
    def _log(self) -> tuple[list[str], dict[int, Sequence[int]]]:
        return read_deps(self._folder / ".ninja_deps")

    @cached_property
    def _real_paths(self) -> list[str]:
        real_folder = cache(lambda folder: real_path(self._folder / folder))
        parts = (os.path.split(os.path.normcase(path)) for path in self._log[0])
        paths = (os.path.join(real_folder(folder), name) for folder, name in parts)
        return [real_path(path) if os.path.islink(path) else path for path in paths]

    @cached_property
    def _objects(self) -> dict[str, Sequence[int]]:
        paths, inputs = self._log
        return {paths[it]: inputs[it] for it in inputs if paths[it].endswith(_COMPILED)}

    @cached_property
    def _compiled(self) -> set[str]:
        return self._read_by(self._objects)


def _mentions(path: str, names: Collection[bytes]) -> bool:
    text = Path(path).read_bytes().lower() if os.path.isfile(path) else b""
    return any(name.lower() in text for name in names)


def _remove_all_but(folder: Path, kept: Collection[Path], parents: Collection[Path]) -> None:
    for path in list(folder.iterdir()) if folder.is_dir() else ():
        if path in parents and not is_link(path):
            _remove_all_but(path, kept, parents)
        elif path not in kept:
            remove(path)

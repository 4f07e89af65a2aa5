"""Lets objects outlive the generated files that they read, if those come out the same again."""

import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from woa.builders.build_command import BuildCommand
from woa.engine.session import Session
from woa.engine.steps import Run
from woa.engine.watch import real_path
from woa.errors import WoaError
from woa.system.files import sha256_of
from woa.system.process import Command
from woa.toolchain.ninja import follow_ninja


class GeneratedFiles:
    """The times and hashes of files in a build folder that is about to be emptied."""

    def __init__(self, paths: Collection[str] = ()) -> None:
        self._awaited = {
            path: (os.stat(path).st_mtime_ns, sha256_of(Path(path)))
            for path in filter(os.path.isfile, paths)
        }
        self._unknown = set(paths) - self._awaited.keys()

    def restore(self, ninja: BuildCommand, folder: Path, session: Session) -> set[str]:
        """Have each file made again, with its old time if it is the same. Return the others."""
        differing = self._unknown | self._compare()
        rules = _rules(ninja, folder, session) if self._awaited else {}
        # One by one and oldest first, as a generator may be compiled from another's output.
        with suppress(WoaError):  # The build will meet the failure, if it needs that file.
            for path in sorted(self._awaited.keys() & rules.keys(), key=self._awaited.__getitem__):
                if path in self._awaited:
                    run = Run("generating", _with(ninja, "--", rules[path]), follow=follow_ninja)
                    replace(ninja, step=run).run(session)
                    differing |= self._compare()
        return differing | self._awaited.keys()

    def _compare(self) -> set[str]:
        differing = set()
        for path in list(filter(os.path.isfile, self._awaited)):
            modified, digest = self._awaited.pop(path)
            if sha256_of(Path(path)) == digest:
                os.utime(path, ns=(modified, modified))
            else:
                differing.add(path)
        return differing


def _rules(ninja: BuildCommand, folder: Path, session: Session) -> dict[str, str]:
    """Ninja's name for each file that a command of the build makes."""
    command = _with(ninja, "-t", "targets", "all")
    lines = session.run(command, "listing the targets", capture=True).text.splitlines()
    pairs = (line.rpartition(": ") for line in lines)
    return {real_path(folder / name): name for name, _, rule in pairs if rule != "phony"}


def _with(ninja: BuildCommand, *words: str) -> Command:
    return replace(ninja.step.command, argv=[*ninja.step.command.argv, *words])

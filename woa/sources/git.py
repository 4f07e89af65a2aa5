"""git, in one repository. No setting of the user's decides where it works or what it writes."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from woa.errors import CommandError, WoaError
from woa.system.orphans import ending_with_woa
from woa.system.process import Command, which
from woa.system.progress import Task
from woa.system.redact import redact

if TYPE_CHECKING:
    from woa.sources.gitpython import GitCommands

# A new repository gets these, so that the user's own git treats its files as woa's does.
_SETTINGS = {"core.autocrlf": "false", "core.eol": "lf", "core.longpaths": "true", "gc.auto": "0"}
# These win over any setting. Git for Windows knows /dev/null too.
_OVERRIDES = {
    **_SETTINGS,
    "core.attributesFile": "/dev/null",
    "core.hooksPath": "/dev/null",
    "core.fscache": "true",
    "core.fsmonitor": "",
    "core.sparseCheckout": "false",
    "fetch.recurseSubmodules": "false",
    "maintenance.auto": "false",
}
_VARIABLES = {
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_TERMINAL_PROMPT": "0",
}
_WITHOUT_USERS_SETTINGS = {
    "GIT_CONFIG_COUNT": "0",
    "GIT_CONFIG_GLOBAL": "/dev/null",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_PARAMETERS": "",
}


@dataclass(frozen=True)
class Git:
    """Runs git on the files in `folder`. A bare `repository` is that folder itself.

    What git prints about itself is appended to `log`.
    """

    program: Path
    folder: Path
    repository: Path
    log: Path | None = None
    index: Path | None = None

    def init(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        self("init", "--quiet", "--template=", *(["--bare"] if self._is_bare else []))
        for key, value in _SETTINGS.items():
            self("config", key, value)

    def fetch(self, url: str | PurePath, refspec: str, depth: int, task: Task) -> None:
        """Fetch. Only a URL, not a path, gets the user's settings: logins, proxy, certificates."""
        options = {"depth": depth, "progress": True, "no_tags": True, "no_write_fetch_head": True}
        commands = self._commands({} if isinstance(url, str) else _WITHOUT_USERS_SETTINGS)
        self._with_progress(commands, "fetch", task, "--", url, refspec, **options)

    def checkout(self, commit: str, task: Task) -> None:
        self._with_progress(self._commands(), "checkout", task, commit, detach=True, quiet=True)

    def __call__(self, verb: str, *arguments: str | PurePath) -> str:
        return os.fsdecode(self.raw(verb, *arguments)).rstrip("\n")

    def answer(self, verb: str, *arguments: str | PurePath) -> str | None:
        """What a question prints, or None where git says no. Nothing is logged."""
        try:
            return replace(self, log=None)(verb, *arguments)
        except CommandError:
            return None

    def raw(self, verb: str, *arguments: str | PurePath) -> bytes:
        commands = self._commands()
        with ending_with_woa() as guarded:
            commands.popen_options = guarded
            # GitPython ends the command when `process` is dropped, as it is on Ctrl-C.
            process = getattr(commands, verb)(*arguments, as_process=True)
            guarded.started(process.proc.pid)
            output, said = process.proc.communicate()
        self._check(verb, commands, process.proc.returncode, said.decode(errors="replace"))
        return bytes(output)

    @property
    def _is_bare(self) -> bool:
        return self.repository == self.folder

    def _with_progress(
        self, commands: "GitCommands", verb: str, task: Task, *words: str | PurePath, **options: Any
    ) -> None:
        from woa.sources.gitpython import follow

        with ending_with_woa() as guarded:
            commands.popen_options = guarded
            start = getattr(commands, verb)
            process = start(*words, **options, as_process=True, universal_newlines=True)
            guarded.started(process.proc.pid)
            code, said = follow(process, task)
        self._check(verb, commands, code, said)

    def _commands(self, variables: Mapping[str, str] = _WITHOUT_USERS_SETTINGS) -> "GitCommands":
        from woa.sources.gitpython import GitCommands

        if not self.program.is_file():
            fix = "This says how to get it back:\nwoa doctor RECIPE"
            raise WoaError("not-installed", f"{self.program} is not there", fix)
        # Always named, lest git look for a repository in the folders above.
        env = {**_VARIABLES, **variables, "GIT_DIR": "."}
        if not self._is_bare:
            inside = self.repository.parent == self.folder
            env["GIT_DIR"] = self.repository.name if inside else str(self.repository)
            env["GIT_WORK_TREE"] = "."
        if self.index:
            env["GIT_INDEX_FILE"] = str(self.index)
        return GitCommands(self.program, self.folder, env, _OVERRIDES)

    def _check(self, verb: str, commands: "GitCommands", code: int, said: str) -> None:
        """Log a command that has ended, and raise if it failed."""
        said = redact(said.strip())
        if self.log:
            self.log.parent.mkdir(parents=True, exist_ok=True)
            with self.log.open("a", encoding="utf-8", errors="replace") as file:
                print(f"$ {Command(commands.last_command)}\n{said}".rstrip(), file=file)
        if code != 0:
            raise CommandError(f"git {verb} failed", code, said, self.log)


def git_on_path() -> Path:
    if program := which("git"):
        return program
    fix = "Install git, or add [tools.git] to the recipe."
    raise WoaError("tool-missing", "git is not on PATH", fix)

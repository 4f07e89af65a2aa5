"""The one module that uses GitPython."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any

from woa.errors import CommandError, WoaError
from woa.system.process import Command, popen_arguments, which
from woa.system.redact import redact

# The user's settings must not change what a checkout holds.
_SETTINGS = {"core.autocrlf": "false", "core.eol": "lf", "core.longpaths": "true", "gc.auto": "0"}
_COUNTS = re.compile(rb"(Receiving objects|Updating files): +\d+% \((\d+)/(\d+)\)")


@dataclass(frozen=True)
class Git:
    """Runs git in one folder. What it prints about itself is appended to `log`."""

    program: Path
    folder: Path
    log: Path | None = None
    env: Mapping[str, str] | None = None

    def init(self, *, bare: bool = False) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        self("init", "--quiet", "--template=", *(["--bare"] if bare else []))
        for key, value in _SETTINGS.items():
            self("config", key, value)

    def __call__(self, *arguments: str | PurePath) -> str:
        return os.fsdecode(self.raw(*arguments)).rstrip("\n")

    def answer(self, *arguments: str | PurePath) -> str | None:
        """None where git says no."""
        try:
            return os.fsdecode(self._execute(arguments, None, None)).rstrip("\n")
        except CommandError:
            return None

    def raw(self, *arguments: str | PurePath) -> bytes:
        return self._execute(arguments, self.log, None)

    def with_progress(
        self, *arguments: str | PurePath, on_count: Callable[[int, int], None]
    ) -> None:
        self._execute(arguments, self.log, on_count)

    def _execute(
        self,
        arguments: tuple[str | PurePath, ...],
        log: Path | None,
        on_count: Callable[[int, int], None] | None,
    ) -> bytes:
        command = Command([self.program, *arguments])
        env = {"GIT_TERMINAL_PROMPT": "0", "GIT_LITERAL_PATHSPECS": "1", **(self.env or {})}
        if not self.program.is_file():
            raise WoaError(
                "not-installed", f"{self.program} is not there", "Run 'woa doctor' on the recipe."
            )
        # The wrapper ends the child when it is dropped, as it is on Ctrl-C.
        line = popen_arguments(command.words)
        running = _wrapper(self.folder).execute(line, as_process=True, env=env)
        child = running.proc
        said = _follow(child.stderr, on_count) if on_count else b""
        output, rest = child.communicate()
        text = redact((said + rest).decode("utf-8", "replace"))
        text = "\n".join(line.rpartition("\r")[2] for line in text.strip().split("\n"))
        if log:
            log.parent.mkdir(parents=True, exist_ok=True)
            with log.open("a", encoding="utf-8", errors="replace") as file:
                file.write(f"$ {command}\n{text}\n" if text else f"$ {command}\n")
        if child.returncode != 0:
            raise CommandError(f"git {arguments[0]} failed", child.returncode, text, log)
        return bytes(output)


def git_on_path() -> Path:
    if program := which("git"):
        return program
    raise WoaError(
        "tool-missing", "git is not on PATH", "Install git, or add [tools.git] to the recipe."
    )


def _wrapper(folder: Path) -> Any:
    # Without this the import fails on a machine that has no git on PATH.
    os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")
    import git

    return git.Git(folder)


def _follow(stream: IO[bytes], on_count: Callable[[int, int], None]) -> bytes:
    pieces = []
    while piece := os.read(stream.fileno(), 1 << 16):
        pieces.append(piece)
        for _, done, total in _COUNTS.findall(piece)[-1:]:
            on_count(int(done), int(total))
    return b"".join(pieces)

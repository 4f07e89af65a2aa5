"""The one module that uses GitPython. It is slow to import, so `git.py` loads it on demand."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from woa.system.process import popen_arguments
from woa.system.progress import Task

# Without this the import fails on a machine that has no git on PATH.
os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")

import git
from git.cmd import handle_process_output


class GitCommands(git.Git):
    """GitPython's commands, for a git that need not be on PATH."""

    def __init__(self, program: Path, folder: Path, env: Mapping[str, str]) -> None:
        super().__init__(folder)
        self.update_environment(**env)
        self.program = program
        self.last_command: list[str] = []

    def execute(self, command: Any, *arguments: Any, **options: Any) -> Any:
        self.last_command = [str(self.program), *command[1:]]
        if options.get("universal_newlines"):
            options["errors"] = "replace"
        return super().execute(popen_arguments(self.last_command), *arguments, **options)


class _Progress(git.RemoteProgress):
    def __init__(self, task: Task) -> None:
        super().__init__()
        self._task = task

    def update(
        self, op_code: int, cur_count: Any, max_count: Any = None, message: str = ""
    ) -> None:
        if op_code & self.RECEIVING:
            self._task.update(int(cur_count), int(max_count or 0) or None)


def follow(process: Any, task: Task) -> tuple[int, str]:
    """Show a running command's progress. Returns its exit code and what else it said.

    GitPython ends the command when `process` is dropped, as it is on Ctrl-C.
    """
    progress = _Progress(task)
    handle_process_output(process, None, progress.new_message_handler(), decode_streams=False)
    return process.proc.wait(), "\n".join([*progress.other_lines, *progress.error_lines])

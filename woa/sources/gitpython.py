"""The one module that uses GitPython. It is slow to import, so `git.py` loads it on demand."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from woa.system.process import popen_arguments
from woa.system.progress import Task
from woa.system.redact import learn_secrets

# Without this the import fails on a machine that has no git on PATH.
os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")

import git
from git.cmd import handle_process_output

# How git reaches a server, and where the user keeps settings for that.
_ACCESS_VARIABLES = (
    *("GIT_ALLOW_PROTOCOL", "GIT_ASKPASS", "GIT_CONFIG_", "GIT_CURL_", "GIT_EXEC_PATH"),
    *("GIT_HTTP_", "GIT_PROXY_", "GIT_PYTHON_", "GIT_SSH", "GIT_SSL_"),
)


class GitCommands(git.Git):
    """GitPython's commands, for a git that need not be on PATH."""

    def __init__(
        self, program: Path, folder: Path, env: Mapping[str, str], settings: Mapping[str, str]
    ) -> None:
        super().__init__(folder)
        # GitPython can only add to woa's own variables, and a git hook sets many.
        for name in list(os.environ):
            if name.startswith("GIT_") and not name.startswith(_ACCESS_VARIABLES):
                del os.environ[name]
        self._settings = [word for pair in settings.items() for word in ("-c", "=".join(pair))]
        self.popen_options: dict[str, Any] = {}
        self.update_environment(**env)
        self.program = program
        self.last_command: list[str] = []

    def execute(self, command: Any, *arguments: Any, **options: Any) -> Any:
        self.last_command = [str(self.program), *command[1:]]
        learn_secrets(self.last_command)
        if options.get("universal_newlines"):
            options["errors"] = "replace"
        line: Any = popen_arguments([str(self.program), *self._settings, *command[1:]])
        return super().execute(line, *arguments, **options | self.popen_options)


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

"""Starts child processes. Nothing else in woa does, apart from GitPython."""

import contextlib
import os
import re
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from woa.errors import CommandError, CommandTimeout, WoaError
from woa.system.advice import about_os_error
from woa.system.echo import echo
from woa.system.orphans import Guard, breaking_away, ending_with_woa
from woa.system.quoting import join, msys2_command_line
from woa.system.reaper import kill_family
from woa.system.redact import learn_secrets, redact_words
from woa.system.transcript import Transcript

# Bazel needs a while to cancel its actions. A second Ctrl-C ends the wait.
_SECONDS_TO_STOP = 30

Argv = Sequence[str | PurePath]


@dataclass(frozen=True)
class Command:
    """A program to run.

    `env` is the child's whole environment; without it the child inherits woa's.
    """

    argv: Argv
    cwd: PurePath | None = None
    env: Mapping[str, str] | None = None

    @property
    def words(self) -> list[str]:
        return [str(word) for word in self.argv]

    def __str__(self) -> str:
        return join(redact_words(self.words), "powershell" if os.name == "nt" else "bash")


@dataclass(frozen=True)
class Result:
    """A finished command.

    `stdout` is filled under `capture`. `output` is the last lines of everything else.
    """

    returncode: int
    stdout: bytes
    output: str

    @property
    def text(self) -> str:
        return self.stdout.decode("utf-8", "replace").replace("\r\n", "\n")


def run(
    command: Command,
    *,
    log: Path | None = None,
    on_line: Callable[[str], None] | None = None,
    capture: bool = False,
    stdin: bytes | None = None,
    attached: bool = False,
    terminal: bool = False,
    timeout: float | None = None,
    more_time: Callable[[], float] = lambda: 0,
    check: bool = True,
) -> Result:
    """Run a command to its end, or stop it and its children on Ctrl-C or a timeout.

    What it prints is appended to `log` and handed to `on_line`, standard output excepted under
    `capture`. An `attached` child uses woa's own three streams. One with `terminal` may ask the
    user for a password. When `timeout` runs out, `more_time` gives the further seconds to wait.
    """
    streams: dict[str, Any] = {}
    if not attached:
        streams = {
            "stdin": subprocess.DEVNULL if stdin is None else subprocess.PIPE,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE if capture else subprocess.STDOUT,
        }
    own_group = os.name != "nt" and not (attached or terminal)
    heading = (f"# in {command.cwd}\n" if command.cwd else "") + f"$ {command}\n"
    guarding = contextlib.nullcontext(Guard()) if attached else ending_with_woa()
    with Transcript(heading, log, on_line) as transcript, guarding as guard:
        child = start(command, start_new_session=own_group, **streams, **guard)
        pumps, timed_out = [], False
        try:
            guard.started(child.pid)
            pumps = transcript.follow(child, capture, stdin)
            _wait(child, timeout, more_time)
        except subprocess.TimeoutExpired:
            timed_out = True
            _kill(child, own_group)
        except BaseException:
            _interrupt(child, own_group)
            raise
        finally:
            transcript.drain(pumps)
    result = Result(child.returncode, b"".join(transcript.stdout), "\n".join(transcript.tail))
    name = PurePath(command.words[0]).name
    if timed_out:
        message = f"{name} was stopped after {timeout:g} s"
        raise CommandTimeout(message, result.returncode, result.output, log)
    if check and result.returncode != 0:
        message = f"{name} failed with exit code {result.returncode}"
        raise CommandError(message, result.returncode, result.output, log)
    return result


def start_detached(command: Command, log: Path | None = None) -> int:
    """Start a process that outlives woa and its connection, and return its id."""
    options: dict[str, Any] = {"start_new_session": True}
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        # Windows' sshd kills every process in a connection's job.
        options = {"creationflags": flags | subprocess.CREATE_BREAKAWAY_FROM_JOB}
    with open(log or os.devnull, "ab") as output, breaking_away():
        return start(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options).pid


def which(name: str, env: Mapping[str, str] | None = None) -> Path | None:
    """Find a program on `env`'s PATH alone. Windows would search woa's, and the current folder."""
    variables = {key.upper(): value for key, value in (os.environ if env is None else env).items()}
    suffixes = ("", ".exe", ".com", ".bat", ".cmd") if os.name == "nt" else ("",)
    for folder in filter(None, variables.get("PATH", "").split(os.pathsep)):
        for suffix in suffixes:
            path = Path(folder.strip('"'), name + suffix)
            runnable = path.suffix.lower() in suffixes[1:] or os.name != "nt"
            if runnable and os.path.isfile(path) and os.access(path, os.X_OK):
                return path
    return None


def start(command: Command, **options: Any) -> "subprocess.Popen[bytes]":
    """Start a command, for a caller that talks with its child, and so must also stop it."""
    program, *arguments = command.words
    learn_secrets(f"{name}={value}" for name, value in (command.env or {}).items())
    echo(f"$ {command}")
    if PurePath(program).name == program:
        found = which(program, command.env)
        if found is None:
            raise WoaError(
                "tool-missing",
                f"{program} is not on PATH",
                f"Install {program}, or add its folder to PATH.",
            )
        program = str(found)
    if program.lower().endswith((".bat", ".cmd")) and re.search(
        '[&|<>^%"\r\n]', "".join(arguments)
    ):
        raise WoaError(
            "cannot-quote",
            f'{program} is a batch file, and cmd would act on & | < > ^ % or " in its arguments',
            "Call the program behind it, or leave those characters out.",
        )
    line = popen_arguments([program, *arguments])
    try:
        return subprocess.Popen(line, cwd=command.cwd, env=command.env, **options)
    except OSError as error:
        raise WoaError(
            "did-not-start",
            f"{program} did not start: {error.strerror} ({error.filename or program})",
            about_os_error(error) or "It may need an interpreter or a library that is not there.",
        ) from error


def popen_arguments(argv: list[str]) -> list[str] | str:
    """What to give Popen, so that the program receives exactly these words."""
    if os.name == "nt" and Path(argv[0]).with_name("msys-2.0.dll").is_file():
        return msys2_command_line(argv)
    return argv


def _wait(
    child: "subprocess.Popen[bytes]", timeout: float | None, more_time: Callable[[], float]
) -> None:
    # An endless wait on Windows does not see Ctrl-C.
    while timeout is None and os.name == "nt":
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(0.2)
            return
    while True:
        try:
            child.wait(timeout)
            return
        except subprocess.TimeoutExpired:
            if (timeout := more_time()) <= 0:
                raise


def _interrupt(child: "subprocess.Popen[bytes]", own_group: bool) -> None:
    try:
        # On Windows the console has already told the child.
        if sys.platform != "win32":
            _signal(child, own_group, signal.SIGINT)
        child.wait(_SECONDS_TO_STOP)
    except (subprocess.TimeoutExpired, KeyboardInterrupt):
        pass
    finally:
        _kill(child, own_group)


def _kill(child: "subprocess.Popen[bytes]", own_group: bool) -> None:
    if sys.platform != "win32":
        if own_group:
            kill_family(child.pid)
        child.kill()
    elif child.poll() is None:
        taskkill = Path(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "taskkill.exe")
        subprocess.run([taskkill, "/T", "/F", "/PID", str(child.pid)], capture_output=True)
        child.kill()
    child.wait()


def _signal(child: "subprocess.Popen[bytes]", own_group: bool, number: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if own_group and sys.platform != "win32":
            os.killpg(child.pid, number)
        else:
            child.send_signal(number)

"""The emulator's Linux processes: which there are, and whether the vital ones still live.

Wine's processes do not notice that their server has died. They wait for it for ever.
"""

import itertools
import json
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from woa.system.files import write_file

_SERVER, _SERVICE_MANAGER = "wineserver", "services.exe"
# What a boot starts, and nothing starts again.
_VITAL = (_SERVER, _SERVICE_MANAGER, "winedevice.exe", "plugplay.exe", "svchost.exe")
_SECONDS_BETWEEN_CHECKS = 0.5


class Process(NamedTuple):
    """One QEMU. `started`, in the kernel's ticks, tells it from a later process with its id."""

    id: int
    started: int
    name: str

    @property
    def is_alive(self) -> bool:
        """False for a zombie too, and for a process that a signal has stopped."""
        state, started = _status(self.id)
        return started == self.started and state not in "ZXT"


def processes_of(prefix: Path) -> list[Process]:
    """The processes of the Wine in `prefix`, of this PID namespace, the oldest first."""
    found = []
    for number in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with suppress(OSError):
            folder = _living_thread(number)
            if (name := _program(folder)) and _belongs(folder, prefix):
                found.append(Process(number, _status(number)[1], name))
    return sorted(found, key=lambda process: process.started)


def server_among(processes: Iterable[Process]) -> Process | None:
    return next((process for process in processes if process.name == _SERVER), None)


def vital_among(processes: list[Process]) -> list[Process]:
    """The server and its services. Empty unless it has booted."""
    server = server_among(processes)
    # A later `wineserver` is a command such as -k.
    services = [p for p in processes if p.name in _VITAL and p.name != _SERVER]
    booted = any(process.name == _SERVICE_MANAGER for process in services)
    return [server, *services] if server and booted else []


def kill_leftovers(prefix: Path) -> list[Process]:
    """Kill the processes whose server is dead, and return the others."""
    processes = processes_of(prefix)
    server = server_among(processes)
    current = [process for process in processes if server and process.started >= server.started]
    kill(set(processes) - set(current))
    return current


def kill(processes: Iterable[Process]) -> None:
    for process in processes:
        if _status(process.id)[1] == process.started:
            with suppress(OSError):
                os.kill(process.id, signal.SIGKILL)


def read_record(file: Path) -> list[Process]:
    try:
        return [Process(*fields) for fields in json.loads(file.read_bytes())]
    except (OSError, ValueError, TypeError):
        return []


def write_record(file: Path, processes: list[Process]) -> None:
    with suppress(OSError):  # A sandbox may forbid it. The record only saves a search.
        write_file(file, json.dumps(processes))


@contextmanager
def watchdog(check: Callable[[], object]) -> Iterator[None]:
    """Call `check` again and again, in a thread, until the block ends."""
    done = threading.Event()

    def watch() -> None:
        while not done.wait(_SECONDS_BETWEEN_CHECKS):
            check()

    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _status(number: int) -> tuple[str, int]:
    """A process's state and start. One that is gone has the state X."""
    try:
        fields = Path(f"/proc/{number}/stat").read_bytes().rpartition(b") ")[2].split()
        return fields[0].decode(), int(fields[19])
    except (OSError, IndexError):
        return "X", -1


def _living_thread(number: int) -> Path:
    """A folder in /proc that describes the process. Its own is blank once its first thread ends."""
    folder = Path(f"/proc/{number}")
    if _status(number)[0] != "Z":
        return folder
    return next((task for task in folder.glob("task/*") if task.name != folder.name), folder)


def _program(folder: Path) -> str:
    """What a QEMU of Wine's runs: the server, or a Windows program. Else empty."""
    words = os.fsdecode((folder / "cmdline").read_bytes()).split("\0")
    if not words[0].endswith("/qemu-aarch64"):
        return ""
    for word, following in itertools.pairwise(words):
        if word.endswith("/wineserver64.arm64"):
            return _SERVER
        if word.endswith("/wine64.arm64"):
            # A user's program may have a service's name, but lies elsewhere.
            program = PureWindowsPath(following)
            return program.name.lower() if program.match("C:/windows/system32/*") else "program"
    return ""


def _belongs(folder: Path, prefix: Path) -> bool:
    if os.readlink(folder / "ns/pid") != os.readlink("/proc/self/ns/pid"):
        return False
    variables = (folder / "environ").read_bytes().split(b"\0")
    pairs = (variable.partition(b"=") for variable in variables)
    return any(
        name == b"WINEPREFIX" and os.path.samefile(value, prefix) for name, _, value in pairs
    )

"""Kills a Unix process and all that it has started. It also runs as a script, without woa."""

import os
import signal
import sys
from contextlib import suppress


def kill_family(leader: int) -> None:
    """Kill a process, the rest of its session, and their descendants.

    A process group is not enough, as Ninja and others give each child its own.
    """
    if sys.platform == "win32":
        return
    family: set[int] = set()
    # Stopped first, so that none starts another or loses its parent before it is found.
    while new := _relatives(leader, family) - family:
        family |= new
        _send(new, signal.SIGSTOP)
    _send(family, signal.SIGKILL)


def _relatives(leader: int, family: set[int]) -> set[int]:
    found = set()
    for process, parent in _parents().items():
        with suppress(OSError):
            if process == leader or parent in family or os.getsid(process) == leader:
                found.add(process)
    return found


def _parents() -> dict[int, int]:
    if not os.path.exists("/proc/self/stat"):
        with os.popen("/bin/ps -A -o pid= -o ppid=") as listing:
            return {int(line.split()[0]): int(line.split()[1]) for line in listing}
    parents = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as status:
            parents[int(name)] = int(status.read().rpartition(b") ")[2].split()[1])
    return parents


def _send(processes: set[int], number: int) -> None:
    for process in processes:
        with suppress(OSError):
            os.kill(process, number)


def _sharing_input() -> list[int]:
    """The other processes that hold the pipe which is this one's input. Only Linux tells."""
    found = []
    pipe = f"pipe:[{os.fstat(0).st_ino}]"
    for process in _parents().keys() - {os.getpid()}:
        folder = f"/proc/{process}/fd"
        with suppress(OSError):
            for descriptor in os.listdir(folder):
                with suppress(OSError):
                    if os.readlink(f"{folder}/{descriptor}") == pipe:
                        found.append(process)
    return found


if __name__ == "__main__":
    for child in sys.argv[1:] or _sharing_input():
        kill_family(int(child))

"""The system's ssh and sftp, which read the user's own configuration and host keys."""

import re
import secrets
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from woa.devices.device import DeviceLost, with_output
from woa.errors import UsageError, WoaError
from woa.system.process import Command, run
from woa.system.progress import Task

SSH_FAILED = 255
_ADDRESS = re.compile(
    r"ssh://(?:(?P<user>[^:/\x00-\x1f]+)@)?"
    r"(?P<host>\w[\w.+-]*|\[[0-9a-f:.]+(?:%\w+)?\])(?::(?P<port>[0-9]{1,5}))?/?",
    re.IGNORECASE,
)
# A connection that falls silent counts as dropped after a minute.
_OPTIONS = (
    "-oConnectTimeout=30",
    "-oServerAliveInterval=10",
    "-oServerAliveCountMax=6",
    "-oClearAllForwardings=yes",
    "-oRemoteCommand=none",
)
_DROPPED = re.compile(r"Connection (closed|reset)|Broken pipe|not responding", re.IGNORECASE)


class OpenSsh:
    def __init__(self, name: str, environ: Mapping[str, str]) -> None:
        address = _ADDRESS.fullmatch(name)
        if not address or not 0 < int(address["port"] or 22) < 65536:
            raise UsageError(
                "unknown-device",
                f"{name!r} is not an SSH device",
                "Write ssh://[USER@]HOST[:PORT], with no password and no path.",
            )
        self._name = name
        self._environ = environ
        self._user = f"{unquote(address['user'])}@" if address["user"] else ""
        self._host = address["host"]
        self._options = [*_OPTIONS, *([f"-oPort={address['port']}"] if address["port"] else [])]

    def command(self, line: str) -> Command:
        """The ssh command for `line`, which has to mean the same to cmd and PowerShell."""
        destination = self._user + self._host.strip("[]")
        return Command(["ssh", "-T", *self._options, "--", destination, line], env=self._environ)

    def upload(self, files: Sequence[Path], folder: PurePosixPath, task: Task) -> None:
        """Put files, which share a folder and have plain names, into one below the device's home.

        None appears under its own name until it is whole.
        """
        lines = [f"-mkdir {path}" for path in (*reversed(folder.parents[:-1]), folder)]
        for file in files:
            partial = f"{folder / file.name}.{secrets.token_hex(4)}"
            # Another woa may have sent the same file meanwhile, and Windows may be using that.
            lines += [f"put {file.name} {partial}", f"-rename {partial} {folder / file.name}"]
        sizes = iter(file.stat().st_size for file in files)
        sent = 0

        def follow(line: str) -> None:
            nonlocal sent
            if re.match(r"sftp> -?rename ", line):
                sent += next(sizes, 0)
                task.update(sent)

        self._sftp(lines, "send files to", files[0].parent, follow)

    def remove(self, files: Sequence[str], folders: Sequence[str]) -> None:
        """Delete files that are not in use, then folders that are empty. All have plain names."""
        lines = [*(f"-rm {file}" for file in files), *(f"-rmdir {folder}" for folder in folders)]
        self._sftp(lines, "delete files on")

    def _sftp(
        self,
        lines: Sequence[str],
        action: str,
        cwd: Path | None = None,
        follow: Callable[[str], None] | None = None,
    ) -> None:
        # A batch would otherwise forbid asking for a password.
        argv = ["sftp", "-oBatchMode=no", *self._options, "-b", "-", "--", self._user + self._host]
        result = run(
            Command(argv, cwd, self._environ),
            stdin="\n".join([*lines, ""]).encode(),
            on_line=follow,
            terminal=True,
            check=False,
        )
        said = "\n".join(re.findall(r"^(?!sftp> |.*mkdir).+", result.output, re.MULTILINE))
        dropped = result.returncode == SSH_FAILED or _DROPPED.search(said)
        if result.returncode and dropped and "subsystem request failed" not in said:
            raise self.lost(said)
        if result.returncode:
            raise WoaError(
                "device-error",
                with_output(f"cannot {action} {self._name}", said),
                "The device needs free disk space, and a 'Subsystem sftp' line in its sshd_config.",
            )

    def unreachable(self, said: str) -> DeviceLost:
        return DeviceLost(
            with_output(f"no connection to {self._name}", said),
            f"Check that 'ssh {self._name}' logs in. Under Bazel it must do so without asking.",
        )

    def lost(self, said: str) -> DeviceLost:
        return DeviceLost(
            with_output(f"the connection to {self._name} was lost", said),
            "This says nothing about the program. Run the same command when the device is back.",
        )

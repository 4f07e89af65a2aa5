"""A Windows machine that runs OpenSSH's server.

All that woa keeps there is in `.woa`, below the folder in which sshd starts commands: the
launcher, `files` with each file under its hash, and `runs` with a folder for each running program.
"""

import ntpath
import secrets
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath, PureWindowsPath

from woa.devices import program, under_bazel
from woa.devices.device import Device, Launch, ProgramExit, with_output
from woa.devices.launcher import build as launcher
from woa.devices.launcher.channel import Channel, ChannelEnded
from woa.devices.launcher.session import LauncherSession, write_to
from woa.devices.ssh.layout import Layout, contents
from woa.devices.ssh.openssh import SSH_FAILED, OpenSsh
from woa.errors import CommandError, UsageError, WoaError
from woa.system.files import sha256_of
from woa.system.host import Host, create_home
from woa.system.process import Result, run
from woa.system.progress import Reporter, Task

_OURS = PurePosixPath(".woa")
# sshd turns some connections away while ten others are logging in, as Bazel's tests may be.
_PAUSES_WHEN_BUSY = (0.3, 1.0, 3.0)


class Ssh(Device):
    """Beyond `Device`, this moves files and runs the device's own programs.

    A remote path is a Windows one: absolute, or relative to the user's home folder there.
    Every method raises DeviceLost if the connection fails.
    """

    def __init__(self, name: str, host: Host, reporter: Reporter, offline: bool) -> None:
        self.name = name
        self._ssh = OpenSsh(name, under_bazel.with_agent(host.environ))
        self._host = host
        self._reporter = reporter
        self._offline = offline

    def prepare(self) -> None:
        with self._session():
            pass

    def bazel_test_flags(self) -> list[str]:
        return under_bazel.ssh_flags(self.name, self._host)

    def run(self, launch: Launch) -> ProgramExit:
        program.machine_of_program(launch.program)
        with self._session() as session:
            program.check_architecture(launch.program, self.name, session.machine)
            folder = session.home / _OURS / "runs" / secrets.token_hex(4)
            layout = Layout(launch, folder)
            session.delete_at_end(folder)
            session.make_folders(layout.folders)
            self._put(session, layout.files)
            status = session.run(
                [str(layout.program), *launch.arguments],
                layout.cwd,
                layout.env,
                write_to(1),
                write_to(2),
                pass_input=True,
                timeout=launch.timeout,
            )
            for place, target in layout.results.items():
                session.fetch_folder(place, target)
            return program.ending(launch, status, session.has_dll)

    def send(self, local: Path, remote: str) -> None:
        """Copy a file, or a folder's contents, to `remote`. Only new contents cross the network."""
        if not local.exists():
            raise UsageError(
                "no-such-file", f"cannot send {local}: it does not exist", "Check the path."
            )
        with self._session() as session:
            files, folders = contents(local, [local], _absolute(session, remote))
            session.make_folders(folders)
            self._put(session, files)

    def fetch(self, remote: str, local: Path) -> None:
        """Copy a file, or a folder's files, to `local`."""
        with self._session() as session:
            if not session.fetch_folder(_absolute(session, remote), local):
                session.fetch(_absolute(session, remote), local)

    def execute(
        self,
        argv: Sequence[str],
        *,
        cwd: str = ".",
        env: Mapping[str, str] | None = None,
        on_line: Callable[[str], None] | None = None,
        timeout: float | None = None,
        check: bool = True,
    ) -> Result:
        """Run a program of the device's, with no shell and no input, as `run(capture=True)` would.

        `argv[0]` is a path from the home folder or a name on the device's PATH. `env` adds
        variables. `on_line` hears both streams. Whatever the program leaves running is ended,
        unless it was started with CREATE_BREAKAWAY_FROM_JOB.
        """
        output, errors = _Lines(on_line), _Lines(on_line)
        with self._session() as session:
            folder = _absolute(session, cwd)
            status = session.run(
                argv, folder, env or {}, output.add, errors.add, pass_input=False, timeout=timeout
            )
        result = Result(status, output.end(), errors.end().decode(errors="replace"))
        if check and status:
            message = f"{argv[0]} failed on {self.name} with exit code {status}"
            raise CommandError(message, status, result.text + result.output)
        return result

    @contextmanager
    def _session(self) -> Iterator[LauncherSession]:
        session = self._connect()
        try:
            with session:
                yield session
        except ChannelEnded as end:
            raise self._ssh.lost(end.said) from end

    def _connect(self) -> LauncherSession:
        # Both shells take this form, and it needs no quotes.
        command = self._ssh.command(f".\\{_OURS}\\{launcher.NAME}")
        pauses = list(_PAUSES_WHEN_BUSY)
        installed = False
        while True:
            try:
                return LauncherSession(Channel(command, terminal=True))
            except ChannelEnded as end:
                if "exchange_identification" in end.said and pauses:
                    time.sleep(pauses.pop(0))
                elif end.code == SSH_FAILED or end.code < 0:
                    raise self._ssh.unreachable(end.said) from end
                elif installed:
                    raise WoaError(
                        "device-error",
                        with_output(f"woa's launcher did not start on {self.name}", end.said),
                        f"Check that ssh and sftp both start in the user's home folder, and that "
                        f"nothing there blocks {_OURS}\\{launcher.NAME}.",
                    ) from end
                else:
                    self._install_launcher()
                    installed = True

    def _install_launcher(self) -> None:
        probe = self._ssh.command("cmd /c set PROCESSOR_ARCHITE")
        answer = run(probe, capture=True, terminal=True, check=False)
        machines = [name for name in ("ARM64", "AMD64") if f"={name}" in answer.text]
        if not machines and answer.returncode == SSH_FAILED:
            raise self._ssh.lost(answer.output)
        if not machines:
            raise WoaError(
                "not-windows",
                with_output(f"{self.name} is not a 64-bit Windows machine", answer.output),
                "Name one that runs Windows' OpenSSH server, with cmd or PowerShell as its shell.",
            )
        machine = "arm64" if machines[0] == "ARM64" else "x64"
        file = launcher.launcher_for(machine, self._host, self._reporter, self._offline)
        self._ssh.upload([file], _OURS, Task())

    def _put(self, session: LauncherSession, files: Mapping[PureWindowsPath, Path]) -> None:
        """The device says what it has, so nothing here can be out of date."""
        store = session.home / _OURS / "files"
        names = {file: _stored_name(file) for file in files.values()}
        held = session.renew([store / name for name in names.values()])
        new = {name: file for (file, name), has in zip(names.items(), held, strict=True) if not has}
        if new:
            session.forget_unused(store)
            session.forget_unused(store.with_name("runs"))
            self._upload(new)
        session.copy({place: store / names[file] for place, file in files.items()})

    def _upload(self, files: Mapping[str, Path]) -> None:
        # sftp gets copies: their names need no quoting, and no build can change them on the way.
        with tempfile.TemporaryDirectory(dir=create_home(self._host.home)) as folder:
            copies = [Path(shutil.copyfile(f, Path(folder, name))) for name, f in files.items()]
            for copy in copies:
                if _stored_name(copy) != copy.name:
                    raise WoaError(
                        "changed-meanwhile",
                        f"{files[copy.name]} changed while it was read",
                        "Try again.",
                    )
            size = sum(copy.stat().st_size for copy in copies)
            with self._reporter.task(f"Sending to {self.name}", size, "bytes") as task:
                self._ssh.upload(copies, _OURS / "files", task)


class _Lines:
    """Keeps a stream, and tells a listener each line of it."""

    def __init__(self, on_line: Callable[[str], None] | None) -> None:
        self._on_line = on_line
        self._data = bytearray()
        self._told = 0

    def add(self, data: bytes) -> None:
        self._data += data
        self._tell(self._data.rfind(b"\n", self._told) + 1)

    def end(self) -> bytes:
        self._tell(len(self._data))
        return bytes(self._data)

    def _tell(self, end: int) -> None:
        if self._on_line and end > self._told:
            for line in self._data[self._told : end].splitlines():
                self._on_line(line.decode(errors="replace"))
            self._told = end


def _stored_name(file: Path) -> str:
    return sha256_of(file)[:32]


def _absolute(session: LauncherSession, remote: str) -> PureWindowsPath:
    return PureWindowsPath(ntpath.normpath(session.home / remote))

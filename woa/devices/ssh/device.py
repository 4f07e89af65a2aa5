"""A Windows machine that runs OpenSSH's server.

All that woa keeps there is in `.woa`, below the folder in which sshd starts commands: the
launcher, `files` with each file under its hash, `runs` with a folder for each running program, and
`kept` with the folders that outlast a run.
"""

import re
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePath, PureWindowsPath

from woa.devices import program, under_bazel
from woa.devices.device import Launch, ProgramExit, echo_command, with_output
from woa.devices.launcher import build as launcher
from woa.devices.launcher.channel import ChannelEnded, ProcessChannel
from woa.devices.launcher.device import OWN_FOLDER, LauncherDevice, new_run_folder, run_attached
from woa.devices.launcher.files import contents
from woa.devices.launcher.session import LauncherSession
from woa.devices.runner import with_users_path
from woa.devices.ssh import stored
from woa.devices.ssh.layout import Layout
from woa.devices.ssh.openssh import SSH_FAILED, OpenSsh
from woa.devices.ssh.python import python_on, woa_home_on
from woa.errors import WoaError
from woa.system.advice import BLOCKED_BY_POLICY
from woa.system.files import sha256_of
from woa.system.host import Host
from woa.system.process import Argv, run
from woa.system.progress import Reporter, Task

# sshd turns some connections away while ten others are logging in, as Bazel's tests may be.
_PAUSES_WHEN_BUSY = (0.3, 1.0, 3.0)
# An x64 sshd on an Arm machine hands on its own PROCESSOR_ARCHITECTURE, so ask the registry.
_ASK_MACHINE = (
    rb'reg query "HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\Environment"'
    b" /v PROCESSOR_ARCHITECTURE\r\nexit\r\n"
)
_MACHINES = {"ARM64": "arm64", "AMD64": "x64"}


class Ssh(LauncherDevice):
    """An SSH device. Only files whose contents it does not have yet cross the network."""

    def __init__(self, name: str, host: Host, reporter: Reporter, offline: bool) -> None:
        self.name = name
        self._ssh = OpenSsh(name, under_bazel.with_agent(with_users_path(host.environ)))
        self._host = host
        self._reporter = reporter
        self._offline = offline

    def prepare(self) -> None:
        with self._session():
            pass

    def can_run(self, arch: str) -> bool:
        return True

    def find_python(self, platform: str, version: str, own: PurePath) -> Argv:
        return python_on(self, platform, version)

    def shared_path(self, path: Path) -> None:
        return None

    def keep(self, folder: Path) -> PurePath:
        with self._session() as session:
            place = session.home / OWN_FOLDER / "kept" / folder.name
            whole = place / ".whole"
            if not all(session.renew([place, whole])):
                stored.remove_unused(session, "kept")
                files, folders = contents(folder, [folder], place)
                session.make_folders(folders)
                self._put(session, files)
                session.make_folders([whole])
            return place

    def bazel_test_flags(self) -> list[str]:
        return under_bazel.ssh_flags(self.name, self._host)

    def run(self, launch: Launch) -> ProgramExit:
        program.machine_of_program(launch.program)
        echo_command([launch.program, *launch.arguments], self.name)
        with self._session() as session:
            program.check_architecture(launch.program, self.name, session.machine)
            layout = Layout(launch, new_run_folder(session))
            session.make_folders(layout.folders)
            self._put(session, layout.files)
            if launch.installed:
                layout.env["PATH"] = f"{layout.program.parent};{session.environ.get('PATH', '')}"
            before = session.list_files(layout.mirror) if launch.sync else {}
            launch = replace(launch, arguments=layout.arguments)
            ended = run_attached(
                session,
                launch,
                layout.program,
                layout.cwd,
                layout.env,
                layout.original,
                self._reporter,
            )
            for place, target in layout.results.items():
                session.fetch_folder(place, target)
            if launch.sync:
                _fetch_written(session, layout, before)
            if ended.status and layout.unsent:
                self._reporter.warn(
                    f"the folder {layout.unsent[0]} was empty on {self.name}. "
                    "If the program reads from it, name it in WOA_SEND."
                )
            return ended

    def clean(self) -> int:
        home = woa_home_on(self)
        with self._session() as session:
            sent = stored.sent(session, home)
            session.delete(sent)
            if left := stored.sent(session, home):
                raise WoaError(
                    "device-error",
                    with_output(f"cannot delete these on {self.name}", "\n".join(map(str, left))),
                    "End the programs that have them open, and run this again.",
                )
            launchers = [f"{OWN_FOLDER}/{name}" for name in stored.launchers(session)]
        # Windows cannot delete a program while it runs.
        self._ssh.remove(launchers, stored.own_folders())
        return len(sent)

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
        command = self._ssh.command(f".\\{OWN_FOLDER}\\{launcher.NAME}")
        pauses = list(_PAUSES_WHEN_BUSY)
        installed = False
        while True:
            try:
                return LauncherSession(ProcessChannel(command, terminal=True))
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
                        f"nothing there blocks {OWN_FOLDER}\\{launcher.NAME}.\n{BLOCKED_BY_POLICY}",
                    ) from end
                else:
                    self._install_launcher()
                    installed = True

    def _install_launcher(self) -> None:
        # As cmd's input, the question needs no quoting for sshd's shell.
        probe = self._ssh.command("cmd /d /q")
        answer = run(probe, stdin=_ASK_MACHINE, capture=True, terminal=True, check=False)
        machines = re.findall(rf"REG_SZ\s+({'|'.join(_MACHINES)})", answer.text)
        if not machines and answer.returncode == SSH_FAILED:
            raise self._ssh.lost(answer.output)
        if not machines:
            raise WoaError(
                "not-windows",
                with_output(f"{self.name} is not a 64-bit Windows machine", answer.output),
                "Name one that runs Windows' OpenSSH server, with cmd or PowerShell as its shell.",
            )
        machine = _MACHINES[machines[0]]
        file = launcher.launcher_for(machine, self._host, self._reporter, self._offline)
        self._ssh.upload([file.with_name(launcher.AGENT_NAME), file], OWN_FOLDER, Task())

    def _put(self, session: LauncherSession, files: Mapping[PureWindowsPath, Path]) -> None:
        """Copy files by way of the device's store. It says what it has, so nothing is stale."""
        store = session.home / OWN_FOLDER / "files"
        names = {file: _stored_name(file) for file in files.values()}
        held = session.renew([store / name for name in names.values()])
        new = {name: file for (file, name), has in zip(names.items(), held, strict=True) if not has}
        if new:
            stored.remove_unused(session, "files")
            stored.remove_unused(session, "runs")
            self._upload(new)
        session.copy({place: store / names[file] for place, file in files.items()})

    def _upload(self, files: Mapping[str, Path]) -> None:
        # sftp gets copies: their names need no quoting, and no build can change them on the way.
        with tempfile.TemporaryDirectory(dir=self._host.home.create()) as folder:
            copies = [Path(shutil.copyfile(f, Path(folder, name))) for name, f in files.items()]
            for copy in copies:
                if _stored_name(copy) != copy.name:
                    raise WoaError(
                        "changed-meanwhile",
                        f"{files[copy.name]} changed while it was read",
                        "Wait until nothing writes to it, and run this again.",
                    )
            size = sum(copy.stat().st_size for copy in copies)
            with self._reporter.task(f"Sending to {self.name}", size, "bytes") as task:
                self._ssh.upload(copies, OWN_FOLDER / "files", task)


def _fetch_written(
    session: LauncherSession, layout: Layout, before: Mapping[PureWindowsPath, str]
) -> None:
    for name, written in session.list_files(layout.mirror).items():
        if written != before.get(name) and (file := layout.way_back(name)):
            session.fetch(layout.mirror / name, file)


def _stored_name(file: Path) -> str:
    return sha256_of(file)[:32]

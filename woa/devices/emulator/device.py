"""The emulator: ARM64 Wine on QEMU. It sees this machine's files, as drive Z:."""

import atexit
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path, PurePath, PureWindowsPath
from typing import NoReturn

from woa.devices import program, under_bazel
from woa.devices.device import DeviceLost, Launch, ProgramExit, with_output
from woa.devices.emulator import variables
from woa.devices.emulator.wine import Wine
from woa.devices.launcher.build import launcher_for
from woa.devices.launcher.channel import Channel, ChannelEnded
from woa.devices.launcher.device import LauncherDevice
from woa.devices.launcher.session import LauncherSession, write_to
from woa.errors import WoaError
from woa.system.host import Host
from woa.system.process import Argv
from woa.system.progress import Reporter


class Emulator(LauncherDevice):
    name = "emulator"
    has_python = False

    def __init__(self, host: Host, reporter: Reporter, offline: bool) -> None:
        self._host = host
        self._reporter = reporter
        self._offline = offline
        self._wine = Wine(host.home, host.environ, reporter, offline)

    def prepare(self) -> None:
        self._wine.start()
        # A launcher with nothing to do keeps the emulator from stopping during a long build.
        held = ExitStack()
        held.enter_context(self._session_with(self._wine))
        atexit.register(held.close)

    def can_run(self, arch: str) -> bool:
        return arch in program.RUNS_ON["emulator"]

    def require_python(self, purpose: str) -> NoReturn:
        raise WoaError(
            "no-python-on-device",
            f"the emulator has no Python of its own, so it cannot run {purpose}",
            "Use a Windows Arm machine: --device local there, or --device ssh://USER@HOST.",
        )

    def find_python(self, platform: str, version: str, own: PurePath) -> Argv:
        self.require_python("Python")

    def shared_path(self, path: Path) -> PurePath:
        return self._wine.windows_path(path)

    def keep(self, folder: Path) -> PurePath:
        return self.shared_path(folder)

    def bazel_test_flags(self) -> list[str]:
        return under_bazel.flags(self.name, self._host)

    def run(self, launch: Launch) -> ProgramExit:
        program.check_architecture(launch.program, "the emulator", "emulator")
        with self._running() as wine, self._session_with(wine) as session:
            status = session.run(
                [str(wine.windows_path(launch.program)), *launch.arguments],
                wine.windows_path(launch.cwd),
                self._variables(launch, wine, session),
                write_to(1),
                write_to(2),
                pass_input=True,
                timeout=launch.timeout,
            )
            ended = program.explain_exit(launch, status, session.has_dll)
            # Wine knows a crash's address, and the name of a function that was missing.
            if ended.problem and (said := session.channel.last_words()):
                message = with_output(ended.problem.message, said)
                return replace(ended, problem=WoaError("crashed", message, ended.problem.fix))
            return ended

    @contextmanager
    def _session(self) -> Iterator[LauncherSession]:
        with self._running() as wine, self._session_with(wine) as session:
            yield session

    def _put(self, session: LauncherSession, files: Mapping[PureWindowsPath, Path]) -> None:
        windows_path = self._wine.windows_path
        session.copy({place: windows_path(file.absolute()) for place, file in files.items()})

    def _running(self) -> AbstractContextManager[Wine]:
        if not under_bazel.is_test(self._host.environ):
            self._wine.start()
        elif not self._wine.is_running():
            # Bazel kills whatever a test has started, so no other test may come to rely on this.
            return self._wine.private()
        return nullcontext(self._wine)

    @contextmanager
    def _session_with(self, wine: Wine) -> Iterator[LauncherSession]:
        command = wine.command(launcher_for("arm64", self._host, self._reporter, self._offline))
        try:
            try:
                session = LauncherSession(Channel(command, terminal=False))
            except ChannelEnded:
                wine.await_shutdown()
                wine.start()
                session = LauncherSession(Channel(command, terminal=False))
            # Wine hands on the Unix variables with which it was started.
            session.environ = variables.portable(session.environ)
            with session:
                yield session
        except ChannelEnded as end:
            raise DeviceLost(
                with_output("the emulator stopped unexpectedly", end.said),
                f"Run this again. If it keeps happening, delete {wine.folder}.",
            ) from end

    def _variables(self, launch: Launch, wine: Wine, session: LauncherSession) -> dict[str, str]:
        def shown(value: str | Path) -> str:
            return wine.windows_path(value).as_posix() if isinstance(value, Path) else value

        inherited = {
            name: value
            for name, value in variables.portable(self._host.environ).items()
            if name.upper() not in session.environ
        }
        folders = [launch.program.resolve().parent]
        folders += [needed.file.parent for needed in program.imports(launch) if needed.file]
        path = [str(wine.windows_path(folder)) for folder in dict.fromkeys(folders)]
        own = variables.explicit(self._host.environ)
        own |= {name: shown(value) for name, value in launch.env.items()}
        return inherited | {"PATH": ";".join([*path, session.environ["PATH"]])} | own

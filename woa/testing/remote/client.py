"""Has the woa on an SSH device run the tests where the build tree is, and follows it there."""

import hashlib
import json
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from woa.devices.device import Device, DeviceLost
from woa.devices.ssh.python import answer_of, woa_home_on
from woa.errors import CommandError, Interrupted, WoaError
from woa.system.pip import Venv
from woa.system.process import Argv
from woa.system.progress import Reporter
from woa.system.text import one_line
from woa.testing.outcome import RunOutcome
from woa.testing.remote.packing import unpack
from woa.testing.remote.protocol import AgentCall
from woa.testing.remote.recipe import RemoteRecipe

_PAUSES_BEFORE_RECONNECTING = (1, 2, 4, 8, 15, 30)
_INSTALL = "Run woa's scripts\\bootstrap.ps1 there, from this version of woa."


class AgentClient:
    """One run on a device. The same recipe and `words` mean the same run, until it is fetched."""

    def __init__(
        self, device: Device, recipe: RemoteRecipe, words: Sequence[str], reporter: Reporter
    ) -> None:
        self._device = device
        self._recipe = recipe
        self._reporter = reporter
        self._id = hashlib.sha256(json.dumps([recipe.digest, *words]).encode()).hexdigest()[:16]
        self._offset = 0
        self._home = woa_home_on(device)
        self._woa = self._find_woa()
        self._words = [recipe.send(device, self._home), *words]

    def follow(self, logs: Path) -> RunOutcome:
        """Start the run or pick it up, and fetch its logs to `logs`. Ctrl-C stops it there too."""
        try:
            self._reconnecting(lambda: self._ask("follow" if self._offset else "start"))
        except KeyboardInterrupt:
            self._reporter.note(f"Stopping the run on {self._device.name}")
            self._ask("stop")
            return replace(self._fetch(logs) or RunOutcome(), failure=Interrupted())
        return self._fetch(logs) or RunOutcome(
            failure=WoaError(
                "run-lost",
                f"the run on {self._device.name} ended without a result",
                "The device may have restarted. Run the same command to carry on.",
            )
        )

    def _fetch(self, logs: Path) -> RunOutcome | None:
        folder = self._home.remote_runs / self._id / "ending"
        try:
            self._reconnecting(lambda: self._device.fetch(folder, logs))
        except DeviceLost:
            raise
        except WoaError as error:
            self._reporter.warn(error.message)
            return None
        try:
            self._reconnecting(lambda: self._ask("forget"))
        except DeviceLost:
            self._reporter.warn("the device is gone, so the same command will show this run again")
        return unpack(logs)

    def _reconnecting(self, work: Callable[[], None]) -> None:
        failures, offset = 0, self._offset
        while True:
            try:
                return work()
            except DeviceLost as lost:
                failures = 1 if self._offset > offset else failures + 1
                offset = self._offset
                if failures > len(_PAUSES_BEFORE_RECONNECTING):
                    fix = "The run goes on there. The same command picks it up again."
                    raise DeviceLost(lost.message, fix) from lost
                if failures == 1:
                    self._reporter.note(f"Lost {self._device.name}; the run goes on. Reconnecting")
                time.sleep(_PAUSES_BEFORE_RECONNECTING[failures - 1])

    def _ask(self, action: str) -> None:
        request = AgentCall(action, self._id, self._offset).option
        try:
            self._device.execute([*self._woa, "test", request, *self._words], on_line=self._hear)
        except CommandError as error:
            error.fix = f"If that woa is another version: {_INSTALL}"
            raise

    def _hear(self, line: str) -> None:
        with suppress(ValueError, TypeError):
            offset, text = json.loads(line)
            self._offset = int(offset)
            self._reporter.note(" " * (len(text) - len(text.lstrip(" "))) + one_line(text))

    def _find_woa(self) -> Argv:
        python = Venv(self._home.venv, is_windows=True).python
        candidates: list[Argv] = [[python, "-P", "-m", "woa"], ["woa"]]
        for program in candidates:
            if answer_of(self._device, [*program, "--version"]) is not None:
                return program
        raise WoaError(
            "no-woa-on-device",
            f"{self._device.name} has no woa, in {self._home.venv} or on PATH",
            _INSTALL,
        )

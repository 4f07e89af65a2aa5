"""The pipes to a launcher, and the framing of what goes through them. See launcher.c."""

import binascii
import os
import subprocess
import threading
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import IO, cast

from woa.system.process import Command, start

_GREETING = b"woa launcher"
_LONGEST_LINE = 1 << 17
_SECONDS_TO_CLOSE = 10


class ChannelEnded(Exception):
    """The other end of the channel went away. Each device has its own words for that."""

    def __init__(self, code: int, said: str) -> None:
        super().__init__(code, said)
        self.code = code
        self.said = said


class Channel(ABC):
    """The pipes to one launcher.

    Whenever and however woa ends, the launcher's input closes, and it ends its program.
    """

    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self.seconds_to_close = _SECONDS_TO_CLOSE
        self._sending = threading.Lock()
        self._requests = requests
        self._replies = replies

    def await_greeting(self) -> None:
        """Read up to the launcher's first line.

        A shell's profile may print things first, and the shell says why it found no launcher.
        """
        noise = b""
        while (line := self._replies.readline(_LONGEST_LINE)).strip() != _GREETING:
            if not line:
                raise self._ended(noise.decode(errors="replace"))
            noise = (noise + line)[-2000:]

    def send(self, letter: str, payload: bytes = b"") -> None:
        """Send a request. If the other end is gone, `receive` is what says so."""
        with self._sending, suppress(OSError, ValueError):
            self._requests.write(letter.encode() + len(payload).to_bytes(4, "little") + payload)
            self._requests.flush()

    def receive(self) -> tuple[str, bytes]:
        line = self._replies.readline(_LONGEST_LINE)
        if line.endswith(b"\n"):
            with suppress(binascii.Error):
                return chr(line[0]), binascii.a2b_base64(line[1:].strip(), strict_mode=True)
        raise self._ended()

    @abstractmethod
    def close(self) -> None:
        """Hang up, and wait a while for the launcher to end its program and tidy up."""

    @abstractmethod
    def _ended(self, noise: str = "") -> ChannelEnded: ...

    def _close_requests(self) -> None:
        with self._sending, suppress(OSError):
            self._requests.close()


class ProcessChannel(Channel):
    """A channel through the streams of a child: ssh, or Wine."""

    def __init__(self, command: Command, *, terminal: bool) -> None:
        """Start the launcher. With `terminal`, the command may ask the user for a password."""
        import tempfile

        self._said = tempfile.TemporaryFile()  # noqa: SIM115
        self._child = start(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._said,
            start_new_session=not terminal,
        )
        super().__init__(cast(IO[bytes], self._child.stdin), cast(IO[bytes], self._child.stdout))

    def close(self) -> None:
        self._hang_up()
        self._said.close()

    def _ended(self, noise: str = "") -> ChannelEnded:
        self._hang_up()
        self._said.seek(max(0, os.fstat(self._said.fileno()).st_size - 2000))
        last_words = self._said.read().decode(errors="replace").strip()
        return ChannelEnded(self._child.returncode, f"{noise}\n{last_words}".strip())

    def _hang_up(self) -> None:
        limit = threading.Timer(self.seconds_to_close, self._child.kill)
        limit.start()
        try:
            self._close_requests()
            # ssh cannot finish while it has output to deliver.
            self._replies.close()
            self._child.wait()
        finally:
            limit.cancel()
            self._child.kill()

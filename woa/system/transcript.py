"""Carries what a child prints to its log, its listener and the result."""

import contextlib
import os
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from woa.system.echo import echo
from woa.system.redact import redacted_lines

# Servers that a child leaves behind (Bazel's, Wine's) can hold its pipes open for ever.
_SECONDS_TO_DRAIN = 0.5
# One that goes on printing is not waited for either. A pipe holds far less than this time takes.
_MOST_SECONDS_TO_DRAIN = 10
_LINES_KEPT = 200
_CHARACTERS_KEPT = 4 << 20


class Transcript(contextlib.AbstractContextManager["Transcript"]):
    def __init__(
        self, heading: str, log: Path | None, on_line: Callable[[str], None] | None
    ) -> None:
        self.stdout: list[bytes] = []
        self.tail: deque[str] = deque()
        self._kept = 0
        self._on_line = on_line
        self._pieces = 0
        self._failure: Exception | None = None
        self._log: IO[bytes] | None = None
        if log:
            log.parent.mkdir(parents=True, exist_ok=True)
            self._log = log.open("ab", buffering=0)
            self._log.write(heading.encode("utf-8", "replace"))

    def __exit__(self, kind: object, *details: object) -> None:
        log, self._log, self._on_line = self._log, None, None
        if log:
            log.close()
        if self._failure and kind is None:
            raise self._failure

    def follow(
        self, child: "subprocess.Popen[bytes]", capture: bool, stdin: bytes | None
    ) -> list[threading.Thread]:
        jobs: list[tuple[Callable[..., None], tuple[Any, ...]]] = [
            (self._collect if capture else self._relay, (child.stdout,)),
            (self._relay, (child.stderr,)),
            (_feed, (child.stdin, stdin)),
        ]
        pumps = [threading.Thread(target=job, args=a, daemon=True) for job, a in jobs if a[0]]
        for pump in pumps:
            pump.start()
        return pumps

    def drain(self, pumps: list[threading.Thread]) -> None:
        end = time.monotonic() + _MOST_SECONDS_TO_DRAIN
        for pump in pumps:
            seen = -1
            while pump.is_alive() and seen != self._pieces and time.monotonic() < end:
                seen = self._pieces
                pump.join(_SECONDS_TO_DRAIN)

    def _collect(self, pipe: IO[bytes]) -> None:
        with pipe:
            while piece := os.read(pipe.fileno(), 1 << 16):
                self.stdout.append(piece)
                self._pieces += 1

    def _relay(self, pipe: IO[bytes]) -> None:
        with pipe:
            for raw in redacted_lines(pipe):
                self._pieces += 1
                line = raw.decode("utf-8", "replace").rstrip("\r\n")
                self._keep(line)
                echo(line)
                try:
                    if self._log:
                        self._log.write(raw)
                    if self._on_line:
                        self._on_line(line)
                except Exception as error:
                    # Keep reading: a child whose pipe is full would hang.
                    self._failure = self._failure or error

    def _keep(self, line: str) -> None:
        self.tail.append(line)
        self._kept += len(line)
        while len(self.tail) > _LINES_KEPT or self._kept > _CHARACTERS_KEPT:
            self._kept -= len(self.tail.popleft())


def _feed(pipe: IO[bytes], data: bytes) -> None:
    with contextlib.suppress(OSError), pipe:
        pipe.write(data)

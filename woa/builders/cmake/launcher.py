"""Starts one of CTest's tests, copies what it prints to a file, and ends as the test did.

CTest drops carriage returns, which are the only evidence when a test fails on line ends. This
runs as a script, without woa: launcher.py FILE PROGRAM ARGS...
"""

import os
import signal
import subprocess
import sys
import threading

# The exit code goes to a second file, whose name has this suffix.
CODE_SUFFIX = ".code"
# A server that the test leaves behind may hold the pipe open for ever.
_SECONDS_TO_DRAIN = 1


def main(file: str, program: str, *arguments: str) -> None:
    # cmd, which runs a batch file, would take a forward slash for an option.
    argv = [program.replace("/", os.sep), *arguments]
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # A CTest that the test starts must not write over these files.
    os.environ.pop("WOA_CTEST_OUTPUT", None)
    if os.environ.get("LC_CTYPE") == "C.UTF-8":  # Python adds it under LANG=C.
        del os.environ["LC_CTYPE"]
    copy = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0), 0o600)
    try:
        child = subprocess.Popen(
            argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, close_fds=False
        )
    except OSError as error:
        _write(os.fsencode(f"error: {program} did not start: {error.strerror}\n"), copy)
        _end(-signal.SIGABRT if sys.platform != "win32" else 0xC0000409)
        return
    assert child.stdout
    busy = threading.Lock()
    pump = threading.Thread(target=_relay, args=(child.stdout.fileno(), copy, busy), daemon=True)
    pump.start()
    code = child.wait()
    pump.join(_SECONDS_TO_DRAIN)
    with busy, open(file + CODE_SUFFIX, "w", encoding="ascii") as note:
        note.write(str(code))
    _end(code)


def _relay(pipe: int, copy: int, busy: threading.Lock) -> None:
    while piece := os.read(pipe, 1 << 20):
        with busy:
            _write(piece, copy)


def _write(piece: bytes, copy: int) -> None:
    os.write(copy, piece)
    sys.stdout.buffer.write(piece)
    sys.stdout.buffer.flush()


def _end(code: int) -> None:
    if sys.platform != "win32" and code < 0:
        import resource

        if resource.getrlimit(resource.RLIMIT_CORE)[1]:
            resource.setrlimit(resource.RLIMIT_CORE, (1, 1))  # The crash is not Python's.
        if -code != signal.SIGKILL:
            signal.signal(-code, signal.SIG_DFL)
        signal.raise_signal(-code)
    os._exit(code - (1 << 32) if code >> 31 == 1 else code)


if __name__ == "__main__":
    main(*sys.argv[1:])

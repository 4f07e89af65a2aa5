"""Small Windows programs for the tests of devices, and a look at which of them are running."""

import hashlib
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from tests.support.cache import SHARED_HOME, ZIG_CACHE, cached
from tests.support.cli import ROOT, woa

_PROBE = ROOT / "tests/devices/probe.c"
_SOURCES = {
    "inner.c": "__declspec(dllexport) int inner(void) { return 40; }\n",
    "outer.c": "int inner(void);\n__declspec(dllexport) int outer(void) { return inner() + 2; }\n",
    "answer.c": '#include <stdio.h>\nint outer(void);\nint main() { printf("%d", outer()); }\n',
}


def probes():
    """A folder with probe.exe, and answer.exe, which needs outer.dll, which needs inner.dll."""

    def build(folder):
        def cc(*arguments):
            env = {"WOA_HOME": SHARED_HOME, "ZIG_GLOBAL_CACHE_DIR": ZIG_CACHE}
            woa("cc", *arguments, cwd=folder, env=env)

        for name, text in _SOURCES.items():
            (folder / name).write_text(text)
        cc(_PROBE, "-o", "probe.exe")
        cc("-shared", "inner.c", "-o", "inner.dll", "-Wl,--out-implib,inner.lib")
        cc("-shared", "outer.c", "inner.lib", "-o", "outer.dll", "-Wl,--out-implib,outer.lib")
        cc("answer.c", "outer.lib", "-o", "answer.exe")

    digest = hashlib.sha256(_PROBE.read_bytes() + repr(_SOURCES).encode()).hexdigest()[:8]
    return cached(f"probes-{digest}", build)


def copy_probes(folder, *names):
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        shutil.copy(probes() / name, folder)
    return folder / names[0]


def start_woa(*arguments):
    argv = [sys.executable, "-m", "woa", *map(str, arguments)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # A shell starts its background jobs, and so perhaps these tests, deaf to Ctrl-C.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(argv, preexec_fn=listen, **pipes)


def processes_with(word, part="cmdline"):
    """The ids of the processes that have `word` in their command line, or in their "environ"."""
    found = []
    for line in Path("/proc").glob(f"[0-9]*/{part}"):
        with suppress(OSError):
            if word.encode() in line.read_bytes():
                found.append(int(line.parent.name))
    return found


def soon(condition, seconds=60, interval=0.1):
    deadline = time.monotonic() + seconds
    while not (held := condition()) and time.monotonic() < deadline:
        time.sleep(interval)
    return held

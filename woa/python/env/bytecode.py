"""Compiles Python files here, which is 20 to 40 times as fast as on the emulator."""

import sys
import sysconfig
from pathlib import Path

from woa.errors import WoaError
from woa.python.context import PythonContext
from woa.python.interpreter import short_version
from woa.store.pins import Pin
from woa.system.process import Command, run, which

# pytest compiles test modules in a way of its own.
_NOT_COMPILED = r"[/\\](test_[^/\\]*\.py$|idlelib[/\\]|turtledemo[/\\])"
_MOST_WORKERS = 4


def compile_folder(folder: Path, version: str, pin: Pin | None, context: PythonContext) -> None:
    """Write the .pyc files, if a Python of that version runs here. If not, the device will."""
    minor = short_version(version).removesuffix("t")
    python = _installed_python(minor, context) or _pinned_python(pin, minor, context)
    if python is None:
        context.reporter.note(
            f"There is no python{minor} on PATH to compile with, so first imports will be slower."
        )
        return
    options = [
        f"--workers={min(context.host.cores, _MOST_WORKERS)}",
        # Sending a file changes its time.
        "--invalidation-mode=unchecked-hash",
        *("-qq", "-x", _NOT_COMPILED),
    ]
    # A package may hold templates that are not valid Python.
    run(Command([python, "-I", "-m", "compileall", *options, folder]), check=False)


def _installed_python(minor: str, context: PythonContext) -> Path | None:
    if sysconfig.get_python_version() == minor:
        return Path(sys.executable)
    found = which(f"python{minor}", context.host.environ)
    # pyenv has a shim for each version, which fails unless that version is chosen.
    if found and run(Command([found, "-I", "-c", ""]), check=False).returncode == 0:
        return found
    return None


def _pinned_python(pin: Pin | None, minor: str, context: PythonContext) -> Path | None:
    if pin is None:
        return None
    try:
        return context.store().install([pin])[0].root / (pin.marker or f"bin/python{minor}")
    except WoaError as error:
        context.reporter.warn(f"cannot install {pin}: {error.message}")
        return None

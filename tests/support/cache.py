"""Slow things that tests fetch or build once, and share between runs and workers."""

import os
import subprocess
import sys
from pathlib import Path

from tests.support import conda
from woa.system.files import locked, remove

CACHE = Path(os.environ.get("WOA_TEST_CACHE") or Path.home() / ".cache" / "woa-tests")
# One WOA_HOME for what takes minutes to set up: the compiler and the emulator.
SHARED_HOME = CACHE / "home"
ZIG_CACHE = CACHE / "zig-cache"


def cached(name, make):
    """The folder `name`, filled by `make(folder)` the first time."""
    folder, done = CACHE / name, CACHE / f"{name}.done"
    with locked(CACHE / f"{name}.lock", name):
        if not (done.exists() and folder.exists()):
            remove(folder)
            folder.mkdir(parents=True)
            make(folder)
            done.touch()
    return folder


def call(*argv, **options):
    """Run a tool that must succeed, and return its standard output."""
    result = subprocess.run(
        [str(word) for word in argv], capture_output=True, text=True, errors="replace", **options
    )
    assert result.returncode == 0, f"{argv}\n{result.stdout[-4000:]}\n{result.stderr[-4000:]}"
    return result.stdout


def pip(*arguments):
    return call(sys.executable, "-m", "pip", "--disable-pip-version-check", *arguments)


def published_wheel(requirement, platform, python):
    """A wheel from the package index, such as ("numpy==2.3.0", "win_arm64", "3.11")."""
    target = ["--platform", platform, "--python-version", python]
    folder = cached(
        f"wheel-{requirement.replace('==', '-')}-{platform}-{python}",
        lambda folder: pip("download", "--no-deps", *target, "-d", folder, requirement),
    )
    return next(folder.glob("*.whl"))


def tensorflow_wheel():
    return published_wheel("tensorflow-cpu==2.9.0", "win_amd64", "3.10")


def conda_environment(name, *specs, **options):
    """A prefix with these conda-forge packages. The options are those of `conda.install`."""
    return cached(name, lambda folder: conda.install(folder / "env", *specs, **options)) / "env"

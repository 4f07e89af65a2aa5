"""Gets a pinned wheel through pip, which knows the user's index and its credentials."""

import sys
from pathlib import Path

from woa.errors import CommandError, WoaError
from woa.system.pip import pip
from woa.system.process import Command, run
from woa.system.progress import Reporter


def download_wheel(requirement: str, wheel: Path, reporter: Reporter) -> None:
    """Fill `wheel`, whose name says which of the requirement's wheels it is."""
    python, abi, platforms = ["", "", *wheel.stem.split("-")][-3:]
    target = [f"--platform={tag}" for tag in platforms.split(".")]
    if python.startswith("cp"):
        target += [f"--python-version={python[2:]}", f"--abi={abi}"]
    options = ["--no-deps", "--only-binary=:all:", *target, f"--dest={wheel.parent}"]
    fix = f"Check pip's index settings, or put {wheel.name} in a folder and set WOA_MIRROR to it."
    try:
        with reporter.task(f"{requirement}, through pip"):
            run(Command(pip([sys.executable], "download", *options, requirement)))
    except CommandError as error:
        failure = CommandError(f"pip cannot get {requirement}", error.returncode, error.output)
        failure.fix = fix
        raise failure from error
    if not wheel.is_file():
        raise WoaError("download-failed", f"pip's wheel of {requirement} is not {wheel.name}", fix)

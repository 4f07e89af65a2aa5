"""Finds a source archive on pip's index by its file name, without running its code."""

import sys
import tomllib
from dataclasses import replace
from pathlib import Path

from packaging.utils import parse_sdist_filename

from woa.errors import CommandError
from woa.python.resolve.compiling import FOR_ANY_PLATFORM, WITHOUT_BACKENDS, files_in
from woa.python.resolve.pip_settings import PipSettings
from woa.python.resolve.uv import Uv
from woa.store.download import DownloadError, fetch
from woa.system.process import run
from woa.system.progress import Reporter

_FIX = "Check the file's name, and pip's index settings."


def download_sdist(target: Path, sha256: str, reporter: Reporter) -> None:
    """Fill `target`, which has the archive's name and lies in an empty scratch folder."""
    folder, settings = target.parent, PipSettings.read()
    (folder / "wanted.in").write_text("{}=={}".format(*parse_sdist_filename(target.name)))
    options = [*FOR_ANY_PLATFORM, "--no-deps", "--no-build-isolation", "--format=pylock.toml"]
    uv = Uv(settings, folder / "uv", [], offline=False)
    command = uv.pip("compile", "wanted.in", *options, f"--python={sys.executable}", cwd=folder)
    env = {**(command.env or {}), **WITHOUT_BACKENDS, "WOA_REFUSAL": "it has no PKG-INFO"}
    try:
        lock = tomllib.loads(run(replace(command, env=env), capture=True).text)
    except CommandError as error:
        message = f"pip's index does not give {target.name}\n{error.output}".strip()
        raise DownloadError(message, _FIX, wrong_hash=False) from error
    files = [file for package in lock["packages"] for file in files_in(package, folder)]
    places = [settings.with_login(file.location) for file in files if not file.is_wheel]
    if not places:
        raise DownloadError(f"pip's index has only wheels for {target.name}", _FIX, False)
    fetch(places, target, sha256, reporter=reporter, connection=settings.connection)

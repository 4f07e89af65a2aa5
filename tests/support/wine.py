"""Real x64 Windows programs, CPython among them, under the host's Wine."""

import os
import subprocess
import tomllib
import zlib
from pathlib import Path

from tests.support.cache import CACHE, cached, conda_environment, pip
from tests.support.cli import ROOT, Outcome
from woa.system.process import Command, run

_SETTINGS = {
    "WINEPREFIX": str(CACHE / "wine" / "prefix"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
    "LANG": "C.UTF-8",
    "LC_ALL": "C.UTF-8",
}


def windows_path(path):
    return "Z:" + str(Path(path).absolute()).replace("/", "\\")


def wine_environment(**extra):
    """The variables for a Wine whose prefix is ready."""
    kept = {name: os.environ[name] for name in ("PATH", "HOME", "USER") if name in os.environ}
    env = kept | _SETTINGS
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "env": env, "check": True}
    cached("wine", lambda _: subprocess.run(["wine", "winecfg", "-v", "win10"], **quiet))
    return env | {name: str(value) for name, value in extra.items()}


def wine(*argv, code=0, env=None, cwd=None, stdin=b"", timeout=900, encoding="utf-8"):
    """Run a Windows program, and assert its exit code unless that is None."""
    command = Command(["wine", *map(str, argv)], cwd, wine_environment(**env or {}))
    result = run(command, capture=True, stdin=stdin, timeout=timeout, check=False)
    out = result.stdout.decode(encoding, "replace").replace("\r\n", "\n")
    assert code is None or result.returncode == code, out[-6000:] + result.output
    return Outcome(result.returncode, out, result.output)


def windows_python(version="3.11"):
    """The folder of an x64 Windows CPython. Tests share it: install nothing into it."""
    return conda_environment(f"python-{version}", f"python={version}", platform="win-64")


def wine_python(*arguments, version="3.11", path=(), env=None, **options):
    """Run Windows CPython with the folders in `path` on its PYTHONPATH."""
    root = windows_python(version)
    variables = {
        "WINEPATH": windows_path(root / "Library" / "bin"),
        "PYTHONPATH": ";".join(map(windows_path, path)),
    }
    return wine(root / "python.exe", *arguments, env=variables | (env or {}), **options)


def windows_site_packages():
    """woa's dependencies and pytest, for Windows CPython 3.11."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    # pip reads markers for the machine that it runs on, and so misses colorama.
    wanted = [*project["dependencies"], "pytest", "colorama"]
    target = ["--platform", "win_amd64", "--python-version", "3.11", "--only-binary", ":all:"]
    name = f"windows-site-{zlib.crc32(repr(wanted).encode()):08x}"
    return cached(name, lambda folder: pip("install", *target, "-t", folder, *wanted))


def wine_woa(*arguments, **options):
    """Run woa itself as a Windows program."""
    return wine_python("-m", "woa", *arguments, path=[ROOT, windows_site_packages()], **options)

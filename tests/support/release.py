"""A release, taken from git's history, and its upgrade in place to this checkout."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from tests.support.cli import ROOT, Outcome, checked

FIRST_RELEASE = "f9d90a0d265672fc03cc985f084841341ec600be"
LAST_RELEASE = "23d0cb077150b8b5682c04e0ab5ef435f052c30c"
PARTS = ("woa", "patches", "toolchains", "scripts")
_ON_A_STAND_IN_HOST = Path(__file__).with_name("release_on_stand_ins.py")


class Installation:
    """woa in a folder of its own. At first it is the release."""

    def __init__(self, folder, commit=FIRST_RELEASE):
        self.folder = folder
        packed = subprocess.run(["git", "-C", ROOT, "archive", commit, *PARTS], capture_output=True)
        assert packed.returncode == 0, "this test needs git's history: git fetch --unshallow"
        with tarfile.open(fileobj=io.BytesIO(packed.stdout)) as archive:
            archive.extractall(folder)

    def upgrade(self):
        for part in PARTS:
            shutil.rmtree(self.folder / part)
            shutil.copytree(ROOT / part, self.folder / part)

    def woa(self, *arguments, **options):
        return self._python("-m", "woa", *arguments, **options)

    def woa_on(self, host, *arguments):
        """Runs the release on one of the hosts that `Upstreams` makes up."""
        fields = {"os": host.os, "arch": host.arch, "environ": host.environ}
        return self._python(_ON_A_STAND_IN_HOST, json.dumps(fields), host.home, *arguments)

    def _python(self, *arguments, code=0, cwd=None):
        result = subprocess.run(
            [sys.executable, "-P", *map(str, arguments)],
            env={**os.environ, "PYTHONPATH": str(self.folder)},
            cwd=cwd,
            capture_output=True,
            text=True,
        )
        return checked(Outcome(result.returncode, result.stdout, result.stderr), code)

"""A small project that becomes a wheel in a fraction of a second, from each kind of source."""

import json
import os
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

from tests.support.cli import Outcome, checked, woa_here
from tests.support.upstreams import git
from woa.system.files import remove

KINDS = ("path", "copy", "url", "archive")
PACK = """\
import base64, hashlib, os, sys, zipfile
from pathlib import Path

version = Path("VERSION").read_text().strip()
info = f"small-{version}.dist-info"
files = {p.as_posix(): p.read_bytes() for p in sorted(Path("pkg").rglob("*")) if p.is_file()}
files["pkg/runs.txt"] = " ".join(n for n in files if os.access(n, os.X_OK)).encode()
files["pkg/stamp.txt"] = b"STAMP"
files |= {f"pkg/{Path(p).name}": Path(p).read_bytes() for p in sys.argv[2:]}
files[f"{info}/METADATA"] = f"Metadata-Version: 2.1\\nName: small\\nVersion: {version}\\n".encode()
files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n"
record = f"{info}/RECORD,,\\n"
Path(sys.argv[1]).mkdir(exist_ok=True)
with zipfile.ZipFile(Path(sys.argv[1], f"small-{version}-py3-none-any.whl"), "w") as wheel:
    for name, data in files.items():
        wheel.writestr(name, data)
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
        record += f"{name},sha256={digest},{len(data)}\\n"
    wheel.writestr(f"{info}/RECORD", record)
"""
FILES = {"pack.py": PACK, "VERSION": "1\n", "pkg/a.py": "a\n", ".gitignore": "*.user\n"}
SETTINGS = {
    "build.commands": [["true"]],
    "package.command": ["{interpreter}", "-S", "pack.py", "{wheels}"],
    "package.inputs": ["pkg", "VERSION"],
}


def line_patch(name, old, new):
    """A patch of a file's first line."""
    return f"--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-{old}\n+{new}\n"


def write_files(folder, files):
    """Write files, or with None delete them. One that starts with #! runs."""
    for name, text in sorted(files.items(), key=lambda item: item[1] is not None):
        remove(folder / name)
        if text is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
            (folder / name).chmod(0o755 if text.startswith("#!") else 0o644)


def killed_woa(step, *arguments, signal="SIGKILL"):
    """Runs woa until that step. The exit code is negative if it was killed."""
    script = Path(__file__).with_name("killed_woa.py")
    argv = [sys.executable, script, signal, step, *arguments]
    result = subprocess.run(list(map(str, argv)), capture_output=True, text=True)
    return checked(Outcome(result.returncode, result.stdout, result.stderr), None)


class SmallProject:
    """Its recipe lies in `folder`, and its files in `origin`."""

    def __init__(self, folder, kind, files=(), settings=()):
        self.folder, self.kind = folder, kind
        self.settings = SETTINGS | dict(settings)
        self.patches = {}
        self._source = {}
        self.origin.mkdir(parents=True)
        if kind == "url":
            git(self.origin, "init", "-q", "-b", "master")
        self.publish(FILES | dict(files))

    @property
    def origin(self):
        return self.folder / "origin"

    @property
    def tree(self):
        """The folder that is built. woa's own may not exist yet."""
        return self.origin if self.kind == "path" else self.workspace / "src/main"

    @property
    def workspace(self):
        return Path(self.woa("status", "--json").json["workspace"])

    def publish(self, files):
        """Change the source at its origin."""
        write_files(self.origin, files)
        self._source = {self.kind: "./origin"}
        if self.kind == "url":
            git(self.origin, "add", "-A")
            git(self.origin, "commit", "-q", "--allow-empty", "-m", "A change")
            self._source["commit"] = git(self.origin, "rev-parse", "HEAD")
        elif self.kind == "archive":
            with tarfile.open(self.folder / "source.tar.gz", "w:gz") as archive:
                archive.add(self.origin, "small-1")
            self._source = {"archive": "source.tar.gz"}
        self.set()

    def set(self, settings=(), patches=None):
        """Change the recipe; None takes a key out. A patch called maybe.patch is optional."""
        self.settings |= dict(settings)
        self.patches = self.patches if patches is None else patches
        write_files(self.folder, self.patches)
        source = {f"sources.main.{key}": value for key, value in self._source.items()}
        pairs = (source | self.settings).items()
        lines = [f"{key} = {json.dumps(value)}" for key, value in pairs if value is not None]
        listed = [
            f'{{ file = "{name}", optional = {json.dumps(name.startswith("maybe"))} }}'
            for name in self.patches
        ]
        lines.append(f"sources.main.patches = [{', '.join(listed)}]")
        (self.folder / "woa.toml").write_text("\n".join(lines) + "\n")

    def rename(self, folder):
        os.rename(self.folder, folder)
        self.folder = folder

    def woa(self, command, *arguments, **options):
        return woa_here(command, self.folder, *arguments, **options)

    def build_arguments(self, *more):
        return ["build", self.folder, "-o", self.folder / "dist", "--json", *more]

    def build(self, *more):
        """The text of each file in the wheel's package. `report` is then the run's JSON."""
        self.report = woa_here(*self.build_arguments(*more)).json
        with zipfile.ZipFile(self.report["wheel"]) as wheel:
            names = [name for name in wheel.namelist() if not name.endswith("RECORD")]
            return {name.removeprefix("pkg/"): wheel.read(name).decode() for name in names}

    def failure(self, *more):
        return woa_here(*self.build_arguments(*more), code=1).json["error"]

    def status_of(self, stage):
        return {entry["name"]: entry["status"] for entry in self.report["stages"]}[stage]

    def applied(self):
        manifest = json.loads(Path(self.report["manifest"]).read_text())
        return [patch["applied"] for patch in manifest["patches"]["main"]]

    def clean(self):
        return self.woa("clean", "--json").json

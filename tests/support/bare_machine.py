"""A new Debian machine that has a copy of this working tree, and reaches the same registries."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from tests.support.cache import call
from tests.support.cli import ROOT, Outcome
from woa.python.resolve.pip_settings import PipSettings
from woa.store.locations import is_remote
from woa.system.files import write_file

_SYSTEM_BUNDLE = "/etc/ssl/certs/ca-certificates.crt"
_BUNDLE = "/etc/bare-certificates.crt"
_APT_SETTINGS = ("http", "https", "Check-Date", "Check-Valid-Until")
TIME_LIMIT = 2400


def on_bare_machine(folder, *command):
    """Run a command in the copy. What it leaves in dist/ comes back in `folder`/results."""
    sudo = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
    isolated = ["unshare", "--mount", "--propagation=private", "--pid", "--kill-child"]
    trial = subprocess.run([*sudo, *isolated, "true"], capture_output=True, text=True)
    assert trial.returncode == 0, (
        f"This needs root, or `sudo -v` just before; in a container, --privileged.\n{trial.stderr}"
    )
    for name in ("root", "results"):
        (folder / name).mkdir()
    _copy_working_tree(folder / "files/checkout")
    _write_settings(folder)
    script = ["sh", Path(__file__).with_suffix(".sh"), folder, _mirror(), *command]
    # Under sudo, pytest's own time limit could not end it.
    argv = [*sudo, "timeout", "--foreground", "--signal=KILL", str(TIME_LIMIT), *isolated, *script]
    result = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    return Outcome(result.returncode, result.stdout, result.stderr)


def _mirror():
    listing = call("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)")
    return re.search(r"^https?:\S+/debian/?$", listing, re.MULTILINE)[0]


def _copy_working_tree(copy):
    """The files as they are now, committed or not, apart from those that git ignores."""
    git = ["git", "-c", f"safe.directory={ROOT}"]
    names = call(*git, "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in names.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)


def _write_settings(folder):
    files, pip = folder / "files", PipSettings.read()
    for name in ("etc/hosts", "etc/resolv.conf"):
        write_file(files / name, Path("/", name).read_bytes())
    write_file(files / _BUNDLE.lstrip("/"), Path(pip.get("cert") or _SYSTEM_BUNDLE).read_bytes())
    apt = call("apt-config", "dump", *(f"Acquire::{name}" for name in _APT_SETTINGS))
    write_file(files / "etc/apt/apt.conf.d/host", f'{apt}Acquire::https::CAInfo "{_BUNDLE}";\n')

    outside = {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}
    outside["PATH"] = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
    inside = outside | {"HOME": "/root", "PIP_CERT": _BUNDLE, "SSL_CERT_FILE": _BUNDLE}
    for key in ("index-url", "extra-index-url"):
        inside[_pip_variable(key)] = " ".join(filter(is_remote, pip.places(key)))
    for key in ("proxy", "trusted-host", "timeout", "default-timeout"):
        inside[_pip_variable(key)] = pip.get(key)
    write_file(folder / "environment", _exports(outside))
    write_file(files / "etc/bare-environment", _exports(inside))


def _pip_variable(key):
    return "PIP_" + key.upper().replace("-", "_")


def _exports(variables):
    lines = [f"export {name}={shlex.quote(value)}\n" for name, value in variables.items() if value]
    return "".join(lines)

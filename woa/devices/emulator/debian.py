"""Downloads Debian's packages with the host's apt, in a folder of our own and without root."""

import re
from collections.abc import Mapping
from pathlib import Path

from woa.devices.device import with_output
from woa.errors import CommandError, WoaError
from woa.system.process import Command, run, which
from woa.system.progress import Reporter, Task

SUITE = "trixie"
_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
_RELEASES = re.compile(r"bullseye|bookworm|trixie|forky|sid|(old|un)?stable|testing")
# The host's proxies apply. Its hooks, which tidy the system's own caches, must not run.
_SETTINGS = """\
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear APT::Update::Post-Invoke-Stats;
#clear APT::Install;
#clear AptCli::Hooks;
#clear APT::Default-Release;
#clear APT::Architectures;
APT::Architecture "arm64";
APT::Architectures { "arm64"; "amd64"; };
APT::Update::Error-Mode "any";
APT::Status-Fd "1";
Acquire::Languages "none";
Acquire::Retries "3";
"""
_PLACES = {
    "Dir::Etc::SourceList": "sources.list",
    "Dir::Etc::SourceParts": "none",
    "Dir::Etc::Preferences": "empty",
    "Dir::Etc::PreferencesParts": "none",
    "Dir::State": "",
    "Dir::State::Lists": "lists",
    "Dir::State::status": "empty",
    "Dir::Cache": "",
    "Dir::Cache::pkgcache": "pkgcache.bin",
    "Dir::Cache::Archives": "archives",
    "Dir::Log": "",
}


class Apt:
    """apt for ARM64 packages, with all its state in `folder`. Making one checks the host."""

    def __init__(self, folder: Path, environ: Mapping[str, str], reporter: Reporter) -> None:
        self._folder = folder
        self._environ = {**environ, "LC_ALL": "C"}
        self._reporter = reporter
        self._keyring = Path(environ.get("WOA_DEBIAN_KEYRING") or _KEYRING).absolute()
        self._mirror = environ.get("WOA_DEBIAN_MIRROR", "").strip() or _host_mirror(self._environ)
        if lacks := self._lacks():
            raise WoaError(
                "emulator-unavailable",
                f"the emulator cannot be installed: this machine lacks {', '.join(lacks)}",
                "\n".join(
                    [*lacks.values(), "Or run on a Windows Arm machine: --device ssh://HOST"]
                ),
            )

    def _lacks(self) -> dict[str, str]:
        lacks = {
            program: f"Install {package}, which Debian and Ubuntu have."
            for program, package in (("apt-get", "apt"), ("dpkg-deb", "dpkg"))
            if not which(program, self._environ)
        }
        if not self._keyring.is_file():
            lacks[f"Debian's signing keys ({self._keyring})"] = (
                "Install debian-archive-keyring, or set WOA_DEBIAN_KEYRING to a copy of its file."
            )
        if not re.fullmatch(r"[\w+]+:\S+", self._mirror):
            lacks["the address of a Debian mirror"] = (
                "Set WOA_DEBIAN_MIRROR to one, such as https://HOST/debian."
            )
        return lacks

    def update(self) -> None:
        for name in ("none", "lists/partial", "archives/partial"):
            (self._folder / name).mkdir(parents=True, exist_ok=True)
        (self._folder / "empty").touch()
        (self._folder / "apt.conf").write_text(_SETTINGS)
        keyring = re.sub(r'[%\s"#\[\]]', lambda m: f"%{ord(m[0]):02x}", str(self._keyring))
        source = f"deb [signed-by={keyring}] {self._mirror} {SUITE} main\n"
        (self._folder / "sources.list").write_text(source)
        self._call("Reading Debian's index", "update")

    def download_with_dependencies(self, package: str) -> list[Path]:
        if any((self._folder / "archives").glob("*.deb")):
            self._call("Dropping what an earlier run fetched, if it is out of date", "autoclean")
        options = ("--download-only", "--yes", "--no-install-recommends")
        self._call(f"Downloading {package}", "install", *options, package)
        return sorted((self._folder / "archives").glob("*.deb"))

    def download_for_host(self, package: str) -> Path:
        self._call(f"Downloading {package}", "download", f"{package}:amd64")
        return max(self._folder.glob(f"{package}_*.deb"), key=lambda path: path.stat().st_mtime)

    def _call(self, title: str, *arguments: str) -> None:
        places = [f"-o{key}={self._folder / name}" for key, name in _PLACES.items()]
        argv = ["apt-get", "-q", "-c", str(self._folder / "apt.conf"), *places, *arguments]
        with self._reporter.task(title) as task:
            try:
                run(
                    Command(argv, self._folder, self._environ),
                    on_line=lambda line: _show(task, line),
                )
            except CommandError as error:
                said = "\n".join(re.findall(r"^[EW]: .*", error.output, re.MULTILINE))
                raise WoaError(
                    "download-failed",
                    with_output(f"cannot get the emulator from {self._mirror}", said),
                    f"Check the network, or set WOA_DEBIAN_MIRROR to a mirror that has {SUITE}.\n"
                    "If a signature is at fault, update debian-archive-keyring.",
                ) from error


def _host_mirror(environ: Mapping[str, str]) -> str:
    if not which("apt-get", environ):
        return ""

    def sources(fields: str, *options: str) -> list[list[str]]:
        argv = ["apt-get", "indextargets", *options, "--format", f"$(REPO_URI) {fields}"]
        listing = run(Command([*argv, "Component: main"], env=environ), capture=True, check=False)
        return [line.split(" ", 1) for line in listing.text.splitlines() if " " in line]

    for uri, label in sources("$(LABEL)"):
        if label == "Debian":
            return uri
    # Before the first `apt-get update`, only the address and the release are known.
    for uri, release in sources("$(RELEASE)", "--no-release-info"):
        if _RELEASES.fullmatch(release) and re.search(r"/debian(\.list)?/?$", uri):
            return uri
    return ""


def _show(task: Task, line: str) -> None:
    if status := re.match(r"dlstatus:\d+:(\d+)", line):
        task.update(detail=f"{status[1]}%")

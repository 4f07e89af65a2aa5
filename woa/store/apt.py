"""The host's apt, with all its state in a folder of woa's, so that it needs no root."""

import re
from collections.abc import Mapping
from pathlib import Path

from woa.errors import CommandError
from woa.system.process import Command, run, which
from woa.system.progress import Reporter, Task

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


class PrivateApt:
    """apt with one source, and its state in `folder`. A failure is a CommandError."""

    def __init__(self, folder: Path, environ: Mapping[str, str], reporter: Reporter) -> None:
        self._folder = folder
        self._environ = {**environ, "LC_ALL": "C"}
        self._reporter = reporter

    def update(self, source: str) -> None:
        """Read the index of `source`, a line of sources.list."""
        for name in ("none", "lists/partial", "archives/partial"):
            (self._folder / name).mkdir(parents=True, exist_ok=True)
        (self._folder / "empty").touch()
        (self._folder / "apt.conf").write_text(_SETTINGS)
        (self._folder / "sources.list").write_text(f"{source}\n")
        self.get("Reading Debian's index", "update")

    def get(self, title: str, *arguments: str, cwd: Path | None = None) -> None:
        """Run apt-get."""
        with self._reporter.task(title) as task:
            run(self._command("apt-get", arguments, cwd), on_line=lambda line: _show(task, line))

    def query(self, *arguments: str) -> str:
        """What apt-cache prints."""
        return run(self._command("apt-cache", arguments, None), capture=True).text

    def _command(self, program: str, arguments: tuple[str, ...], cwd: Path | None) -> Command:
        places = [f"-o{key}={self._folder / name}" for key, name in _PLACES.items()]
        argv = [program, "-q", "-c", str(self._folder / "apt.conf"), *places, *arguments]
        return Command(argv, cwd or self._folder, self._environ)


def complaints(error: CommandError) -> str:
    """The errors and warnings among what apt printed."""
    return "\n".join(re.findall(r"^[EW]: .*", error.output, re.MULTILINE))


def debian_mirror(environ: Mapping[str, str]) -> str:
    """WOA_DEBIAN_MIRROR, or the mirror that the host's apt uses. Empty if there is neither."""
    if named := environ.get("WOA_DEBIAN_MIRROR", "").strip():
        return named
    if not which("apt-get", environ):
        return ""

    def sources(fields: str, *options: str) -> list[list[str]]:
        argv = ["apt-get", "indextargets", *options, "--format", f"$(REPO_URI) {fields}"]
        command = Command([*argv, "Component: main"], env={**environ, "LC_ALL": "C"})
        listing = run(command, capture=True, check=False)
        return [line.split(" ", 1) for line in listing.text.splitlines() if " " in line]

    for uri, label in sources("$(LABEL)"):
        if label == "Debian":
            return uri
    # Before the first `apt-get update`, only the address and the release are known.
    for uri, release in sources("$(RELEASE)", "--no-release-info"):
        if _RELEASES.fullmatch(release) and re.search(r"/debian(\.list)?/?$", uri):
            return uri
    return ""


def is_mirror_address(text: str) -> bool:
    return bool(re.fullmatch(r"[\w+]+:\S+", text))


def _show(task: Task, line: str) -> None:
    if status := re.match(r"dlstatus:\d+:(\d+)", line):
        task.update(detail=f"{status[1]}%")

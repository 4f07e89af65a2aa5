"""Gets the original tarball of a Debian source package, by its hash."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from woa.errors import CommandError, WoaError
from woa.store.apt import PrivateApt, complaints, debian_mirror, is_mirror_address
from woa.system.files import locked, scratch_in
from woa.system.host import Host
from woa.system.process import which
from woa.system.progress import Reporter


class NotInDebian(WoaError):
    """This host cannot get a tarball from Debian."""

    def __init__(self, message: str, fix: str) -> None:
        super().__init__("download-failed", message, fix)


class NoMirror(NotInDebian):
    """The host has no apt, or no Debian mirror."""

    def __init__(self) -> None:
        super().__init__(
            "this host has no apt with a Debian mirror",
            "On a host with apt, set WOA_DEBIAN_MIRROR to one, such as https://HOST/debian.",
        )


@contextmanager
def original_tarball(
    package: str, suite: str, sha256: str, host: Host, reporter: Reporter
) -> Iterator[Path]:
    """The file that Debian's index lists with that hash. The caller verifies and copies it."""
    mirror = debian_mirror(host.environ)
    if not (is_mirror_address(mirror) and which("apt-get", host.environ)):
        raise NoMirror
    folder = Path(host.home.downloads, f"debian-{suite}")
    apt = PrivateApt(folder, host.environ, reporter)
    with locked(host.home.lock_file(folder.name), "Debian's index", reporter):
        try:
            # The recipe's hash vouches for the file, so the host needs none of Debian's keys.
            apt.update(f"deb-src [trusted=yes] {mirror} {suite} main")
            version, name = _listed(apt.query("showsrc", "--only-source", package), sha256)
            if not name:
                message = f"Debian {suite} has no tarball of {package} with the hash {sha256}"
                raise NotInDebian(message, "Check the package, suite and hash in the recipe.")
            with scratch_in(folder) as scratch:
                scratch.mkdir()
                options = ("--download-only", "--tar-only", "--only-source")
                title = f"Downloading {name}"
                apt.get(title, "source", *options, f"{package}={version}", cwd=scratch)
                yield scratch / name
        except CommandError as error:
            raise NotInDebian(
                f"apt cannot get {package} from {mirror}\n{complaints(error)}".strip(),
                f"Check the network, or set WOA_DEBIAN_MIRROR to a mirror that has {suite}.",
            ) from error


def _listed(records: str, sha256: str) -> tuple[str, str]:
    """The version that has a file with this hash, and the file's name. Both may be empty."""
    for record in records.split("\n\n"):
        file = re.search(rf"^ {sha256} +\d+ +([^/\s]+)$", record, re.MULTILINE)
        version = re.search(r"^Version: (\S+)$", record, re.MULTILINE)
        if file and version:
            return version[1], file[1]
    return "", ""

"""Downloads Debian's packages with the host's apt, in a folder of our own and without root."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from woa.devices.device import with_output
from woa.errors import CommandError, WoaError
from woa.store.apt import PrivateApt, complaints, debian_mirror, is_mirror_address
from woa.system.process import which
from woa.system.progress import Reporter

SUITE = "trixie"
_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
_MIRROR_ADVICE = f"Set WOA_DEBIAN_MIRROR to a mirror that has {SUITE}, such as https://HOST/debian."
# Ubuntu 22.04's own debian-archive-keyring is older than the keys that sign this suite.
_KEYS_ADVICE = (
    "Set WOA_DEBIAN_KEYRING to a file with the keys of Debian 13. Ubuntu 22.04's package lacks "
    "them. Download debian-archive-keyring 2025.1 or later over HTTPS, from the mirror's folder "
    "pool/main/d/debian-archive-keyring, and then run:\n"
    "dpkg-deb -x debian-archive-keyring_*_all.deb keys\n"
    'export WOA_DEBIAN_KEYRING="$PWD/keys/usr/share/keyrings/debian-archive-keyring.gpg"'
)
# What gpgv and sqv say of a key that they lack.
_UNKNOWN_KEY = re.compile("NO_PUBKEY|Missing key")


class Apt:
    """apt for ARM64 packages, with all its state in `folder`. Making one checks the host."""

    def __init__(self, folder: Path, environ: Mapping[str, str], reporter: Reporter) -> None:
        self._folder = folder
        self._environ = environ
        self._apt = PrivateApt(folder, environ, reporter)
        self._keyring = Path(environ.get("WOA_DEBIAN_KEYRING") or _KEYRING).absolute()
        self._mirror = debian_mirror(environ)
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
        if not is_mirror_address(self._mirror):
            lacks["the address of a Debian mirror"] = _MIRROR_ADVICE
        # Without a mirror apt cannot try the keys, and the next run would stop at them.
        if not self._keyring.is_file() or (lacks and not self._has_known_keys()):
            lacks[f"the keys that sign Debian 13 (in {self._keyring})"] = _KEYS_ADVICE
        return lacks

    def _has_known_keys(self) -> bool:
        """Whether the keyring has a key of this suite or of the one before, which signs it too."""
        return bool(re.search(rb"\((13/trixie|12/bookworm)\)", self._keyring.read_bytes()))

    def update(self) -> None:
        keyring = re.sub(r'[%\s"#\[\]]', lambda m: f"%{ord(m[0]):02x}", str(self._keyring))
        with self._explaining():
            self._apt.update(f"deb [signed-by={keyring}] {self._mirror} {SUITE} main")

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
        with self._explaining():
            self._apt.get(title, *arguments)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except CommandError as error:
            said = complaints(error)
            lacks_keys = _UNKNOWN_KEY.search(said)
            raise WoaError(
                "download-failed",
                with_output(f"cannot get the emulator from {self._mirror}", said),
                _KEYS_ADVICE if lacks_keys else f"Check the network.\n{_MIRROR_ADVICE}",
            ) from error
